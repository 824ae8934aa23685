"""The actions that open and save files."""

from datetime import datetime
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from webmcp_inspector.capture.automatic import abandoned_captures, captures_folder, remove_crash_marker
from webmcp_inspector.session.target import is_walkthrough
from webmcp_inspector_ui.gui.widgets.messages import prompt_files, prompt_save_path
from webmcp_inspector_ui.gui.window import Window

_CAPTURES = "Captures (*.jsonl)"
_EXISTING = QFileDialog.FileMode.ExistingFile


async def open_file(window: Window) -> None:
    if paths := await prompt_files(
        window, "Open", _EXISTING, name_filter="Pages and captures (*.html *.htm *.jsonl *.json)"
    ):
        window.controller.open(paths[0])


async def open_automatic(window: Window) -> None:
    if paths := await prompt_files(window, "Open an earlier run", _EXISTING, captures_folder() / "*", _CAPTURES):
        window.controller.open(paths[0])


async def save(window: Window) -> None:
    if path := await prompt_save_path(window, "Save the capture", _name("jsonl"), _CAPTURES):
        await window.controller.session.save_capture(path)
        window.controller.status_message.emit(f"Saved {path}, with its secrets masked.")


async def export(window: Window) -> None:
    from webmcp_inspector.report.html import export_page

    if path := await prompt_save_path(window, "Export as HTML", _name("html"), "Pages (*.html)"):
        await export_page(window.controller.session.redactor, path)
        window.controller.status_message.emit(f"Wrote {path}, with its secrets masked.")


def _name(ending: str) -> str:
    return f"capture-{datetime.now():%Y-%m-%d-%H%M%S}.{ending}"


def offer_recovery(window: Window) -> None:
    if not (left := abandoned_captures()):
        return

    def answer(opening: bool) -> None:
        window.recovery_banner.hide()
        for path in left[:1] if opening else left:
            remove_crash_marker(path)
        if opening:
            window.controller.open(str(left[0]))

    buttons = [("Open it", lambda: answer(True)), ("Dismiss", lambda: answer(False))]
    window.recovery_banner.show_message("info", "An earlier run ended abruptly.", f"Its capture is {left[0]}.", buttons)


async def open_walkthrough_or_lesson(window: Window, path: Path | None = None) -> None:
    """Open a walkthrough or a lesson. Without a path, show the list of lessons."""
    if path and is_walkthrough(str(path)):
        await window.walkthroughs.open(path)
        return
    from webmcp_inspector.lessons.lesson import read_lesson
    from webmcp_inspector_ui.gui.lessons.host import choose_lesson, open_lesson

    if path:
        open_lesson(window, read_lesson(path if path.is_dir() else path.parent))
    else:
        await choose_lesson(window)
