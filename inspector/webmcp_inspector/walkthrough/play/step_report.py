"""How one step went: as the step runner found it, and as it may be shown or written."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self

from webmcp_inspector.model import Call, State
from webmcp_inspector.redaction.redactor import Redactor
from webmcp_inspector.redaction.secrets import MASK, is_secret_name
from webmcp_inspector.schema.values import UNSET
from webmcp_inspector.walkthrough.file.matching import Mismatch, shown

StepStatus = Literal["passed", "failed", "skipped"]


class StepResult(NamedTuple):
    """What running a step led to. It may contain secrets."""

    status: StepStatus
    message: str = ""
    mismatch: Mismatch | None = None
    call: Call | None = None


@dataclass(frozen=True)
class StepReport:
    """A step's result as text, without secrets."""

    # The step's position in its list, from 0.
    index: int
    title: str
    status: StepStatus
    message: str = ""
    # Where the expected and the actual value differ, if that is why it failed.
    path: str = ""
    expected: str = ""
    actual: str = ""
    seconds: float = 0
    # The number of the call that it made or awaited.
    call: int | None = None

    @classmethod
    def of(cls, index: int, title: str, result: StepResult, seconds: float, redactor: Redactor) -> Self:
        path = expected = actual = ""
        if found := result.mismatch:
            path, expected, actual = found.path, *(_value_text(found.path, side, redactor) for side in found[1:])
        call = result.call.number if result.call else None
        return cls(index, title, result.status, result.message, path, expected, actual, seconds, call).masked(redactor)

    def masked(self, redactor: Redactor) -> Self:
        """Mask again, with the secrets learned since."""
        names = ("title", "message", "path", "expected", "actual")
        texts: dict[str, Any] = {name: redactor.text(getattr(self, name)) for name in names}
        return replace(self, **texts)

    def call_in(self, state: State) -> Call | None:
        return None if self.call is None else state.calls_by_number.get(self.call)

    @property
    def numbered_title(self) -> str:
        return f"{self.index + 1}. {self.title}"

    @property
    def explanation(self) -> str:
        sides = f"At {self.path}\n  expected: {self.expected}\n  actual:   {self.actual}" if self.path else ""
        return f"{self.message}\n{sides}".strip()


def _value_text(path: str, value: Any, redactor: Redactor) -> str:
    if value is not UNSET:
        value = MASK if any(map(is_secret_name, re.findall(r"\w+", path))) else redactor.value(value)
    return shown(value, indent=2 if len(shown(value, 100)) > 80 else None)
