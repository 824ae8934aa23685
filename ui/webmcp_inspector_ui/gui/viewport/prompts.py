"""What a page asks of the person: its dialogs, files, downloads and logins."""

from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFileDialog, QFrame, QLineEdit, QWidget

from webmcp_inspector.model.events import DialogOpened
from webmcp_inspector.session.viewport import DownloadPrompt, FilePrompt, LoginPrompt, Prompt
from webmcp_inspector.views.safe_text import one_line
from webmcp_inspector_ui.gui.controller import Controller
from webmcp_inspector_ui.gui.widgets.basics import Label, button, line_edit
from webmcp_inspector_ui.gui.widgets.layouts import STRETCH, column, row
from webmcp_inspector_ui.gui.widgets.messages import Question, prompt_files, show_dialog

_LEAVING = "Leave this page? Changes that you made may not be saved."


class DialogCard(QFrame):
    """Shows alert, confirm, prompt and beforeunload. It is drawn over the page and leaves the other panels usable."""

    def __init__(self, controller: Controller, parent: QWidget) -> None:
        super().__init__(parent)
        self._controller = controller
        self._dialog: DialogOpened | None = None
        self.setObjectName("card")
        self.title, self.message, self.text = Label(bold=True), Label(), line_edit("Your answer")
        self.yes = button("OK", lambda: self._answer(True), style="primary")
        self.no = button("Cancel", lambda: self._answer(False))
        buttons = row(STRETCH, self.no, self.yes)
        self.setLayout(column(self.title, self.message, self.text, buttons, margins=(18, 14, 18, 14), spacing=10))
        self.hide()

    def show_page_dialog(self, dialog: DialogOpened | None, *, take_focus: bool) -> None:
        if dialog is not self._dialog:
            self._dialog = dialog
            if dialog:
                self._fill(dialog)
            self.setVisible(dialog is not None)
            if dialog and take_focus:
                (self.text if dialog.kind == "prompt" else self.yes).setFocus()
        if dialog and (parent := self.parentWidget()):
            width = min(420, parent.width() - 16)
            height = min(self.heightForWidth(width), parent.height() - 16)
            self.setGeometry((parent.width() - width) // 2, 10, width, height)
            self.raise_()

    def _fill(self, dialog: DialogOpened) -> None:
        leaving = dialog.kind == "beforeunload"
        self.title.set_text(f"{one_line([*dialog.url.split('/'), '', ''][2] or 'The page', 60)} · {dialog.kind}")
        self.message.set_text(_LEAVING if leaving else dialog.message)
        self.text.setVisible(dialog.kind == "prompt")
        self.text.setText(dialog.default)
        self.text.selectAll()
        self.yes.setText("Leave" if leaving else "OK")
        self.no.setText("Stay" if leaving else "Cancel")
        self.no.setVisible(dialog.kind != "alert")

    def _answer(self, accept: bool) -> None:
        if self._dialog:
            text = self.text.text() if self.text.isModified() else None
            self._controller.live.answer_dialog(self._dialog.tab, accept, text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self._answer(event.key() != Qt.Key.Key_Escape and not self.no.hasFocus())


async def show_prompt(parent: QWidget, prompt: Prompt) -> None:
    if isinstance(prompt, FilePrompt):
        mode = QFileDialog.FileMode.ExistingFiles if prompt.multiple else QFileDialog.FileMode.ExistingFile
        await prompt.answer(await prompt_files(parent, "Choose a file for the page", mode) or None)
    elif isinstance(prompt, DownloadPrompt):
        folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DownloadLocation)
        paths = await prompt_files(parent, "Save the download", QFileDialog.FileMode.AnyFile, Path(folder, prompt.name))
        await prompt.answer(paths[0] if paths else None)
    else:
        await prompt.answer(await _ask_login(parent, prompt))


async def _ask_login(parent: QWidget, prompt: LoginPrompt) -> tuple[str, str] | None:
    user, password = line_edit("User name", "User name"), line_edit("Password", "Password")
    password.setEchoMode(QLineEdit.EchoMode.Password)
    question = Question(parent, f"Log in to {prompt.origin}", one_line(prompt.realm), "Log in", user, password)
    user.setFocus()
    return (user.text(), password.text()) if await show_dialog(question) else None
