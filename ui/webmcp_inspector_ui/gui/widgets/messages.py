"""Ways to tell the person something: in place of a panel's content, above it, or as a question."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QFrame, QLayout, QLineEdit, QPushButton, QToolButton, QWidget

from webmcp_inspector_ui.gui import theme
from webmcp_inspector_ui.gui.theme import Tone
from webmcp_inspector_ui.gui.widgets.basics import Label, button, set_style
from webmcp_inspector_ui.gui.widgets.layouts import STRETCH, clear, column, row

ButtonSpec = tuple[str, Callable[[], Any]]
WALKTHROUGH_FILES = "Walkthroughs (*.yaml *.yml)"
# Where the system has no file dialog, Qt's own has black arrows, also on a dark background.
_FILE_DIALOG_ICONS = {"backButton": "arrow-left", "forwardButton": "arrow-right", "toParentButton": "arrow-up"}


class _Message(QFrame):
    def __init__(self, title_size: int) -> None:
        super().__init__()
        self.title = Label(size=title_size, bold=True)
        self.detail = Label()
        self.detail.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._buttons = row()
        self._callbacks: list[Callable[[], Any]] = []
        self._shown: tuple[str, ...] | None = None

    def _show(self, title: str, detail: str, buttons: Sequence[ButtonSpec], style: str) -> None:
        self._callbacks = [callback for _, callback in buttons]
        if (shown := (title, detail, *(text for text, _ in buttons))) == self._shown:
            return
        self._shown = shown
        self.title.set_text_or_hide(title)
        self.detail.set_text_or_hide(detail)
        clear(self._buttons)
        for index, (text, _) in enumerate(buttons):
            self._buttons.addWidget(button(text, lambda i=index: self._callbacks[i](), style=style))  # type: ignore[misc]

    def button(self, text: str) -> QPushButton | None:
        return next((each for each in self.findChildren(QPushButton) if each.text() == text and each.isVisible()), None)

    def text(self) -> str:
        return " ".join(self._shown or ())


class Placeholder(_Message):
    """A panel's empty, loading or error state, which says what to do next."""

    def __init__(self) -> None:
        super().__init__(14)
        set_style(self.detail, "tone", "muted")
        for label in (self.title, self.detail):
            label.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.extra = column()
        buttons = row(STRETCH, self._buttons, STRETCH)
        parts = self.title, self.detail, self.extra, buttons
        self.setLayout(column(STRETCH, *parts, STRETCH, margins=(20, 8, 20, 8), spacing=8))

    def show_message(self, title: str, detail: str = "", buttons: Sequence[ButtonSpec] = ()) -> None:
        self._show(title, detail, buttons, "")


class Banner(_Message):
    """A coloured message above a panel's content, with links to act on it."""

    def __init__(self) -> None:
        super().__init__(13)
        self.setObjectName("banner")
        self.setLayout(column(self.title, self.detail, row(self._buttons, STRETCH), margins=(10, 7, 10, 7), spacing=2))
        self.hide()

    def show_message(self, tone: Tone, title: str, detail: str = "", buttons: Sequence[ButtonSpec] = ()) -> None:
        set_style(self, "tone", tone)
        self._show(title, detail, buttons, "link")
        self.show()


class Question(QDialog):
    """A dialog with a title, a text, any `extra` widgets, and up to three buttons."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        detail: str,
        yes: str,
        *extra: QWidget | QLayout,
        no: str = "Cancel",
        other: str = "",
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("WebMCP Inspector")
        self.setMinimumWidth(440)
        self.yes, self.no = button(yes, self.accept, style="primary"), button(no, self.reject)
        self.other, self.chose_other = button(other, self._choose_other), False
        self.yes.setDefault(True)
        self.no.setAutoDefault(True)
        heading, body = Label(title, size=15, bold=True), Label(detail)
        buttons = row(self.other, STRETCH, self.no, self.yes)
        self.setLayout(column(heading, body, *extra, buttons, margins=(20, 18, 20, 16), spacing=10))
        body.setVisible(bool(detail))
        self.no.setVisible(bool(no))
        self.other.setVisible(bool(other))

    def _choose_other(self) -> None:
        self.chose_other = True
        self.reject()


async def show_dialog(dialog: QDialog) -> bool:
    """Show a dialog and wait. `exec()` would run a nested loop, which breaks asyncio."""
    answer: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
    dialog.finished.connect(lambda result: None if answer.done() else answer.set_result(bool(result)))
    dialog.open()
    try:
        return await answer
    finally:
        dialog.hide()
        # The caller reads its fields before it next waits.
        asyncio.get_running_loop().call_soon(dialog.deleteLater)


async def prompt_files(
    parent: QWidget, title: str, mode: QFileDialog.FileMode, suggestion: Path | None = None, name_filter: str = ""
) -> list[str]:
    """Ask for files, or with the mode AnyFile for where to save. The list is empty if the person cancels."""
    dialog = QFileDialog(parent, title, filter=name_filter)
    dialog.setFileMode(mode)
    for each in dialog.findChildren(QToolButton):
        if name := _FILE_DIALOG_ICONS.get(each.objectName()):
            each.setIcon(theme.icon(name))
    if mode == QFileDialog.FileMode.AnyFile:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    if suggestion:
        if suggestion.is_absolute() and suggestion.parent.is_dir():
            dialog.setDirectory(str(suggestion.parent))
        dialog.selectFile(suggestion.name)
        dialog.setDefaultSuffix(suggestion.suffix if name_filter else "")
    return dialog.selectedFiles() if await show_dialog(dialog) else []


async def prompt_text(
    parent: QWidget, title: str, detail: str, yes: str, text: str = "", *, secret: bool = False
) -> str:
    """Ask for a line of text. The result is empty if the person cancels."""
    field = QLineEdit(text)
    field.setAccessibleName(title)
    field.selectAll()
    field.setEchoMode(QLineEdit.EchoMode.Password if secret else QLineEdit.EchoMode.Normal)
    if not await show_dialog(Question(parent, title, detail, yes, field)):
        return ""
    return field.text() if secret else field.text().strip()


async def prompt_save_path(parent: QWidget, title: str, name: str | Path, name_filter: str = "") -> Path | None:
    paths = await prompt_files(parent, title, QFileDialog.FileMode.AnyFile, Path(name), name_filter)
    return Path(paths[0]) if paths else None
