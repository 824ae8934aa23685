"""The Walkthrough tab."""

import asyncio
import textwrap
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from webmcp_inspector.folders import write_for_user
from webmcp_inspector.lint.config import LintConfig
from webmcp_inspector.schema.secrets import is_secret_name
from webmcp_inspector.walkthrough.document import Item
from webmcp_inspector.walkthrough.runner import Status
from webmcp_inspector.walkthrough.variables import variable_for
from webmcp_inspector_ui.controller import Controller
from webmcp_inspector_ui.walkthroughs.session import Session
from webmcp_inspector_ui.walkthroughs.steps import StepList, edit_yaml
from webmcp_inspector_ui.widgets.basics import STRETCH, Label, add_item, column, icon_button, popup_menu, row
from webmcp_inspector_ui.widgets.messages import Banner, Question, answered, place_to_save, typed_text

KINDS = "Walkthroughs (*.yaml *.yml)"
_STILL_MS = 400
_ADDITIONS = {
    "note": ("A note", "It is shown as a step, and checks nothing."),
    "check": ("A manual check", "A person passes or fails it. An unattended run skips it."),
    "expect_text": ("Expect text on the page", "The step waits until the page shows it."),
}


class WalkthroughPanel(QWidget):
    # A step's verdict was chosen, or it failed.
    verdict_chosen = Signal(object)
    replay_begins = Signal()

    def __init__(self, controller: Controller, session: Session, lint: Callable[[], LintConfig]) -> None:
        super().__init__()
        self._controller, self.session, self._lint = controller, session, lint
        self.title, self.status = Label(bold=True), Label(tone="muted", size=12)
        self.list, self.question = StepList(session), Banner()
        self.note = QLineEdit(placeholderText="A note on your verdict")
        self.note.setAccessibleName("A note on your verdict")
        self.note.hide()
        self.buttons = {
            "run": icon_button("play", "Run, or go on", self.play),
            "pause": icon_button("debug-pause", "Pause after this step", session.pause),
            "step": icon_button("debug-step-over", "Run one step", partial(self.play, one_step=True)),
            "stop": icon_button("debug-stop", "Stop", self.stop),
            "add": icon_button("add", "Add a note, a check or an expectation", self._offer_additions),
            "more": icon_button("ellipsis", "This step: run from here, edit, move, delete", self._offer_step_actions),
            "save": icon_button("save", "Save the walkthrough", lambda: controller.attempt(self.save())),
        }
        *playing, add, more, save = self.buttons.values()
        top = column(self.title, self.status, row(*playing, STRETCH, add, more, save, spacing=0), margins=(12, 8, 8, 4))
        self.setLayout(column(top, self.list, column(self.question, self.note, margins=(8, 0, 8, 6), spacing=4)))
        self.list.picked.connect(self._show_verdict)
        self.list.activated.connect(lambda index: self.edit(self.list.rows[index.row()]))
        self.list.offer_menu(self.fill_step_menu)
        self._still = QTimer(self, singleShot=True, interval=_STILL_MS)
        self._still.timeout.connect(self._on_still)
        self._events = 0

    def refresh(self) -> None:
        session, bar = self.session, self.list.verticalScrollBar()
        walkthrough, at_end = session.walkthrough, bar.value() == bar.maximum()
        self.list.take_rows(list(walkthrough.items))
        if session.playing and session.current in self.list.rows:
            self.list.select(session.current)
        elif session.recorder and at_end:
            bar.setValue(bar.maximum())
        self.list.viewport().update()
        self.title.put(walkthrough.title[:80] + " •" * session.unsaved)
        self.status.put(self._status())
        self.buttons["run"].setVisible(not session.playing)
        self.buttons["pause"].setVisible(bool(session.playing))
        self.buttons["step"].setEnabled(not session.playing)
        self.buttons["stop"].setEnabled(bool(session.current or session.recorder))
        if session.recorder and self._events != (count := len(self._controller.bench.log.events)):
            self._events = count
            self._still.start()

    def _status(self) -> str:
        session = self.session
        statuses = [verdict.status for item in self.list.rows if (verdict := session.verdicts.get(item))]
        counts = ", ".join(
            f"{statuses.count(each)} {each}" for each in ("failed", "passed", "skipped") if each in statuses
        )
        if session.recorder:
            return "Recording. Click a value in a result to expect it."
        doing = "Running" if session.playing else "Paused" if session.current else ""
        return " · ".join(filter(None, (doing, counts))) or f"{len(self.list.rows)} steps"

    def _on_still(self) -> None:
        if recorder := self.session.recorder:
            recorder.show_typing()
            recorder.note_tools()
            self._controller.plan_refresh()

    def _do(self, act: Callable[[], Any]) -> None:
        async def work() -> None:
            if isinstance(result := act(), Coroutine):
                await result

        self._controller.attempt(work())

    # Editing

    def _offer_additions(self) -> None:
        def fill(menu: QMenu) -> None:
            for key, (title, _) in _ADDITIONS.items():
                add_item(menu, f"{title}…", partial(self.add, key))

        popup_menu(self.buttons["add"], fill)

    def add(self, key: str) -> None:
        async def work() -> None:
            if text := await typed_text(self, *_ADDITIONS[key], "Add"):
                self.session.add({key: self.session.keeper.text(text)})

        self._do(work)

    def _offer_step_actions(self) -> None:
        popup_menu(self.buttons["more"], self.fill_step_menu)

    def fill_step_menu(self, menu: QMenu) -> None:
        walkthrough, item = self.session.walkthrough, self.list.selected
        if item and item in walkthrough.items:
            add_item(menu, "Run from here", partial(self.play, item))
            add_item(menu, "Edit…", partial(self.edit, item))
            add_item(menu, "Move up", partial(self._do, partial(walkthrough.move, item, -1)))
            add_item(menu, "Move down", partial(self._do, partial(walkthrough.move, item, 1)))
            add_item(menu, "Delete", partial(self._do, partial(walkthrough.remove, item)))
            menu.addSeparator()
        whole = partial(edit_yaml, self, "The whole file", walkthrough.text, walkthrough.rewrite_all)
        add_item(menu, "Edit the whole file…", partial(self._do, whole))

    def edit(self, item: Item) -> None:
        take = partial(self.session.walkthrough.rewrite, item)
        self._do(partial(edit_yaml, self, "This step", textwrap.dedent(item.text), take))

    async def save(self, *, ask: bool = False) -> bool:
        walkthrough = self.session.walkthrough
        path = None if ask else walkthrough.path
        if path := path or await place_to_save(self, "Save the walkthrough", "walkthrough.yaml", KINDS):
            write_for_user(path, text := await self.session.text_to_save())
            walkthrough.path, walkthrough.saved_text = path, text
            needed = [
                variable_for(name) for name in walkthrough.outside_variables() if name not in walkthrough.header.vars
            ]
            self._controller.told.emit(
                f"Saved {path}." + f" To run it unattended, set {', '.join(needed)}." * bool(needed)
            )
        return path is not None

    async def may_close(self) -> bool:
        if not self.session.unsaved:
            return True
        question = Question(
            self, "Save the walkthrough first?", "It has changes that are not saved.", "Save…", other="Discard"
        )
        return await self.save() if await answered(question) else question.chose_other

    # Replaying

    def stop(self) -> None:
        self._do(self.session.stop)

    def play(self, start: Item | None = None, *, one_step: bool = False) -> None:
        async def work() -> None:
            session = self.session
            for name in session.missing_variables():
                detail = "It is kept in memory only."
                if not (
                    value := await typed_text(
                        self, f"The value of ${{{name}}}", detail, "Go on", secret=is_secret_name(name)
                    )
                ):
                    return
                session.variables[name] = value
            self.replay_begins.emit()
            await session.play(start, self._judge, self._lint(), one_step=one_step)
            if last := next((item for item in reversed(session.verdicts) if item in self.list.rows), None):
                self.list.select(last)
                self._show_verdict(last)

        if not self.session.playing:
            self._do(work)

    def _show_verdict(self, item: Item) -> None:
        if verdict := self.session.verdicts.get(item):
            self.verdict_chosen.emit(verdict)

    async def _judge(self, check: str) -> tuple[Status, str]:
        answer: asyncio.Future[Status] = asyncio.get_running_loop().create_future()
        choices: dict[str, Status] = {"Pass": "passed", "Fail": "failed", "Skip": "skipped"}
        self.question.say(
            "info", "Check by hand", check, [(text, partial(answer.set_result, s)) for text, s in choices.items()]
        )
        self.note.clear()
        self.note.show()
        try:
            status = await answer
        finally:
            self.question.hide()
            self.note.hide()
        self._controller.bench.add_note(None, f"{check}: {status}. {self.note.text()}".strip())
        return status, self.note.text()
