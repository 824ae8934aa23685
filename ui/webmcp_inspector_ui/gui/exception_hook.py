"""Logs an unexpected exception, and shows it in a dialog with details to copy."""

import asyncio
import sys

from PySide6.QtWidgets import QWidget

from webmcp_inspector.errors import InspectorError
from webmcp_inspector.tasks import report_loop_error
from webmcp_inspector_ui.error_log import log_error, log_path
from webmcp_inspector_ui.gui.widgets.basics import copy_text
from webmcp_inspector_ui.gui.widgets.code import Code
from webmcp_inspector_ui.gui.widgets.messages import Question
from webmcp_inspector_ui.gui.window import Window


def install_exception_hook(windows: list[Window]) -> None:
    def report(error: BaseException) -> None:
        window = next((each for each in windows if each.isActiveWindow()), windows[-1] if windows else None)
        if window and isinstance(error, InspectorError):
            window.show_error(str(error))
        elif (details := log_error(error)) and window:
            _show(window, details)

    sys.excepthook = lambda kind, error, trace: report(error)
    asyncio.get_running_loop().set_exception_handler(report_loop_error)


def _show(parent: QWidget, details: str) -> None:
    text = Code("Details", style="payload", lines=(6, 14))
    text.set_text(details, "")
    detail = f"This is a bug in the inspector. You can go on working. The details are also in {log_path()}."
    dialog = Question(parent, "Something went wrong", detail, "Copy the details", text, no="Close")
    dialog.accepted.connect(lambda: copy_text(details))
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
