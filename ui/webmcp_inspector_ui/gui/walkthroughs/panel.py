"""The Walkthrough tab."""

import asyncio
import textwrap
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from webmcp_inspector.redaction.secrets import is_secret_name
from webmcp_inspector.storage.files import write_output_file
from webmcp_inspector.walkthrough.file.document import StepBlock
from webmcp_inspector.walkthrough.file.variables import environment_name
from webmcp_inspector.walkthrough.play.step_report import StepStatus
from webmcp_inspector.walkthrough.workspace import Workspace
from webmcp_inspector_ui.gui.controller import Controller
from webmcp_inspector_ui.gui.walkthroughs.steps import StepList, edit_yaml
from webmcp_inspector_ui.gui.widgets.basics import Label, add_item, icon_button, line_edit, popup_menu
from webmcp_inspector_ui.gui.widgets.layouts import STRETCH, column, row
from webmcp_inspector_ui.gui.widgets.messages import (
    WALKTHROUGH_FILES,
    Banner,
    Question,
    prompt_save_path,
    prompt_text,
    show_dialog,
)

# While recording, typing and tool changes become steps once the page has been quiet for this long.
_QUIET_S = 0.3
_ADDITIONS = {
    "note": ("A note", "It is shown as a step, and checks nothing."),
    "check": ("A manual check", "A person passes or fails it. An unattended run skips it."),
    "expect_text": ("Expect text on the page", "The step waits until the page shows it."),
}


