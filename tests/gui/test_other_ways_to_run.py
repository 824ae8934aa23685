"""Profiles, a window of the browser's own, and attaching."""

import stat

from tests.browser.test_other_ways_to_run import make_every_frame_answer
from tests.support.command import inspector, inspector_json
from tests.support.scenarios import form
from tests.support.waiting import eventually
from webmcp_inspector.model.timeline import Notice
from webmcp_inspector.views.notices import notice_text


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
    await eventually(
        lambda: isinstance(last := app.state.timeline[-1], Notice) and "cannot be known" in notice_text(last).detail
    )

    await app.controller.close()
    assert (await page.evaluate("mark"), len(context.pages)) == (1, 2)
    assert [tool["name"] for tool in inspector_json("list", site.url("/private"), "--attach", address)["tools"]] == [
        "private"
    ]
