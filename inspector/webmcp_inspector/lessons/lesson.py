"""A lesson, as its folder describes it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from webmcp_inspector.errors import BadInput, did_you_mean
from webmcp_inspector.folders import read_text
from webmcp_inspector.lessons.watching import ACTED, WATCHABLE
from webmcp_inspector.target import LESSON_FILE
from webmcp_inspector.walkthrough import steps as s
from webmcp_inspector.walkthrough import yamltext
from webmcp_inspector.walkthrough.reading import check_version, checked, is_text, line_at, step_at
from webmcp_inspector.walkthrough.yamltext import Parsed, YamlFault
from webmcp_inspector_resources import LESSONS

Control = Literal["tools", "form", "run", "cancel", "timeline", "page", "source", "result", "findings"]
PageName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+\.html$")]


class Prediction(s.Part):
    question: s.Text
    choices: Annotated[list[s.Text], Field(min_length=2, max_length=4)]
    answer: s.Text

    @model_validator(mode="after")
    def _answerable(self) -> Self:
        if self.answer not in self.choices:
            raise ValueError(f"the answer must be one of the choices.{did_you_mean(self.answer, self.choices)}")
        return self


class Task(s.Part):
    say: s.Text
    point: Control | None = None
    # Opened afresh when the step begins.
    page: PageName | None = None
    predict: Prediction | None = None
    do: Annotated[list[Any], Field(min_length=1)]
    then: str = ""
    # With this, the step is a repair: `do` checks the learner's version of the page.
    solution: PageName | None = None


class _File(s.Part):
    version: Literal[1]
    title: s.Text
    summary: str = ""
    steps: Annotated[list[Task], Field(min_length=1)]


@dataclass(frozen=True)
class Lesson:
    folder: Path
    title: str
    summary: str
    tasks: list[Task]

    @property
    def key(self) -> str:
        """What its progress is kept under."""
        return self.folder.name if self.folder.parent == LESSONS.resolve() else str(self.folder)

    def opening_of(self, index: int) -> int:
        """The step that opened the page on which this one goes on."""
        return next((i for i in range(index, 0, -1) if self.tasks[i].page), 0)

    def page_of(self, index: int) -> str:
        return self.tasks[self.opening_of(index)].page or "index.html"

    def source(self, name: str) -> str:
        if not (self.folder / name).resolve().is_relative_to(self.folder):
            raise BadInput(f"{self.folder / name} is a link that leaves the lesson's folder.")
        return read_text(self.folder / name, 10**6)


def bundled_lessons() -> list[Lesson]:
    return [read_lesson(path.parent) for path in sorted(LESSONS.glob(f"*/{LESSON_FILE}"))]


def read_lesson(folder: Path) -> Lesson:
    path = folder / LESSON_FILE
    try:
        parsed = yamltext.parse(read_text(path, yamltext.MAX_BYTES), is_text)
        check_version(parsed, "lesson")
        file = checked(_File, parsed.value, parsed, (), (Task, Prediction))
        tasks = [_with_steps(task, parsed, index) for index, task in enumerate(file.steps)]
    except YamlFault as fault:
        raise BadInput(f"{path}:{fault.line}: {fault.message}") from None
    lesson = Lesson(folder.resolve(), file.title, file.summary, tasks)
    for name in {*map(lesson.page_of, range(len(tasks))), *(task.solution for task in tasks if task.solution)}:
        lesson.source(name)
    return lesson


def _with_steps(task: Task, parsed: Parsed, index: int) -> Task:
    path = ("steps", index, "do")
    steps = [step_at(raw, parsed, (*path, number)) for number, raw in enumerate(task.do)]
    ids: set[str | None] = set()
    for number, step in enumerate(steps):
        ids.add(step.id if isinstance(step, s.CallStep) else None)
        if not task.solution and not isinstance(step, WATCHABLE):
            raise YamlFault(line_at(parsed, (*path, number)), "the log cannot show this, so only a repair may use it.")
        if isinstance(step, s.Await | s.Cancel) and step.id not in ids:
            raise YamlFault(line_at(parsed, (*path, number)), f"no earlier call of this step has the id {step.id}.")
    if not task.solution and not any(isinstance(step, ACTED) for step in steps):
        raise YamlFault(
            line_at(parsed, path), "a step needs something for the learner to do, such as a call or a click."
        )
    return task.model_copy(update={"do": steps})
