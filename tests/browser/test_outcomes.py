"""Every call ends, with the right outcome. The table of scenarios runs in cli/test_call.py and gui/test_calls.py."""

import asyncio
import threading

import pytest

from tests.support.scenarios import ANSWER, SCENARIOS, form
from tests.support.waiting import eventually
from webmcp_inspector.views import wording
from webmcp_inspector.views.lifecycle import milestones


def types(live, call):
    return [milestone.type for milestone in milestones(live.state, call)]


async def test_a_second_response_does_not_replace_the_first(live):
    await live.visit(SCENARIOS["returns and navigates"].serve(live.site))
    call = await live.run("t")
    await eventually(lambda: "second_response" in types(live, call))
    assert (call.outcome, call.output) == ("completed", "first")


@pytest.mark.parametrize("how", ["reload", "same origin", "other site"])
async def test_the_persons_navigation_interrupts_and_nothing_is_retried(live, how):
    await live.open("tool('t', never)")
    call = await live.start("t")
    if how == "reload":
        await live.session.move("reload")
    else:
        await live.session.open(live.site.url("/?2", "127.0.0.1" if how == "same origin" else "localhost"))
    await live.ended(call)
    await eventually(lambda: live.listed() and live.listed()[0] is not call.tool)
    assert (call.outcome, call.reason, len(live.calls)) == ("interrupted", "navigation", 1)


async def test_push_state_keeps_tools_and_calls(live):
    await live.open("tool('t', () => new Promise(yes => window.finish = yes))")
    call = await live.start("t")
    await live.js("history.pushState(null, '', '/two'), finish(2)")
    assert ((await live.ended(call)).output, live.names(), live.session.top.url) == (2, ["t"], live.site.url("/two"))


async def test_the_browser_refuses_a_tool_that_has_just_gone(live):
    await live.open("tool('t')")
    tool = await live.tool("t")
    await live.js("drop('t'), new Promise(done => mc.ontoolchange = done)")
    call = await live.ended(await live.call(tool))
    assert (call.outcome, call.error.message, types(live, call)) == ("failed", "Tool not found", ["invoked", "refused"])


