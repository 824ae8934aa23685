import gc
import json
import signal
import stat
import subprocess
from pathlib import Path
from urllib.parse import quote

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent

from tests.support.command import COMMAND, inspector, inspector_json
from tests.support.driver import click, type_keys
from tests.support.logs import OPENING, added, page_call, reopened, story_of, write_capture
from tests.support.waiting import eventually
from webmcp_inspector.model import events as ev
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.pages import Tool
from webmcp_inspector.report.json_output import listing_json
from webmcp_inspector.views import wording

HOSTILE = "</pre></script><img src=/bait onerror=document.title='pwned'>"


def details_of(app):
    window, found = app.window, []
    window.details.call_tabs.setCurrentWidget(window.details.effects)
    for row in window.timeline.view.rows:
        app.selection.select_row(row)
        found.append(window.timeline.view.accessible_text(row))
        if window.selection.call:
            parts = (
                window.details.result,
                window.details.input,
                window.details.lifecycle,
                window.details.effects.lines,
            )
            found += [part.text() for part in (*parts, window.details.banner)]
    return found


async def test_a_saved_capture_shows_what_the_live_run_did(launch, tmp_path):
    app = await launch(None)
    await app.point_of("#cart-link")
    first = await app.run("add_to_cart", {"sku": "TENT-2P", "quantity": 2})
    await eventually(lambda: len(first.screenshots), 2)
    app.session.add_note(first, "Two tents")
    await app.run("add_to_cart", {"sku": "é"})
    await app.run("reserve_pickup", cancel_after_ms=50)
    await app.click_in_page("#cart-link")
    checkout = await app.start("checkout")
    await app.visit("about:blank")
    await app.ended(checkout)
    await app.session.finish_screenshots()
    await app.answer(lambda: app.do("Save the capture"), tmp_path / "run.jsonl")
    await eventually((tmp_path / "run.jsonl").exists)

    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(tmp_path / "run.jsonl")])
    app.window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    )
    opened = await app.next_window()
    assert story_of(opened.state) == story_of(app.state)
    assert details_of(opened) == details_of(app)
    opened.selection.select_row(opened.state.calls[0])
    await eventually(lambda: "add_to_cart" in opened.names())
    opened.selection.select_tool(opened.listed()[0])
    assert not opened.session.is_running and not opened.window.tool_panel.run_button.isEnabled()
    assert opened.window.page.screenshot.isVisible()
    await opened.window.walkthroughs.open(Path(__file__).parents[2] / "examples" / "buy-a-tent.yaml")
    await eventually(lambda: app.manager.windows[-1].walkthroughs.panel)


async def test_a_capture_that_is_saved_after_clearing_keeps_exposure_and_rejections(launch, site, tmp_path):
    app = await launch(
        site.page("tool('t', undefined, {}, {exposedTo: ['https://friend.example']}); tool('a b').catch(() => {})")
    )
    await app.session.ready()
    app.selection.select_row(await app.run("t"))
    app.do("Clear the timeline")
    await eventually(lambda: app.state.generation and app.selection.row is None)
    await app.session.save_capture(tmp_path / "c.jsonl")
    listing = listing_json((await reopened(tmp_path / "c.jsonl")).state, "")
    assert listing == listing_json(app.state, "")
    assert (listing["tools"][0]["exposedTo"], listing["problems"][0]["code"]) == (
        ["https://friend.example"],
        "invalid-name",
    )


async def test_closing_a_captures_window_frees_its_history_without_a_full_collection(launch, tmp_path):
    def alive():
        return sum(
            type(each) in (Call, Tool, ev.ToolInvoked) and (getattr(each, "name", "") or each.tool) == "large"
            for each in gc.get_objects()
        )

    events = (
        event for n in range(2000) for event in (added(10 + 7 * n, "large"), *page_call(11 + 7 * n, "large", {}, n))
    )
    path, app = write_capture(tmp_path / "c.jsonl", [*OPENING, *events]), await launch()
    gc.disable()
    try:
        app.controller.open(str(path))
        opened = await app.next_window()
        opened.window.timeline.filters.search.setText("large")
        opened.selection.select_row(opened.state.calls[-1])
        await eventually(lambda: opened.window.findings.list.rows)
        assert alive() >= 6000
        opened.window.close()
        await eventually(lambda: alive() < 20)
    finally:
        gc.enable()


