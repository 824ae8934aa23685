"""The list of lessons."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QGridLayout, QWidget

from webmcp_inspector.lessons.lesson import Lesson, bundled_lessons, read_lesson
from webmcp_inspector.lessons.progress import progress_of
from webmcp_inspector_ui.widgets.basics import Label, button, caption
from webmcp_inspector_ui.widgets.messages import Question, answered, chosen_files


async def chosen_lesson(parent: QWidget) -> Lesson | None:
    lessons, grid = bundled_lessons(), QGridLayout()
    done = [progress_of(lesson.key).done for lesson in lessons]
    chosen = next(
        (lesson for lesson, count in zip(lessons, done, strict=True) if count < len(lesson.tasks)), lessons[0]
    )

    def choose(lesson: Lesson) -> None:
        nonlocal chosen
        chosen = lesson
        dialog.accept()

    for index, (lesson, count) in enumerate(zip(lessons, done, strict=True)):
        total = len(lesson.tasks)
        grid.addWidget(button(caption(lesson.title), partial(choose, lesson), style="link"), index, 0)
        grid.addWidget(Label(lesson.summary, tone="muted", size=12, wrap=False), index, 1)
        grid.addWidget(Label("✓ Done" if count >= total else f"{count} of {total}", size=12, wrap=False), index, 2)
    grid.setHorizontalSpacing(18)
    detail = "WebMCP lets a page offer tools to an AI agent. Here you play the agent. It takes about half an hour."
    dialog = Question(parent, "Lessons", detail, "Go on" if any(done) else "Begin", grid, other="Open a folder…")
    if await answered(dialog):
        return chosen
    folders = (
        await chosen_files(parent, "A lesson's folder", QFileDialog.FileMode.Directory) if dialog.chose_other else []
    )
    return read_lesson(Path(folders[0])) if folders else None
