"""A running lesson: the strip that says what to do, and the page's source beside the page."""

import html
import re
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QLabel, QPlainTextEdit, QPushButton, QWidget

from webmcp_inspector.errors import PageCheckFailed
from webmcp_inspector.lessons.lesson import Lesson, bundled_lessons
from webmcp_inspector.lessons.lesson_run import LessonRun
from webmcp_inspector.model.lookup import current_registration
from webmcp_inspector.views.safe_text import printable
from webmcp_inspector.walkthrough.file.steps import CallStep
from webmcp_inspector_ui.gui import theme
from webmcp_inspector_ui.gui.controller import Controller
from webmcp_inspector_ui.gui.forms.panel import ToolPanel
from webmcp_inspector_ui.gui.lessons.highlight import Highlight
from webmcp_inspector_ui.gui.timeline.call_actions import CallActions
from webmcp_inspector_ui.gui.widgets.basics import Label, button, caption, set_style
from webmcp_inspector_ui.gui.widgets.code import Code
from webmcp_inspector_ui.gui.widgets.layouts import STRETCH, clear, column, row


def rich(text: str) -> str:
    """Return the text as HTML. Only `code` and **bold** are markup."""
    mono = theme.font(mono=True).family()
    text = re.sub(r"`([^`]+)`", rf"<span style='font-family:{mono}'>\1</span>", html.escape(printable(text)))
    return re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", text)


