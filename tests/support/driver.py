"""Drives the real window as a person would. Playwright's view of the page is the independent witness."""

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QWidgetItem
from shiboken6 import Shiboken

from tests.support.waiting import PATIENCE_S, eventually
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.pages import Tool
from webmcp_inspector.model.problems import problems
from webmcp_inspector_ui import theme
from webmcp_inspector_ui.app import Desk
from webmcp_inspector_ui.timeline.painting import link_of
from webmcp_inspector_ui.widgets.rows import unmagnified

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


class Driver:
    site = None
    first_row = 0

    def __init__(self, window, desk=None):
        self.desk = desk
        self.window = window
        self.controller = window.controller
        self.bench = window.controller.bench
        self.state = self.bench.state
        self._first_call = 0

    @classmethod
    async def launch(cls, target, options):
        driver = cls((desk := Desk()).open(target, options), desk)
        driver.window.resize(1440, 900)
        await eventually(lambda: not driver.controller.starting)
        await driver.activate()
        return driver

    async def activate(self):
        self.window.activateWindow()
        await eventually(self.window.isActiveWindow)

    async def close(self):
        self.desk.close_all()
        await self.desk.until_all_closed()

    async def next_window(self):
        await eventually(lambda: self.desk.windows[-1] is not self.window)
        other = Driver(self.desk.windows[-1], self.desk)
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
        assert self.bench.running, self.controller.failure
        self.site = site
        old_tabs = list(self.state.tabs)
        await self.bench.new_tab()
        for tab in old_tabs:
            await self.bench.close_tab(tab)
        await eventually(lambda: len(self.state.tabs), 1)
        self._first_call, self.first_row = len(self.state.calls), len(self.state.timeline)
        self.controller.failure = None
        self.window.complaint.hide()
        self.window.tools.filter.clear()
        self.window.sidebar.setCurrentIndex(0)
        self.window.tool.tabs.setCurrentIndex(0)
        self.window.page.step_zoom(0)
        self.window.page.set_device(None)
        await self.activate()

    async def check_window_agrees(self):
        self.controller.show_moment(None)
        self.window.timeline.filters.reset()
        await self.refreshed()
        if not self.window.tools.filter.text():
            assert self.listed() == self.state.tools()
        assert [row for row in self.window.timeline.view.rows if isinstance(row, Call)] == self.state.calls
        for entry in self.state.timeline[self.first_row :][-25:]:
            self.window.timeline.reveal(entry)
        assert not self.window.grab().isNull()
        # Such a wrapper outlives its item, and then corrupts memory.
        assert not any(isinstance(each, QWidgetItem) for each in Shiboken.getAllValidWrappers())

    async def refreshed(self):
        """Until the timeline's rows follow its filter and the log."""
        await eventually(lambda: self.window.refresh() or not self.window.timeline.is_sifting)

    # Reading

    @property
    def calls(self):
        return self.state.calls[self._first_call :]

    def listed(self):
        return [row for row in self.window.tools.list.rows if isinstance(row, Tool)]

    def names(self):
        return [tool.name for tool in self.listed()]

    def problem_codes(self):
        return [problem.code for problem in problems(self.state)]

    @property
    def page(self):
        url = self.controller.top.url
        return next(page for page in reversed(self.bench.browser.context.pages) if page.url == url)

    async def js(self, source, frame=None):
        await eventually(lambda: any(page.url == self.controller.top.url for page in self.bench.browser.context.pages))
        target = self.page
        if frame:
            target = await eventually(lambda: next((f for f in self.page.frames if frame in f.url), None))
        return await target.evaluate(source)

    # Acting

    async def open(self, script="", html="", **details):
        await self.visit(self.site.page(script, html, **details))

    async def visit(self, url):
        await self.bench.open(url)
        await eventually(lambda: not self.controller.top.tab.loading)
        await self.bench.browser.survey()
        self.window.refresh()

    async def tool(self, name, frame=None):
        return await self.bench.find_tool(name, frame, PATIENCE_S)

    async def start(self, name, arguments=None, frame=None):
        """A call whose handler has begun."""
        call = self.bench.call(await self.tool(name, frame), arguments or {})
        await eventually(lambda: call.activated_at is not None or not call.is_open)
        return call

    async def run(self, name, arguments=None, frame=None, **limits):
        call = self.bench.call(await self.tool(name, frame), arguments or {})
        await self.bench.finish(call, **{"timeout": PATIENCE_S, **limits})
        return call

    async def ended(self, call):
        await eventually(lambda: not call.is_open)
        await self.bench.finish(call, timeout=PATIENCE_S)
        return call

    async def choose(self, name):
        tool, view = await self.tool(name), self.window.tools.list
        await eventually(lambda: tool in view.rows)
        index = view.model().index(view.rows.index(tool))
        view.scrollTo(index)
        click(view.viewport(), view.visualRect(index).center())
        assert self.window.tool.tool is tool

    async def press_run(self):
        before = len(self.state.calls)
        press(Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
        await eventually(lambda: len(self.state.calls) > before)
        return self.state.calls[before]

    def control(self, *path):
        return self.window.tool.form.controls[path].widget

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
        surface = self.window.page.surface
        await eventually(lambda: surface.input and not surface.image.isNull())
        await self.js("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))", frame)
        holder = next(each for each in self.page.frames if frame in each.url) if frame else self.page
        box = await holder.locator(selector).bounding_box()
        area = surface.from_page(box["x"], box["y"], box["width"], box["height"])
        return QPoint(round(area.left() + x * area.width()), round(area.top() + y * area.height()))

    async def click_in_page(self, selector, frame=None, linger=False, **place):
        surface, point = self.window.page.surface, await self.point_of(selector, frame, **place)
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
