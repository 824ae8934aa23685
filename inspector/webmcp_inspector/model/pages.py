"""Tabs, the documents in their frames, and the tools that those hold."""

from dataclasses import dataclass, field
from typing import Any

from webmcp_inspector.model import jsontext
from webmcp_inspector.model.events import (
    ApiRead,
    DialogOpened,
    FormFault,
    Location,
    ProblemListed,
    RegistrationRejected,
    Support,
    ToolKind,
)


@dataclass(eq=False, slots=True)
class Tab:
    id: str
    number: int
    opener: str | None
    title: str = ""
    loading: bool = False
    dialog: DialogOpened | None = None
    # Playwright never again acts in such a tab, even after a reload.
    has_crashed: bool = False


@dataclass(eq=False, slots=True)
class Document:
    """What a frame shows between two navigations."""

    frame: str
    tab: Tab
    parent: "Document | None"
    url: str
    origin: str
    # It was there before the inspector looked, so early events and calls went unseen.
    joined_late: bool = False
    load_error: str = ""
    http_status: int = 0
    crashed: bool = False
    has_polyfill: bool = False
    support: Support | None = None
    probed: bool = False
    children: list["Document"] = field(default_factory=list)
    tools: dict[str, "Tool"] = field(default_factory=dict)
    former_tools: dict[str, "Tool"] = field(default_factory=dict)
    form_faults: tuple[FormFault, ...] = ()
    rejections: dict[tuple[str, str], RegistrationRejected] = field(default_factory=dict)
    form_issues: set[str] = field(default_factory=set)
    first_tool: "Tool | None" = None
    touched_at: float = 0
    loaded_at: float | None = None
    # Until a person, a route or a call first stirred it, whatever it did was its own doing.
    stirred_at: float | None = None
    listed_problems: list[ProblemListed] = field(default_factory=list)
    # The first error that nothing caught, or script that did not load.
    script_fault: tuple[str, Location | None] | None = None
    api_reads: dict[str, ApiRead] = field(default_factory=dict)

    @property
    def is_blank(self) -> bool:
        return self.url.startswith("about:blank")

    @property
    def host(self) -> str:
        return self.origin.partition("://")[2] or self.url[:60]

    @property
    def place_key(self) -> tuple[str, str]:
        """What stays the same across reloads, which give an iframe a new id."""
        return self.origin, self.url.partition("?")[0].partition("#")[0] if self.parent else ""

    def stir(self, at: float) -> None:
        self.stirred_at = at if self.stirred_at is None else self.stirred_at

    def with_descendants(self) -> list["Document"]:
        """In tree order."""
        found, pending = [], [self]
        while pending:
            found.append(document := pending.pop())
            pending.extend(reversed(document.children))
        return found


def slot_of(name: str, polyfill: bool) -> str:
    """A tool's key in its document. A polyfill has its own registry, and no native name has a colon."""
    return f"{name}:polyfill" if polyfill else name


@dataclass(eq=False, slots=True)
class Tool:
    """One registration."""

    document: Document
    name: str
    description: str
    schema: Any
    annotations: dict[str, Any]
    kind: ToolKind
    stack: tuple[Location, ...]
    node: int | None
    added_at: float
    title: str = ""
    schema_too_deep: bool = False
    password_fields: tuple[str, ...] = ()
    exposed_to: tuple[str, ...] = ()
    removed_at: float | None = None
    left_because: str = ""
    # The registration that this one took over from at once.
    replaces: "Tool | None" = None

    @property
    def slot(self) -> str:
        return slot_of(self.name, self.kind == "polyfill")

    def leave(self, at: float, because: str) -> None:
        self.removed_at, self.left_because = at, because

    def existed_at(self, moment: float) -> bool:
        return self.added_at <= moment and (self.removed_at is None or moment < self.removed_at)

    @property
    def needs_review(self) -> bool:
        return self.kind == "form" and not self.annotations.get("autosubmit")

    @property
    def consequential(self) -> bool:
        return bool(self.annotations.get("consequentialHint"))

    def late_facts(self) -> tuple[object, ...]:
        """What can be learnt of it after it was registered."""
        known = self.title, self.schema is None, self.schema_too_deep, self.password_fields
        return *known, self.exposed_to, self.removed_at

    def definition(self) -> dict[str, Any]:
        """What an agent is told."""
        return {
            "title": self.title,
            "description": self.description,
            "inputSchema": self.schema,
            "annotations": self.annotations,
        }

    def same_definition(self, other: "Tool") -> bool:
        return jsontext.same(self.definition(), other.definition())
