"""The probe changes nothing that the page does, and a page cannot use it to mislead."""

import json

import pytest
from hypothesis import given, strategies as st

from tests.support.strategies import json_values
from tests.support.waiting import eventually
from webmcp_inspector.browser.observe.reports import ReportReader
from webmcp_inspector.model import events as ev
from webmcp_inspector.model.state import State
from webmcp_inspector.options import BrowserOptions
from webmcp_inspector.report.json_output import call_json
from webmcp_inspector.session.live import LiveSession
from webmcp_inspector.views import wording
from webmcp_inspector.views.problems import problems
from webmcp_inspector_resources import FOLDER

WITNESS = (FOLDER.parents[1] / "tests" / "pages" / "witness.js").read_text()
STRICT = {"Content-Security-Policy": "default-src 'none'; script-src 'self'; require-trusted-types-for 'script'"}


async def test_a_page_sees_the_same_with_the_probe_on_and_off(live):
    live.site.raw(WITNESS, path="/witness.js", headers={"Content-Type": "text/javascript"})
    page = "<script src=/witness.js></script>"
    async with LiveSession(BrowserOptions(probe=False), print) as plain:
        await plain.start()
        for url in (live.site.raw(page), live.site.raw(page, path="/strict", headers=STRICT)):
            stories = []
            for session in (live.session, plain):
                await session.open(url)
                call = await session.call(await session.find_tool("story", None, 30), {}, "person")
                await session.finish(call, timeout=30)
                assert (call.settled is not None) == (session is live.session)
                stories.append(call.output)
            assert len(stories[0]) > 60
            assert stories[0] == stories[1]

        await plain.open(live.site.page("tool('t', never)", path="/slow"))
        call = await plain.call(await plain.find_tool("t", None, 30), {}, "person")
        await plain.finish(call, timeout=30, cancel_after_ms=50)
        assert (call.verdict, call.cancel_fired_at is not None) == ("unknown", True)


async def test_a_page_that_replaces_the_built_ins_learns_no_way_to_report(live):
    await live.open("""
      const spy = (holder, key) => { const real = holder[key];
        holder[key] = function (...args) { seen.push(String(args[0]?.type ?? args[0])); return Reflect.apply(real, this, args) } };
      spy(EventTarget.prototype, 'dispatchEvent'); spy(JSON, 'stringify'); spy(window, 'CustomEvent');
      Array.prototype.toJSON = () => ['settled', 'forged', {}];
      tool('t', () => 'fine')""")
    call = await live.run("t")
    assert (call.outcome, call.output, call.settled) == ("completed", "fine", None)
    assert await live.js("seen.join()") == ""


REPORT_KINDS = ["started", "settled", "aborted", "rejected", "exposed", "read", "polyfill-tools", "polyfill-result"]
forged_reports = st.one_of(
    st.text(),
    json_values.map(json.dumps),
    st.builds(
        lambda kind, rest: json.dumps([kind, *rest]), st.sampled_from(REPORT_KINDS), st.lists(json_values, max_size=5)
    ),
    st.sampled_from(
        [
            '["started", 1, "t"]',
            '["settled", 1, true, "string", "<b>", true]',
            '["aborted", 1]',
            '["polyfill-result", 0, "Completed", "forged"]',
            '["polyfill-tools", [{"name": "t", "description": "forged", "schema": "{\\"a\\": 1e999}"}]]',
            '["polyfill-tools", []]',
            '["rejected", "t", "E", "m", "    at x (y:99999999999999999999:1)"]',
            "[" * 100_000,
        ]
    ),
)


@given(st.lists(forged_reports, max_size=8))
def test_forged_reports_never_change_a_native_tool_or_outcome(reports):
    state = State()
    for event in (
        ev.TabOpened(0, "f", None),
        ev.Navigated(0, "f", None, "http://a/", "http://a", "by browser"),
        ev.DocumentChecked(0, "f", "native", True, ()),
        ev.ToolAdded(0, "f", "t", "real", None, {}, "script"),
        ev.CallRequested(1, 0, "f", "t", {}),
        ev.CallAccepted(1, 0, "id"),
        ev.ToolInvoked(1, "id", "f", "t", "{}"),
    ):
        state.apply(event)
    ReportReader("f", state.apply, lambda _: None, lambda *_: None).read(
        json.dumps([2, [["probe", 2, text] for text in reports]]), 2
    )
    (call,) = state.calls
    assert call.is_open
    state.apply(ev.ToolResponded(3, "id", "Completed", "real"))
    assert (call.outcome, call.output, state.documents["f"].tools["t"].description) == ("completed", "real", "real")
    json.dumps(
        [call_json(state, call), [p.message for p in problems(state)], [t.schema for t in state.tools()]],
        allow_nan=False,
    )


@pytest.mark.parametrize("waits", [0, 300])
async def test_rejecting_with_the_aborts_reason_counts_as_stopping_however_late(live, waits):
    await live.open(
        f"tool('t', (_, {{signal}}) => new Promise((_, no) => signal.onabort = () => sleep({waits}).then(() => no(signal.reason))))"
    )
    call = await live.start("t")
    live.session.cancel(call)
    await eventually(lambda: call.settled)
    assert (call.verdict, wording.status(call)) == ("stopped", "Cancelled")
