"""A running lesson: the strip that says what to do, and the page's source beside the page."""

import html
import re
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QPlainTextEdit, QPushButton, QWidget

from webmcp_inspector.errors import BadInput, PageFellShort
from webmcp_inspector.lessons.course import Course
from webmcp_inspector.lessons.lesson import Lesson, bundled_lessons
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.lookup import successor
from webmcp_inspector_ui import theme
from webmcp_inspector_ui.lessons.chooser import chosen_lesson
from webmcp_inspector_ui.lessons.pointer import Pointer
from webmcp_inspector_ui.widgets.basics import STRETCH, Label, button, caption, clear, column, printable, row, set_style
from webmcp_inspector_ui.widgets.code import Code
from webmcp_inspector_ui.window import Window


def rich(text: str) -> str:
    """Only `code` and **bold** are markup."""
    mono = theme.font(mono=True).family()
    text = re.sub(r"`([^`]+)`", rf"<span style='font-family:{mono}'>\1</span>", html.escape(printable(text)))
    return re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", text)


class Guide(QFrame):
    def __init__(self, window: Window, lesson: Lesson) -> None:
        super().__init__()
        self._window, self._controller = window, window.controller
        self.course = Course(self._controller.bench, lesson)
        self.prediction: str | None = None
        self.busy = ""
        self._fault = ""
        self._shown: object = None
        self._latest_call: Call | None = None
        self.setObjectName("guide")
        self.heading, self.text = Label(bold=True, wrap=False), QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.text.setFont(theme.font(14))
        self.source, self.pointer = Code("The page's source", editable=True), Pointer(window)
        self.source.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.buttons: dict[str, QPushButton] = {}
        self._offers = row()
        reset = button("Reset the lesson", lambda: self._do("Opening", self._reset()), style="link")
        leave = button("Leave", lambda: close_lesson(window), style="link")
        top = row(self.heading, STRETCH, reset, leave, spacing=10)
        body = row(self.text, self._offers, spacing=18)
        body.setStretch(0, 1)
        self.setLayout(column(top, body, margins=(14, 5, 12, 9), spacing=2))
        self._controller.refreshed.connect(self.refresh)
        window.tools.list.picked.connect(self.refresh)
        self._do("Opening", self._begin(self.course.resume))

    def _do(self, doing: str, work: Coroutine[Any, Any, None]) -> None:
        async def guarded() -> None:
            try:
                await work
            except PageFellShort as error:
                self._fault = str(error)
            finally:
                self.busy = ""

        if self.busy:
            work.close()
            return
        self.busy, self._fault = doing, ""
        self.task = self._controller.attempt(guarded())
        self.task.add_done_callback(lambda _: work.close())
        self._controller.plan_refresh()

    async def _begin(self, move: Callable[[], Coroutine[Any, Any, None]]) -> None:
        self.prediction = None
        self._controller.show_moment(None)
        await move()
        if (chosen := self._window.tool.tool) and not successor(self._controller.state, chosen):
            self._window.deselect()
        self.source.setReadOnly(False)
        self.source.put(self.course.source(), "html")
        self.source.setReadOnly(not self.course.task.solution)
        self.source.scroll_to("<form" if "<form" in self.source.text() else "<script")
        self._window.sidebar.setCurrentWidget(self._window.tools)

    async def _reset(self) -> None:
        await self._begin(self.course.reset)

    async def _show_me(self) -> None:
        if solution := self.course.task.solution:
            # As an edit, so that Ctrl+Z brings the learner's own text back.
            self.source.selectAll()
            self.source.insertPlainText(self.course.lesson.source(solution))
        await self.course.show_me()

    def _predict(self, choice: str) -> None:
        self.prediction = choice
        self._controller.plan_refresh()

    def refresh(self) -> None:
        course, window, calls = self.course, self._window, self._controller.state.calls
        if self.busy != "Opening" and (course.task.predict is None or self.prediction):
            try:
                course.look()
            except BadInput as error:
                window.complain(str(error))
        if self.busy and calls and calls[-1] is not self._latest_call and calls[-1].sent is not None:
            self._latest_call = calls[-1]
            window.timeline.reveal(calls[-1])
            if calls[-1].tool and calls[-1].tool.removed_at is None:
                window.choose_tool(calls[-1].tool)
                window.tool.inputs().use(calls[-1].sent)
        asking = course.task.predict is not None and self.prediction is None
        self.pointer.point_at(None if self.busy or course.ticked or asking else self._control())
        if (shown := (course.index, course.ticked, self.prediction, self.busy, self._fault)) != self._shown:
            self._shown = shown
            self._describe()

    def _control(self) -> QWidget | None:
        window = self._window
        controls = {
            "tools": window.tools,
            "form": window.tool,
            "run": window.tool.run_button,
            "page": window.page,
            "cancel": window.tool.cancel_button,
            "timeline": window.timeline,
            "result": window.details,
            "source": self.source,
            "findings": window.sidebar.tabBar(),
        }
        point, wanted = (
            self.course.task.point,
            next((step.call for step in self.course.task.do if hasattr(step, "call")), None),
        )
        chosen = window.tool.tool
        # The form and its buttons are of no use until the right tool is chosen.
        if point in ("form", "run", "cancel") and wanted and (chosen is None or chosen.name != wanted):
            return window.tools
        return controls.get(point or "")

    def _describe(self) -> None:
        course, task, count = self.course, self.course.task, len(self.course.lesson.tasks)
        marks = "".join(
            "✓" if i < course.index + course.ticked else "●" if i == course.index else "○" for i in range(count)
        )
        self.heading.put(f"{course.lesson.title[:80]}   {' '.join(marks[:20])}")
        offers: dict[str, Callable[[], Any]] = {}
        if self.busy == "Opening":
            said = "Opening the page…"
        elif task.predict and self.prediction is None:
            said = f"**Predict.** {task.predict.question}"
            offers = {choice: partial(self._predict, choice) for choice in task.predict.choices}
        elif course.ticked:
            said, offers = f"**{self._verdict()}** {task.then}", self._ways_on()
        else:
            said = task.say + (f"\n**Not yet.** {self._fault}" if self._fault else "")
            offers = {"Show me": lambda: self._do("Showing", self._show_me())}
            if task.solution:
                offers["Reload and check"] = lambda: self._do("Checking", course.try_repair(self.source.text()))
        self.source.mark_line(course.error_line - 1 if course.error_line and self._fault else None)
        if course.error_line and self._fault:
            self.source.verticalScrollBar().setValue(course.error_line - 4)
        self.text.setText(rich(said.strip()).replace("\n", "<br>"))
        set_style(self, "tone", "good" if course.ticked else "")
        # The buttons are about to be replaced, and the keyboard must not lose its place.
        had_focus = self.isAncestorOf(self._window.focusWidget() or self._window)
        if had_focus:
            self.setFocus()
        clear(self._offers)
        self.buttons = {}
        for text, act in offers.items():
            primary = text.startswith(("Next", "Reload and"))
            self.buttons[text] = made = button(caption(text), act, style="primary" if primary else "")
            made.setEnabled(not self.busy)
            self._offers.addWidget(made)
        if had_focus:
            self.take_focus()

    def _verdict(self) -> str:
        if (predict := self.course.task.predict) is None:
            return "✓ Done."
        if self.prediction == predict.answer:
            return "✓ As you predicted."
        return f"You said “{self.prediction}”, but the answer is “{predict.answer}”."

    def take_focus(self) -> None:
        (self if self.busy or not self.buttons else list(self.buttons.values())[-1]).setFocus()

    def _ways_on(self) -> dict[str, Callable[[], Any]]:
        course, window = self.course, self._window
        ways: dict[str, Callable[[], Any]] = {}
        if (calls := self._controller.state.calls) and any(hasattr(step, "call") for step in course.task.do):
            ways["Explain the call"] = lambda: self._controller.attempt(window.call_actions.explain(calls[-1]))
        if course.index + 1 < len(course.lesson.tasks):
            return ways | {"Next": lambda: self._do("Opening", self._begin(partial(course.go_to, course.index + 1)))}
        lessons = bundled_lessons()
        keys = [lesson.key for lesson in lessons]
        if course.lesson.key in keys[:-1]:
            return ways | {"Next lesson": lambda: open_lesson(window, lessons[keys.index(course.lesson.key) + 1])}
        return ways | {"All lessons": lambda: self._controller.attempt(choose_lesson(window))}


async def choose_lesson(window: Window) -> None:
    if not window.controller.bench.running:
        raise BadInput("Lessons need a running browser. Open a page first.")
    if lesson := await chosen_lesson(window):
        open_lesson(window, lesson)


def open_lesson(window: Window, lesson: Lesson) -> Guide:
    close_lesson(window)
    guide = Guide(window, lesson)
    window.host_lesson(guide, guide.source, guide.take_focus)
    guide.setFocus()
    return guide


def close_lesson(window: Window) -> None:
    if guide := window.findChild(Guide):
        window.controller.refreshed.disconnect(guide.refresh)
        window.tools.list.picked.disconnect(guide.refresh)
        guide.task.cancel()
        guide.course.close()
        guide.pointer.point_at(None)
        for widget in (guide, guide.source, guide.pointer):
            widget.setParent(None)
            widget.deleteLater()
        window.end_lesson()
