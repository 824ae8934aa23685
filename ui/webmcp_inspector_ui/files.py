"""Opening and saving from the window."""

from datetime import datetime
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from webmcp_inspector.capture.automatic import captures_folder, forget_crash, left_by_a_crash
from webmcp_inspector.capture.writing import save_capture
from webmcp_inspector.target import is_walkthrough
from webmcp_inspector_ui.widgets.messages import chosen_files, place_to_save
from webmcp_inspector_ui.window import Window

_CAPTURES = "Captures (*.jsonl)"
_EXISTING = QFileDialog.FileMode.ExistingFile


async def open_file(window: Window) -> None:
    if paths := await chosen_files(window, "Open", _EXISTING, kinds="Pages and captures (*.html *.htm *.jsonl *.json)"):
        window.controller.open(paths[0])


async def open_automatic(window: Window) -> None:
    if paths := await chosen_files(window, "Open an earlier run", _EXISTING, captures_folder() / "*", _CAPTURES):
        window.controller.open(paths[0])


async def save(window: Window) -> None:
    if path := await place_to_save(window, "Save the capture", _name("jsonl"), _CAPTURES):
        await save_capture(window.controller.bench.masker, path)
        window.controller.told.emit(f"Saved {path}, with its secrets masked.")


async def export(window: Window) -> None:
    from webmcp_inspector.report.html import export_page

    if path := await place_to_save(window, "Export as HTML", _name("html"), "Pages (*.html)"):
        await export_page(window.controller.bench.masker, path)
        window.controller.told.emit(f"Wrote {path}, with its secrets masked.")


def _name(ending: str) -> str:
    return f"capture-{datetime.now():%Y-%m-%d-%H%M%S}.{ending}"


def offer_recovery(window: Window) -> None:
    if not (left := left_by_a_crash()):
        return

    def answer(opening: bool) -> None:
        window.offer.hide()
        for path in left[:1] if opening else left:
            forget_crash(path)
        if opening:
            window.controller.open(str(left[0]))

    offers = [("Open it", lambda: answer(True)), ("Dismiss", lambda: answer(False))]
    window.offer.say("info", "An earlier run ended abruptly.", f"Its capture is kept as {left[0]}.", offers)


async def open_guide(window: Window, path: Path | None = None) -> None:
    """A walkthrough or a lesson; with no path, the list of lessons."""
    if path and is_walkthrough(str(path)):
        await window.walkthroughs.open(path)
        return
    from webmcp_inspector.lessons.lesson import read_lesson
    from webmcp_inspector_ui.lessons.guide import choose_lesson, open_lesson

    if path:
        open_lesson(window, read_lesson(path if path.is_dir() else path.parent))
    else:
        await choose_lesson(window)
