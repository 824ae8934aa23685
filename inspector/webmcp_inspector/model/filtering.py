"""Which rows of the timeline show."""

from dataclasses import dataclass
from typing import Literal

from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.entries import Churn, Entry, Message, Notice, Request, ToolChanges, span_of

KINDS: dict[str, type] = {
    "Calls": Call,
    "Tool changes": ToolChanges,
    "Navigation": Notice,
    "Console": Message,
    "Network": Request,
}
USUAL_KINDS = frozenset((Call, ToolChanges, Notice))
_CHURN_ROWS = 3


@dataclass(frozen=True)
class Filter:
    kinds: frozenset[type] = USUAL_KINDS
    text: str = ""
    tool: str | None = None
    # A frame's origin, and its address if it is an iframe.
    frame: tuple[str, str] | None = None
    # An outcome, or "running".
    outcome: str | None = None
    caller: Literal["inspector", "page"] | None = None
    span: tuple[float, float] | None = None

    @property
    def is_settled(self) -> bool:
        """A row's fate is known as it arrives, whatever becomes of it."""
        return not (self.text.strip() or self.tool or self.outcome or self.span)

    def apply(self, entries: list[Entry]) -> list[Entry]:
        """All but the text, which takes longer: see `searching`."""
        kinds = self.kinds
        rows = [entry for entry in entries if type(entry) in kinds]
        if self.outcome or self.caller:
            rows = [row for row in rows if type(row) is Call and self._fits_call(row)]
        if self.tool:
            rows = [row for row in rows if _concerns(row, self.tool)]
        if self.frame:
            rows = [row for row in rows if row.document and row.document.place_key == self.frame]
        if span := self.span:
            rows = [row for row in rows if row.at <= span[1] and span_of(row, span[1])[1] >= span[0]]
        return rows

    def _fits_call(self, call: Call) -> bool:
        caller = "page" if call.sent is None else "inspector"
        return self.outcome in (None, call.outcome or "running") and self.caller in (None, caller)


def _concerns(entry: Entry, tool: str) -> bool:
    if type(entry) is ToolChanges:
        return tool in entry.changes or f"{tool}:polyfill" in entry.changes
    return type(entry) is Call and entry.name == tool


def fold_into(rows: list[Entry], more: list[Entry], unfolded: set[ToolChanges]) -> None:
    """Append, making one row of each run of changes to the same tools. Those in `unfolded` stay apart."""
    for entry in more:
        last = rows[-1] if rows else None
        if type(entry) is not ToolChanges:
            rows.append(entry)
        elif type(last) is Churn and _alike(last.parts[-1], entry):
            last.parts.append(entry)
        else:
            run = [row for row in rows[1 - _CHURN_ROWS :] if type(row) is ToolChanges and _alike(row, entry)]
            if len(run) == _CHURN_ROWS - 1 and unfolded.isdisjoint(run):
                rows[1 - _CHURN_ROWS :] = [Churn(run[0].at, entry.document, [*run, entry])]
            else:
                rows.append(entry)


def _alike(one: ToolChanges, other: ToolChanges) -> bool:
    return one.document is other.document and one.changes.keys() == other.changes.keys()
