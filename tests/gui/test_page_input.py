"""Real Qt events go in; the page says what it received."""

import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QInputMethodEvent, QKeyEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.support.driver import LEFT, click, press, type_keys
from tests.support.waiting import eventually
from webmcp_inspector_ui.gui.viewport.frame_view import decode

K, M = Qt.Key, Qt.KeyboardModifier
VALUE = "document.querySelector('input').value"


def drag(surface, start, end):
    QTest.mouseMove(surface, start)
    QTest.mousePress(surface, LEFT, pos=start)
    for step in range(1, 6):
        QTest.mouseMove(surface, start + (end - start) * step / 5)


def send_key(surface, key, text, modifiers=M.NoModifier, scan=0):
    for kind in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease):
        QApplication.sendEvent(surface, QKeyEvent(kind, key, modifiers, scan, 0, 0, text))


async def test_typing_editing_and_tab(app):
    await app.open(html="<input><textarea></textarea>")
    await app.click_in_page("input")
    type_keys("Wrong")
    press(K.Key_A, M.ControlModifier)
    type_keys("Hi, there!x")
    press(K.Key_Backspace)
    press(K.Key_Tab)
    type_keys("a\nb")
    await eventually(lambda: app.js(f"[{VALUE}, document.querySelector('textarea').value]"), ["Hi, there!", "a\nb"])


async def test_the_apps_shortcuts_are_the_pages_until_f6(app):
    await app.open("onkeydown = e => e.ctrlKey && e.key.length == 1 && seen.push(e.key)", "<input>")
    await app.click_in_page("input")
    for key in (K.Key_K, K.Key_L):
        press(key, M.ControlModifier)
    await eventually(lambda: app.js("seen"), ["k", "l"])
    assert app.window.page.page_view.hasFocus()
    press(K.Key_F6)
    assert not app.window.page.page_view.hasFocus()


async def test_other_layouts_dead_keys_and_input_methods(app):
    await app.open(
        "onkeydown = e => seen.push(e.code); addEventListener('compositionend', e => seen.push(e.data))", "<input>"
    )
    await app.click_in_page("input")
    surface = app.window.page.page_view
    send_key(surface, 0x416, "ж", scan=47)
    send_key(surface, K.Key_At, "@", M.ControlModifier | M.AltModifier, scan=24)
    send_key(surface, K.Key_Dead_Acute, "")
    for preedit, commit in (("", "é"), ("に", ""), ("にほ", ""), ("", "日本"), ("x", ""), ("", "")):
        event = QInputMethodEvent(preedit, [])
        event.setCommitString(commit)
        QApplication.sendEvent(surface, event)
    send_key(surface, 0x1F600, "😀")
    await eventually(lambda: app.js(VALUE), "ж@é日本😀")
    assert {"Semicolon", "KeyQ", "日本"} <= set(await app.js("seen"))


async def test_double_and_triple_click_and_dragging_select_text(app):
    await app.open(html="<p><span>first</span> second <b>third</b></p>")
    surface, word = app.window.page.page_view, await app.point_of("span")
    for clicks, selected in ((2, "first"), (3, "first second third")):
        click(surface, QPoint(300, 300))
        for _ in range(clicks):
            click(surface, word)
        await eventually(lambda: app.js("String(getSelection()).trim()"), selected)
    click(surface, QPoint(300, 300))
    end = await app.point_of("b", x=0.99)
    drag(surface, await app.point_of("b", x=0.01), end)
    QTest.mouseRelease(surface, LEFT, pos=end)
    await eventually(lambda: app.js("String(getSelection())"), "third")


async def test_drag_and_drop(app):
    await app.open(
        "a.ondragstart = e => e.dataTransfer.setData('text', 'cargo'); b.ondragover = e => (window.over = true, false); b.ondrop = e => (seen.push(e.dataTransfer.getData('text')), false)",
        "<div id=a draggable=true style='height: 60px'>From</div><div id=b style='height: 200px'>To</div>",
    )
    surface, end = app.window.page.page_view, await app.point_of("#b")
    drag(surface, await app.point_of("#a"), end)

    async def over():
        for nudge in (1, 0):
            QTest.mouseMove(surface, end + QPoint(nudge, 0))
        return await app.js("window.over")

    await eventually(over)
    QTest.mouseRelease(surface, LEFT, pos=end)
    await eventually(lambda: app.js("seen"), ["cargo"])


async def test_hover_cursor_tooltip_and_modifiers(app):
    await app.open("onclick = e => (seen.push(e.shiftKey), false)", "<a href=/x title='<b>Tip'>Link</a>")
    surface, link = app.window.page.page_view, await app.point_of("a")
    QTest.mouseMove(surface, link)
    await eventually(lambda: surface.cursor().shape(), Qt.CursorShape.PointingHandCursor)
    assert "&lt;b&gt;Tip" in surface.toolTip()
    assert await app.js("document.querySelector('a').matches(':hover')")
    QTest.mouseClick(surface, LEFT, M.ShiftModifier, link)
    await eventually(lambda: app.js("seen"), [True])


