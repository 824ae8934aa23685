"""The list is exactly what the browser has."""

import asyncio
import random

import pytest
from playwright.async_api import Error as PlaywrightError

from tests.support.driver import click
from tests.support.scenarios import form
from tests.support.waiting import PATIENCE_S, eventually
from webmcp_inspector.browser.sources import source_at
from webmcp_inspector.model.entries import ToolChanges
from webmcp_inspector.model.pages import Document

HOSTS = ("127.0.0.1", "localhost", "other.localhost")
WHERE = "tool('where', () => 'at ' + location.href)"
# An iframe whose first script reads document.modelContext can lose a race in Chromium. A reload mends that.
OWN_TOOLS = """async () => {
  const stuck = setTimeout(() => location.reload(), 3000);
  const tools = await document.modelContext?.getTools() ?? [];
  clearTimeout(stuck);
  return tools.filter(tool => tool.window === window).map(tool => [location.href, tool.name, tool.description]);
}"""


def last_changes(app):
    return next(entry for entry in reversed(app.state.timeline) if isinstance(entry, ToolChanges))


async def test_each_frame_has_its_own_tool_of_one_name_and_gets_its_own_call(app):
    site = app.site
    site.page(WHERE, path="/leaf")
    site.page(f"{WHERE}; iframe('/leaf?nested'); iframe('{site.url('/leaf?back')}')", path="/middle")
    await app.open(f"""{WHERE}; iframe('/leaf?same'); iframe('{site.url("/middle", "localhost")}');
      iframe('/leaf?sandboxed', {{allow: 'tools *', sandbox: 'allow-scripts'}});
      iframe('', {{srcdoc: `<script>document.modelContext.registerTool(
        {{name: 'where', description: 'd', execute: () => 'at ' + location.href}})<\\/script>`}});
      open('/leaf?popup'); open('{site.url("/leaf?noopener", "other.localhost")}', '_blank', 'noopener')""")
    await eventually(app.names, ["where"] * 9)
    for tool in app.listed():
        call = await app.ended(app.bench.call(tool, {}))
        assert call.output == f"at {tool.document.url}"
        assert call.activated_at is not None
        assert call.settled
    view = app.window.tools.list
    headings = [view.spoken(row) for row in view.rows if isinstance(row, Document)]
    assert len(headings) == 9
    assert sum("top frame" in heading for heading in headings) == len({h.split(" · ")[0] for h in headings}) == 3


async def test_a_frame_that_changes_process(app):
    app.site.page(WHERE, path="/leaf")
    await app.open("const f = iframe('/leaf')")
    for host in ("localhost", "other.localhost", "127.0.0.1", "localhost"):
        url = app.site.url("/leaf", host)
        await app.js(f"f.src = '{url}'")
        await eventually(lambda: [tool.document.url for tool in app.listed()], [url])
        assert (await app.run("where")).output == f"at {url}"


@pytest.mark.parametrize("opening", ["iframe('/leaf').contentWindow.touched = true", "open('/leaf').touched = true"])
async def test_a_document_that_reuses_the_blank_window_still_has_its_events(app, opening):
    app.site.page(WHERE, path="/leaf")
    await app.open(opening)
    assert (await app.run("where")).activated_at is not None


@pytest.mark.parametrize("probe", [True, False])
async def test_blank_documents_can_hold_tools(launch, site, probe):
    register = ".document.modelContext.registerTool({name: 'b', title: 'B', description: 'd', execute: () => 1})"
    app = await launch(site.page(f"iframe('').contentWindow{register}; open(){register}"), probe=probe)
    await eventually(lambda: [tool.title for tool in app.state.tools()], ["B", "B"])
    for tool in app.state.tools():
        call = await app.ended(app.bench.call(tool, {}))
        assert (call.output, call.activated_at is not None) == (1, True)


@pytest.mark.parametrize("opening", ["iframe('').contentWindow", "open()"])
async def test_model_context_is_left_unread_in_a_blank_document(app, opening):
    """To read it there kills the renderer now and then, when the real page comes."""
    leaf, browser = app.site.page(WHERE, path="/leaf"), app.bench.browser
    await app.open(f"const child = {opening}; child.touched = true")
    frame = await eventually(lambda: next((d.frame for d in app.state.documents.values() if d.is_blank), None))
    await eventually(lambda: browser.can_ask(frame))
    await browser.survey()
    assert await instances_in_our_world(browser.owner(frame), frame, "ModelContext") == 0
    await browser.owner(frame).session.send("Page.navigate", {"url": leaf, "frameId": frame})
    assert (await app.run("where")).activated_at is not None
    assert await instances_in_our_world(browser.owner(frame), frame, "ModelContext") == 1


