"""Tabs, the documents in their frames, and the tools in those documents."""

from dataclasses import dataclass, field
from typing import Any, Literal

from webmcp_inspector import jsontext
from webmcp_inspector.model import events as ev

UnloadReason = Literal["navigation", "frame removed", "tab closed", "crash", "browser closed"]
RemovalReason = UnloadReason | Literal["unregistered", "replaced"]
# An uncaught error, or the request of a script that did not load.
ScriptError = ev.ConsoleLogged | tuple[ev.RequestStarted, ev.RequestEnded]


@dataclass(eq=False, slots=True)
class Tab:
    """A browser tab or popup. Its id is also that of its top frame."""

    id: str
    number: int
    opener: str | None
    # A tab and its popups, and theirs, share the id of the first of them.
    family: str
    title: str = ""
    loading: bool = False
    dialog: ev.DialogOpened | None = None


@dataclass(eq=False, slots=True)
class Document:
    """What a frame shows between two navigations."""

    frame: str
    tab: Tab
    parent: "Document | None"
    url: str
    origin: str
    # True if it was there before the inspector attached, so its early events and calls were missed.
    joined_late: bool = False
    load_error: str = ""
    http_status: int = 0
    crashed: bool = False
    support: ev.Support | None = None
    probed: bool = False
    children: list["Document"] = field(default_factory=list)
    # These two are keyed by `Tool.key`.
    tools: dict[str, "Tool"] = field(default_factory=dict)
    removed_tools: dict[str, "Tool"] = field(default_factory=dict)
    # The first registration of each kind, whether or not it is still there.
    first_tools: dict[ev.ToolKind, "Tool"] = field(default_factory=dict)
    invalid_forms: tuple[ev.InvalidForm, ...] = ()
    rejections: dict[tuple[str, str], ev.RegistrationRejected] = field(default_factory=dict)
    form_issues: set[str] = field(default_factory=set)
    loaded_at: float | None = None
    # The first click, Enter or route change. Before it, the page acted on its own.
    first_interaction_at: float | None = None
    listed_problems: list[ev.ProblemListed] = field(default_factory=list)
    # Only the first is kept.
    script_error: ScriptError | None = None
    api_reads: dict[str, ev.ApiRead] = field(default_factory=dict)

    @property
    def top(self) -> "Document":
        return self.parent.top if self.parent else self

    @property
    def is_blank(self) -> bool:
        return self.url.startswith("about:blank")

    @property
    def host(self) -> str:
        return self.origin.partition("://")[2] or self.url[:60]

    @property
    def frame_key(self) -> tuple[str, str]:
        """Identifies the frame across reloads, which give an iframe a new id."""
        return self.origin, self.url.partition("?")[0].partition("#")[0] if self.parent else ""

    @property
    def first_tool(self) -> "Tool | None":
        return next(iter(self.first_tools.values()), None)

    @property
    def has_polyfill(self) -> bool:
        return "polyfill" in self.first_tools

    @property
    def lacks_webmcp(self) -> bool:
        """True if it is known that no tool can be registered here."""
        return self.support not in (None, "native") and not (self.tools or self.has_polyfill)

    def note_interaction(self, at: float) -> None:
        if self.first_interaction_at is None:
            self.first_interaction_at = at

    def sorted_tools(self) -> list["Tool"]:
        return [self.tools[key] for key in sorted(self.tools)]

    def with_descendants(self) -> list["Document"]:
        """Return this document and those of all its iframes, in tree order."""
        found, pending = [], [self]
        while pending:
            found.append(document := pending.pop())
            pending.extend(reversed(document.children))
        return found


def tool_key(name: str, polyfill: bool) -> str:
    """Return a tool's key in its document. A polyfill has its own registry, and no native name has a colon."""
    return f"{name}:polyfill" if polyfill else name


@dataclass(eq=False, slots=True)
class Tool:
    """One registration of a tool. Registering the same name again makes another `Tool`."""

    document: Document
    name: str
    description: str
    schema: Any
    annotations: dict[str, Any]
    kind: ev.ToolKind
    stack: tuple[ev.Location, ...]
    added_at: float
    # See `Timeline` for sequence numbers.
    added_sequence: int
    title: str = ""
    schema_too_deep: bool = False
    password_fields: tuple[str, ...] = ()
    exposed_to: tuple[str, ...] = ()
    removed_at: float | None = None
    removed_sequence: int = 0
    removal_reason: RemovalReason | None = None
    # The registration that was removed just before this one took its name.
    replaces: "Tool | None" = None

    @property
    def key(self) -> str:
        return tool_key(self.name, self.is_polyfill)

    @property
    def is_polyfill(self) -> bool:
        return self.kind == "polyfill"

    @property
    def is_form(self) -> bool:
        return self.kind == "form"

    @property
    def needs_review(self) -> bool:
        """True for a form that a call only fills in, and the person submits."""
        return self.is_form and not self.annotations.get("autosubmit")

    @property
    def consequential(self) -> bool:
        return bool(self.annotations.get("consequentialHint"))

    def existed_at(self, moment: float) -> bool:
        return self.added_at <= moment and (self.removed_at is None or moment < self.removed_at)

    def changeable_details(self) -> tuple[object, ...]:
        """Return what can change after the registration, so that a view can tell when to update."""
        details = self.title, self.schema is None, self.schema_too_deep, self.password_fields
        return *details, self.exposed_to, self.removed_at

    def definition(self) -> dict[str, Any]:
        """Return what an agent is told about the tool."""
        texts = {"title": self.title, "description": self.description}
        return {**texts, "inputSchema": self.schema, "annotations": self.annotations}

    def same_definition(self, other: "Tool") -> bool:
        return jsontext.equal(self.definition(), other.definition())
