import socket

import psutil
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QCheckBox, QLabel

from tests.support.driver import click, press, type_keys
from tests.support.waiting import eventually
from webmcp_inspector.storage.settings import SETTINGS
from webmcp_inspector_ui.gui import preferences, theme

CONTROL = Qt.KeyboardModifier.ControlModifier


async def test_the_demo_from_opening_to_checkout_and_closing(launch):
    others = set(psutil.Process().children(recursive=True))
    app = await launch(None)
    window = app.window

    await app.choose("add_to_cart")
    app.control("sku").setFocus()
    type_keys("TENT-2P")
    app.control("quantity").setFocus()
    type_keys("2")
    assert window.tool_panel.payload.toPlainText() == '{"sku": "TENT-2P", "quantity": 2}'
    await app.ended(await app.press_run())
    assert await app.js("document.getElementById('cart-count').textContent") == "2"

    assert "checkout" not in app.names()
    await app.click_in_page("#cart-link")
    await eventually(lambda: "checkout" in app.names())
    assert window.tools.list.selected.name == "add_to_cart"
    assert window.tools.list.badges(await app.tool("checkout"))[0] == "consequential"

    await app.choose("quote_shipping")
    slow = await app.press_run()
    await eventually(lambda: slow.activated_at)
    assert slow.cancel_fired_at is None
    await app.click_link_of(slow)

    def page_events_shown():
        return [
            word for word in window.details.lifecycle.toPlainText().split() if word in ("toolactivated", "toolcancel")
        ]

    await eventually(page_events_shown, ["toolactivated", "toolcancel"])

    await app.choose("checkout")
    press(Qt.Key.Key_Return, CONTROL)
    question = await eventually(QApplication.activeModalWidget)
    assert len(app.calls) == 2
    click(question.yes)
    await eventually(lambda: app.js("document.getElementById('confirm').open"))
    await app.click_in_page("#place-order")
    await eventually(lambda: 'status: "placed"' in window.details.result.text())

    started = set(psutil.Process().children(recursive=True)) - others
    window.close()
    await app.manager.until_all_closed()
    await eventually(lambda: [each for each in started if each.is_running() and each.status() != "zombie"], [])


async def test_a_consequential_tool_asks_until_told_not_to_for_that_origin(app):
    script = "tool('pay', () => 1, {annotations: {consequentialHint: true}})"

    async def asked():
        await app.activate()
        await app.choose("pay")
        click(app.window.tool_panel.run_button)
        return await eventually(QApplication.activeModalWidget)

    await app.open(script)
    click((await asked()).no)
    question = await asked()
    assert app.calls == []
    question.findChild(QCheckBox).setChecked(True)
    click(question.yes)
    await eventually(lambda: len(app.calls), 1)
    click(app.window.tool_panel.run_button)
    await eventually(lambda: len(app.calls), 2)
    assert SETTINGS.load()[0].confirmed_tools[app.site.url("")] == ["pay"]
    await app.open(script, host="localhost")
    click((await asked()).no)


async def test_filter_choose_fill_and_run_by_keyboard_alone(app):
    await app.open("tool('alpha'); tool('beta', undefined, {inputSchema: {properties: {q: {type: 'string'}}}})")
    app.window.toolbar.address.setFocus()
    press(Qt.Key.Key_K, CONTROL)
    type_keys("nothing")
    assert "No tool matches" in app.window.tools.placeholder.text()
    press(Qt.Key.Key_K, CONTROL)
    type_keys("bet\n")
    assert app.names() == ["beta"]
    type_keys("\nhello")
    assert (await app.ended(await app.press_run())).output == {"q": "hello"}


async def test_calls_overlap_and_the_panels_cancel_takes_the_latest(app):
    await app.open("tool('t', never)")
    await app.choose("t")
    first, second = await app.press_run(), await app.press_run()
    await eventually(app.window.tool_panel.cancel_button.isEnabled)
    click(app.window.tool_panel.cancel_button)
    await eventually(lambda: second.outcome, "cancelled")
    assert first.is_open


async def test_the_mark_on_a_new_tool_is_brief(app, monkeypatch):
    await app.open("tool('t')")
    view, tool = app.window.tools.list, await app.tool("t")
    monkeypatch.setattr(view, "_now", lambda: tool.added_at + 100)
    assert view.badges(tool) == ["new"]
    monkeypatch.setattr(view, "_now", lambda: tool.added_at + 5000)
    assert view.badges(tool) == []


async def test_an_unreachable_page_is_a_message_with_a_way_on(app):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        app.window.toolbar.focus_address()
        type_keys(f"127.0.0.1:{closed.getsockname()[1]}\n")
        await eventually(lambda: "Start the server" in app.window.page.placeholder.text())
    assert app.window.page.placeholder.button("Try again")
    await eventually(lambda: "No page" in app.window.tools.placeholder.text())


async def test_a_browser_that_cannot_start_is_a_message(launch):
    app = await launch(executable="/no/such/browser")
    await eventually(lambda: "no program at" in app.window.page.placeholder.text())


async def test_page_text_is_never_markup(app):
    markup = "<img src=/bait><b>x</b>"
    schema = f"{{properties: {{'{markup}': {{description: '{markup}', enum: ['{markup}']}}}}}}"
    await app.open(
        f"document.title = '{markup}'; tool('t', () => {{ throw '{markup}' }}, {{description: '{markup}', inputSchema: {schema}}})"
    )
    await app.choose("t")
    await app.ended(await app.press_run())
    labels = [label for label in app.window.findChildren(QLabel) if "<b>" in label.text()]
    assert labels
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in labels)
    view = app.window.tools.list
    assert "&lt;img" in view.model().data(view.currentIndex(), Qt.ItemDataRole.ToolTipRole)


async def test_the_window_and_the_page_follow_the_theme(app):
    await app.open()
    assert app.window.tools.grab().toImage().pixelColor(2, 2).name() == theme.LIGHT.surface
    assert not await app.js("matchMedia('(prefers-color-scheme: dark)').matches")
    try:
        preferences.set_theme(app.controller, "dark")
        await eventually(lambda: app.window.tools.grab().toImage().pixelColor(2, 2).name(), theme.DARK.surface)
        await eventually(lambda: app.js("matchMedia('(prefers-color-scheme: dark)').matches"))
    finally:
        preferences.set_theme(app.controller, "system")
