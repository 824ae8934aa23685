"""Everything that can happen, as immutable records. Their fields are the capture format: see docs/formats.md.

`at` is in milliseconds since the log began. JSON that a page supplied is not interpreted here (`Any`).
`frame` is the browser's id of a frame. A tab's id is that of its top frame.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, dataclass_transform

ToolKind = Literal["script", "form", "polyfill"]
Support = Literal["native", "no-webmcp", "insecure-context", "permissions-policy", "iframe-allow", "origin-keying"]
CancelCause = Literal["asked", "timeout", "form invoked again"]
# What caused a navigation. "restored" is from the back/forward cache; "already there" was before we attached.
Arrival = Literal["by page", "by browser", "restored", "already there"]
# Who made a call. Chromium does not tell the page's calls from another client's, so "page" covers both.
# "inspector" stands for our own callers in a capture that does not say which.
Caller = Literal["person", "walkthrough", "drill", "lesson", "page", "inspector"]
ScreenshotPhase = Literal["before", "after"]

# The size of a result is counted up to this many characters, and estimated beyond.
EXACT_SIZE = 200_000


@dataclass_transform(frozen_default=True)
class _FrozenDataclass(type):
    """A metaclass that makes each of its classes a frozen dataclass with slots."""

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> Any:
        created: Any = super().__new__(cls, name, bases, namespace)
        # To add the slots, `dataclass` creates the class a second time.
        return created if "__slots__" in namespace else dataclass(frozen=True, slots=True)(created)


class Location(NamedTuple):
    """A place in a script. Line and column count from 1."""

    url: str
    line: int
    column: int
    function: str = ""

    def __str__(self) -> str:
        return f"{self.url or '(unnamed script)'}:{self.line}"


class ErrorDetails(NamedTuple):
    """Why a call failed: what its handler threw, or the browser's or the result's message."""

    message: str
    stack: str | None = None


class InvalidForm(NamedTuple):
    """A form that looks meant as a tool, and why the browser does not offer it."""

    reason: Literal["form-missing-name", "form-missing-description", "invalid-name", "duplicate-name"]
    name: str
    markup: str


@dataclass(frozen=True, slots=True)
class LazyValue:
    """A large value of a capture, which is read from disk only when it is needed."""

    read: Callable[[], Any]
    read_text: Callable[[], str]
    # The error message that the value reports, so that a call's outcome is known without reading it.
    error: str | None


def load_value(value: Any) -> Any:
    return value.read() if type(value) is LazyValue else value


class Event(metaclass=_FrozenDataclass):
    """Something that happened. Each subclass is a frozen dataclass."""

    at: float


# The browser, its tabs and their documents


class BrowserStarted(Event):
    product: str
    probe: bool


class BrowserGone(Event):
    pass


class TabOpened(Event):
    tab: str
    opener: str | None
    # Only a snapshot gives the tab's number. Otherwise tabs are numbered as they open.
    number: int | None = None


class TabRetitled(Event):
    tab: str
    title: str


class TabLoading(Event):
    tab: str
    loading: bool


class TabClosed(Event):
    tab: str


class Navigated(Event):
    """A frame has a new document."""

    frame: str
    parent: str | None
    url: str
    origin: str
    arrival: Arrival
    load_error: str = ""
    http_status: int = 0


class RouteChanged(Event):
    frame: str
    url: str


class DocumentParsed(Event):
    """A frame's new document has been parsed, so a call that navigated to it can no longer be answered."""

    frame: str


class FrameRemoved(Event):
    frame: str


class Crashed(Event):
    frame: str


class DocumentChecked(Event):
    frame: str
    support: Support
    probed: bool
    form_faults: tuple[InvalidForm, ...]


class FormIssueFound(Event):
    """Chromium's own audit of tool forms, as in "ParameterMissingName"."""

    frame: str
    issue: str


class PageTouched(Event):
    """A person clicked or pressed Enter somewhere in the frame."""

    frame: str


class ProblemListed(Event):
    """A reason for missing tools that follows from no other event, as in a saved `list --json`."""

    frame: str
    code: str
    message: str


class DialogOpened(Event):
    tab: str
    kind: str
    message: str
    default: str
    url: str


class DialogClosed(Event):
    tab: str
    accepted: bool
    # What was typed into a prompt. Never written.
    answer: str = ""


# Tools


