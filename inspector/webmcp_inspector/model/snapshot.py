"""The current state as a list of events, with which a new log can begin after a rollover.

Applying them to an empty `State` gives the same tabs, documents, tools and open calls. When one of those classes
gains a field, it must be restored here; tests/unit/test_state_properties.py compares every field.
"""

from collections.abc import Iterator
from itertools import chain

from webmcp_inspector.model import events as ev
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.pages import Document, Tool
from webmcp_inspector.model.state import State


def can_snapshot(state: State) -> bool:
    """False for the few seconds in which a call that navigated waits for its answer: its document is gone."""
    return not any(call.navigating for call in state.open_calls)


def snapshot_events(state: State, now: float) -> Iterator[ev.Event]:
    yield ev.BrowserStarted(now, state.product, state.probe)
    if state.browser_gone:
        yield ev.BrowserGone(now)
    for tab in state.tabs.values():
        opener = None if tab.family == tab.id else tab.opener if tab.opener in state.tabs else tab.family
        yield from (ev.TabOpened(now, tab.id, opener, tab.number), ev.TabRetitled(now, tab.id, tab.title))
    documents = list(state.documents_in_order())
    for document in documents:
        yield from _document_events(document, now)
    yield from _tool_and_call_events(state, documents)
    yield from (ev.Crashed(now, document.frame) for document in documents if document.crashed)
    for tab in state.tabs.values():
        if tab.loading:
            yield ev.TabLoading(now, tab.id, True)
        if tab.dialog:
            yield tab.dialog
    yield ev.CallsCounted(now, state.next_call_number)


def _document_events(document: Document, now: float) -> Iterator[ev.Event]:
    frame, parent = document.frame, document.parent.frame if document.parent else None
    since = document.first_tool.added_at if document.first_tool else now
    arrival: ev.Arrival = "already there" if document.joined_late else "by browser"
    load = document.load_error, document.http_status
    yield ev.Navigated(since, frame, parent, document.url, document.origin, arrival, *load)
    if document.support:
        yield ev.DocumentChecked(since, frame, document.support, document.probed, document.invalid_forms)
    if document.loaded_at is not None:
        yield ev.TabLoading(document.loaded_at, frame, False)
    if document.first_interaction_at is not None:
        yield ev.PageTouched(document.first_interaction_at, frame)
    if error := document.script_error:
        yield from error if isinstance(error, tuple) else [error]
    yield from (ev.FormIssueFound(since, frame, issue) for issue in document.form_issues)
    yield from chain(document.rejections.values(), document.listed_problems, document.api_reads.values())


def _tool_and_call_events(state: State, documents: list[Document]) -> Iterator[ev.Event]:
    """Replay registrations, removals and open calls in their order, so that each call finds its own tool."""
    runs = state.handler_runs()
    parts = [(call.sequence, list(_call_events(call, runs.get(call)))) for call in state.open_calls]
    tools = {tool for document in documents for tool in (*document.tools.values(), *document.first_tools.values())}
    for tool in tools | {call.tool for call in state.open_calls if call.tool}:
        parts.append((tool.added_sequence, list(_registration_events(tool))))
        if tool.removed_at is not None:
            # One event can both replace a tool and add its successor, and the removal must come first.
            removal = ev.ToolRemoved(tool.removed_at, tool.document.frame, tool.name, tool.is_polyfill)
            parts.insert(0, (tool.removed_sequence, [removal]))
    return chain.from_iterable(events for _, events in sorted(parts, key=lambda part: part[0]))


def _registration_events(tool: Tool) -> Iterator[ev.Event]:
    at, frame, name = tool.added_at, tool.document.frame, tool.name
    yield ev.ToolAdded(at, frame, name, tool.description, tool.schema, tool.annotations, tool.kind, tool.stack)
    details = tool.title, tool.is_polyfill, None, tool.schema_too_deep, tool.password_fields
    yield ev.ToolDetailed(at, frame, name, *details)
    if tool.exposed_to:
        yield ev.ToolExposed(at, frame, name, tool.exposed_to)


def _call_events(call: Call, run: int | None) -> Iterator[ev.Event]:
    """`run` is the probe's number for the handler, if that has not settled."""
    at, frame, name = call.at, call.document.frame, call.name
    yield ev.CallsCounted(at, call.number)
    if call.sent_input is not None:
        yield ev.CallRequested(at, call.number, frame, name, call.sent_input, call.is_polyfill, call.caller)
        if call.invocation:
            yield ev.CallAccepted(at, call.number, call.invocation)
    if call.invocation and call.input_text is not None:
        yield ev.ToolInvoked(at, call.invocation, frame, name, call.input_text)
    run = call.settled.run if call.settled else run
    if run is not None and call.handler_started_at is not None:
        yield ev.HandlerStarted(call.handler_started_at, frame, run, name)
        if call.aborted_at is not None:
            yield ev.HandlerAborted(call.aborted_at, frame, run)
    if call.activated_at is not None:
        yield ev.ToolActivatedFired(call.activated_at, frame, name)
    if call.cancel_stalled:
        yield ev.CancelStalled(at, call.number)
    yield from filter(None, (call.settled, call.cancel_request))
    yield from (event for event in call.related_events if isinstance(event, ev.FormSubmitted))
    yield from (ev.NoteAdded(at, call.number, note) for note in call.notes)
    yield from (ev.ScreenshotTaken(at, call.number, phase, jpeg, None) for phase, jpeg in call.screenshots)