async def instances_in_our_world(observer, frame, kind):
    send, context = observer.session.send, observer.worlds.expression(frame, "")["contextId"]
    prototype = await send("Runtime.evaluate", {"expression": f"{kind}.prototype", "contextId": context})
    found = await send("Runtime.queryObjects", {"prototypeObjectId": prototype["result"]["objectId"]})
    return int(found["objects"]["description"].removeprefix("Array(").removesuffix(")"))


async def test_watching_iframes_leaves_their_get_tools_working(app):
    """An observer that reads document.modelContext as an iframe begins breaks about one in a hundred."""
    app.site.raw("<p>Nothing yet", path="/idle")
    for _ in range(8):
        await app.open("for (let n = 0; n < 25; n++) iframe('/idle')")
        asked = app.js("Promise.all(Array.from(frames, frame => frame.document.modelContext.getTools()))")
        assert await asyncio.wait_for(asked, PATIENCE_S) == [[]] * 25


async def test_a_call_that_a_cross_site_iframe_makes_as_it_loads_is_seen(app):
    child = app.site.page("tool('t').then(() => call('t', {early: true}))", path="/child", host="localhost")
    await app.open(f"iframe('{child}')")
    await eventually(lambda: [call.output for call in app.calls], [{"early": True}])


async def test_redirects_and_history_moves(app):
    second = app.site.page("tool('second')", path="/second", host="localhost")
    app.site.raw("", path="/hop", status=302, headers={"Location": second})
    await app.open("tool('first')")
    await app.visit(app.site.url("/hop"))
    assert (app.names(), app.window.toolbar.address.text()) == (["second"], second)
    for button, names in ((app.window.toolbar.back, ["first"]), (app.window.toolbar.forward, ["second"])):
        await eventually(button.isEnabled)
        click(button)
        await eventually(app.names, names)


async def test_a_file_url_works(app, tmp_path):
    (tmp_path / "a.html").write_text(form())
    await app.visit((tmp_path / "a.html").as_uri())
    await eventually(app.names, ["t"])


async def test_a_replacement_shows_as_changed_with_a_diff_and_the_selection_holds(app):
    await app.open("tool('m', undefined, {inputSchema: {properties: {a: {type: 'string'}}}}); tool('z')")
    await app.choose("m")
    await app.run("z")
    await app.js("drop('m'), tool('a'), tool('m', undefined, {description: 'New', inputSchema: {properties: {b: {}}}})")
    await eventually(app.names, ["a", "m", "z"])
    await eventually(lambda: last_changes(app).fired, 3)
    changed = await app.tool("m")
    await eventually(lambda: app.window.tools.list.selected is app.window.tool.tool is changed)
    app.window.timeline.reveal(last_changes(app))
    text = app.window.details.changes.toPlainText()
    assert all(part in text for part in ("m: changed", '-  "description": "About m"', '+  "description": "New"', '"b"'))
    raw = [line.split()[1:] for line in app.window.details.raw.toPlainText().splitlines()]
    assert raw[:3] == [["toolsRemoved", "m"], ["toolsAdded", "a"], ["toolsAdded", "m"]]
    assert raw[3][0] == "toolchange"


async def test_an_identical_replacement_and_strict_mode(app):
    await app.open("tool('t').catch(() => {}); drop('t'); tool('t')")
    assert [change.kind for change in last_changes(app).changes.values()] == ["added"]
    assert app.problem_codes() == []
    await app.run("t")
    await app.js("drop('t'), tool('t')")
    await eventually(lambda: [c.kind for c in last_changes(app).changes.values()], ["re-registered, unchanged"])


async def test_the_source_of_a_registration_is_shown(app):
    script = "// one\n// two\ndocument.modelContext.registerTool({name: 't', description: 'd', execute() {}});\n// four"
    app.site.raw(script, path="/app.js", headers={"Content-Type": "text/javascript"})
    await app.open(html="<script src=/app.js></script>")
    await app.choose("t")
    assert str(app.window.tool.tool.stack[0]) == app.site.url("/app.js:3")
    source = app.window.tool.source_view
    app.window.tool.tabs.setCurrentWidget(source)
    await eventually(lambda: "   4  // four" in source.code.toPlainText())
    assert "registerTool" in source.code.extraSelections()[0].cursor.block().text()


