"""Drives the real window as a person would."""

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QWidgetItem
from shiboken6 import Shiboken

from tests.support.session_driver import SessionDriver
from tests.support.waiting import eventually
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.pages import Tool
from webmcp_inspector.views import wording
from webmcp_inspector.views.problems import problems
from webmcp_inspector_ui.gui import theme
from webmcp_inspector_ui.gui.app import WindowManager
from webmcp_inspector_ui.gui.timeline.painting import link_of
from webmcp_inspector_ui.gui.widgets.rows import unmagnified

LEFT = Qt.MouseButton.LeftButton


def click(widget, position=None):
    QTest.mouseClick(widget, LEFT, pos=position or widget.rect().center())


def hover(widget, position):
    """QTest's own moves the one cursor, which another window may be under."""
    none, place = Qt.MouseButton.NoButton, QPointF(position)
    event = QMouseEvent(
        QEvent.Type.MouseMove, place, widget.mapToGlobal(place), none, none, Qt.KeyboardModifier.NoModifier
    )
    QApplication.sendEvent(widget, event)


def press(key, modifiers=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(QApplication.focusWidget(), key, modifiers)


def type_keys(text):
    """Key by key, into whatever has the focus by then."""
    for character in text:
        press(Qt.Key.Key_Return if character == "\n" else character)


class Driver(SessionDriver):
    def __init__(self, window, manager=None):
        super().__init__(window.controller.session)
        self.manager = manager
        self.window = window
        self.controller = window.controller
        self.selection = window.controller.selection

    @classmethod
    async def launch(cls, target, options):
        driver = cls((manager := WindowManager()).open(target, options), manager)
        driver.window.resize(1440, 900)
        await eventually(lambda: not driver.controller.starting)
        await driver.activate()
        return driver

    async def activate(self):
        self.window.activateWindow()
        await eventually(self.window.isActiveWindow)

    async def close(self):
        self.manager.close_all()
        await self.manager.until_all_closed()

    async def next_window(self):
        await eventually(lambda: self.manager.windows[-1] is not self.window)
        other = Driver(self.manager.windows[-1], self.manager)
        await eventually(lambda: not other.controller.starting)
        other.window.refresh()
        return other

    async def answer(self, act, text):
        """Type into the dialog that `act` opens, and accept it."""
        act()
        dialog = await eventually(QApplication.activeModalWidget)
        (dialog.findChild(QLineEdit, "fileNameEdit") or dialog.findChild(QLineEdit)).setText(str(text))
        dialog.accept()
        await self.activate()

    def do(self, text):
        """Choose an item of the menus."""
        (action,) = [each for each in self.window.menuBar().findChildren(QAction) if each.text().startswith(text)]
        action.trigger()

    async def begin_test(self, site):
        assert self.session.is_running, self.controller.failure
        await super().begin_test(site)
        self.session.consent._allowed.clear()
        self.controller.failure = None
        self.window.error_banner.hide()
        self.window.tools.filter.clear()
        self.window.sidebar.setCurrentIndex(0)
        self.window.tool_panel.tabs.setCurrentIndex(0)
        self.window.page.step_zoom(0)
        self.window.page.set_device(None)
        await self.activate()

    async def check_window_agrees(self):
        self.selection.select_moment(None)
        self.window.timeline.filters.reset()
        await self.refreshed()
        if not self.window.tools.filter.text():
            assert self.listed() == self.state.tools()
        assert [row for row in self.window.timeline.view.rows if isinstance(row, Call)] == self.state.calls
        for entry in self.state.timeline[self.first_row :][-25:]:
            self.selection.select_row(entry)
            if isinstance(entry, Call):
                assert wording.status(entry) in self.window.details.banner.text()
        if (found := problems(self.state)) and not self.state.tools() and self.session.top.support:
            await eventually(
                lambda: found[0].message in self.window.tools.placeholder.text() or self.session.top.load_error
            )
        assert not self.window.grab().isNull()
        # Such a wrapper outlives its item, and then corrupts memory.
        assert not any(isinstance(each, QWidgetItem) for each in Shiboken.getAllValidWrappers())

    async def refreshed(self):
        """Until the timeline's rows follow its filter and the log."""
        await eventually(lambda: self.window.refresh() or not self.window.timeline.is_filtering)

    # Reading

    def listed(self):
        return [row for row in self.window.tools.list.rows if isinstance(row, Tool)]

    # Acting

    async def visit(self, url):
        await super().visit(url)
        self.window.refresh()

    async def choose(self, name):
        tool, view = await self.tool(name), self.window.tools.list
        await eventually(lambda: tool in view.rows)
        index = view.model().index(view.rows.index(tool))
        view.scrollTo(index)
        click(view.viewport(), view.visualRect(index).center())
        assert self.selection.tool is self.window.tool_panel.tool is tool

    async def press_run(self):
        before = len(self.state.calls)
        press(Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
        await eventually(lambda: len(self.state.calls) > before)
        return self.state.calls[before]

    def control(self, *path):
        return self.window.tool_panel.form.controls[path].widget

    async def click_link_of(self, call):
        view = self.window.timeline.view
        await eventually(lambda: call in view.rows)
        index = view.model().index(view.rows.index(call))
        view.scrollTo(index)
        view.viewport().repaint()
        text, area = link_of(call, unmagnified(view.visualRect(index)), view.columns)
        click(view.viewport(), area.center() * theme.magnification())
        return text

    async def point_of(self, selector, frame=None, x=0.5, y=0.5):
        """Where an element of the page lies in the window, once it is drawn and can be hit."""
        surface = self.window.page.page_view
        await eventually(lambda: surface.input and not surface.image.isNull())
        await self.js("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))", frame)
        holder = next(each for each in self.page.frames if frame in each.url) if frame else self.page
        box = await holder.locator(selector).bounding_box()
        area = surface.from_page(box["x"], box["y"], box["width"], box["height"])
        return QPoint(round(area.left() + x * area.width()), round(area.top() + y * area.height()))

    async def click_in_page(self, selector, frame=None, linger=False, **place):
        surface, point = self.window.page.page_view, await self.point_of(selector, frame, **place)
        if frame:
            # The browser learns where another process's frame lies a moment after it is drawn.
            await self.js("addEventListener('mousemove', () => window.reached = true)", frame)

            async def reached():
                for nudge in (1, 0):
                    hover(surface, point + QPoint(nudge, 0))
                return await self.js("window.reached", frame)

            await eventually(reached)
        # As a mouse does. A date field's button works only once the pointer is over it.
        hover(surface, point)
        if linger:
            await eventually(lambda: self.page.locator(selector).evaluate("element => element.matches(':hover')"))
        surface.setFocus()
        click(surface, point)
