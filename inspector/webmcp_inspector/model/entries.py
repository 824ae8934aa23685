"""The rows of the timeline, other than calls."""

import difflib
from dataclasses import dataclass, field
from typing import Any, Literal

from webmcp_inspector.model import jsontext
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.events import ConsoleLogged, Event, RequestEnded
from webmcp_inspector.model.pages import Document, Tool

ChangeKind = Literal["added", "removed", "changed", "re-registered, unchanged", "came and went"]
NoticeKind = Literal["navigation", "tab", "dialog", "fault", "page event", "note"]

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
    registrations: int = 0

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
    document: Document | None = None


@dataclass(eq=False, slots=True)
class Message:
    """A console line, or an error that the page did not catch."""

    at: float
    document: Document
    event: ConsoleLogged


@dataclass(eq=False, slots=True)
class Request:
    at: float
    document: Document
    method: str
    url: str
    is_script: bool
    ended: RequestEnded | None = None


@dataclass(eq=False, slots=True)
class Churn:
    """Rows of changes to the same tools, one after another, shown as one."""

    at: float
    document: Document
    parts: list[ToolChanges]


Entry = Call | ToolChanges | Churn | Notice | Message | Request


def span_of(entry: Entry, now: float) -> tuple[float, float]:
    match entry:
        case Call() if entry.ended_at is None or entry.verdict == "still_running":
            return entry.at, max(entry.at, now)
        case Call():
            settled_at = entry.settled.at if entry.settled else 0
            return entry.at, max(entry.at, entry.ended_at or 0, settled_at, entry.activated_at or 0)
        case ToolChanges():
            return entry.at, max(entry.at, entry.last_at)
        case Churn():
            return entry.at, max(entry.at, entry.parts[-1].last_at)
        case Request() if entry.ended:
            return entry.at, max(entry.at, entry.ended.at)
    return entry.at, entry.at


def definition_diff(before: Tool, after: Tool) -> list[str]:
    return json_diff(before.definition(), after.definition())


def json_diff(before: Any, after: Any) -> list[str]:
    """Unified-diff lines, without file and hunk headers."""
    old, new = (jsontext.preview(value, _MAX_DIFF_CHARACTERS, indent=2).split("\n") for value in (before, after))
    lines = list(difflib.unified_diff(old, new, lineterm="", n=2))[3:]
    return [" …" if line.startswith("@@") else line for line in lines]