async def test_the_source_outlasts_the_cache_and_opens_where_the_tool_is_named(app):
    script = "const add = tool => document.modelContext.registerTool(tool);\n"
    script += "add({name: 'named', description: 'd', execute() {}})"
    app.site.raw(script, path="/app.js", headers={"Content-Type": "text/javascript", "Cache-Control": "no-store"})
    await app.open("import('/app.js'); setInterval(() => { debugger }, 1)")
    await app.choose("named")
    await app.bench.session().send("HeapProfiler.collectGarbage")
    source = app.window.tool.source_view
    app.window.tool.tabs.setCurrentWidget(source)
    (mark,) = await eventually(source.code.extraSelections)
    assert "'named'" in mark.cursor.block().text()
    assert (await app.run("named")).outcome == "completed"


async def test_the_source_is_the_right_one_of_two_scripts_on_a_line(app):
    first = "document.modelContext.registerTool({name: 't', description: 'd', execute() {}})"
    page = f"<script>{first}</script><script>function other() {{}}</script>"
    await app.visit(app.site.raw(page, headers={"Cache-Control": "no-store"}))
    tool = await app.tool("t")
    assert first in await source_at(app.bench.browser, tool.document.frame, tool.stack[0])


async def test_a_source_url_that_the_page_made_up_is_not_fetched(app, tmp_path):
    (secret := tmp_path / "secret.js").write_text("the secret")
    register = "mc.registerTool({name: NAME, description: 'd', execute() {}})\\n//# sourceURL="
    await app.open(
        f"""let NAME = 'file'; eval("{register}{secret.as_uri()}"); NAME = 'web'; eval("{register}{app.site.url("/bait")}")"""
    )
    source = app.window.tool.source_view
    for name in ("file", "web"):
        await app.choose(name)
        app.window.tool.tabs.setCurrentWidget(source)
        await eventually(lambda: "registerTool({name: NAME" in source.code.toPlainText())
        assert "the secret" not in source.code.toPlainText()
    assert "/bait" not in app.site.requests


async def test_a_form_is_highlighted_without_touching_the_dom(app):
    await app.open(html="<p style='height: 3000px'></p>" + form())
    before = await app.js("document.body.innerHTML")
    await app.choose("t")
    app.window.tool.tabs.setCurrentWidget(app.window.tool.source_view)
    click(app.window.tool.source_view.highlight)
    await eventually(lambda: app.js("scrollY > 0 && document.forms[0].getAnimations().length"))
    assert await app.js("document.body.innerHTML") == before


@pytest.mark.parametrize("seed", range(4))
async def test_random_changes_leave_the_list_equal_to_each_frames_own(app, seed):
    chance = random.Random(seed)
    app.site.page(
        "tool('born'); if (location.search.endsWith('0')) iframe('/page?inner' + Date.now() + 1)", path="/page"
    )
    await app.visit(app.site.url("/page"))
    context = app.bench.browser.context

    def frames():
        return [frame for page in context.pages for frame in page.frames if frame.url.startswith("http")]

    async def agree():
        try:
            theirs = [tool for frame in frames() for tool in await frame.evaluate(OWN_TOOLS)]
        except PlaywrightError as error:
            return f"a frame is navigating: {error.message[:200]}"
        ours = [[tool.document.url, tool.name, tool.description] for tool in app.listed()]
        return sorted(ours) == sorted(theirs) or (sorted(ours), sorted(theirs))

    for step in range(45):
        name, url = chance.choice("abc"), app.site.url(f"/page?{step}", chance.choice(HOSTS))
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


async def test_a_frame_whose_get_tools_never_answers_holds_nothing_up(app):
    await app.open("tool('t')", form(fields="<input name=a><button>Go</button>", name="f"))
    worlds = app.bench.browser.owner(app.bench.tab).worlds
    stall = worlds.expression(app.bench.tab, "flush") | {
        "expression": "ModelContext.prototype.getTools = () => new Promise(() => {}), 1"
    }
    await app.bench.session().send("Runtime.evaluate", stall)
    await app.js("document.forms[0].a.type = 'password'")
    await app.bench.browser.survey()
    await eventually(lambda: [(tool.name, tool.password_fields) for tool in app.listed()], [("f", ("a",)), ("t", ())])
    assert app.problem_codes() == []
