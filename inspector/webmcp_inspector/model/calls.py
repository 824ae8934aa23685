"""A tool call, and what follows from the events that were seen of it."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from webmcp_inspector.model import events as ev
from webmcp_inspector.model.pages import Document, Tool

Outcome = Literal["completed", "returned_error", "failed", "cancelled", "timed_out", "interrupted"]
CancelVerdict = Literal["stopped", "ran_on", "still_running", "unknown"]
WaitingFor = Literal["dialog", "review", "navigation"]

# A handler that settles this soon after the abort counts as having stopped.
STOPPED_WITHIN_MS = 100
SCRIPT_STOPPED = "script stopped"


@dataclass(eq=False, slots=True)
class Call:
    """One call of a tool, by any caller. It is open until it has an outcome. Only `CallTracker` changes it."""

    number: int
    document: Document
    name: str
    # None if the name was not registered when the call began.
    tool: Tool | None
    at: float
    caller: ev.Caller
    # What the inspector sent. None if the page made the call.
    sent_input: dict[str, Any] | None = None
    # The browser's id of the call.
    invocation: str | None = None
    input_text: str | None = None
    outcome: Outcome | None = None
    ended_at: float | None = None
    # The result, or a `LazyValue` for it.
    raw_output: Any = None
    size: int = 0
    error: ev.ErrorDetails | None = None
    # Why it was cancelled or interrupted. Scripts read this in `call --json`, so the values are stable.
    reason: str | None = None
    # True once the browser has responded.
    answered: bool = False
    # True if it was cancelled while it was still queued.
    withdrawn: bool = False
    activated_at: float | None = None
    cancel_fired_at: float | None = None
    cancel_request: ev.CancelRequested | None = None
    cancel_stalled: bool = False
    submitted: bool = False
    # True if its own page navigated. The browser may still answer with the new page's JSON-LD.
    navigating: bool = False
    # True if its page events may belong to another call of the same tool.
    events_uncertain: bool = False
    # These three come from the probe.
    handler_started_at: float | None = None
    aborted_at: float | None = None
    settled: ev.HandlerSettled | None = None
    # True if the document went away before the handler settled.
    document_gone: bool = False
    # Less common events of its lifecycle: dialogs, a submit, a second response.
    related_events: tuple[ev.Event, ...] = ()
    # When it began, was cancelled and was over. See `Timeline` for sequence numbers.
    sequence: int = 0
    cancel_sequence: int | None = None
    end_sequence: int | None = None
    screenshots: tuple[tuple[ev.ScreenshotPhase, Any], ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def by_page(self) -> bool:
        return self.caller == "page"

    @property
    def output(self) -> Any:
        return ev.load_value(self.raw_output)

    @property
    def has_output(self) -> bool:
        return self.outcome in ("completed", "returned_error")

    @property
    def input(self) -> Any:
        return self.received_input if self.by_page else self.sent_input

    @property
    def received_input(self) -> Any:
        """The input as the browser handed it to the page."""
        if self.input_text is None:
            return None
        try:
            return json.loads(self.input_text)
        except (ValueError, RecursionError):
            return self.input_text

    @property
    def is_open(self) -> bool:
        return self.outcome is None

    @property
    def has_started(self) -> bool:
        """True once the page has the call. A polyfill fires no toolactivated, so its calls count at once."""
        return self.is_polyfill or self.activated_at is not None or not self.is_open

    @property
    def is_form(self) -> bool:
        return self.tool is not None and self.tool.is_form

    @property
    def is_polyfill(self) -> bool:
        return self.tool is not None and self.tool.is_polyfill

    @property
    def duration(self) -> float | None:
        return None if self.ended_at is None else max(0.0, self.ended_at - self.at)

    @property
    def last_activity_at(self) -> float:
        """The time of its latest event. A handler that ignores a cancel settles after the call has ended."""
        return max(self.at, self.ended_at or 0, self.activated_at or 0, self.settled.at if self.settled else 0)

    @property
    def waiting_for(self) -> WaitingFor | None:
        if not self.is_open:
            return None
        if self.document.tab.dialog:
            return "dialog"
        if self.navigating:
            return "navigation"
        if self.tool and self.tool.needs_review and self.activated_at is not None and not self.submitted:
            return "review"
        return None

    def waits_for_person(self) -> list[tuple[float, float | None]]:
        """Return the start and end of each wait for a dialog or a review. An end of None is the call's end."""
        waits: list[tuple[float, float | None]] = []
        if self.tool and self.tool.needs_review and self.activated_at is not None:
            waits.append((self.activated_at, None))
        for event in self.related_events:
            if isinstance(event, ev.DialogOpened):
                waits.append((event.at, None))
            elif isinstance(event, ev.DialogClosed | ev.FormSubmitted) and waits and waits[-1][1] is None:
                waits[-1] = (waits[-1][0], event.at)
        return waits

    @property
    def verdict(self) -> CancelVerdict | None:
        """How the handler reacted to the cancel, according to the probe. None if the call was not cancelled."""
        if self.outcome not in ("cancelled", "timed_out"):
            return None
        if self.handler_started_at is None or self.events_uncertain:
            return "unknown"
        if self.settled is None:
            return "unknown" if self.document_gone or self.reason == SCRIPT_STOPPED else "still_running"
        promptly = (self.settled_after_abort or 0) <= STOPPED_WITHIN_MS
        return "stopped" if promptly or self.settled.with_abort_reason else "ran_on"

    @property
    def settled_after_abort(self) -> float | None:
        """The milliseconds from the abort until the handler settled."""
        aborted_at = self.ended_at if self.aborted_at is None else self.aborted_at
        if self.settled is None or aborted_at is None:
            return None
        return max(0.0, self.settled.at - aborted_at)
