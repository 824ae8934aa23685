"""Every call of ours passes the same stages, and then the transport for its kind of tool."""

import asyncio
import random

import pytest

from tests.support.logs import story_of
from tests.support.scenarios import ANSWER, form
from tests.support.waiting import eventually
from webmcp_inspector.errors import CallDeclined, PageCheckFailed
from webmcp_inspector.model import events as ev
from webmcp_inspector.model.state import State
from webmcp_inspector.session.pipeline import Stage

PAY = "tool('pay', () => (seen.push('paid'), 1), {annotations: {consequentialHint: true}})"


class Recording(Stage):
    def __init__(self, name, calls):
        self.name, self.calls = name, calls

    async def before_send(self, request):
        self.calls.append(("before", self.name, request.caller))
        request.input["a"] = request.input.get("a", "") + self.name

    async def after_end(self, call):
        await asyncio.sleep(0)
        self.calls.append(("after", self.name, call.outcome))


async def test_stages_run_in_order_around_script_and_form_calls_and_may_change_the_input(start_session, site):
    calls, given = [], {"a": "0"}
    html = form("toolautosubmit " + ANSWER.format("Promise.resolve({a: a.value})"), name="f")
    live = await start_session(site.page("tool('t')", html), stages=[Recording("1", calls), Recording("2", calls)])
    for name in ("t", "f"):
        calls.clear()
        assert (await live.run(name, given)).output == {"a": "012"}
        assert calls == [
            ("before", "1", "person"),
            ("before", "2", "person"),
            ("after", "2", "completed"),
            ("after", "1", "completed"),
        ]
    assert given == {"a": "0"}


async def test_a_call_is_not_sent_if_its_task_is_cancelled_or_its_page_goes_while_a_stage_holds_it(start_session, site):
    class Hold(Stage):
        async def before_send(self, request):
            held.append(request)
            await release.wait()

    held, release = [], asyncio.Event()
    live = await start_session(site.page("tool('t')"), stages=[Hold()])
    cancelled, outlived = (asyncio.ensure_future(live.call("t")) for _ in range(2))
    await eventually(lambda: len(held), 2)
    cancelled.cancel()
    await live.open("tool('t')")
    release.set()
    with pytest.raises(PageCheckFailed, match="t is gone"):
        await outlived
    assert live.calls == []


async def test_consent_is_asked_for_logged_and_remembered_for_one_origin(start_session, site):
    answers = ["no", "once", "always", "no"]

    async def prompt(request):
        return answers.pop(0)

    async def pay():
        return await live.ended(await live.session.call(await live.tool("pay"), {}, "person"))

    live = await start_session(site.page(PAY), consent_prompt=prompt)
    with pytest.raises(CallDeclined):
        await pay()
    assert (live.calls, await live.js("seen")) == ([], [])
    assert [(await pay()).output for _ in range(3)] == [1, 1, 1]
    await live.open(PAY, host="localhost")
    with pytest.raises(CallDeclined):
        await pay()
    decisions = [event.granted for event in live.session.log.events if type(event) is ev.ConsentAnswered]
    assert (decisions, answers) == ([False, True, True, False], [])


async def test_without_a_prompt_only_naming_the_tool_gives_consent(start_session, site):
    live = await start_session(site.page(PAY))
    tool = await live.tool("pay")
    with pytest.raises(CallDeclined, match="without consent"):
        await live.session.call(tool, {}, "person")
    by_step = await live.ended(await live.session.call(tool, {}, "walkthrough"))
    live.session.consent.allow("pay")
    by_command = await live.ended(await live.session.call(tool, {}, "person"))
    assert [(call.caller, call.output) for call in (by_step, by_command)] == [("walkthrough", 1), ("person", 1)]


async def test_a_form_call_that_is_cancelled_while_it_is_queued_is_never_sent(live):
    await live.open("tool('alive')", form())
    first = await live.start("t", {"a": "first"})
    queued = await live.call("t", {"a": "never"})
    live.session.cancel(queued)
    await live.ended(first)
    await live.run("alive")
    assert (queued.outcome, queued.withdrawn, queued.invocation) == ("cancelled", True, None)
    assert await live.js("document.forms[0].a.value") == "first"


ORDERS_PAGE = """
tool('quick', ({a}) => a);
tool('slow', ({a}, {signal}) => new Promise(yes => (signal.onabort = yes, setTimeout(yes, 40, a))));
tool('stuck', never);"""


@pytest.mark.parametrize("seed", range(4))
async def test_any_order_of_call_cancel_navigation_and_crash(start_session, site, seed):
    class Count(Stage):
        async def after_end(self, call):
            ended.append(call)

    chance, ended, crashes, survivors = random.Random(seed), [], 0, set()
    live = await start_session(stages=[Count()])
    session, url = live.session, site.page(ORDERS_PAGE, form(name="review"))
    await live.visit(url)
    for step in range(60):
        action = chance.choices(["call", "cancel", "yield", "navigate", "crash"], [10, 5, 4, 1, 0.5])[0]
        if action == "call":
            await live.call(chance.choice(["quick", "slow", "stuck", "review"]), {"a": f"n{step}"})
        elif action == "cancel" and live.calls:
            session.cancel(chance.choice(live.calls[-3:]))
        elif action == "yield":
            await live.cdp.catch_up()
        elif action in ("navigate", "crash"):
            survivors.update(live.state.open_calls)
            if action == "crash":
                crashes += 1
                live.cdp.post("Page.crash")
                await eventually(lambda: session.top.crashed)
            await live.visit(site.url(f"/?{step}", chance.choice(["127.0.0.1", "localhost"])))
            assert not any(call.is_open for call in survivors)
    for call in live.calls:
        session.cancel(call)
    await eventually(lambda: sorted(call.number for call in ended), [call.number for call in live.calls])

    assert sum(type(event) is ev.Crashed for event in session.log.events) == crashes
    for call in live.calls:
        assert call.caller == "person"
        assert call.received_input in ((None,) if call.withdrawn else (None, call.sent_input))
        if call.outcome == "completed":
            assert call.output == call.sent_input["a"]
        elif call.outcome == "cancelled":
            assert call.cancel_request
        else:
            assert call in survivors, (call.outcome, call.reason, call.error)
    replayed = State()
    for event in session.log.events:
        replayed.apply(event)
    assert story_of(replayed) == story_of(live.state)
