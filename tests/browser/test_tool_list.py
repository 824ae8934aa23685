"""The list is exactly what the browser has."""

import asyncio
import random

import pytest
from playwright.async_api import Error as PlaywrightError

from tests.support.scenarios import form
from tests.support.waiting import PATIENCE_S, eventually
from webmcp_inspector.model.timeline import ToolChangeGroup

HOSTS = ("127.0.0.1", "localhost", "other.localhost")
WHERE = "tool('where', () => 'at ' + location.href)"
# An iframe whose first script reads document.modelContext can lose a race in Chromium. A reload fixes that.
OWN_TOOLS = """async () => {
  const stuck = setTimeout(() => location.reload(), 3000);
  const tools = await document.modelContext?.getTools() ?? [];
  clearTimeout(stuck);
  return tools.filter(tool => tool.window === window).map(tool => [location.href, tool.name, tool.description]);
}"""


def last_changes(live):
    return next(entry for entry in reversed(live.state.timeline) if isinstance(entry, ToolChangeGroup))


async def test_a_frame_that_changes_process(live):
    live.site.page(WHERE, path="/leaf")
    await live.open("const f = iframe('/leaf')")
    for host in ("localhost", "other.localhost", "127.0.0.1", "localhost"):
        url = live.site.url("/leaf", host)
        await live.js(f"f.src = '{url}'")
        await eventually(lambda: [tool.document.url for tool in live.listed()], [url])
        assert (await live.run("where")).output == f"at {url}"


@pytest.mark.parametrize("opening", ["iframe('/leaf').contentWindow.touched = true", "open('/leaf').touched = true"])
async def test_a_document_that_reuses_the_blank_window_still_has_its_events(live, opening):
    live.site.page(WHERE, path="/leaf")
    await live.open(opening)
    assert (await live.run("where")).activated_at is not None


@pytest.mark.parametrize("probe", [True, False])
async def test_blank_documents_can_hold_tools(start_session, site, probe):
    register = ".document.modelContext.registerTool({name: 'b', title: 'B', description: 'd', execute: () => 1})"
    live = await start_session(site.page(f"iframe('').contentWindow{register}; open(){register}"), probe=probe)
    await eventually(lambda: [tool.title for tool in live.state.tools()], ["B", "B"])
    for tool in live.state.tools():
        call = await live.ended(await live.call(tool))
        assert (call.output, call.activated_at is not None) == (1, True)


@pytest.mark.parametrize("opening", ["iframe('').contentWindow", "open()"])
async def test_model_context_is_left_unread_in_a_blank_document(live, opening):
    """To read it there kills the renderer now and then, when the real page comes."""
    leaf, browser = live.site.page(WHERE, path="/leaf"), live.browser
    await live.open(f"const child = {opening}; child.touched = true")
    frame = await eventually(lambda: next((d.frame for d in live.state.documents.values() if d.is_blank), None))
    await eventually(lambda: browser.has_page_script(frame))
    await browser.survey()
    assert await instances_in_our_world(browser.owner(frame), frame, "ModelContext") == 0
    await browser.owner(frame).cdp.send("Page.navigate", {"url": leaf, "frameId": frame})
    assert (await live.run("where")).activated_at is not None
    assert await instances_in_our_world(browser.owner(frame), frame, "ModelContext") == 1


async def instances_in_our_world(observer, frame, kind):
    send, context = observer.cdp.send, observer.worlds.expression(frame, "")["contextId"]
    prototype = await send("Runtime.evaluate", {"expression": f"{kind}.prototype", "contextId": context})
    found = await send("Runtime.queryObjects", {"prototypeObjectId": prototype["result"]["objectId"]})
    return int(found["objects"]["description"].removeprefix("Array(").removesuffix(")"))


async def test_watching_iframes_leaves_their_get_tools_working(live):
    """An observer that reads document.modelContext as an iframe begins breaks about one in a hundred."""
    live.site.raw("<p>Nothing yet", path="/idle")
    for _ in range(8):
        await live.open("for (let n = 0; n < 25; n++) iframe('/idle')")
        asked = live.js("Promise.all(Array.from(frames, frame => frame.document.modelContext.getTools()))")
        assert await asyncio.wait_for(asked, PATIENCE_S) == [[]] * 25


