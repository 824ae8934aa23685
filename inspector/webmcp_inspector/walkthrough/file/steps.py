"""The steps of a walkthrough file. Its JSON Schema is made from these."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator
from pydantic.json_schema import models_json_schema

from webmcp_inspector.errors import did_you_mean
from webmcp_inspector.lint.rules import RULES
from webmcp_inspector.model.calls import CancelVerdict, Outcome
from webmcp_inspector.walkthrough.file.matching import check_json_path, check_matcher
from webmcp_inspector.walkthrough.file.variables import NAME

VERSION = 1
DrillName = Literal[
    "cancel-at-activation", "cancel-midway", "fire-twice", "navigate-away", "missing-required", "wrong-type"
]


def _rule(name: str) -> str:
    if name not in RULES:
        raise ValueError(f"there is no rule {name}.{did_you_mean(name, RULES)}")
    return name


Matcher = Annotated[Any, AfterValidator(check_matcher)]
JsonPathQuery = Annotated[str, AfterValidator(check_json_path)]
Variable = Annotated[str, Field(pattern=f"^{NAME}$")]
Text = Annotated[str, Field(min_length=1)]
Seconds = Annotated[float, Field(gt=0, le=86_400)]
RuleName = Annotated[str, AfterValidator(_rule)]


class StrictModel(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True, defer_build=True)


class Range(StrictModel):
    min: float | None = None
    max: float | None = None


class Expect(StrictModel):
    outcome: Outcome | None = None
    """completed, unless stated, or implied by error or cancel."""
    output: Matcher = None
    """Objects match as subsets. Matchers: $exact, $pattern, $contains, $min, $max, $length, $exists."""
    paths: dict[JsonPathQuery, Matcher] = {}
    """JSONPath into the output, and what must be there."""
    error: Matcher = None
    """Text that the error's message contains, or a matcher."""
    duration_ms: Range | None = None
    cancel: CancelVerdict | None = None
    events: list[Literal["toolchange", "toolactivated", "toolcancel"]] | None = None
    """The page's events during the call, in order."""


class Locator(StrictModel):
    role: Text | None = None
    name: str | None = None
    """The accessible name, with role."""
    text: Text | None = None
    css: Text | None = None
    nth: Annotated[int, Field(ge=1)] | None = None
    """Which of several matches, from 1."""
    frame: str | None = None
    """Part of the address of an iframe or another tab."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if sum(map(bool, (self.role, self.text, self.css))) != 1 or (self.name is not None and not self.role):
            raise ValueError("give a role with its name, or a text, or a css selector.")
        return self

    def __str__(self) -> str:
        what = f"{self.role} “{self.name}”" if self.name else f"“{self.text}”" if self.text else self.role or self.css
        return f"{what}{f' no. {self.nth}' if self.nth else ''}{f' in {self.frame}' if self.frame else ''}"


class Presence(StrictModel):
    present: list[Text] = []
    absent: list[Text] = []

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if not self.present and not self.absent:
            raise ValueError("list something under present or absent.")
        return self

    def __str__(self) -> str:
        return ", ".join([*self.present, *(f"no {each}" for each in self.absent)])


class Rules(Presence):
    present: list[RuleName] = []
    absent: list[RuleName] = []


# The base of all steps. A subclass's first field is its key in the file.
class Step(StrictModel):
    # The step's title, with its own keys in braces.
    title_format: ClassVar[str]
    timeout: Seconds | None = None
    """In seconds."""

    def __str__(self) -> str:
        return self.title_format.format_map(dict(self))


# A step that checks a call's result, and may save values from it.
class CheckedStep(Step):
    expect: Expect = Expect.model_construct()
    save: dict[Variable, JsonPathQuery] = {}
    """Variables to take from the output, for later use as ${name}."""


class CallStep(CheckedStep):
    title_format = "Call {call}"
    call: Text
    input: dict[str, Any] = {}
    frame: str | None = None
    id: Text | None = None
    wait: bool = True
    """With false, the call stays open until an await step names its id."""
    cancel_after_ms: Annotated[float, Field(ge=0, le=86_400_000)] | None = None

    @model_validator(mode="after")
    def _checked_when_awaited(self) -> Self:
        if not self.wait and (misplaced := {"expect", "save", "cancel_after_ms"} & self.model_fields_set):
            raise ValueError(f"{min(misplaced)} does nothing with wait: false. Use an await or a cancel step.")
        return self


class Await(CheckedStep):
    title_format = "Await {id}"
    id: Text = Field(alias="await")


class Cancel(Step):
    title_format = "Cancel {id}"
    id: Text = Field(alias="cancel")


class Drill(Step):
    title_format = "Drill {drill} on {tool}"
    drill: DrillName
    tool: Text
    input: dict[str, Any] = {}
    frame: str | None = None


class Goto(Step):
    title_format = "Go to {goto}"
    goto: Text
    """An http or https address, or a path on the walkthrough's host."""


class History(Step):
    title_format = "History: {history}"
    history: Literal["back", "forward", "reload"]


class Click(Step):
    title_format = "Click {click}"
    click: Locator


class Fill(Step):
    title_format = "Fill {fill}"
    fill: Locator
    value: str


class Select(Step):
    title_format = "Choose in {select}"
    select: Locator
    option: str | list[str]
    """The option's label."""


class Press(Step):
    title_format = "Press {press}"
    press: Text
    """A key, such as Enter or Escape."""
    on: Locator | None = None


class Dialog(Step):
    title_format = "Dialog: {dialog}"
    dialog: Literal["accept", "dismiss"]
    text: str | None = None
    """The answer to a prompt."""


class ExpectTools(Step):
    title_format = "Expect tools: {expect_tools}"
    expect_tools: Presence
    frame: str | None = None


class ExpectText(Step):
    title_format = "Expect text: {expect_text}"
    expect_text: Text | Presence


class ExpectFindings(Step):
    title_format = "Expect findings: {expect_findings}"
    expect_findings: Rules


class Note(Step):
    title_format = "Note: {note}"
    note: Text


class ManualCheck(Step):
    title_format = "Check by hand: {check}"
    check: Text
    """What a person should check. An unattended run skips it, and never passes it."""


def _key_of(kind: type[Step]) -> str:
    name = next(iter(kind.__annotations__))
    return kind.model_fields[name].alias or name


# Each kind of step by its key in a file, which is its first field.
STEP_TYPES = {
    _key_of(kind): kind for kind in (*CheckedStep.__subclasses__(), *Step.__subclasses__()) if kind is not CheckedStep
}


class Header(StrictModel):
    version: Literal[1]
    name: str = ""
    url: str = ""
    """Where it begins: an http or https address, or demo: for the demo shop."""
    vars: dict[Variable, Any] = {}
    """Defaults, which --var and WEBMCP_VAR_* override."""
    timeout: Seconds = 10
    """For each step, in seconds."""
    steps: list[Any] | None = None


def json_schema() -> dict[str, Any]:
    schema: dict[str, Any] = Header.model_json_schema() | {"title": "WebMCP Inspector walkthrough"}
    references, definitions = models_json_schema([(model, "validation") for model in STEP_TYPES.values()])
    schema["properties"]["steps"] = {"type": "array", "items": {"oneOf": list(references.values())}}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, **definitions}
