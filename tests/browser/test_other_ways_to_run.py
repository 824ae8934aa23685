"""Profiles, a window of the browser's own, and attaching."""

from tests.support.waiting import eventually


async def make_every_frame_answer(page):
    """An iframe whose first script reads document.modelContext can lose a race in Chromium, until it is reloaded."""
    ask = "Promise.race([mc.getTools().then(() => true), sleep(2000)])"
    await page.wait_for_load_state()
    while not all([await frame.evaluate(ask) for frame in page.frames]):
        await page.reload()


async def test_a_page_from_the_back_forward_cache_has_its_tools_and_answers_its_call(theirs, start_session, site):
    site.page("tool('inner')", path="/inner")
    url = site.page(
        "tool('t', () => new Promise(yes => onpageshow = e => e.persisted && yes('restored'))); iframe('/inner')"
    )
    live = await start_session(url, attach=theirs[0])
    await live.session.ready()
    await make_every_frame_answer(await eventually(lambda: next((p for p in theirs[1].pages if p.url == url), None)))
    await live.session.ready()
    call = await live.start("t")
    await live.visit(site.page("tool('elsewhere')", path="/elsewhere"))
    assert (call.outcome, live.names()) == ("interrupted", ["elsewhere"])
    await live.session.move("back")
    await eventually(live.names, ["t", "inner"])
    await eventually(lambda: (call.outcome, call.output), ("completed", "restored"))
    assert (await live.run("inner")).activated_at is not None


async def test_attaching_finds_the_tools_of_a_blank_iframe(theirs, start_session, site):
    address, context = theirs
    register = "modelContext.registerTool({name: 'b', description: 'd', execute: () => 1})"
    await context.pages[0].goto(url := site.page(f"iframe(''); iframe('').contentDocument.{register}"))
    live = await start_session(url, attach=address)
    call = await live.run("b")
    assert (live.names(), call.output, call.activated_at is not None) == (["b"], 1, True)