@pytest.mark.parametrize("count", [3, 300])
async def test_page_events_go_to_the_right_one_of_overlapping_calls(live, count):
    await live.open("""
      const aborts = [], ends = [];
      tool('t', ({n}) => new Promise(yes => ends[n] = () => yes(new Map([['n', n]]))));
      async function start(count) {
        const [t] = await mc.getTools();
        for (let n = 0; n < count; n++) mc.executeTool(t, {n}, {signal: (aborts[n] = new AbortController()).signal}).catch(() => {});
      }""")
    await live.js(f"start({count})")
    await eventually(lambda: sum(call.activated_at is not None for call in live.calls), count)
    await live.js("[...aborts.entries()].reverse().forEach(([n, each]) => n % 3 == 1 && each.abort())")
    await eventually(lambda: sum(call.cancel_fired_at is not None for call in live.calls), count // 3)
    await live.js("ends.reverse().forEach(end => end())")
    await eventually(lambda: all(call.settled and not call.is_open for call in live.calls))
    for call in live.calls:
        n = call.input["n"]
        assert (call.cancel_fired_at is not None, call.outcome == "cancelled") == (n % 3 == 1,) * 2
        assert call.settled.preview == f'Map {{"n" => {n}}}'


async def test_events_that_the_page_forges_or_hides_change_nothing(live):
    await live.open("""
      for (const type of ['toolactivated', 'toolcancel']) mc.addEventListener(type, e => e.stopImmediatePropagation(), true);
      tool('t', () => { mc.dispatchEvent(Object.assign(new Event('toolcancel'), {toolName: 't'})); return 1 })""")
    await live.js("document.open(), document.write('new'), document.close()")
    call = await live.run("t")
    assert types(live, call) == ["invoked", "handler_started", "handler_settled", "toolactivated", "responded"]
    assert not any("toolcancel" in wording.title(entry) for entry in live.state.timeline[live.first_row :])


async def test_stopping_an_idle_page_harms_no_later_script(live):
    await live.open("tool('t', () => 'fine')")
    assert not await live.session.stop_script(live.session.tab)
    assert (await live.run("t")).output == "fine"


# Forms


@pytest.mark.parametrize("attributes", ["", "toolautosubmit " + ANSWER.format("never()")])
async def test_calling_a_pending_form_again_cancels_the_earlier_call_safely(live, attributes):
    await live.open(html=form(attributes))
    tool = await live.tool("t")
    *earlier, last = [await live.call(tool, {"a": str(n)}) for n in range(4)]
    await eventually(lambda: last.activated_at)
    assert [(call.outcome, call.reason) for call in earlier] == [("cancelled", "form invoked again")] * 3
    assert last.is_open
    assert await live.js("document.forms[0].a.value") == "3"


async def test_the_cancel_that_would_crash_the_renderer_is_never_sent(live):
    """The page has invoked the form again, but the cancel is asked for before the events of that have arrived."""
    await live.open("tool('alive')", form())
    first = await live.start("t")
    await live.js("mc.getTools().then(tools => void (window.form = tools.find(t => t.name == 't')))")
    # The script keeps the page busy until the second call is queued, so that it runs before any later command.
    script = "mc.executeTool(form, {}).catch(() => {}); for (const end = Date.now() + 300; Date.now() < end; );"
    live.cdp.post("Runtime.evaluate", {"expression": script})
    live.session.cancel(first)
    assert first.is_open and first.cancel_request
    assert ((await live.ended(first)).outcome, first.reason) == ("interrupted", "form invoked again")
    assert (await live.run("alive")).outcome == "completed"


@pytest.mark.parametrize(
    ("html", "arguments", "says"),
    [
        (form("toolautosubmit onsubmit='event.preventDefault()'"), {}, "respondWith"),
        (form("toolautosubmit", "<input name=a required>"), {}, "validation"),
        (form(), {"b": 1}, "no such parameter"),
        (form(fields="<select name=a><option>x</select><button></button>"), {"a": "y"}, "Invalid value"),
        (form(fields="<input name=a>"), {}, "submit button"),
    ],
)
async def test_a_form_that_fails_at_once_is_answered_before_toolactivated(live, html, arguments, says):
    await live.open(html=html)
    call = await live.run("t", arguments)
    assert call.outcome == "failed"
    assert says in call.error.message
    assert types(live, call)[-2:] == ["responded", "toolactivated"]


@pytest.mark.parametrize("change", ["f.remove()", "f.insertAdjacentHTML('beforeend', '<input name=b>')"])
async def test_a_form_that_changes_cancels_without_toolcancel(live, change):
    await live.open(html=form("id=f"))
    call = await live.start("t")
    await live.js(change)
    await live.ended(call)
    assert (call.outcome, bool(call.reason), call.cancel_fired_at) == ("cancelled", True, None)


# Crashes


async def test_a_crashed_cross_site_iframe_takes_only_its_own_tools(live):
    child = live.site.page("tool('boom', () => Symbol())", path="/child", host="localhost")
    await live.open(f"tool('top'); iframe('{child}')")
    assert (await live.run("boom")).reason == "crash"
    await eventually(live.names, ["top"])
    assert live.problem_codes() == ["crashed"]


@pytest.mark.parametrize("attributes", ["method=dialog", "method=post action=/nothing"])
async def test_a_form_call_that_loads_no_page_ends_while_an_image_is_still_loading(live, attributes):
    release = threading.Event()
    live.site.raw("", path="/nothing", status=204)
    live.site.routes["/image"] = lambda _: release.wait() and (404, {}, "")
    try:
        await live.session.open(
            live.site.page(html=f"<img src=/image><dialog open>{form('toolautosubmit ' + attributes)}")
        )
        assert (await live.run("t")).reason == "form submitted, but no page loaded"
    finally:
        release.set()


async def test_the_submit_of_a_form_that_has_only_just_come_in_a_shadow_root_is_seen(live):
    await live.open()
    running = asyncio.ensure_future(live.run("t"))
    await live.js(
        f"document.body.attachShadow({{mode: 'closed'}}).innerHTML = '{form('toolautosubmit target=_blank')}'"
    )
    assert (await running).reason == "form submitted to another tab or frame"