class LessonGuide(QFrame):
    """Shows a `LessonRun`. `controls` are the widgets that a step can point at, by the names that lessons use."""

    step_began = Signal()
    leave_requested = Signal()
    lesson_requested = Signal(object)
    list_requested = Signal()

    def __init__(
        self,
        controller: Controller,
        lesson: Lesson,
        highlight: Highlight,
        controls: dict[str, QWidget],
        tool_panel: ToolPanel,
        call_actions: CallActions,
    ) -> None:
        super().__init__()
        self._controller, self._selection = controller, controller.selection
        self._tool_panel, self._call_actions = tool_panel, call_actions
        self.lesson_run = LessonRun(controller.live, lesson)
        self.prediction: str | None = None
        self.busy = ""
        self._failure = ""
        self._shown: object = None
        self._latest_call = next(reversed(controller.state.calls), None)
        self.setObjectName("guide")
        self.heading, self.text = Label(bold=True, wrap=False), QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.text.setFont(theme.font(14))
        self.source, self.highlight = Code("The page's source", editable=True), highlight
        self._controls = controls | {"source": self.source}
        self.source.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.buttons: dict[str, QPushButton] = {}
        self._buttons = row()
        reset = button("Reset the lesson", partial(self._open, self.lesson_run.reset), style="link")
        leave = button("Leave", self.leave_requested.emit, style="link")
        top = row(self.heading, STRETCH, reset, leave, spacing=10)
        body = row(self.text, self._buttons, spacing=18)
        body.setStretch(0, 1)
        self.setLayout(column(top, body, margins=(14, 5, 12, 9), spacing=2))
        self._controller.refreshed.connect(self.refresh)
        self._selection.tool_changed.connect(self._point)
        self._open(self.lesson_run.resume)

    def dispose(self) -> None:
        """Stop the lesson, and delete its widgets."""
        self._controller.refreshed.disconnect(self.refresh)
        self._selection.tool_changed.disconnect(self._point)
        self.task.cancel()
        self.lesson_run.close()
        self.highlight.point_at(None)
        for widget in (self, self.source, self.highlight):
            widget.setParent(None)
            widget.deleteLater()

    def _start(self, activity: str, work: Coroutine[Any, Any, None]) -> None:
        async def guarded() -> None:
            try:
                await work
            except PageCheckFailed as error:
                self._failure = str(error)
            finally:
                self.busy = ""

        if self.busy:
            work.close()
            return
        self.busy, self._failure = activity, ""
        self.task = self._controller.run_task(guarded())
        self.task.add_done_callback(lambda _: work.close())
        self._controller.schedule_refresh()

    def _open(self, go_to_step: Callable[[], Coroutine[Any, Any, None]]) -> None:
        self._start("Opening", self._begin(go_to_step))

    async def _begin(self, go_to_step: Callable[[], Coroutine[Any, Any, None]]) -> None:
        self.prediction = None
        self._selection.select_moment(None)
        await go_to_step()
        if (chosen := self._selection.tool) and not current_registration(self._controller.state, chosen):
            self._selection.clear()
        self.source.setReadOnly(False)
        self.source.set_text(self.lesson_run.source(), "html")
        self.source.setReadOnly(not self.lesson_run.step.solution)
        self.source.scroll_to("<form" if "<form" in self.source.text() else "<script")
        self.step_began.emit()

    async def _show_me(self) -> None:
        if solution := self.lesson_run.step.solution:
            # This is made as an edit, so that Ctrl+Z brings the learner's own text back.
            self.source.selectAll()
            self.source.insertPlainText(self.lesson_run.lesson.source(solution))
        await self.lesson_run.show_me()

    def _predict(self, choice: str) -> None:
        self.prediction = choice
        self._controller.schedule_refresh()

    def refresh(self) -> None:
        lesson_run, calls = self.lesson_run, self._controller.state.calls
        if self.busy != "Opening" and (lesson_run.step.predict is None or self.prediction):
            lesson_run.check_progress()
        if self.busy and calls and calls[-1] is not self._latest_call and calls[-1].sent_input is not None:
            self._latest_call = calls[-1]
            self._selection.select_row(calls[-1])
            if calls[-1].tool and calls[-1].tool.removed_at is None:
                self._selection.go_to_tool(calls[-1].tool)
                self._tool_panel.inputs().use(calls[-1].sent_input)
        self._point()
        shown = lesson_run.index, lesson_run.step_done, self.prediction, self.busy, self._failure
        if shown != self._shown:
            self._shown = shown
            self._describe()

    def _point(self) -> None:
        point, chosen = self.lesson_run.step.point, self._selection.tool
        wanted = next((step.call for step in self.lesson_run.step.do if isinstance(step, CallStep)), None)
        # The form and its buttons are of no use until the right tool is chosen.
        if point in ("form", "run", "cancel") and wanted and (chosen is None or chosen.name != wanted):
            point = "tools"
        is_asking = self.lesson_run.step.predict is not None and self.prediction is None
        is_hidden = self.busy or self.lesson_run.step_done or is_asking
        self.highlight.point_at(None if is_hidden else self._controls.get(point or ""))

    def _describe(self) -> None:
        lesson_run, step, count = self.lesson_run, self.lesson_run.step, len(self.lesson_run.lesson.steps)
        done, current = lesson_run.index + lesson_run.step_done, lesson_run.index
        marks = "".join("✓" if i < done else "●" if i == current else "○" for i in range(count))
        self.heading.set_text(f"{lesson_run.lesson.title[:80]}   {' '.join(marks[:20])}")
        buttons: dict[str, Callable[[], Any]] = {}
        if self.busy == "Opening":
            text = "Opening the page…"
        elif step.predict and self.prediction is None:
            text = f"**Predict.** {step.predict.question}"
            buttons = {choice: partial(self._predict, choice) for choice in step.predict.choices}
        elif lesson_run.step_done:
            text, buttons = f"**{self._feedback()}** {step.then}", self._next_buttons()
        else:
            text = step.say + (f"\n**Not yet.** {self._failure}" if self._failure else "")
            buttons = {"Show me": lambda: self._start("Showing", self._show_me())}
            if step.solution:
                buttons["Reload and check"] = lambda: self._start("Checking", lesson_run.try_repair(self.source.text()))
        self.source.mark_line(lesson_run.error_line - 1 if lesson_run.error_line and self._failure else None)
        if lesson_run.error_line and self._failure:
            self.source.verticalScrollBar().setValue(lesson_run.error_line - 4)
        self.text.setText(rich(text.strip()).replace("\n", "<br>"))
        set_style(self, "tone", "good" if lesson_run.step_done else "")
        # The buttons are about to be replaced, and the keyboard must not lose its place.
        had_focus = self.isAncestorOf(self.window().focusWidget() or self.window())
        if had_focus:
            self.setFocus()
        clear(self._buttons)
        self.buttons = {}
        for text, act in buttons.items():
            primary = text.startswith(("Next", "Reload and"))
            self.buttons[text] = widget = button(caption(text), act, style="primary" if primary else "")
            widget.setEnabled(not self.busy)
            self._buttons.addWidget(widget)
        if had_focus:
            self.take_focus()

    def _feedback(self) -> str:
        if (predict := self.lesson_run.step.predict) is None:
            return "✓ Done."
        if self.prediction == predict.answer:
            return "✓ As you predicted."
        return f"You said “{self.prediction}”, but the answer is “{predict.answer}”."

    def take_focus(self) -> None:
        (self if self.busy or not self.buttons else list(self.buttons.values())[-1]).setFocus()

    def _next_buttons(self) -> dict[str, Callable[[], Any]]:
        lesson_run = self.lesson_run
        buttons: dict[str, Callable[[], Any]] = {}
        if (calls := self._controller.state.calls) and any(isinstance(step, CallStep) for step in lesson_run.step.do):
            buttons["Explain the call"] = lambda: self._call_actions.explain(calls[-1])
        if lesson_run.index + 1 < len(lesson_run.lesson.steps):
            return buttons | {"Next": partial(self._open, partial(lesson_run.go_to, lesson_run.index + 1))}
        lessons = bundled_lessons()
        keys = [lesson.key for lesson in lessons]
        if lesson_run.lesson.key in keys[:-1]:
            following = lessons[keys.index(lesson_run.lesson.key) + 1]
            return buttons | {"Next lesson": lambda: self.lesson_requested.emit(following)}
        return buttons | {"All lessons": self.list_requested.emit}