async def test_a_call_that_a_cross_site_iframe_makes_as_it_loads_is_seen(live):
    child = live.site.page("tool('t').then(() => call('t', {early: true}))", path="/child", host="localhost")
    await live.open(f"iframe('{child}')")
    await eventually(lambda: [call.output for call in live.calls], [{"early": True}])


async def test_a_file_url_works(live, tmp_path):
    (tmp_path / "a.html").write_text(form())
    await live.visit((tmp_path / "a.html").as_uri())
    await eventually(live.names, ["t"])


async def test_an_identical_replacement_and_strict_mode(live):
    await live.open("tool('t').catch(() => {}); drop('t'); tool('t')")
    assert [change.kind for change in last_changes(live).changes.values()] == ["added"]
    assert live.problem_codes() == []
    await live.run("t")
    await live.js("drop('t'), tool('t')")
    await eventually(lambda: [c.kind for c in last_changes(live).changes.values()], ["re-registered"])


async def test_the_source_is_the_right_one_of_two_scripts_on_a_line(live):
    first = "document.modelContext.registerTool({name: 't', description: 'd', execute() {}})"
    page = f"<script>{first}</script><script>function other() {{}}</script>"
    await live.visit(live.site.raw(page, headers={"Cache-Control": "no-store"}))
    tool = await live.tool("t")
    assert first in await live.session.source_at(tool.document.frame, tool.stack[0])


@pytest.mark.parametrize("seed", range(4))
async def test_random_changes_leave_the_list_equal_to_each_frames_own(live, seed):
    chance = random.Random(seed)
    live.site.page(
        "tool('born'); if (location.search.endsWith('0')) iframe('/page?inner' + Date.now() + 1)", path="/page"
    )
    await live.visit(live.site.url("/page"))
    context = live.browser.context

    def frames():
        return [frame for page in context.pages for frame in page.frames if frame.url.startswith("http")]

    async def agree():
        try:
            theirs = [tool for frame in frames() for tool in await frame.evaluate(OWN_TOOLS)]
        except PlaywrightError as error:
            return f"a frame is navigating: {error.message[:200]}"
        ours = [[tool.document.url, tool.name, tool.description] for tool in live.listed()]
        return sorted(ours) == sorted(theirs) or (sorted(ours), sorted(theirs))

    for step in range(45):
        name, url = chance.choice("abc"), live.site.url(f"/page?{step}", chance.choice(HOSTS))
        register = f"tool('{name}', undefined, {{description: 'v{step}'}}).catch(() => {{}})"
        actions = {
            f"lives.{name}?.abort(), {register}": 5,
            f"lives.{name}?.abort()": 2,
            f"document.body.insertAdjacentHTML('beforeend', '{form(name=f'form{step}')}')": 2,
            "document.forms[0]?.remove()": 1,
            f"iframe('{url}')": 5,
            "document.querySelector('iframe')?.remove()": 1,
            f"location = '{url}'": 2,
            f"history.pushState(null, '', '/page?route{step}')": 1,
            "history.back()": 1,
            f"open('{url}')": 1,
        }
        try:
            action = chance.choices(list(actions), list(actions.values()))[0]
            await chance.choice(frames()).evaluate(f"void ({action})")
        except (PlaywrightError, IndexError):
            pass  # That frame was navigating, which is part of the test.
        if step % 5 == 4:
            await eventually(agree, True)


async def test_a_frame_whose_get_tools_never_answers_holds_nothing_up(live):
    await live.open("tool('t')", form(fields="<input name=a><button>Go</button>", name="f"))
    worlds = live.browser.owner(live.session.tab).worlds
    stall = worlds.expression(live.session.tab, "flush") | {
        "expression": "ModelContext.prototype.getTools = () => new Promise(() => {}), 1"
    }
    await live.cdp.send("Runtime.evaluate", stall)
    await live.js("document.forms[0].a.type = 'password'")
    await live.browser.survey()
    await eventually(lambda: [(tool.name, tool.password_fields) for tool in live.listed()], [("f", ("a",)), ("t", ())])
    assert live.problem_codes() == []