async def test_after_a_kill_the_next_start_offers_the_capture(launch, site, home):
    url = site.page("tool('t').then(() => call('t', {n: 1}))")
    with subprocess.Popen([*COMMAND, url]) as process:
        try:
            await eventually(lambda: any("ToolResponded" in path.read_text() for path in home.glob("captures/*.jsonl")))
        finally:
            process.send_signal(signal.SIGKILL)
    (path,) = home.glob("captures/*.jsonl")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    app = await launch()
    click(app.window.recovery_banner.button("Open it"))
    assert [call.output for call in (await app.next_window()).state.calls] == [{"n": 1}]
    assert (await launch()).window.recovery_banner.isHidden()


async def test_secrets_reach_no_file(launch, site, home, tmp_path):
    secrets = {
        "typed": "typed pass/1",
        "sent": 'sent"pass',
        "form": "form-pin",
        "url": "url-token",
        "result": "result-key",
    }
    url = site.page(
        f"""tool('login', input => {{
          console.log('trying', input.password, typed.value);
          fetch('/api?p=' + encodeURIComponent(input.password) + '&q=' + encodeURIComponent(typed.value));
          out.textContent = 'Your key is {secrets["result"]}';
          return {{echo: JSON.stringify(input), apiKey: '{secrets["result"]}', max_tokens: 4096}};
        }})""",
        """<input id=typed type=password><p id=out></p><form toolname=unlock tooldescription=Unlock toolautosubmit
        onsubmit="event.preventDefault(); event.respondWith(Promise.resolve('Got ' + this.x.value))"><input name=x type=password></form>""",
    )
    app = await launch(f"{url}?access_token={secrets['url']}")
    await app.click_in_page("#typed")
    type_keys(secrets["typed"] + "\n")
    await eventually(lambda: app.js("typed.value"), secrets["typed"])
    call = await app.run("login", {"password": secrets["sent"]})
    await eventually(lambda: len(call.screenshots), 2)
    await app.run("unlock", {"x": secrets["form"]})
    await app.answer(lambda: app.do("Export as HTML"), tmp_path / "run.html")
    await eventually((tmp_path / "run.html").exists)
    await app.close()
    written = "".join(path.read_text() for path in tmp_path.rglob("*") if path.is_file())
    assert "4096" in written and wording.WITHHELD_SCREENSHOT in written
    for secret in secrets.values():
        assert not any(
            each in written for each in (secret, quote(secret, safe=""), json.dumps(secret)[1:-1], "sent&#34;")
        )


async def test_the_command_line_saves_lists_and_exports_and_the_page_stays_text(app, tmp_path):
    text, capture, page = json.dumps(HOSTILE).replace("/", "\\/"), tmp_path / "c.jsonl", tmp_path / "out.html"
    url = app.site.page(
        f"document.title = {text}; tool('t', () => (console.log({text}), {{[{text}]: {text}}}), {{description: {text}}})",
        "<h1>Hi</h1>",
    )
    live = inspector_json("list", url)
    inspector("call", url, "t", "--save", capture)
    (tmp_path / "list.json").write_text(json.dumps(live), encoding="utf-16")
    assert (
        inspector_json("list", capture, "--browser", "none") == inspector_json("list", tmp_path / "list.json") == live
    )
    # A polyfill's tool, or a forged capture's, can have any name.
    capture.write_text(capture.read_text().replace('"t"', json.dumps(HOSTILE)))
    inspector("export", capture, "--html", page)
    assert "overwrite" in inspector("export", capture, "--html", capture, status=2).stderr

    await app.visit(page.as_uri())
    assert await app.js("document.querySelector('summary code').textContent") == HOSTILE
    assert await app.js("[...document.images].map(each => each.naturalWidth > 100)") == [True, True]
    assert await app.js("[document.scripts.length, performance.getEntriesByType('resource').length]") == [0, 0]
    assert await app.js("document.querySelectorAll('.chart .activated').length") == 1
