"""The rows of the timeline, other than calls."""

import difflib
from dataclasses import dataclass, field
from typing import Literal

from webmcp_inspector.model import jsontext
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.events import Event
from webmcp_inspector.model.pages import Document, Tool

ChangeKind = Literal["added", "removed", "changed", "re-registered, unchanged", "came and went"]
NoticeKind = Literal["navigation", "tab", "dialog", "fault", "page event"]

# Tool events no further apart than this are one change, and a removal and a registration are "at once".
AT_ONCE_MS = 250
# Comparing lines takes quadratic time.
_MAX_DIFF_CHARACTERS = 40_000


@dataclass(eq=False, slots=True)
class Change:
    """The net effect of a run of events on one tool name."""

    name: str
    before: Tool | None
    after: Tool | None

    @property
    def kind(self) -> ChangeKind:
        if self.before and self.after:
            return "re-registered, unchanged" if self.after.same_definition(self.before) else "changed"
        if self.after:
            return "added"
        return "removed" if self.before else "came and went"


@dataclass(eq=False, slots=True)
class ToolChanges:
    at: float
    document: Document
    last_at: float
    changes: dict[str, Change] = field(default_factory=dict)
    raw: list[Event] = field(default_factory=list)
    # How often the page's real `toolchange` fired.
    fired: int = 0


@dataclass(eq=False, slots=True)
class Notice:
    at: float
    kind: NoticeKind
    text: str
    detail: str = ""


Entry = Call | ToolChanges | Notice


def definition_diff(before: Tool, after: Tool) -> list[str]:
    """Unified-diff lines, without file and hunk headers."""
    old, new = (
        jsontext.preview(tool.definition(), _MAX_DIFF_CHARACTERS, indent=2).split("\n") for tool in (before, after)
    )
    lines = list(difflib.unified_diff(old, new, lineterm="", n=2))[3:]
    return [" …" if line.startswith("@@") else line for line in lines]
