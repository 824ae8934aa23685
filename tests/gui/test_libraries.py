"""Small apps of our own on the real npm packages."""

import subprocess
from pathlib import Path

import pytest

from tests.support.command import inspector, inspector_json
from tests.support.scenarios import form
from tests.support.waiting import eventually
from webmcp_inspector.model.envelopes import unwrap
from webmcp_inspector.model.lookup import lookup_name
from webmcp_inspector.views.remarks import remarks

NO_WEBMCP = "--disable-features=WebMCP"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("apps")
    subprocess.run(["node", "build.js", folder], cwd=Path(__file__).parents[1] / "libraries", check=True)
    for script in folder.glob("*.js"):
        html = f"<!doctype html><main></main><script type=module src={script.name}></script>"
        script.with_suffix(".html").write_text(html)
        (folder / f"{script.stem}_form.html").write_text(html + form(name="note"))
    return folder


async def check_counter(app, error_outcome):
    call = await app.run("add", {"by": 2})
    assert (call.outcome, unwrap(call.output)) == ("completed", {"count": 2})
    await eventually(lambda: app.js("document.querySelector('output').textContent"), "2")
    failed = await app.run("add", {"by": -1})
    assert failed.outcome == error_outcome
    assert "Only upwards" in failed.error.message
    assert app.problem_codes() == []


@pytest.mark.parametrize(
    ("name", "error_outcome"),
    [
        ("react_usewebmcp", "returned_error"),
        ("react_use_webmcp_tool", "returned_error"),
        ("vue", "returned_error"),
        ("angular", "failed"),
        ("polyfill5", "failed"),
    ],
)
async def test_native_tools(app, built, name, error_outcome):
    await app.visit(str(built / f"{name}.html"))
    await app.session.ready()
    await check_counter(app, error_outcome)
    assert [(tool.name, tool.kind) for tool in app.listed()] == [("add", "script")]


async def test_angulars_route_tool_and_signal_form(app, built):
    await app.visit(str(built / "angular.html"))
    await app.tool("add")
    await app.click_in_page("a")
    await eventually(app.names, ["sign_up"])
    refused = await app.run("sign_up", {"name": ""})
    assert refused.outcome == "returned_error"
    assert "A name is needed" in refused.error.message
    assert (await app.run("sign_up", {"name": "Ada"})).outcome == "completed"


async def check_polyfill(app, kinds):
    await eventually(lambda: [tool.kind for tool in app.listed()], kinds)
    await app.choose("add")
    assert "agent cannot see" in app.window.tool_panel.notice.text()
    assert "polyfill" in app.window.toolbar.support.text() or app.session.top.tab.loading
    call = await app.run("add", {"by": 2})
    assert (unwrap(call.output), call.activated_at) == ({"count": 2}, None)
    assert "Only upwards" in (await app.run("add", {"by": -1})).error.message
    cancelled = await app.run("add", {"by": 0}, cancel_after_ms=50)
    assert (cancelled.outcome, cancelled.verdict, cancelled.cancel_fired_at) == ("cancelled", "unknown", None)
    assert "no signal" in str(remarks(cancelled)[0])
    await app.js("removeTool()")
    await eventually(lambda: "add" not in app.names())


async def test_the_old_polyfill_beside_native_forms(app, built):
    await app.visit(str(built / "polyfill2_form.html"))
    await check_polyfill(app, ["polyfill", "form"])
    assert app.problem_codes() == []


async def test_both_polyfills_in_a_browser_without_the_feature(launch, built):
    app = await launch(args=(NO_WEBMCP,))
    for page, kinds in (("polyfill5_form", ["polyfill", "polyfill"]), ("polyfill2_form", ["polyfill"])):
        await app.visit(str(built / f"{page}.html"))
        await check_polyfill(app, kinds)
        assert app.problem_codes() == ["no-webmcp"]


def test_the_command_line_marks_and_calls_a_polyfills_tool(built):
    (tool,) = inspector_json("list", built / "polyfill2.html")["tools"]
    assert (tool["kind"], tool["inputSchema"]["properties"]) == ("polyfill", {"by": {"type": "integer"}})
    assert "agent cannot see" in tool["note"]
    done = inspector("call", built / "polyfill5.html", "add", "--input", '{"by": 3}', f"--browser-arg={NO_WEBMCP}")
    assert '"count": 3' in done.stdout


async def test_a_polyfill_that_is_removed_and_installed_anew(launch, built):
    app = await launch(args=(NO_WEBMCP,))
    register = """(document.modelContext ?? navigator.modelContext).registerTool(
      {name: 'again', description: 'd', execute: async ({loop}) => { while (loop); return 'back' }})"""
    for page in ("polyfill5", "polyfill2"):
        await app.visit(str(built / f"{page}.html"))
        await app.tool("add")
        await app.js("cleanupWebMCPPolyfill()")
        await eventually(app.names, [])
        await app.js(f"initializeWebMCPPolyfill(), {register}")
        assert unwrap((await app.run("again")).output) == "back"
        await app.js(f"async () => {{ try {{ await {register} }} catch {{}} }}")
        await eventually(lambda: "duplicate-name" in app.problem_codes())
        stuck = await app.run("again", {"loop": True}, timeout=0.3)
        assert (stuck.outcome, stuck.reason) == ("timed_out", "script stopped")


async def test_a_polyfills_tool_beside_a_native_one_of_its_name(app, built):
    await app.visit(str(built / "polyfill2.html"))
    await app.js("document.modelContext.registerTool({name: 'add', description: 'd', execute: () => 'native'})")
    await eventually(lambda: [lookup_name(tool) for tool in app.listed()], ["add", "add:polyfill"])
    assert (await app.run("add")).output == "native"
    assert unwrap((await app.run("add:polyfill", {"by": 1})).output) == {"count": 1}
