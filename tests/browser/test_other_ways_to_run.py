"""Profiles, a window of the browser's own, and attaching."""

import stat

import pytest
from playwright.async_api import async_playwright

from tests.support.command import inspector, inspector_json
from tests.support.scenarios import form
from tests.support.screen import virtual_screen
from tests.support.waiting import eventually
from webmcp_inspector.browser.find import installed_browsers
from webmcp_inspector.browser.launch import browser_flags, is_root
from webmcp_inspector.browser.options import BrowserOptions
from webmcp_inspector.model.entries import Notice


async def test_a_profile_keeps_logins_for_its_user_alone_and_one_inspector_at_a_time(launch, site, home):
    url = site.page("tool('who', () => [document.cookie, localStorage.user])")
    app = await launch(url, profile="work")
    await app.tool("who")
    await app.js("document.cookie = 'session=1'; localStorage.user = 'Ada'")
    assert "in use" in inspector("list", url, "--profile", "work", status=3).stderr
    app.controller.restart(profile=None)
    await eventually(lambda: not app.controller.starting)
    assert (await app.run("who")).output == ["", None]
    assert inspector_json("call", url, "who", "--profile", "work")["output"] == ["session=1", "Ada"]
    assert stat.S_IMODE((home / "profiles" / "work").stat().st_mode) == 0o700


@pytest.fixture
def screen(monkeypatch):
    with virtual_screen() as display:
        monkeypatch.setenv("DISPLAY", display)
        yield


async def test_headed(screen, launch, site):
    app = await launch(
        site.page("tool('t', () => [navigator.userAgent.includes('Headless'), confirm('Sure?')])"), headed=True
    )
    await app.choose("t")
    call = await app.press_run()
    await eventually(app.window.page.dialog.isVisible)
    app.window.page.dialog.yes.click()
    assert (await app.ended(call)).output == [False, True]
    assert "own window" in app.window.page.placeholder.text()


@pytest.fixture
async def theirs(tmp_path):
    """Somebody's running browser, with its back/forward cache on: its address and its context."""
    async with async_playwright() as playwright:
        context = await playwright.chromium.launch_persistent_context(
            tmp_path / "theirs",
            executable_path=installed_browsers()[0],
            args=[*browser_flags(BrowserOptions()), "--remote-debugging-port=0"],
            ignore_default_args=["--disable-back-forward-cache"],
            chromium_sandbox=not is_root(),
        )
        port = await eventually(lambda: (tmp_path / "theirs" / "DevToolsActivePort").read_text().split("\n")[0])
        yield f"http://127.0.0.1:{port}", context
        await context.close()


async def make_every_frame_answer(page):
    """An iframe whose first script reads document.modelContext can lose a race in Chromium, until it is reloaded."""
    ask = "Promise.race([mc.getTools().then(() => true), sleep(2000)])"
    await page.wait_for_load_state()
    while not all([await frame.evaluate(ask) for frame in page.frames]):
        await page.reload()


async def test_attaching_finds_earlier_tools_and_other_clients_calls_and_closes_nothing(theirs, launch, site):
    address, context = theirs
    site.page(
        "tool('same', undefined, {annotations: {readOnlyHint: true}, inputSchema: {type: 'object'}})",
        form(),
        path="/same",
    )
    cross = site.page("tool('cross'); iframe('/same')", path="/cross", host="localhost")
    url = site.page(
        f"""iframe('/same'); iframe('{cross}'); const early = new AbortController();
        tool('top', i => i.hang ? never() : i).then(() => call('top', {{hang: 1}}, early).catch(() => {{}}))"""
    )
    page, private = context.pages[0], await context.new_page()
    await private.goto(site.page("tool('private')", path="/private"))
    await page.goto(url)
    await make_every_frame_answer(page)
    await page.evaluate("window.mark = 1")

    app = await launch(url, attach=address)
    await eventually(lambda: sorted(app.names()), ["cross", "same", "same", "t", "t", "top"])
    same = await app.tool("same", "127.0.0.1")
    assert (same.schema, same.annotations) == ({"type": "object"}, {"readOnlyHint": True})
    assert (await app.tool("t", "127.0.0.1")).needs_review
    assert (await app.run("same", {"a": 1}, "localhost")).output == {"a": 1}
    await eventually(lambda: "Reload the page" in app.window.page.placeholder.text())

    await page.webmcp.call_tool("top", {"by": "another client"})
    await eventually(lambda: app.calls[-1].output, {"by": "another client"})
    await page.evaluate("early.abort()")
    await eventually(lambda: isinstance(last := app.state.timeline[-1], Notice) and "cannot be known" in last.detail)

    await app.controller.close()
    assert (await page.evaluate("mark"), len(context.pages)) == (1, 2)
    assert [tool["name"] for tool in inspector_json("list", site.url("/private"), "--attach", address)["tools"]] == [
        "private"
    ]


async def test_a_page_from_the_back_forward_cache_has_its_tools_and_answers_its_call(theirs, launch, site):
    site.page("tool('inner')", path="/inner")
    url = site.page(
        "tool('t', () => new Promise(yes => onpageshow = e => e.persisted && yes('restored'))); iframe('/inner')"
    )
    app = await launch(url, attach=theirs[0])
    await app.bench.ready()
    await make_every_frame_answer(await eventually(lambda: next((p for p in theirs[1].pages if p.url == url), None)))
    await app.bench.ready()
    call = await app.start("t")
    await app.visit(site.page("tool('elsewhere')", path="/elsewhere"))
    assert (call.outcome, app.names()) == ("interrupted", ["elsewhere"])
    await app.bench.move("back")
    await eventually(app.names, ["t", "inner"])
    await eventually(lambda: (call.outcome, call.output), ("completed", "restored"))
    assert (await app.run("inner")).activated_at is not None


async def test_attaching_finds_the_tools_of_a_blank_iframe(theirs, launch, site):
    address, context = theirs
    register = "modelContext.registerTool({name: 'b', description: 'd', execute: () => 1})"
    await context.pages[0].goto(url := site.page(f"iframe(''); iframe('').contentDocument.{register}"))
    app = await launch(url, attach=address)
    call = await app.run("b")
    assert (app.names(), call.output, call.activated_at is not None) == (["b"], 1, True)
