"""Calls that a person takes part in through the window: cancelling, forms and crashes."""

import pytest

from tests.browser.test_outcomes import types
from tests.support.driver import click
from tests.support.scenarios import ANSWER, SCENARIOS, form
from tests.support.waiting import eventually
from webmcp_inspector.report.json_output import call_json
from webmcp_inspector.views import wording


@pytest.mark.parametrize("name", SCENARIOS)
async def test_scenario(app, name):
    scenario = SCENARIOS[name]
    await app.visit(scenario.serve(app.site))
    call = await app.run("t", scenario.input, **scenario.limits)
    scenario.check(call_json(app.state, call))
    app.selection.select_row(call)
    assert wording.status(call) in app.window.details.banner.text()


async def test_a_call_to_a_removed_tool_can_still_be_cancelled(app):
    await app.open("tool('t', (_, {signal}) => new Promise(yes => signal.onabort = yes))")
    call = await app.start("t")
    await app.js("drop('t')")
    await eventually(app.names, [])
    assert await app.click_link_of(call) == "Cancel"
    assert (await app.ended(call)).verdict == "stopped"


async def test_the_pages_own_call_shows_and_can_be_cancelled(app):
    await app.open("tool('t', never); call('t', {q: 1}).catch(error => seen.push(error.name))")
    (call,) = await eventually(lambda: app.calls)
    await app.click_link_of(call)
    await eventually(lambda: app.js("seen.length"))
    assert (call.outcome, call.sent_input, call.input) == ("cancelled", None, {"q": 1})


async def test_a_stuck_handler_is_stopped_from_its_row(app):
    await app.open("tool('t', ({loop}) => { while (loop); return 'fine' })")
    call = await app.call("t", {"loop": True})
    await app.click_link_of(call)
    await eventually(lambda: call.cancel_stalled)
    assert await app.click_link_of(call) == "Stop script"
    assert ((await app.ended(call)).outcome, call.reason) == ("cancelled", "script stopped")
    assert (await app.run("t")).output == "fine"


async def test_a_review_form_waits_for_the_person(app):
    await app.open(html=form(ANSWER.format("Promise.resolve(a.value)")))
    call = await app.start("t", {"a": "filled"})
    assert wording.status(call) == "Waiting for you"
    await app.click_in_page("button")
    assert (await app.ended(call)).output == "filled"
    assert types(app, call) == ["invoked", "toolactivated", "person_acted", "form_submitted", "responded"]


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


async def test_one_click_brings_a_crashed_page_back_with_timeline_and_draft(app):
    await app.open("tool('t', ({q}) => q == 'boom' ? Symbol() : q, {inputSchema: {properties: {q: {type: 'string'}}}})")
    await app.choose("t")
    app.control("q").insert("kept")
    crashed = await app.run("t", {"q": "boom"})
    placeholder = app.window.page.placeholder
    await eventually(lambda: "crashed" in placeholder.text() and not app.names())
    click(await eventually(lambda: placeholder.button("Reload")))
    await eventually(app.window.tool_panel.run_button.isEnabled)
    app.control("q").setFocus()
    assert (await app.ended(await app.press_run())).output == "kept"
    assert crashed in app.window.timeline.view.rows
    await eventually(lambda: not app.window.page.page_view.image.isNull())


async def test_a_form_call_ends_when_the_person_stays_at_beforeunload(app):
    await app.open("onbeforeunload = event => event.preventDefault()", "<p>Touch me</p>" + form("toolautosubmit"))
    await app.click_in_page("p")
    await eventually(lambda: app.js("navigator.userActivation.hasBeenActive"))
    call = await app.call("t")
    await eventually(lambda: call.waiting_for, "dialog")
    app.session.answer_dialog(app.session.tab, accept=False)
    assert (await app.ended(call)).reason == "form submitted, but no page loaded"
