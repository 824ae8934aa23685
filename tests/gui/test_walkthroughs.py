import asyncio
import json
import shutil
import textwrap
import xml.etree.ElementTree as ElementTree

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMenu

from tests.support.command import inspector
from tests.support.driver import click, press, type_keys
from tests.support.waiting import eventually
from webmcp_inspector_resources import DEMO


def choose(menu, text):
    next(item for item in menu.actions() if item.text().startswith(text)).trigger()
    menu.close()


async def click_value(app, label, item):
    tree = app.window.details.result.tree
    await eventually(lambda: any(node.label == label for node in tree.rows))
    index = tree.model().index([node.label for node in tree.rows].index(label))
    tree.scrollTo(index)
    click(tree.viewport(), tree.visualRect(index).center())
    choose(await eventually(QApplication.activePopupWidget), item)
    await app.activate()


async def start_recording(app):
    click(app.window.toolbar.named_buttons["● Record"])
    await eventually(lambda: app.window.walkthroughs.recorder)
    app.window.sidebar.setCurrentIndex(0)
    await app.browser.survey()
    return app.window.walkthroughs.panel


async def save(app, path):
    app.do("Record, or stop")
    await eventually(lambda: not app.window.walkthroughs.recorder)
    await app.answer(lambda: app.do("Save the walkthrough"), path)
    await eventually(lambda: path.exists() or app.window.error_banner.text(), True)
    return path.read_text()