async def test_wheel_and_trackpad_scroll_and_the_scrollbar_shows(app):
    await app.open(html="<p style='height: 5000px'>Tall</p>")
    await app.point_of("p")
    surface, at = app.window.page.page_view, QPointF(50, 50)
    for pixels, angle in [(QPoint(), QPoint(0, -120))] + [(QPoint(0, -7), QPoint(0, -8))] * 5:
        wheel = QWheelEvent(
            at, at, pixels, angle, Qt.MouseButton.NoButton, M.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
        )
        QApplication.sendEvent(surface, wheel)
    await eventually(lambda: app.js("Math.round(scrollY)"), 135)
    assert await app.js("innerWidth > document.documentElement.clientWidth")


async def test_copy_and_paste_go_through_the_system_clipboard(app):
    html = "<input><button onclick=\"navigator.clipboard.writeText('by button')\">Copy</button>"
    await app.open("document.onpaste = e => void seen.push(e.isTrusted, e.clipboardData.getData('text'))", html)
    clipboard = QGuiApplication.clipboard()
    clipboard.setText("from outside")
    await app.click_in_page("input")
    press(K.Key_V, M.ControlModifier)
    type_keys("!")
    await eventually(lambda: app.js(VALUE), "from outside!")
    assert await app.js("seen") == [True, "from outside"]
    press(K.Key_A, M.ControlModifier)
    press(K.Key_X, M.ControlModifier)
    await eventually(clipboard.text, "from outside!")
    await app.click_in_page("button")
    await eventually(clipboard.text, "by button")
    assert await app.js("navigator.permissions.query({name: 'clipboard-read'}).then(p => p.state)") != "granted"


@pytest.mark.parametrize(("zoom_steps", "device"), [(0, None), (3, None), (-2, None), (0, "phone"), (0, "tablet")])
async def test_zoom_and_device_sizes_keep_frame_and_clicks_aligned(app, zoom_steps, device):
    square = "<div id=a style='position: fixed; right: 30px; bottom: 30px; width: 30px; height: 30px; background: #f00'></div>"
    await app.open("a.onclick = () => seen.push('hit')", f"<meta name=viewport content='width=device-width'>{square}")
    panel = app.window.page
    panel.step_zoom(zoom_steps)
    panel.set_device(device)
    width = {"phone": 390, "tablet": 820}.get(device) or round(panel.page_view.width() / panel.zoom)
    await eventually(lambda: app.js("innerWidth"), width)

    async def drawn_there():
        colour = QColor(panel.page_view.grab().toImage().pixel(await app.point_of("#a")))
        return colour.red() > 200 and colour.green() < 60

    await eventually(drawn_there)
    await app.click_in_page("#a")
    await eventually(lambda: app.js("seen"), ["hit"])


async def test_the_frame_follows_the_panel_is_sharp_and_stops_when_hidden(launch, site):
    app = await launch(site.page())
    surface = app.window.page.page_view
    app.controller.restart(scale=2)
    app.window.resize(1300, 800)
    await eventually(lambda: not app.controller.starting and surface.image.size() == surface.size() * 2)
    assert await app.js("[devicePixelRatio, innerWidth]") == [2, surface.width()]
    screencast = app.browser.screencast
    app.window.hide()
    await eventually(lambda: screencast.cdp, None)
    app.window.show()
    await eventually(lambda: screencast.cdp)


async def test_a_click_on_a_tab_takes_the_keyboard_from_the_page(app):
    await app.open(html="<input>")
    await app.click_in_page("input")
    bar = app.window.sidebar.tabBar()
    QTest.mouseClick(
        app.window.windowHandle(), Qt.MouseButton.LeftButton, pos=bar.mapTo(app.window, bar.tabRect(1).center())
    )
    assert (bar.currentIndex(), app.window.page.page_view.hasFocus()) == (1, False)


async def test_a_lost_frame_of_a_still_page_is_asked_for_again(app):
    await app.open(html="<p>Still")
    screencast, surface, lost = app.browser.screencast, app.window.page.page_view, []
    await eventually(lambda: surface.image.width(), surface.width())
    listeners, screencast.on_frame = screencast.on_frame, [lambda jpeg: lost.append(decode(jpeg).width())]
    try:
        app.window.page.set_device("phone")
        await eventually(lambda: 390 in lost)
    finally:
        screencast.on_frame = listeners
    await eventually(lambda: surface.image.width(), 390)