class WalkthroughPanel(QWidget):
    """The steps of the open walkthrough, with the buttons that edit and replay them."""

    # The person chose a step that has run, or a replay ended at it.
    report_selected = Signal(object)
    replay_starting = Signal()

    def __init__(self, controller: Controller, workspace: Workspace) -> None:
        super().__init__()
        self._controller, self.workspace = controller, workspace
        self.title, self.status = Label(bold=True), Label(tone="muted", size=12)
        self.list, self.question = StepList(workspace), Banner()
        self.note, action = line_edit("A note on this check", "A note on this check"), controller.action
        self.note.hide()
        self.buttons = {
            "run": icon_button("play", "Run, or go on", action(self.play)),
            "pause": icon_button("debug-pause", "Pause after this step", workspace.pause),
            "step": icon_button("debug-step-over", "Run one step", action(self.play, one_step=True)),
            "stop": icon_button("debug-stop", "Stop", action(workspace.stop)),
            "add": icon_button("add", "Add a note, a check or an expectation", self._open_add_menu),
            "more": icon_button("ellipsis", "This step: run from here, edit, move, delete", self._open_step_menu),
            "save": icon_button("save", "Save the walkthrough", action(self.save)),
        }
        *playing, add, more, save = self.buttons.values()
        top = column(self.title, self.status, row(*playing, STRETCH, add, more, save, spacing=0), margins=(12, 8, 8, 4))
        self.setLayout(column(top, self.list, column(self.question, self.note, margins=(8, 0, 8, 6), spacing=4)))
        self.list.picked.connect(self._show_report)
        self.list.activated.connect(lambda index: controller.run_task(self.edit(self.list.rows[index.row()])))
        self.list.set_context_menu(self.fill_step_menu)
        self._when_quiet = controller.debouncer(self._on_quiet, _QUIET_S)
        self._events = 0

    def refresh(self) -> None:
        workspace, bar = self.workspace, self.list.verticalScrollBar()
        walkthrough, at_end = workspace.walkthrough, bar.value() == bar.maximum()
        self.list.extend_rows(list(walkthrough.blocks))
        if workspace.playing and workspace.current in self.list.rows:
            self.list.select(workspace.current)
        elif workspace.recorder and at_end:
            bar.setValue(bar.maximum())
        self.list.viewport().update()
        self.title.set_text(walkthrough.title[:80] + (" •" if workspace.unsaved else ""))
        self.status.set_text(self._status())
        self.buttons["run"].setVisible(not workspace.playing)
        self.buttons["pause"].setVisible(bool(workspace.playing))
        self.buttons["step"].setEnabled(not workspace.playing)
        self.buttons["stop"].setEnabled(bool(workspace.current or workspace.recorder))
        if workspace.recorder and self._events != (count := len(self._controller.session.log.events)):
            self._events = count
            self._when_quiet.trigger()

    def _status(self) -> str:
        workspace = self.workspace
        statuses = [report.status for block in self.list.rows if (report := workspace.reports.get(block))]
        counts = ", ".join(f"{n} {each}" for each in ("failed", "passed", "skipped") if (n := statuses.count(each)))
        if workspace.recorder:
            return "Recording. Click a value in a result to expect it."
        doing = "Running" if workspace.playing else "Paused" if workspace.current else ""
        return " · ".join(filter(None, (doing, counts))) or f"{len(self.list.rows)} steps"

    def _on_quiet(self) -> None:
        if recorder := self.workspace.recorder:
            recorder.record_typing()
            recorder.record_tool_changes()
            self._controller.schedule_refresh()

    # Editing

    def _open_add_menu(self) -> None:
        def fill(menu: QMenu) -> None:
            for key, (title, _) in _ADDITIONS.items():
                add_item(menu, f"{title}…", self._controller.action(self.add, key))

        popup_menu(self.buttons["add"], fill)

    async def add(self, key: str) -> None:
        if text := await prompt_text(self, *_ADDITIONS[key], "Add"):
            self.workspace.add({key: self.workspace.extractor.text(text)})

    def _open_step_menu(self) -> None:
        popup_menu(self.buttons["more"], self.fill_step_menu)

    def fill_step_menu(self, menu: QMenu) -> None:
        walkthrough, block, action = self.workspace.walkthrough, self.list.selected, self._controller.action
        if block and block in walkthrough.blocks:
            add_item(menu, "Run from here", action(self.play, block))
            add_item(menu, "Edit…", action(self.edit, block))
            add_item(menu, "Move up", action(walkthrough.move, block, -1))
            add_item(menu, "Move down", action(walkthrough.move, block, 1))
            add_item(menu, "Delete", action(walkthrough.remove, block))
            menu.addSeparator()
        edit_all = action(edit_yaml, self, "The whole file", walkthrough.text, walkthrough.rewrite_all)
        add_item(menu, "Edit the whole file…", edit_all)

    async def edit(self, block: StepBlock) -> None:
        apply = partial(self.workspace.walkthrough.rewrite, block)
        await edit_yaml(self, "This step", textwrap.dedent(block.text), apply)

    async def save(self, *, ask: bool = False) -> bool:
        walkthrough = self.workspace.walkthrough
        path = None if ask else walkthrough.path
        if path := path or await prompt_save_path(self, "Save the walkthrough", "walkthrough.yaml", WALKTHROUGH_FILES):
            write_output_file(path, text := await self.workspace.text_to_save())
            walkthrough.path, walkthrough.saved_text = path, text
            defaults = walkthrough.header.vars
            needed = [environment_name(name) for name in walkthrough.required_variables() if name not in defaults]
            advice = f" To run it unattended, set {', '.join(needed)}." if needed else ""
            self._controller.status_message.emit(f"Saved {path}.{advice}")
        return path is not None

    async def may_close(self) -> bool:
        if not self.workspace.unsaved:
            return True
        question = Question(self, "Save the walkthrough first?", "It has unsaved changes.", "Save…", other="Discard")
        return await self.save() if await show_dialog(question) else question.chose_other

    # Replaying

    async def play(self, start: StepBlock | None = None, *, one_step: bool = False) -> None:
        if (workspace := self.workspace).playing:
            return
        for name in workspace.walkthrough.missing_variables(workspace.variables):
            title, secret = f"The value of ${{{name}}}", is_secret_name(name)
            if not (value := await prompt_text(self, title, "It is kept in memory only.", "Go on", secret=secret)):
                return
            workspace.variables[name] = value
        self.replay_starting.emit()
        await workspace.play(start, self._prompt_manual_check, self._controller.schedule_refresh, one_step=one_step)
        if last := next((block for block in reversed(workspace.reports) if block in self.list.rows), None):
            self.list.select(last)
            self._show_report(last)

    def _show_report(self, block: StepBlock) -> None:
        if report := self.workspace.reports.get(block):
            self.report_selected.emit(report)

    async def _prompt_manual_check(self, check: str) -> tuple[StepStatus, str]:
        answer: asyncio.Future[StepStatus] = asyncio.get_running_loop().create_future()
        choices: dict[str, StepStatus] = {"Pass": "passed", "Fail": "failed", "Skip": "skipped"}
        buttons = [(text, partial(answer.set_result, status)) for text, status in choices.items()]
        self.question.show_message("info", "Check by hand", check, buttons)
        self.note.clear()
        self.note.show()
        try:
            status = await answer
        finally:
            self.question.hide()
            self.note.hide()
        self._controller.session.add_note(None, f"{check}: {status}. {self.note.text()}".strip())
        return status, self.note.text()
