"""Every call ends, with the right outcome."""

import asyncio
import threading

import pytest

from tests.support.driver import click
from tests.support.scenarios import ANSWER, SCENARIOS, form
from tests.support.waiting import eventually
from webmcp_inspector.model import wording
from webmcp_inspector.model.lifecycle import steps
from webmcp_inspector.report.documents import call_json


def types(app, call):
    return [step.type for step in steps(app.state, call)]


@pytest.mark.parametrize("name", SCENARIOS)
async def test_scenario(app, name):
    scenario = SCENARIOS[name]
    await app.visit(scenario.serve(app.site))
    call = await app.run("t", scenario.input, **scenario.limits)
    scenario.check(call_json(app.state, call))
    app.window.timeline.reveal(call)
    assert wording.status(call) in app.window.details.banner.text()


async def test_a_second_response_does_not_replace_the_first(app):
    await app.visit(SCENARIOS["returns and navigates"].serve(app.site))
    call = await app.run("t")
    await eventually(lambda: "second_response" in types(app, call))
    assert (call.outcome, call.output) == ("completed", "first")


@pytest.mark.parametrize("how", ["reload", "same origin", "other site"])
async def test_the_persons_navigation_interrupts_and_nothing_is_retried(app, how):
    await app.open("tool('t', never)")
    call = await app.start("t")
    if how == "reload":
        await app.bench.move("reload")
    else:
        await app.bench.open(app.site.url("/?2", "127.0.0.1" if how == "same origin" else "localhost"))
    await app.ended(call)
    await eventually(lambda: app.listed() and app.listed()[0] is not call.tool)
    assert (call.outcome, call.reason, len(app.calls)) == ("interrupted", "navigation", 1)


async def test_push_state_keeps_tools_and_calls(app):
    await app.open("tool('t', () => new Promise(yes => window.finish = yes))")
    call = await app.start("t")
    await app.js("history.pushState(null, '', '/two'), finish(2)")
    assert ((await app.ended(call)).output, app.names(), app.controller.top.url) == (2, ["t"], app.site.url("/two"))


async def test_a_call_to_a_removed_tool_can_still_be_cancelled(app):
    await app.open("tool('t', (_, {signal}) => new Promise(yes => signal.onabort = yes))")
    call = await app.start("t")
    await app.js("drop('t')")
    await eventually(app.names, [])
    assert await app.click_link_of(call) == "Cancel"
    assert (await app.ended(call)).verdict == "stopped"


async def test_the_browser_refuses_a_tool_that_has_just_gone(app):
    await app.open("tool('t')")
    tool = await app.tool("t")
    await app.js("drop('t'), new Promise(done => mc.ontoolchange = done)")
    call = await app.ended(app.bench.call(tool, {}))
    assert (call.outcome, call.error.message, types(app, call)) == ("failed", "Tool not found", ["invoked", "refused"])


async def test_the_pages_own_call_shows_and_can_be_cancelled(app):
    await app.open("tool('t', never); call('t', {q: 1}).catch(error => seen.push(error.name))")
    (call,) = await eventually(lambda: app.calls)
    await app.click_link_of(call)
    await eventually(lambda: app.js("seen.length"))
    assert (call.outcome, call.sent, call.input) == ("cancelled", None, {"q": 1})


