"""What a page asks of the person: its dialogs, files, downloads and logins."""

from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFileDialog, QFrame, QLineEdit, QWidget

from webmcp_inspector.browser.embedding import DownloadRequest, FileRequest, LoginRequest, Request
from webmcp_inspector.model.events import DialogOpened
from webmcp_inspector_ui.controller import Controller
from webmcp_inspector_ui.widgets.basics import STRETCH, Label, button, column, one_line, row
from webmcp_inspector_ui.widgets.messages import Question, answered, chosen_files

_LEAVING = "Leave this page? Changes that you made may not be saved."


class DialogCard(QFrame):
    """alert, confirm, prompt and beforeunload. It stands over the page and leaves the other panels usable."""

    def __init__(self, controller: Controller, parent: QWidget) -> None:
        super().__init__(parent)
        self._controller = controller
        self._dialog: DialogOpened | None = None
        self.setObjectName("card")
        self.title, self.message, self.text = Label(bold=True), Label(), QLineEdit()
        self.text.setAccessibleName("Your answer")
        self.yes = button("OK", lambda: self._answer(True), style="primary")
        self.no = button("Cancel", lambda: self._answer(False))
        buttons = row(STRETCH, self.no, self.yes)
        self.setLayout(column(self.title, self.message, self.text, buttons, margins=(18, 14, 18, 14), spacing=10))
        self.hide()

    def show_dialog(self, dialog: DialogOpened | None, *, take_focus: bool) -> None:
        if dialog is not self._dialog:
            self._dialog = dialog
            if dialog:
                self._fill(dialog)
            self.setVisible(dialog is not None)
            if dialog and take_focus:
                (self.text if dialog.kind == "prompt" else self.yes).setFocus()
        if dialog and (parent := self.parentWidget()):
            width = min(420, parent.width() - 16)
            self.setGeometry(
                (parent.width() - width) // 2,
                10,
                width,
                min(self.heightForWidth(width), parent.height() - 16),
            )
            self.raise_()

    def _fill(self, dialog: DialogOpened) -> None:
        leaving = dialog.kind == "beforeunload"
        self.title.put(f"{one_line([*dialog.url.split('/'), '', ''][2] or 'The page', 60)} · {dialog.kind}")
        self.message.put(_LEAVING if leaving else dialog.message)
        self.text.setVisible(dialog.kind == "prompt")
        self.text.setText(dialog.default)
        self.text.selectAll()
        self.yes.setText("Leave" if leaving else "OK")
        self.no.setText("Stay" if leaving else "Cancel")
        self.no.setVisible(dialog.kind != "alert")

    def _answer(self, accept: bool) -> None:
        if self._dialog:
            text = self.text.text() if self.text.isModified() else None
            self._controller.bench.answer_dialog(self._dialog.tab, accept, text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self._answer(event.key() != Qt.Key.Key_Escape and not self.no.hasFocus())


async def serve_request(parent: QWidget, request: Request) -> None:
    if isinstance(request, FileRequest):
        mode = QFileDialog.FileMode.ExistingFiles if request.multiple else QFileDialog.FileMode.ExistingFile
        if paths := await chosen_files(parent, "Choose a file for the page", mode):
            request.give(paths)
    elif isinstance(request, DownloadRequest):
        folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DownloadLocation)
        paths = await chosen_files(
            parent, "Save the download", QFileDialog.FileMode.AnyFile, Path(folder, request.name)
        )
        await request.give(paths[0] if paths else None)
    else:
        request.give(await _ask_login(parent, request))


async def _ask_login(parent: QWidget, request: LoginRequest) -> tuple[str, str] | None:
    user, password = QLineEdit(placeholderText="User name"), QLineEdit(placeholderText="Password")
    password.setEchoMode(QLineEdit.EchoMode.Password)
    for field in (user, password):
        field.setAccessibleName(field.placeholderText())
    question = Question(parent, f"Log in to {request.origin}", one_line(request.realm), "Log in", user, password)
    user.setFocus()
    return (user.text(), password.text()) if await answered(question) else None