async def test_the_demos_purchase_is_recorded_and_replayed_and_a_broken_shop_fails_at_the_right_step(launch, tmp_path):
    app, path = await launch(None), tmp_path / "buy.yaml"
    await app.tool("add_to_cart")
    await app.session.ready()
    await start_recording(app)
    await app.choose("add_to_cart")
    app.control("sku").setFocus()
    type_keys("TENT-2P")
    await app.ended(await app.press_run())
    await click_value(app, "itemCount", "Expect")
    await click_value(app, "total", "Save it")
    await app.answer(lambda: None, "total")
    await app.click_in_page("#cart-link")
    await app.choose("checkout")
    press(Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    click((await eventually(QApplication.activeModalWidget)).yes)
    await app.activate()
    await eventually(lambda: app.js("document.getElementById('confirm').open"))
    await app.click_in_page("#place-order")
    await click_value(app, "status", "Expect")
    await app.answer(lambda: app.do("Add a manual check"), "The cart is empty")
    await eventually(lambda: "check" in app.window.walkthroughs.panel.workspace.walkthrough.text.split("await")[1])
    assert await save(app, path) == textwrap.dedent("""\
        version: 1
        name: Fernhollow Outfitters
        url: 'demo:'
        steps:
          - expect_tools:
              present: [add_to_cart, filter_shelf, get_cart, quote_shipping, reserve_pickup, search_products, stock_alert]
          - call: add_to_cart
            input: {sku: TENT-2P}
            expect:
              output: {itemCount: 1}
            save: {total: $.total}
          - click: {role: link, name: Cart 1}
          - expect_tools: {present: [checkout]}
          - call: checkout
            id: checkout
            wait: false
          - click: {role: button, name: Place order}
          - await: checkout
            expect:
              output: {status: placed}
          - expect_tools: {absent: [checkout]}
          - check: The cart is empty
        """)
    assert "1 step skipped" in inspector("run", path, cwd=tmp_path).stdout

    shop = shutil.copytree(DEMO, tmp_path / "shop")
    (shop / "shop.js").write_text((shop / "shop.js").read_text().replace('status: "placed"', 'status: "lost"'))
    done = inspector("run", path, "--url", shop, "--junit", "out/j.xml", "--html", "out/r.html", cwd=tmp_path, status=1)
    assert "buy.yaml:18: At output.status" in done.stderr
    cases = ElementTree.parse(tmp_path / "out/j.xml").findall(".//testcase")
    assert [case[0].tag if len(case) else "" for case in cases] == [*[""] * 6, "failure", "skipped", "skipped"]
    assert "&#34;lost&#34;" in (tmp_path / "out/r.html").read_text()
    assert "checkout" in (tmp_path / "out/buy.failed.jsonl").read_text()


async def test_typing_choices_dialogs_frames_cancels_and_secrets_are_recorded_and_replay(
    launch, site, tmp_path, monkeypatch
):
    child = site.page(
        html="<button>Twin</button><button onclick=\"parent.postMessage('twin', '*')\">Twin</button>",
        path="/child",
        host="localhost",
    )
    site.page("tool('last')", path="/next")
    url = site.page(
        """onmessage = e => seen.push(e.data);
        f.onsubmit = e => (e.preventDefault(), seen.push([...new FormData(f).values()].join()));
        tool('ask', () => [...seen, prompt('Name?')]); tool('slow', (_, {signal}) => new Promise(r => signal.onabort = r));
        tool('login', input => ({ok: input.apiKey === 'key-12345' && input.word === '${x}'}))""",
        f"""<form id=f><label>User <input name=u></label><input name=p type=password aria-label=Word>
        <select name=s aria-label=Size><option>S<option>NO</select><label><input name=c type=checkbox> Keep</label><button>Go</button></form>
        <iframe src='{child}'></iframe>""",
    )
    app, path = await launch(url), tmp_path / "w.yaml"
    await app.session.ready()
    panel = await start_recording(app)
    await app.click_in_page("select")
    await eventually(app.window.page.option_list.isVisible)
    press(Qt.Key.Key_Down)
    press(Qt.Key.Key_Return)
    await eventually(lambda: app.js("f.s.value"), "NO")
    await app.click_in_page("label:has([name=c])", x=0.9)
    await app.click_in_page("[name=u]")
    type_keys("007")
    await app.click_in_page("[name=p]")
    type_keys("hunter22\n")
    await app.click_in_page("[onclick]", "/child")
    await eventually(lambda: app.js("seen.length"), 2)
    asking = await app.call("ask")
    await eventually(app.window.page.dialog.isVisible)
    app.session.answer_dialog(app.session.tab, True, "19:00")
    assert (await app.ended(asking)).output == ["007,hunter22,NO,on", "twin", "19:00"]
    for index in (1, 2):
        panel.workspace.expect(asking, panel.workspace.block_of(asking), (index,), asking.output[index])
    await app.run("slow", cancel_after_ms=30)
    await app.run("login", {"apiKey": "key-12345", "word": "${x}"})
    app.controller.open(site.url("/next?token=tok-123456"))
    await app.tool("last")
    await app.session.ready()
    text = await save(app, path)
    kinds = [next(iter(item.raw)) for item in panel.workspace.walkthrough.blocks]
    assert (
        " ".join(kinds)
        == "expect_tools select click fill fill press click call dialog await call call goto expect_tools"
    )
    assert not any(secret in text for secret in ("hunter22", "key-12345", "tok-123456"))
    assert "cancel: stopped" in text and "nth: 2, frame: /child" in text

    assert "WEBMCP_VAR_PASSWORD" in inspector("run", path, status=2).stderr
    monkeypatch.setenv("WEBMCP_VAR_PASSWORD", "hunter22")
    path.write_text(text + "  - history: back\n  - expect_text: Keep\n")
    inspector("run", path, "--var", "api_key=key-12345", "--var", "token=t", cwd=tmp_path)


async def test_replay_in_the_window_steps_asks_and_shows_what_differs(launch, site, tmp_path):
    url, path = site.page("let n = 0; tool('t', () => ({list: [{n: ++n}]}))"), tmp_path / "w.yaml"
    path.write_text(
        f"version: 1\nurl: {url}\nsteps:\n- call: t\n- check: Fine?\n# Mine\n- call: t\n  expect: {{output: {{list: [{{n: 3}}]}}}}\n"
    )
    app = await launch(str(path))
    panel = await eventually(lambda: app.window.walkthroughs.panel)
    workspace, items = panel.workspace, panel.workspace.walkthrough.blocks
    click(panel.buttons["step"])
    await eventually(lambda: workspace.current is items[1] and not workspace.playing)
    app.do("Run the walkthrough")
    verdict = await eventually(lambda: panel.question.button("Pass"))
    panel.note.setText("Looks right")
    click(verdict)
    view = app.window.details.report
    await eventually(view.isVisible)
    assert (view.expected.text(), view.actual.text(), "output.list[0].n" in view.banner.text()) == ("3", "2", True)
    assert workspace.reports[items[1]].message == "Looks right"

    for action in ("Run from here", "Move up"):
        panel.fill_step_menu(menu := QMenu())
        choose(menu, action)
        await eventually(
            lambda: (
                workspace.reports.get(items[2])
                and workspace.reports[items[2]].status == "passed"
                and not workspace.playing
            )
        )
    await eventually(
        lambda: workspace.walkthrough.text.endswith(
            "# Mine\n- call: t\n  expect: {output: {list: [{n: 3}]}}\n- check: Fine?\n"
        )
    )
    app.window.close()
    question = await eventually(QApplication.activeModalWidget)
    assert not app.window.closed.is_set()
    click(question.yes)
    await app.manager.until_all_closed()
    assert path.read_text().endswith("Fine?\n")


CAREFUL = """async ({n}, {signal}) => {
  if (typeof n !== 'number') return {error: 'n is a number'};
  await new Promise((done, fail) => (setTimeout(done, 600), signal.onabort = fail));
  return n;
}"""


@pytest.mark.parametrize(
    ("drill", "careful", "careless"),
    [
        ("Cancel at", "passed", "failed"),
        ("Cancel midway", "passed", "failed"),
        ("Fire twice", "passed", "done twice"),
        ("Navigate away", "came back", None),
        ("Leave out", "passed", "as if nothing"),
        ("Send a wrong", "passed", "as if nothing"),
    ],
)
async def test_drills(app, drill, careful, careless):
    await app.open(
        f"""const inputSchema = {{properties: {{n: {{type: 'number', default: 1}}}}, required: ['n']}};
        tool('careful', {CAREFUL}, {{inputSchema, annotations: {{readOnlyHint: true}}}});
        tool('careless', () => sleep(500).then(() => 1), {{inputSchema, annotations: {{consequentialHint: true}}}})"""
    )
    verdict = app.window.tool_panel.drill_banner
    for name, says in (("careful", careful), ("careless", careless))[: 2 if careless else 1]:
        await app.choose(name)
        app.window.drills.fill(menu := QMenu())
        choose(menu, drill)
        if name == "careless":
            click((await eventually(QApplication.activeModalWidget)).yes)
        await eventually(lambda: verdict.button("Show the call"))
        assert says in verdict.text()
        assert app.window.selection.call.notes
    click(verdict.button("Add to the walkthrough"))
    panel = await eventually(lambda: app.window.walkthroughs.panel)
    assert "input: {n: 1}" in panel.workspace.walkthrough.text
    panel.workspace.walkthrough.saved_text = panel.workspace.walkthrough.text
    await app.window.walkthroughs.close_walkthrough()


async def test_goto_after_a_popup_uses_the_same_tab_in_the_window_and_in_run(app, site, tmp_path):
    site.page(path="/popup")
    site.page("tool('where', () => window.name)", path="/next")
    url = site.page("name = 'main'", "<button onclick='window.open(`/popup`, `popup`)'>Open</button>")
    (path := tmp_path / "w.yaml").write_text(
        f"version: 1\nurl: {url}\nsteps:\n- click: {{role: button, name: Open}}\n- goto: /next\n- {{call: where, expect: {{output: popup}}}}\n"
    )
    await app.window.walkthroughs.open(path)
    workspace = app.window.walkthroughs.panel.workspace
    app.do("Run the walkthrough")
    await eventually(lambda: [report.status for report in workspace.reports.values()], ["passed"] * 3)
    await app.window.walkthroughs.close_walkthrough()
    inspector("run", path, cwd=tmp_path)


async def test_running_during_a_recording_plays_its_final_steps_and_forgets_a_stopped_single_step(app):
    await app.open("tool('open', never); tool('t')")
    workspace = (await start_recording(app)).workspace
    await app.run("t")
    await app.start("open")

    def play(start=None, one_step=False):
        return workspace.play(start, None, lambda: None, one_step=one_step)

    await play()
    assert [report.status for report in workspace.reports.values()] == ["passed"] * 3
    stepping = asyncio.ensure_future(play(one_step=True))
    await eventually(lambda: workspace.playing is stepping)
    workspace.stop()
    await asyncio.wait([stepping])
    await app.session.ready()
    await play(workspace.walkthrough.blocks[0])
    assert len(workspace.reports) == 3
    workspace.walkthrough.saved_text = workspace.walkthrough.text
    await app.window.walkthroughs.close_walkthrough()


async def test_a_restart_during_a_recording_is_not_recorded_as_tools_going_away(launch, site):
    app = await launch(site.page("tool('t')"))
    await app.session.ready()
    workspace = (await start_recording(app)).workspace
    app.do("Embedded")
    await eventually(lambda: len(workspace.walkthrough.blocks) >= 3)
    present = {"expect_tools": {"present": ["t"]}}
    assert [block.raw for block in workspace.walkthrough.blocks] == [present, {"goto": "/"}, present]


async def test_an_input_too_deep_to_record_is_still_sent(app):
    await app.open("tool('t', () => 'got it')")
    panel = await start_recording(app)
    call = await app.run("t", json.loads('{"a":' * 105 + "1" + "}" * 105))
    assert call.output == "got it"
    assert "That was not recorded" in app.window.error_banner.text()
    await app.run("t", {"a": 1})
    assert [step.input for step in panel.workspace.walkthrough.steps[1:]] == [{"a": 1}]
    panel.workspace.walkthrough.saved_text = panel.workspace.walkthrough.text
    await app.window.walkthroughs.close_walkthrough()


async def test_a_replay_after_a_crash_can_still_click(launch, site, tmp_path):
    url = site.page("tool('crash', () => Symbol())", "<button onclick=\"tool('clicked')\">Go</button>")
    app = await launch(url)
    await app.run("crash")
    click(await eventually(lambda: app.window.page.placeholder.button("Reload")))
    await eventually(app.names, ["crash"])
    (path := tmp_path / "w.yaml").write_text(f"version: 1\nurl: {url}\nsteps:\n- click: {{role: button, name: Go}}\n")
    await app.window.walkthroughs.open(path)
    app.do("Run the walkthrough")
    await eventually(app.names, ["clicked", "crash"])
    assert len(app.state.tabs) == 1
