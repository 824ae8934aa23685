"""The list of lessons."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QGridLayout, QWidget

from webmcp_inspector.lessons.lesson import Lesson, bundled_lessons, read_lesson
from webmcp_inspector.storage.progress import progress_of
from webmcp_inspector_ui.gui.widgets.basics import Label, button, caption
from webmcp_inspector_ui.gui.widgets.messages import Question, prompt_files, show_dialog


async def prompt_lesson(parent: QWidget) -> Lesson | None:
    lessons, grid = bundled_lessons(), QGridLayout()
    done = [progress_of(lesson.key).done for lesson in lessons]
    unfinished = (lesson for lesson, count in zip(lessons, done, strict=True) if count < len(lesson.steps))
    chosen = next(unfinished, lessons[0])

    def choose(lesson: Lesson) -> None:
        nonlocal chosen
        chosen = lesson
        dialog.accept()

    for index, (lesson, count) in enumerate(zip(lessons, done, strict=True)):
        total = len(lesson.steps)
        grid.addWidget(button(caption(lesson.title), partial(choose, lesson), style="link"), index, 0)
        grid.addWidget(Label(lesson.summary, tone="muted", size=12, wrap=False), index, 1)
        grid.addWidget(Label("✓ Done" if count >= total else f"{count} of {total}", size=12, wrap=False), index, 2)
    grid.setHorizontalSpacing(18)
    detail = "WebMCP lets a page offer tools to an AI agent. Here you play the agent. It takes about half an hour."
    dialog = Question(parent, "Lessons", detail, "Go on" if any(done) else "Begin", grid, other="Open a folder…")
    if await show_dialog(dialog):
        return chosen
    folders = dialog.chose_other and await prompt_files(parent, "A lesson's folder", QFileDialog.FileMode.Directory)
    return read_lesson(Path(folders[0])) if folders else None
