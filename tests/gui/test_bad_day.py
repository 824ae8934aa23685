import asyncio
import subprocess
import sys

import psutil
import pytest
from PySide6.QtWidgets import QApplication

from tests.support.command import COMMAND
from tests.support.driver import click
from tests.support.logs import reopened, story_of
from tests.support.waiting import eventually
from webmcp_inspector.capture import rolling
from webmcp_inspector.session import live as live_session
from webmcp_inspector_ui.gui.exception_hook import install_exception_hook


@pytest.mark.parametrize(
    ("victim", "way_on"), [("renderer", "Reload"), ("browser", "Start it again"), ("driver", "Start it again")]
)
async def test_a_death_in_mid_call_leaves_the_capture_whole(launch, site, victim, way_on):
    others = set(psutil.Process().children())
    app = await launch(site.page("tool('t', never)"))
    call = await app.start("t")
    (driver,) = set(psutil.Process().children()) - others
    renderers = [each for each in driver.children(recursive=True) if "--type=renderer" in " ".join(each.cmdline())]
    for process in {"renderer": renderers, "browser": driver.children(), "driver": [driver]}[victim]:
        process.kill()
    assert (await app.ended(call)).reason == ("crash" if victim == "renderer" else "browser closed")
    click(await eventually(lambda: app.window.page.placeholder.button(way_on)))
    await eventually(lambda: app.listed() and app.listed()[0] is not call.tool)
    assert app.calls == [call]
    path = app.session._writer.path
    await app.close()
    assert story_of((await reopened(path)).state) == story_of(app.state)


async def test_a_result_of_100_mb_is_shown_and_captured(launch, site):
    app = await launch(site.page("tool('t', () => 'x'.repeat(1e8))"))
    await app.choose("t")
    await app.ended(await app.press_run())
    await eventually(lambda: app.window.details.result.text().startswith("xxx"))
    assert "100.0 million characters" in app.window.details.result.size_note.text()
    path = app.session._writer.path
    await app.close()
    assert len((await reopened(path)).state.calls[0].output) == 10**8


async def test_a_flood_rolls_over_with_a_notice_and_loses_nothing(launch, site, home, monkeypatch):
    monkeypatch.setattr(rolling, "ROLLOVER_EVENTS", 500)
    app = await launch(site.page("tool('t'); tool('slow', (_, {signal}) => new Promise(r => signal.onabort = r))"))
    slow = await app.start("slow")
    for part in (1, 2):
        await app.js("Promise.all([...Array(150)].map(() => call('t')))")
        await eventually(lambda: app.state.generation, part)
    await eventually(lambda: "was cleared" in app.window.error_banner.text())
    await app.click_link_of(slow)
    assert ((await app.ended(slow)).verdict, app.names()) == ("stopped", ["slow", "t"])
    await app.check_window_agrees()
    app.do("Clear the timeline")
    await eventually(lambda: app.state.calls, [])
    await app.close()
    states = [(await reopened(path)).state for path in sorted(home.glob("captures/*.jsonl"))]
    assert {call.number for state in states for call in state.calls if call.outcome == "completed"} == set(
        range(1, 301)
    )
    assert [call.verdict for state in states for call in state.calls if call.name == "slow"] == [None, None, "stopped"]


async def test_a_flood_that_cannot_roll_over_stops_the_browser_and_says_so(launch, site, monkeypatch):
    monkeypatch.setattr(live_session, "MAX_EVENTS", 2000)
    app = await launch(
        site.page("if (!location.search) setInterval(() => { for (let i = 0; i < 50; i++) console.log(i) })")
    )
    await eventually(lambda: "reached its limit" in app.window.error_banner.text())
    site.page("tool('t')")
    click(await eventually(lambda: app.window.page.placeholder.button("Go on")))
    await (await app.next_window()).tool("t")


async def test_corrupt_settings_are_told_and_left_alone(launch, home):
    (home / "settings.json").write_text('{"theme": ')
    app = await launch()
    assert app.session.is_running and "cannot be read" in app.window.error_banner.text()
    await app.close()
    assert (home / "settings.json").read_text() == '{"theme": '


async def test_two_copies_at_once_keep_their_own_captures(launch, home):
    with subprocess.Popen(COMMAND) as other:
        try:
            await eventually(lambda: any("ToolAdded" in path.read_text() for path in home.glob("captures/*.jsonl")))
            app = await launch(None)
            assert (await app.run("get_cart")).outcome == "completed"
            assert app.window.recovery_banner.isHidden() and len(list(home.glob("captures/*.jsonl"))) == 2
        finally:
            other.terminate()
    assert other.returncode == 0


async def test_an_unexpected_exception_shows_its_details_and_is_logged(launch, home, monkeypatch):
    app, loop = await launch(), asyncio.get_running_loop()
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    handler = loop.get_exception_handler()
    install_exception_hook(app.manager.windows)
    try:
        loop.call_soon(lambda: 1 / 0)
        dialog = await eventually(QApplication.activeModalWidget)
    finally:
        loop.set_exception_handler(handler)
    click(dialog.yes)
    assert "ZeroDivisionError" in QApplication.clipboard().text()
    assert "ZeroDivisionError" in (home / "errors.log").read_text()
