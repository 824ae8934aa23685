"""Ways to tell the person something: in place of a panel's content, above it, or as a question."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QFrame, QLayout, QLineEdit, QPushButton, QToolButton, QWidget

from webmcp_inspector_ui import theme
from webmcp_inspector_ui.theme import Tone
from webmcp_inspector_ui.widgets.basics import STRETCH, Label, button, clear, column, row, set_style

Offer = tuple[str, Callable[[], Any]]
# Where the system has no file dialog, Qt's own has black arrows, also on a dark ground.
_FILE_DIALOG_ICONS = {"backButton": "arrow-left", "forwardButton": "arrow-right", "toParentButton": "arrow-up"}


class _Message(QFrame):
    def __init__(self, title_size: int) -> None:
        super().__init__()
        self.title = Label(size=title_size, bold=True)
        self.detail = Label()
        self.detail.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._offers = row()
        self._acts: list[Callable[[], Any]] = []
        self._shown: tuple[str, ...] | None = None

    def _put(self, title: str, detail: str, offers: Sequence[Offer], style: str) -> None:
        self._acts = [act for _, act in offers]
        if (shown := (title, detail, *(text for text, _ in offers))) == self._shown:
            return
        self._shown = shown
        self.title.put_or_hide(title)
        self.detail.put_or_hide(detail)
        clear(self._offers)
        for index, (text, _) in enumerate(offers):
            self._offers.addWidget(button(text, lambda i=index: self._acts[i](), style=style))  # type: ignore[misc]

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
        offers = row(STRETCH, self._offers, STRETCH)
        self.setLayout(
            column(
                STRETCH,
                self.title,
                self.detail,
                self.extra,
                offers,
                STRETCH,
                margins=(20, 8, 20, 8),
                spacing=8,
            )
        )

    def say(self, title: str, detail: str = "", offers: Sequence[Offer] = ()) -> None:
        self._put(title, detail, offers, "")


class Banner(_Message):
    def __init__(self) -> None:
        super().__init__(13)
        self.setObjectName("banner")
        self.setLayout(column(self.title, self.detail, row(self._offers, STRETCH), margins=(10, 7, 10, 7), spacing=2))
        self.hide()

    def say(self, tone: Tone, title: str, detail: str = "", offers: Sequence[Offer] = ()) -> None:
        set_style(self, "tone", tone)
        self._put(title, detail, offers, "link")
        self.show()


class Question(QDialog):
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
        self.setLayout(
            column(
                heading, body, *extra, row(self.other, STRETCH, self.no, self.yes), margins=(20, 18, 20, 16), spacing=10
            )
        )
        body.setVisible(bool(detail))
        self.no.setVisible(bool(no))
        self.other.setVisible(bool(other))

    def _choose_other(self) -> None:
        self.chose_other = True
        self.reject()


async def answered(dialog: QDialog) -> bool:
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


async def chosen_files(
    parent: QWidget, title: str, mode: QFileDialog.FileMode, suggestion: Path | None = None, kinds: str = ""
) -> list[str]:
    """With the mode AnyFile it asks where to save."""
    dialog = QFileDialog(parent, title, filter=kinds)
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
        dialog.setDefaultSuffix(suggestion.suffix if kinds else "")
    return dialog.selectedFiles() if await answered(dialog) else []


async def typed_text(
    parent: QWidget, title: str, detail: str, yes: str, text: str = "", *, secret: bool = False
) -> str:
    """Empty if the person cancels."""
    field = QLineEdit(text)
    field.setAccessibleName(title)
    field.selectAll()
    field.setEchoMode(QLineEdit.EchoMode.Password if secret else QLineEdit.EchoMode.Normal)
    if not await answered(Question(parent, title, detail, yes, field)):
        return ""
    return field.text() if secret else field.text().strip()


async def place_to_save(parent: QWidget, title: str, name: str, kinds: str) -> Path | None:
    paths = await chosen_files(parent, title, QFileDialog.FileMode.AnyFile, Path(name), kinds)
    return Path(paths[0]) if paths else None
