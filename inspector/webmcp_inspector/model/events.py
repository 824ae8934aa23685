"""Everything that can happen, as immutable records.

`at` is in milliseconds since the log began. JSON that a page supplied stays opaque (`Any`).
`frame` is the browser's id of a frame; a tab's id is that of its top frame.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeVar, dataclass_transform

ToolKind = Literal["script", "form", "polyfill"]
Support = Literal["native", "no-webmcp", "insecure-context", "permissions-policy", "iframe-allow", "origin-keying"]
CancelCause = Literal["asked", "timeout", "form invoked again"]
Arrival = Literal["by page", "by browser", "restored", "already there"]

Moment = Literal["before", "after"]
# The size of a larger result is an estimate.
EXACT_SIZE = 200_000

E = TypeVar("E")


@dataclass_transform(frozen_default=True)
def event(cls: type[E]) -> type[E]:
    return dataclass(frozen=True, slots=True)(cls)


class Location(NamedTuple):
    """A place in a script. Line and column count from 1."""

    url: str
    line: int
    column: int
    function: str = ""

    def __str__(self) -> str:
        return f"{self.url or '(unnamed script)'}:{self.line}"


class Thrown(NamedTuple):
    message: str
    stack: str | None = None


class FormFault(NamedTuple):
    """A form that looks meant as a tool, and why the browser does not offer it."""

    fault: Literal["form-missing-name", "form-missing-description", "invalid-name", "duplicate-name"]
    name: str
    markup: str


@dataclass(frozen=True, slots=True)
class Stored:
    """Stands for a large value of an opened capture, which stays on disk until it is looked at."""

    read: Callable[[], Any]
    read_text: Callable[[], str]
    # What the value says of a failure, so that an outcome needs no reading.
    error: str | None


def loaded(value: Any) -> Any:
    return value.read() if type(value) is Stored else value


@event
class Event:
    at: float


# The browser, its tabs and their documents


@event
class BrowserStarted(Event):
    product: str
    probe: bool


@event
class BrowserGone(Event):
    pass


@event
class TabOpened(Event):
    tab: str
    opener: str | None


@event
class TabRetitled(Event):
    tab: str
    title: str


@event
class TabLoading(Event):
    tab: str
    loading: bool


@event
class TabClosed(Event):
    tab: str


@event
class Navigated(Event):
    """A frame has a new document."""

    frame: str
    parent: str | None
    url: str
    origin: str
    arrival: Arrival
    load_error: str = ""
    http_status: int = 0


@event
class RouteChanged(Event):
    frame: str
    url: str


@event
class DocumentParsed(Event):
    """A call that navigated here would have its answer by now."""

    frame: str


@event
class FrameRemoved(Event):
    frame: str


@event
class Crashed(Event):
    frame: str


@event
class DocumentChecked(Event):
    frame: str
    support: Support
    probed: bool
    form_faults: tuple[FormFault, ...]


@event
class FormIssueFound(Event):
    """Chromium's own audit of tool forms, as in "ParameterMissingName"."""

    frame: str
    issue: str


@event
class PageTouched(Event):
    """A person clicked or pressed Enter; where is not known."""

    frame: str


@event
class ProblemListed(Event):
    """A reason for missing tools that follows from no other event, as in a saved `list --json`."""

    frame: str
    code: str
    message: str


@event
class DialogOpened(Event):
    tab: str
    kind: str
    message: str
    default: str
    url: str


@event
class DialogClosed(Event):
    tab: str
    accepted: bool
    # What was typed into a prompt. Never written.
    answer: str = ""


# Tools


@event
class ToolAdded(Event):
    frame: str
    name: str
    description: str
    schema: Any
    annotations: dict[str, Any]
    kind: ToolKind
    stack: tuple[Location, ...] = ()
    node: int | None = None


@event
class ToolRemoved(Event):
    frame: str
    name: str
    polyfill: bool = False


@event
class ToolDetailed(Event):
    """What `getTools()` and the DOM know of a tool, and the protocol leaves out."""

    frame: str
    name: str
    title: str
    polyfill: bool = False
    schema: Any = None
    schema_too_deep: bool = False
    password_fields: tuple[str, ...] = ()


@event
class ToolChangeFired(Event):
    """The page's real `toolchange` event, `count` times in a row."""

    frame: str
    count: int


# Calls. `call` numbers the inspector's own requests; `invocation` is the browser's id.


@event
class CallsCounted(Event):
    """In a capture that goes on from an earlier one: the number of the next call."""

    next: int


@event
class CallRequested(Event):
    call: int
    frame: str
    tool: str
    input: dict[str, Any]
    polyfill: bool = False


@event
class CallAccepted(Event):
    call: int
    invocation: str


@event
class CallRefused(Event):
    call: int
    message: str


@event
class ToolInvoked(Event):
    invocation: str
    frame: str
    tool: str
    input_text: str


@event
class ToolResponded(Event):
    invocation: str
    status: str
    output: Any = None
    error_text: str = ""
    thrown: Thrown | None = None
    # In characters, as the agent gets it.
    size: int = 0


@event
class ToolActivatedFired(Event):
    frame: str
    tool: str


@event
class ToolCancelFired(Event):
    frame: str
    tool: str


@event
class FormSubmitted(Event):
    frame: str
    tool: str
    elsewhere: bool


@event
class CancelRequested(Event):
    call: int
    cause: CancelCause


@event
class CancelStalled(Event):
    """The page has not taken the cancel: a script keeps it busy."""

    call: int


@event
class ScriptStopped(Event):
    frame: str


@event
class CallAbandoned(Event):
    call: int
    reason: str


# The probe's evidence. A page could forge it, so it never changes a native tool or an outcome.


@event
class HandlerStarted(Event):
    frame: str
    run: int
    tool: str


@event
class HandlerAborted(Event):
    frame: str
    run: int


@event
class HandlerSettled(Event):
    frame: str
    run: int
    threw: bool
    value_type: str
    preview: str | None
    with_abort_reason: bool


@event
class RegistrationRejected(Event):
    frame: str
    tool: str
    error: str
    message: str
    location: Location | None


@event
class ToolExposed(Event):
    frame: str
    tool: str
    origins: tuple[str, ...]


@event
class ApiRead(Event):
    """The page looked for `modelContext` on `document` or on `navigator`."""

    frame: str
    holder: Literal["document", "navigator"]
    location: Location | None


# What goes on around calls


@event
class ConsoleLogged(Event):
    """The level of an error that nothing caught is "uncaught"."""

    frame: str
    level: str
    text: str
    location: Location | None


@event
class RequestStarted(Event):
    frame: str
    request: str
    method: str
    url: str
    is_script: bool = False


@event
class RequestEnded(Event):
    request: str
    status: int
    error: str


@event
class Pictured(Event):
    """`jpeg` is base64; None repeats the last picture, and "" is one that was withheld for showing a secret."""

    call: int
    moment: Moment
    jpeg: Any
    # The page's text, by which a secret in the picture is noticed; None if it could not be read. Never written.
    text: str | None = ""


@event
class SecretEntered(Event):
    """The value of a field that may hold a secret, so that its repeats can be masked. Never written."""

    names: tuple[str, ...]
    value: str


@event
class PersonActed(Event):
    """In the page, while a walkthrough is recorded or a lesson runs. Never written."""

    frame: str
    action: Literal["click", "fill", "select", "press"]
    locator: dict[str, Any]
    value: Any
    # What the field is called, by which a secret one is known.
    names: list[str]


@event
class NoteAdded(Event):
    call: int | None
    text: str


@event
class LimitReached(Event):
    text: str
