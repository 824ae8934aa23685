"""Holds a window's walkthrough, if it has one. The engine for walkthroughs is loaded only then."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QMenu, QStackedWidget

from webmcp_inspector.folders import data_folder, write_for_user
from webmcp_inspector.lint.config import LintConfig
from webmcp_inspector.model import jsontext
from webmcp_inspector.model.calls import Call
from webmcp_inspector.schema.secrets import words_of
from webmcp_inspector_ui.controller import Controller
from webmcp_inspector_ui.widgets.basics import add_item
from webmcp_inspector_ui.widgets.messages import Placeholder, chosen_files, typed_text

if TYPE_CHECKING:
    from webmcp_inspector.walkthrough.recorder import Recorder
    from webmcp_inspector_ui.walkthroughs.panel import WalkthroughPanel


class WalkthroughHolder(QStackedWidget):
    wants_attention = Signal()
    verdict_chosen = Signal(object)
    replay_begins = Signal()

    def __init__(self, controller: Controller, lint: Callable[[], LintConfig]) -> None:
        super().__init__()
        self._controller, self._lint = controller, lint
        self.panel: WalkthroughPanel | None = None
        placeholder = Placeholder()
        offers = [("Record", self.toggle_recording), ("Open…", lambda: controller.attempt(self.open()))]
        placeholder.say("No walkthrough", "Record what you do once, and replay it here or in CI.", offers)
        self.addWidget(placeholder)
        controller.went_to.connect(lambda url: self.recorder.went_to(url) if self.recorder else None)
        controller.moved.connect(lambda way: self.recorder and self.recorder.add({"history": way}))

    @property
    def recorder(self) -> "Recorder | None":
        return self.panel.session.recorder if self.panel else None

    @property
    def unsaved(self) -> bool:
        return self.panel is not None and self.panel.session.unsaved

    def refresh(self) -> None:
        if self.panel:
            self.panel.refresh()

    def ensure(self) -> "WalkthroughPanel":
        self.wants_attention.emit()
        return self.panel or self._begin(None)

    def _begin(self, path: Path | None) -> "WalkthroughPanel":
        from webmcp_inspector.walkthrough.document import Walkthrough
        from webmcp_inspector_ui.walkthroughs.panel import WalkthroughPanel
        from webmcp_inspector_ui.walkthroughs.session import Session

        session = Session(self._controller, Walkthrough.open(path) if path else None)
        self._drop()
        self.panel = panel = WalkthroughPanel(self._controller, session, self._lint)
        panel.verdict_chosen.connect(self.verdict_chosen)
        panel.replay_begins.connect(self.replay_begins)
        self.setCurrentIndex(self.addWidget(panel))
        return panel

    def _drop(self) -> None:
        if panel := self.panel:
            self.panel = None
            panel.session.stop()
            self.removeWidget(panel)
            panel.deleteLater()

    async def close_walkthrough(self) -> bool:
        if self.panel and not await self.panel.may_close():
            return False
        self._drop()
        return True

    async def open(self, path: Path | None = None) -> None:
        mode = QFileDialog.FileMode.ExistingFile
        paths = (
            [path]
            if path
            else await chosen_files(self, "Open a walkthrough", mode, kinds="Walkthroughs (*.yaml *.yml)")
        )
        if paths and (self.panel is None or await self.panel.may_close()):
            self._begin(Path(paths[0]))
            self.wants_attention.emit()

    async def rescue(self) -> Path | None:
        """When the window is closed without a chance to ask."""
        if not (self.panel and self.unsaved):
            return None
        path = data_folder() / f"unsaved-walkthrough-{datetime.now():%Y%m%d-%H%M%S}.yaml"
        write_for_user(path, await self.panel.session.text_to_save())
        return path

    def toggle_recording(self) -> None:
        async def work() -> None:
            # While recording, the person needs the tool list; afterwards, the steps.
            if self.recorder:
                self.ensure().session.stop()
                self._controller.told.emit("Recording stopped.")
            else:
                (self.panel or self._begin(None)).session.record()
                self._controller.told.emit("Recording. Click a value in a result to expect it, or to save it.")

        self._controller.attempt(work())

    def fill_value_menu(self, menu: QMenu, call: Call, path: jsontext.Path, value: Any) -> None:
        session = self.panel.session if self.panel else None
        if session is None or (item := session.item_of(call)) is None:
            return

        async def expect() -> None:
            session.expect(call, item, path, value)

        async def save() -> None:
            usual = "_".join(words_of(next((key for key in reversed(path) if isinstance(key, str)), "result")))
            if name := await typed_text(
                self, "Save this value as", "Later steps can use it as ${name}.", "Save", usual
            ):
                session.save_value(call, item, path, value, name)

        add_item(menu, f"Expect {jsontext.preview(value, 40)}", lambda: self._controller.attempt(expect()))
        add_item(menu, "Save it for a later step…", lambda: self._controller.attempt(save()))
