"""The tool list, its history and the Source tab."""

from tests.browser.test_tool_list import WHERE, last_changes
from tests.browser.test_values import NEST, nested
from tests.support.driver import click
from tests.support.scenarios import form
from tests.support.waiting import eventually
from webmcp_inspector.model.pages import Document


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
        call = await app.ended(await app.call(tool))
        assert call.output == f"at {tool.document.url}"
        assert call.activated_at is not None
        assert call.settled
    view = app.window.tools.list
    headings = [view.accessible_text(row) for row in view.rows if isinstance(row, Document)]
    assert len(headings) == 9
    assert sum("top frame" in heading for heading in headings) == len({h.split(" · ")[0] for h in headings}) == 3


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


async def test_a_replacement_shows_as_changed_with_a_diff_and_the_selection_holds(app):
    await app.open("tool('m', undefined, {inputSchema: {properties: {a: {type: 'string'}}}}); tool('z')")
    await app.choose("m")
    await app.run("z")
    await app.js("drop('m'), tool('a'), tool('m', undefined, {description: 'New', inputSchema: {properties: {b: {}}}})")
    await eventually(app.names, ["a", "m", "z"])
    await eventually(lambda: last_changes(app).toolchange_count, 3)
    changed = await app.tool("m")
    await eventually(lambda: app.window.tools.list.selected is app.window.tool_panel.tool is changed)
    app.selection.select_row(last_changes(app))
    text = app.window.details.changes.toPlainText()
    assert all(part in text for part in ("m: changed", '-  "description": "About m"', '+  "description": "New"', '"b"'))
    raw = [line.split()[1:] for line in app.window.details.raw.toPlainText().splitlines()]
    assert raw[:3] == [["toolsRemoved", "m"], ["toolsAdded", "a"], ["toolsAdded", "m"]]
    assert raw[3][0] == "toolchange"


async def test_the_source_of_a_registration_is_shown(app):
    script = "// one\n// two\ndocument.modelContext.registerTool({name: 't', description: 'd', execute() {}});\n// four"
    app.site.raw(script, path="/app.js", headers={"Content-Type": "text/javascript"})
    await app.open(html="<script src=/app.js></script>")
    await app.choose("t")
    assert str(app.window.tool_panel.tool.stack[0]) == app.site.url("/app.js:3")
    source = app.window.tool_panel.source_view
    app.window.tool_panel.tabs.setCurrentWidget(source)
    await eventually(lambda: "   4  // four" in source.code.toPlainText())
    assert "registerTool" in source.code.extraSelections()[0].cursor.block().text()


async def test_the_source_outlasts_the_cache_and_opens_where_the_tool_is_named(app):
    script = "const add = tool => document.modelContext.registerTool(tool);\n"
    script += "add({name: 'named', description: 'd', execute() {}})"
    app.site.raw(script, path="/app.js", headers={"Content-Type": "text/javascript", "Cache-Control": "no-store"})
    await app.open("import('/app.js'); setInterval(() => { debugger }, 1)")
    await app.choose("named")
    await app.cdp.send("HeapProfiler.collectGarbage")
    source = app.window.tool_panel.source_view
    app.window.tool_panel.tabs.setCurrentWidget(source)
    (mark,) = await eventually(source.code.extraSelections)
    assert "'named'" in mark.cursor.block().text()
    assert (await app.run("named")).outcome == "completed"


async def test_a_source_url_that_the_page_made_up_is_not_fetched(app, tmp_path):
    (secret := tmp_path / "secret.js").write_text("the secret")
    register = "mc.registerTool({name: NAME, description: 'd', execute() {}})\\n//# sourceURL="
    await app.open(
        f"""let NAME = 'file'; eval("{register}{secret.as_uri()}"); NAME = 'web'; eval("{register}{app.site.url("/bait")}")"""
    )
    source = app.window.tool_panel.source_view
    for name in ("file", "web"):
        await app.choose(name)
        app.window.tool_panel.tabs.setCurrentWidget(source)
        await eventually(lambda: "registerTool({name: NAME" in source.code.toPlainText())
        assert "the secret" not in source.code.toPlainText()
    assert "/bait" not in app.site.requests


async def test_a_form_is_highlighted_without_touching_the_dom(app):
    await app.open(html="<p style='height: 3000px'></p>" + form())
    before = await app.js("document.body.innerHTML")
    await app.choose("t")
    app.window.tool_panel.tabs.setCurrentWidget(app.window.tool_panel.source_view)
    click(app.window.tool_panel.source_view.highlight)
    await eventually(lambda: app.js("scrollY > 0 && document.forms[0].getAnimations().length"))
    assert await app.js("document.body.innerHTML") == before


async def test_odd_schemas(app):
    await app.open(f"""{NEST}
      const circular = {{}}; circular.c = circular;
      const schemas = {{array: [1], nonsense: {{type: 5}}, deep: nest(290), too_deep: nest(2000), null: null, text: 'x', circular,
                       ordered: {{z: 1, a: '\\ud800'}}}};
      for (const [name, inputSchema] of Object.entries(schemas)) tool(name, () => 1, {{inputSchema}}).catch(() => {{}});""")
    tools = {tool.name: tool for tool in app.listed()}
    assert {name: tool.schema for name, tool in tools.items()} == {
        "array": [1],
        "nonsense": {"type": 5},
        "deep": nested(290),
        "too_deep": None,
        "ordered": {"z": 1, "a": "\ud800"},
    }
    assert list(tools["ordered"].schema) == ["z", "a"]
    assert tools["too_deep"].schema_too_deep
    assert app.problem_codes() == ["registration-rejected"] * 3
    for name in tools:
        await app.choose(name)
        app.window.tools.list.setFocus()
        assert (await app.ended(await app.press_run())).output == 1
