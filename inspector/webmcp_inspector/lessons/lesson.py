"""A lesson, as its folder describes it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from webmcp_inspector.errors import BadInput, did_you_mean
from webmcp_inspector.lessons.evidence import LEARNER_ACTIONS, OBSERVABLE_STEPS
from webmcp_inspector.session.target import LESSON_FILE
from webmcp_inspector.storage.files import read_user_file
from webmcp_inspector.walkthrough.file import steps as s, yamltext
from webmcp_inspector.walkthrough.file.validation import check_version, checked, is_text, line_at, step_at
from webmcp_inspector.walkthrough.file.yamltext import Parsed, YamlError
from webmcp_inspector_resources import LESSONS

Control = Literal["tools", "form", "run", "cancel", "timeline", "page", "source", "result", "findings"]
PageName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+\.html$")]


class Prediction(s.StrictModel):
    """A multiple-choice question that a learner answers before a step."""

    question: s.Text
    choices: Annotated[list[s.Text], Field(min_length=2, max_length=4)]
    answer: s.Text

    @model_validator(mode="after")
    def _answerable(self) -> Self:
        if self.answer not in self.choices:
            raise ValueError(f"the answer must be one of the choices.{did_you_mean(self.answer, self.choices)}")
        return self


class LessonStep(s.StrictModel):
    """What a learner is told, and the walkthrough steps (`do`) that complete it."""

    say: s.Text
    point: Control | None = None
    # This page is opened when the step begins.
    page: PageName | None = None
    predict: Prediction | None = None
    do: Annotated[list[Any], Field(min_length=1)]
    then: str = ""
    # With this, the step is a repair: `do` checks the learner's version of the page.
    solution: PageName | None = None


class _File(s.StrictModel):
    version: Literal[1]
    title: s.Text
    summary: str = ""
    steps: Annotated[list[LessonStep], Field(min_length=1)]


@dataclass(frozen=True)
class Lesson:
    """A lesson's folder, with the contents of its lesson.yaml."""

    folder: Path
    title: str
    summary: str
    steps: list[LessonStep]

    @property
    def key(self) -> str:
        """The key under which its progress is stored."""
        return self.folder.name if self.folder.parent == LESSONS.resolve() else str(self.folder)

    def opening_step(self, index: int) -> int:
        """Return the index of the step that opened the page which this step uses."""
        return next((i for i in range(index, 0, -1) if self.steps[i].page), 0)

    def page_of(self, index: int) -> str:
        return self.steps[self.opening_step(index)].page or "index.html"

    def source(self, name: str) -> str:
        if not (self.folder / name).resolve().is_relative_to(self.folder):
            raise BadInput(f"{self.folder / name} is a link that leaves the lesson's folder.")
        return read_user_file(self.folder / name, 10**6)


def bundled_lessons() -> list[Lesson]:
    return [read_lesson(path.parent) for path in sorted(LESSONS.glob(f"*/{LESSON_FILE}"))]


def read_lesson(folder: Path) -> Lesson:
    path = folder / LESSON_FILE
    try:
        parsed = yamltext.parse(read_user_file(path, yamltext.MAX_BYTES), is_text)
        check_version(parsed, "lesson")
        file = checked(_File, parsed.value, parsed, (), (LessonStep, Prediction))
        steps = [_with_parsed_do(lesson_step, parsed, index) for index, lesson_step in enumerate(file.steps)]
    except YamlError as error:
        raise BadInput(f"{path}:{error.line}: {error.message}") from None
    lesson = Lesson(folder.resolve(), file.title, file.summary, steps)
    for name in {
        *map(lesson.page_of, range(len(steps))),
        *(lesson_step.solution for lesson_step in steps if lesson_step.solution),
    }:
        lesson.source(name)
    return lesson


def _with_parsed_do(lesson_step: LessonStep, parsed: Parsed, index: int) -> LessonStep:
    path = ("steps", index, "do")
    steps = [step_at(raw, parsed, (*path, number)) for number, raw in enumerate(lesson_step.do)]
    ids: set[str | None] = set()
    for number, step in enumerate(steps):
        ids.add(step.id if isinstance(step, s.CallStep) else None)
        if not lesson_step.solution and not isinstance(step, OBSERVABLE_STEPS):
            raise YamlError(line_at(parsed, (*path, number)), "this cannot be observed, so it needs a solution.")
        if isinstance(step, s.Await | s.Cancel) and step.id not in ids:
            raise YamlError(line_at(parsed, (*path, number)), f"no earlier call of this step has the id {step.id}.")
    if not lesson_step.solution and not any(isinstance(step, LEARNER_ACTIONS) for step in steps):
        raise YamlError(line_at(parsed, path), "a step needs something for the learner to do, such as a call.")
    return lesson_step.model_copy(update={"do": steps})
