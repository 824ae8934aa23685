"""The timeline's rows: its entries, filtered, with repeated tool changes folded into one row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from webmcp_inspector.model import Call, ConsoleMessage, Document, Entry, NetworkRequest, Notice, ToolChangeGroup
from webmcp_inspector.model.pages import tool_key

KINDS: dict[str, type] = {
    "Calls": Call,
    "Tool changes": ToolChangeGroup,
    "Navigation": Notice,
    "Console": ConsoleMessage,
    "Network": NetworkRequest,
}
DEFAULT_KINDS = frozenset((Call, ToolChangeGroup, Notice))
_MIN_CHURN_GROUPS = 3


@dataclass(eq=False, slots=True)
class Churn:
    """Consecutive groups of changes to the same tools, shown as one row."""

    at: float
    document: Document
    groups: list[ToolChangeGroup]


Row = Entry | Churn


def span_of(row: Row, now: float) -> tuple[float, float]:
    """Return when the row begins and ends. A call that is still running ends at `now`."""
    match row:
        case Call():
            is_running = row.ended_at is None or row.verdict == "still_running"
            return row.at, max(row.at, now) if is_running else row.last_activity_at
        case ToolChangeGroup():
            return row.at, max(row.at, row.last_at)
        case Churn():
            return row.at, max(row.at, row.groups[-1].last_at)
        case NetworkRequest() if row.ended:
            return row.at, max(row.at, row.ended.at)
    return row.at, row.at


@dataclass(frozen=True)
class Filter:
    """Which entries the timeline shows. A criterion that is None lets everything pass."""

    kinds: frozenset[type] = DEFAULT_KINDS
    text: str = ""
    tool: str | None = None
    # A `Document.frame_key`.
    frame: tuple[str, str] | None = None
    # An outcome, or "running".
    outcome: str | None = None
    caller: Literal["inspector", "page"] | None = None
    span: tuple[float, float] | None = None

    @property
    def is_stable(self) -> bool:
        """True if later events cannot change whether an entry matches."""
        return not (self.text.strip() or self.tool or self.outcome or self.span)

    def apply(self, entries: list[Entry]) -> list[Entry]:
        """Return the entries that meet every criterion but `text`, which is slower and left to `Search`."""
        kinds = self.kinds
        found = [entry for entry in entries if type(entry) in kinds]
        if self.outcome or self.caller:
            found = [entry for entry in found if type(entry) is Call and self._matches_call(entry)]
        if self.tool:
            found = [entry for entry in found if _concerns(entry, self.tool)]
        if self.frame:
            found = [entry for entry in found if entry.document and entry.document.frame_key == self.frame]
        if span := self.span:
            found = [entry for entry in found if entry.at <= span[1] and span_of(entry, span[1])[1] >= span[0]]
        return found

    def _matches_call(self, call: Call) -> bool:
        caller = "page" if call.by_page else "inspector"
        return self.outcome in (None, call.outcome or "running") and self.caller in (None, caller)


def _concerns(entry: Entry, tool: str) -> bool:
    if type(entry) is ToolChangeGroup:
        return tool in entry.changes or tool_key(tool, polyfill=True) in entry.changes
    return type(entry) is Call and entry.name == tool


def fold_into(rows: list[Row], entries: Sequence[Entry], expanded: set[ToolChangeGroup]) -> None:
    """Append the entries to `rows`, folding each run of changes to the same tools unless it is in `expanded`."""
    for entry in entries:
        last = rows[-1] if rows else None
        if type(entry) is not ToolChangeGroup:
            rows.append(entry)
        elif type(last) is Churn and _same_tools(last.groups[-1], entry):
            last.groups.append(entry)
        else:
            start = 1 - _MIN_CHURN_GROUPS
            run = [row for row in rows[start:] if type(row) is ToolChangeGroup and _same_tools(row, entry)]
            if len(run) == _MIN_CHURN_GROUPS - 1 and expanded.isdisjoint(run):
                rows[start:] = [Churn(run[0].at, entry.document, [*run, entry])]
            else:
                rows.append(entry)


def _same_tools(one: ToolChangeGroup, other: ToolChangeGroup) -> bool:
    return one.document is other.document and one.changes.keys() == other.changes.keys()
