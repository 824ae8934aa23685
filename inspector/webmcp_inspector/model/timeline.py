"""The timeline: calls, tool changes and other activity in the order in which they began."""

import math
from bisect import bisect_left
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal

from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.events import ConsoleLogged, DialogOpened, Event, RequestEnded, RequestStarted
from webmcp_inspector.model.pages import Document, Tool

ChangeKind = Literal["added", "removed", "changed", "re-registered", "transient"]

# Tool events no further apart than this form one group, and a removal and a registration count as a replacement.
GROUPING_MS = 250


@dataclass(eq=False, slots=True)
class ToolChange:
    """The net effect of a group of events on one tool name."""

    name: str
    before: Tool | None
    after: Tool | None
    registrations: int = 0

    @property
    def kind(self) -> ChangeKind:
        if self.before and self.after:
            return "re-registered" if self.after.same_definition(self.before) else "changed"
        if self.after:
            return "added"
        return "removed" if self.before else "transient"


@dataclass(eq=False, slots=True)
class ToolChangeGroup:
    """Registrations and removals in one document that came close together."""

    at: float
    document: Document
    last_at: float
    changes: dict[str, ToolChange] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)
    toolchange_count: int = 0
    sequence: int = 0


@dataclass(eq=False, slots=True)
class Notice:
    """A single event that is worth an entry of its own, such as a navigation, a dialog or a crash."""

    at: float
    event: Event
    document: Document | None = None
    # How many tools went away with the document.
    tools_lost: int = 0
    # True if other tabs were open at the time.
    among_tabs: bool = False
    # The dialog that the event closed.
    dialog: DialogOpened | None = None
    sequence: int = 0


@dataclass(eq=False, slots=True)
class ConsoleMessage:
    """A console line, or an error that the page did not catch."""

    at: float
    document: Document
    event: ConsoleLogged
    sequence: int = 0


@dataclass(eq=False, slots=True)
class NetworkRequest:
    """An HTTP request of the page. `ended` is None while it is pending."""

    at: float
    document: Document
    started: RequestStarted
    ended: RequestEnded | None = None
    sequence: int = 0


Activity = ConsoleMessage | NetworkRequest
Entry = Call | ToolChangeGroup | Notice | Activity


class Timeline(list[Entry]):
    """The entries, sorted by their `sequence`.

    A sequence number counts the events that the state has applied. Timestamps come from two clocks, ours and the
    page's, so only sequence numbers tell reliably which of two things came first.
    """

    sequence = 0

    def add(self, entry: Entry) -> None:
        entry.sequence = self.sequence
        self.append(entry)

    def index_at(self, sequence: float = math.inf) -> int:
        """Return the index of the first entry that began at or after this sequence number."""
        return bisect_left(self, sequence, key=attrgetter("sequence"))
