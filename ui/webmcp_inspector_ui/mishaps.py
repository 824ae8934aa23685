"""An exception that nobody expected is logged, and shown with details to copy."""

import asyncio
import sys
from types import TracebackType
from typing import Any

from PySide6.QtWidgets import QWidget

from webmcp_inspector.errors import InspectorError
from webmcp_inspector_ui.error_log import log_error, log_path
from webmcp_inspector_ui.widgets.basics import copy_text
from webmcp_inspector_ui.widgets.code import Code
from webmcp_inspector_ui.widgets.messages import Question
from webmcp_inspector_ui.window import Window


def report_mishaps(windows: list[Window]) -> None:
    seen: set[str] = set()

    def report(error: BaseException) -> None:
        window = next((each for each in windows if each.isActiveWindow()), windows[-1] if windows else None)
        if window is None:
            log_error(error)
        elif isinstance(error, InspectorError):
            window.complain(str(error))
        # A fault in painting or in a burst would otherwise open a dialog each time.
        elif (place := _place_of(error)) not in seen:
            seen.add(place)
            _show(window, log_error(error))

    def on_exception(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        report(error)

    def on_loop_error(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        report(context.get("exception") or RuntimeError(context["message"]))

    sys.excepthook = on_exception
    asyncio.get_running_loop().set_exception_handler(on_loop_error)


def _place_of(error: BaseException) -> str:
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    return f"{type(error)} {trace and (trace.tb_frame.f_code.co_filename, trace.tb_lineno)}"


def _show(parent: QWidget, details: str) -> None:
    text = Code("Details", style="payload", lines=(6, 14))
    text.put(details, "")
    detail = f"This is a fault in the inspector. You can go on working. The details are also in {log_path()}."
    dialog = Question(parent, "Something went wrong", detail, "Copy the details", text, no="Close")
    dialog.accepted.connect(lambda: copy_text(details))
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
