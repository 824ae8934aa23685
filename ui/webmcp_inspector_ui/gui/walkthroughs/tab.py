"""Holds a window's walkthrough, if it has one. The engine for walkthroughs is loaded only then."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QMenu, QStackedWidget

from webmcp_inspector import jsontext
from webmcp_inspector.model import Call
from webmcp_inspector.redaction.secrets import split_words
from webmcp_inspector.storage.files import data_folder, write_output_file
from webmcp_inspector_ui.gui.controller import Controller
from webmcp_inspector_ui.gui.widgets.basics import add_item
from webmcp_inspector_ui.gui.widgets.messages import WALKTHROUGH_FILES, Placeholder, prompt_files, prompt_text

if TYPE_CHECKING:
    from webmcp_inspector.walkthrough.record.recorder import Recorder
    from webmcp_inspector_ui.gui.walkthroughs.panel import WalkthroughPanel


class WalkthroughTab(QStackedWidget):
    """The sidebar's Walkthrough tab: a placeholder, or the panel of the open walkthrough."""

    show_requested = Signal()
    report_selected = Signal(object)
    replay_starting = Signal()

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.panel: WalkthroughPanel | None = None
        placeholder = Placeholder()
        buttons = [("Record", controller.action(self.toggle_recording)), ("Open…", controller.action(self.open))]
        placeholder.show_message("No walkthrough", "Record what you do once, and replay it here or in CI.", buttons)
        self.addWidget(placeholder)
        controller.address_opened.connect(lambda url: self.recorder.record_goto(url) if self.recorder else None)
        controller.history_moved.connect(lambda move: self.recorder and self.recorder.add({"history": move}))

    @property
    def recorder(self) -> "Recorder | None":
        return self.panel.workspace.recorder if self.panel else None

    @property
    def unsaved(self) -> bool:
        return self.panel is not None and self.panel.workspace.unsaved

    def refresh(self) -> None:
        if self.panel:
            self.panel.refresh()

    def ensure(self) -> "WalkthroughPanel":
        """Show this tab, and return its panel. If no walkthrough is open, begin one."""
        self.show_requested.emit()
        return self.panel or self._begin(None)

    def _begin(self, path: Path | None) -> "WalkthroughPanel":
        from webmcp_inspector.walkthrough.file.document import Walkthrough
        from webmcp_inspector.walkthrough.workspace import Workspace
        from webmcp_inspector_ui.gui.walkthroughs.panel import WalkthroughPanel

        workspace = Workspace(self._controller.live, Walkthrough.open(path) if path else None)
        self._drop()
        self.panel = panel = WalkthroughPanel(self._controller, workspace)
        panel.report_selected.connect(self.report_selected)
        panel.replay_starting.connect(self.replay_starting)
        self.setCurrentIndex(self.addWidget(panel))
        return panel

    def _drop(self) -> None:
        if panel := self.panel:
            self.panel = None
            panel.workspace.stop()
            self.removeWidget(panel)
            panel.deleteLater()

    async def close_walkthrough(self) -> bool:
        if self.panel and not await self.panel.may_close():
            return False
        self._drop()
        return True

    async def open(self, path: Path | None = None) -> None:
        mode = QFileDialog.FileMode.ExistingFile
        paths = [path] if path else await prompt_files(self, "Open a walkthrough", mode, None, WALKTHROUGH_FILES)
        if paths and self._controller.recorded:
            self._controller.open(str(paths[0]))  # It gets a window of its own, in which it can run.
        elif paths and (self.panel is None or await self.panel.may_close()):
            self._begin(Path(paths[0]))
            self.show_requested.emit()

    async def rescue(self) -> Path | None:
        """Save unsaved work to the data folder, when the window is closed without a chance to ask."""
        if not (self.panel and self.unsaved):
            return None
        path = data_folder() / f"unsaved-walkthrough-{datetime.now():%Y%m%d-%H%M%S}.yaml"
        write_output_file(path, await self.panel.workspace.text_to_save())
        return path

    def toggle_recording(self) -> None:
        # While recording, the person needs the tool list. Afterwards they need the steps.
        if self.recorder:
            self.ensure().workspace.stop()
            self._controller.status_message.emit("Recording stopped.")
        else:
            (self.panel or self._begin(None)).workspace.record()
            self._controller.status_message.emit("Recording. Click a value in a result to expect it, or to save it.")

    def fill_value_menu(self, menu: QMenu, call: Call, path: jsontext.ValuePath, value: Any) -> None:
        workspace = self.panel.workspace if self.panel else None
        if workspace is None or (block := workspace.block_of(call)) is None:
            return

        async def save() -> None:
            usual = "_".join(split_words(next((key for key in reversed(path) if isinstance(key, str)), "result")))
            detail = "Later steps can use it as ${name}."
            if name := await prompt_text(self, "Save this value as", detail, "Save", usual):
                workspace.save_value(call, block, path, value, name)

        expect = self._controller.action(workspace.expect, call, block, path, value)
        add_item(menu, f"Expect {jsontext.preview(value, 40)}", expect)
        add_item(menu, "Save it for a later step…", self._controller.action(save))