class ToolAdded(Event):
    frame: str
    name: str
    description: str
    schema: Any
    annotations: dict[str, Any]
    kind: ToolKind
    stack: tuple[Location, ...] = ()
    node: int | None = None


class ToolRemoved(Event):
    frame: str
    name: str
    polyfill: bool = False


class ToolDetailed(Event):
    """The details of a tool that `getTools()` and the DOM have, and the protocol leaves out."""

    frame: str
    name: str
    title: str
    polyfill: bool = False
    schema: Any = None
    schema_too_deep: bool = False
    password_fields: tuple[str, ...] = ()


class ToolChangeFired(Event):
    """The page's real `toolchange` event, `count` times in a row."""

    frame: str
    count: int


# Calls. `call` numbers the inspector's own requests; `invocation` is the browser's id.


class CallsCounted(Event):
    """Sets the number of the next call, in a capture that continues an earlier one."""

    next: int


class ConsentAnswered(Event):
    """A call of a consequential tool needed consent. A call that is not granted it gets no `CallRequested`."""

    frame: str
    tool: str
    caller: Caller
    granted: bool


class CallRequested(Event):
    """A call has passed every stage of the pipeline, and is handed to its transport."""

    call: int
    frame: str
    tool: str
    input: dict[str, Any]
    polyfill: bool = False
    caller: Caller = "inspector"


class CallWithdrawn(Event):
    """A call was cancelled while it was still queued, so the page never got it."""

    call: int


class CallAccepted(Event):
    call: int
    invocation: str


class CallRefused(Event):
    call: int
    message: str


class ToolInvoked(Event):
    invocation: str
    frame: str
    tool: str
    input_text: str


class ToolResponded(Event):
    invocation: str
    status: str
    output: Any = None
    error_text: str = ""
    thrown: ErrorDetails | None = None
    # In characters, as the agent gets it.
    size: int = 0


class ToolActivatedFired(Event):
    frame: str
    tool: str


class ToolCancelFired(Event):
    frame: str
    tool: str


class FormSubmitted(Event):
    frame: str
    tool: str
    # True if the form targets another tab or frame.
    elsewhere: bool


class CancelRequested(Event):
    call: int
    cause: CancelCause


class CancelStalled(Event):
    """A cancel has not reached the page, because a script keeps the page busy."""

    call: int


class ScriptStopped(Event):
    frame: str


class CallAbandoned(Event):
    """The inspector has concluded that the browser will never answer a call."""

    call: int
    reason: str


# The probe's reports. A page could forge them, so they never change a native tool or an outcome.
# `run` numbers the handlers that the probe has seen start in one document.


class HandlerStarted(Event):
    frame: str
    run: int
    tool: str


class HandlerAborted(Event):
    frame: str
    run: int


class HandlerSettled(Event):
    frame: str
    run: int
    threw: bool
    value_type: str
    preview: str | None
    with_abort_reason: bool


class RegistrationRejected(Event):
    frame: str
    tool: str
    error: str
    message: str
    location: Location | None


class ToolExposed(Event):
    frame: str
    tool: str
    origins: tuple[str, ...]


class ApiRead(Event):
    """The page looked for `modelContext` on `document` or on `navigator`."""

    frame: str
    holder: Literal["document", "navigator"]
    location: Location | None


# Activity around calls


class ConsoleLogged(Event):
    """The level of an error that nothing caught is "uncaught"."""

    frame: str
    level: str
    text: str
    location: Location | None


class RequestStarted(Event):
    frame: str
    request: str
    method: str
    url: str
    is_script: bool = False


class RequestEnded(Event):
    request: str
    status: int
    error: str


class ScreenshotTaken(Event):
    """`jpeg` is base64. None repeats the previous screenshot, and "" is one that was withheld for showing a secret."""

    call: int
    moment: ScreenshotPhase
    jpeg: Any
    # The page's text, which is searched for secrets. None if it could not be read. Never written to a file.
    text: str | None = ""


class SecretEntered(Event):
    """The value of a field that may hold a secret, so that its repeats can be masked. Never written."""

    names: tuple[str, ...]
    value: str


class PersonActed(Event):
    """A click, text or a key in the page, during a recording or a lesson. Never written to a file."""

    frame: str
    action: Literal["click", "fill", "select", "press"]
    locator: dict[str, Any]
    value: Any
    # The field's name, id and label, which tell whether it holds a secret.
    names: list[str]


class NoteAdded(Event):
    call: int | None
    text: str


class LimitReached(Event):
    text: str
