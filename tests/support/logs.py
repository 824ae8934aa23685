"""Logs of the test's own making, for what needs no browser."""

from webmcp_inspector import jsontext
from webmcp_inspector.capture.format import encode_event, header
from webmcp_inspector.model import events as ev
from webmcp_inspector.model.calls import Call
from webmcp_inspector.options import BrowserOptions
from webmcp_inspector.report.json_output import call_json, tool_json
from webmcp_inspector.session.live import LiveSession
from webmcp_inspector.session.recorded import RecordedSession
from webmcp_inspector.views import wording
from webmcp_inspector.views.rows import span_of

OPENING = [
    ev.BrowserStarted(0, "Chromium 156", True),
    ev.TabOpened(0, "top", None),
    ev.Navigated(0, "top", None, "https://shop.test/", "https://shop.test", "by browser"),
]


def added(at, name, schema=None, description="Does one plain thing.", kind="script", **hints):
    return ev.ToolAdded(at, "top", name, description, schema, hints, kind)


def page_call(at, name, given, output):
    """The five events of a call that the page made."""
    run, invocation = int(at * 1000), f"{int(at * 1000):032X}"
    return [
        ev.ToolInvoked(at, invocation, "top", name, jsontext.compact(given)),
        ev.HandlerStarted(at + 0.1, "top", run, name),
        ev.ToolActivatedFired(at + 0.2, "top", name),
        ev.HandlerSettled(at + 2.9, "top", run, False, "object", None, False),
        ev.ToolResponded(at + 3, invocation, "Completed", output, size=len(jsontext.compact(output))),
    ]


def session_with(*events, warn=print):
    session = LiveSession(BrowserOptions(), warn)
    for event in (*OPENING, *events):
        session.log.append(event)
    return session


def write_capture(path, events):
    with path.open("wb") as file:
        file.write(header())
        file.writelines(map(encode_event, events))
    return path


async def reopened(path):
    warnings = []
    session = RecordedSession(path, warnings.append)
    await session.load()
    session.warning = " ".join(warnings)
    return session


def story_of(state):
    """All that a person can read of a run."""
    rows = [(wording.title(entry), span_of(entry, 0)) for entry in state.timeline]
    calls = [
        (call_json(state, call), call.notes, call.size, len(call.screenshots))
        for call in state.timeline
        if isinstance(call, Call)
    ]
    return rows, calls, [(tool_json(tool), tool.added_at, wording.removal_text(tool)) for tool in state.tool_history]