@pytest.mark.parametrize("count", [3, 300])
async def test_page_events_go_to_the_right_one_of_overlapping_calls(app, count):
    await app.open("""
      const aborts = [], ends = [];
      tool('t', ({n}) => new Promise(yes => ends[n] = () => yes(new Map([['n', n]]))));
      async function start(count) {
        const [t] = await mc.getTools();
        for (let n = 0; n < count; n++) mc.executeTool(t, {n}, {signal: (aborts[n] = new AbortController()).signal}).catch(() => {});
      }""")
    await app.js(f"start({count})")
    await eventually(lambda: sum(call.activated_at is not None for call in app.calls), count)
    await app.js("[...aborts.entries()].reverse().forEach(([n, each]) => n % 3 == 1 && each.abort())")
    await eventually(lambda: sum(call.cancel_fired_at is not None for call in app.calls), count // 3)
    await app.js("ends.reverse().forEach(end => end())")
    await eventually(lambda: all(call.settled and not call.is_open for call in app.calls))
    for call in app.calls:
        n = call.input["n"]
        assert (call.cancel_fired_at is not None, call.outcome == "cancelled") == (n % 3 == 1,) * 2
        assert call.settled.preview == f'Map {{"n" => {n}}}'


async def test_events_that_the_page_forges_or_hides_change_nothing(app):
    await app.open("""
      for (const type of ['toolactivated', 'toolcancel']) mc.addEventListener(type, e => e.stopImmediatePropagation(), true);
      tool('t', () => { mc.dispatchEvent(Object.assign(new Event('toolcancel'), {toolName: 't'})); return 1 })""")
    await app.js("document.open(), document.write('new'), document.close()")
    call = await app.run("t")
    assert types(app, call) == ["invoked", "handler_started", "handler_settled", "toolactivated", "responded"]
    assert not any("toolcancel" in getattr(entry, "text", "") for entry in app.state.timeline[app.first_row :])


async def test_a_stuck_handler_is_stopped_from_its_row(app):
    await app.open("tool('t', ({loop}) => { while (loop); return 'fine' })")
    call = app.bench.call(await app.tool("t"), {"loop": True})
    await app.click_link_of(call)
    await eventually(lambda: call.stalled)
    assert await app.click_link_of(call) == "Stop script"
    assert ((await app.ended(call)).outcome, call.reason) == ("cancelled", "script stopped")
    assert (await app.run("t")).output == "fine"


async def test_stopping_an_idle_page_harms_no_later_script(app):
    await app.open("tool('t', () => 'fine')")
    assert not await app.bench.caller.stop_script(app.bench.tab)
    assert (await app.run("t")).output == "fine"


# Forms


async def test_a_review_form_waits_for_the_person(app):
    await app.open(html=form(ANSWER.format("Promise.resolve(a.value)")))
    call = await app.start("t", {"a": "filled"})
    assert wording.status(call) == "Waiting for you"
    await app.click_in_page("button")
    assert (await app.ended(call)).output == "filled"
    assert types(app, call) == ["invoked", "toolactivated", "person_acted", "form_submitted", "responded"]


@pytest.mark.parametrize("attributes", ["", "toolautosubmit " + ANSWER.format("never()")])
async def test_calling_a_pending_form_again_cancels_the_earlier_call_safely(app, attributes):
    await app.open(html=form(attributes))
    tool = await app.tool("t")
    *earlier, last = [app.bench.call(tool, {"a": str(n)}) for n in range(4)]
    await eventually(lambda: last.activated_at)
    assert [(call.outcome, call.reason) for call in earlier] == [("cancelled", "form invoked again")] * 3
    assert last.is_open
    assert await app.js("document.forms[0].a.value") == "3"


async def test_the_cancel_that_would_crash_the_renderer_is_never_sent(app):
    await app.open("tool('alive')", form())
    first = await app.start("t")
    await app.js("void call('t').catch(() => {})")
    await app.ended(first)
    app.bench.cancel(first)
    assert (await app.run("alive")).outcome == "completed"


@pytest.mark.parametrize("bad_input", ["{unknown: 1}", "{s: 'no such option'}"])
async def test_a_second_call_that_fails_at_once_leaves_the_first_waiting(app, bad_input):
    fields = "<select name=s><option>a</select><button>Go</button>"
    await app.open(html=form(ANSWER.format("Promise.resolve(1)"), fields))
    first = await app.start("t")
    await app.js(f"call('t', {bad_input}).catch(() => {{}})")
    await eventually(lambda: app.calls[-1].outcome, "failed")
    assert wording.status(first) == "Waiting for you"
    await app.click_in_page("button")
    assert (await app.ended(first)).output == 1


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
async def test_a_form_that_fails_at_once_is_answered_before_toolactivated(app, html, arguments, says):
    await app.open(html=html)
    call = await app.run("t", arguments)
    assert call.outcome == "failed"
    assert says in call.error.message
    assert types(app, call)[-2:] == ["responded", "toolactivated"]


@pytest.mark.parametrize("change", ["f.remove()", "f.insertAdjacentHTML('beforeend', '<input name=b>')"])
async def test_a_form_that_changes_cancels_without_toolcancel(app, change):
    await app.open(html=form("id=f"))
    call = await app.start("t")
    await app.js(change)
    await app.ended(call)
    assert (call.outcome, bool(call.reason), call.cancel_fired_at) == ("cancelled", True, None)


# Crashes


async def test_one_click_brings_a_crashed_page_back_with_timeline_and_draft(app):
    await app.open("tool('t', ({q}) => q == 'boom' ? Symbol() : q, {inputSchema: {properties: {q: {type: 'string'}}}})")
    await app.choose("t")
    app.control("q").insert("kept")
    crashed = await app.run("t", {"q": "boom"})
    placeholder = app.window.page.placeholder
    await eventually(lambda: "crashed" in placeholder.text() and not app.names())
    click(await eventually(lambda: placeholder.button("Reload")))
    await eventually(app.window.tool.run_button.isEnabled)
    app.control("q").setFocus()
    assert (await app.ended(await app.press_run())).output == "kept"
    assert crashed in app.window.timeline.view.rows
    await eventually(lambda: not app.window.page.surface.image.isNull())


async def test_a_crashed_cross_site_iframe_takes_only_its_own_tools(app):
    child = app.site.page("tool('boom', () => Symbol())", path="/child", host="localhost")
    await app.open(f"tool('top'); iframe('{child}')")
    assert (await app.run("boom")).reason == "crash"
    await eventually(app.names, ["top"])
    assert app.problem_codes() == ["crashed"]


async def test_a_form_call_ends_when_the_person_stays_at_beforeunload(app):
    await app.open("onbeforeunload = event => event.preventDefault()", "<p>Touch me</p>" + form("toolautosubmit"))
    await app.click_in_page("p")
    await eventually(lambda: app.js("navigator.userActivation.hasBeenActive"))
    call = app.bench.call(await app.tool("t"), {})
    await eventually(lambda: call.waiting, "dialog")
    app.bench.answer_dialog(app.bench.tab, accept=False)
    assert (await app.ended(call)).reason == "form submitted, but no page loaded"


@pytest.mark.parametrize("attributes", ["method=dialog", "method=post action=/nothing"])
async def test_a_form_call_that_loads_no_page_ends_while_an_image_is_still_loading(app, attributes):
    release = threading.Event()
    app.site.raw("", path="/nothing", status=204)
    app.site.routes["/image"] = lambda _: release.wait() and (404, {}, "")
    try:
        await app.bench.open(app.site.page(html=f"<img src=/image><dialog open>{form('toolautosubmit ' + attributes)}"))
        assert (await app.run("t")).reason == "form submitted, but no page loaded"
    finally:
        release.set()


async def test_the_submit_of_a_form_that_has_only_just_come_in_a_shadow_root_is_seen(app):
    await app.open()
    running = asyncio.ensure_future(app.run("t"))
    await app.js(f"document.body.attachShadow({{mode: 'closed'}}).innerHTML = '{form('toolautosubmit target=_blank')}'")
    assert (await running).reason == "form submitted to another tab or frame"
