"""One call, and what can be said of it."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from webmcp_inspector.model.events import (
    CancelRequested,
    DialogClosed,
    DialogOpened,
    Event,
    FormSubmitted,
    HandlerSettled,
    Moment,
    Thrown,
    loaded,
)
from webmcp_inspector.model.pages import Document, Tool

Outcome = Literal["completed", "returned_error", "failed", "cancelled", "timed_out", "interrupted"]
Verdict = Literal["stopped", "ran_on", "still_running", "unknown"]
Waiting = Literal["dialog", "review", "navigation"]

# A handler that settles this soon after the abort counts as having stopped.
PROMPT_MS = 100
SCRIPT_STOPPED = "script stopped"


@dataclass(eq=False, slots=True)
class Call:
    number: int
    document: Document
    name: str
    tool: Tool | None
    at: float
    # What the inspector sent; None for a call that the page or another client made.
    sent: dict[str, Any] | None
    invocation: str | None = None
    input_text: str | None = None
    outcome: Outcome | None = None
    ended_at: float | None = None
    held_output: Any = None
    size: int = 0
    error: Thrown | None = None
    reason: str | None = None
    answered: bool = False
    activated_at: float | None = None
    cancel_fired_at: float | None = None
    cancel_request: CancelRequested | None = None
    stalled: bool = False
    submitted: bool = False
    navigating: bool = False
    # Its page events may belong to another call of the same tool.
    events_uncertain: bool = False
    handler_started_at: float | None = None
    aborted_at: float | None = None
    settled: HandlerSettled | None = None
    # The probe can tell no more: the document is gone.
    out_of_sight: bool = False
    # Rarer events that belong to its story: dialogs, a submit, a second response.
    extras: tuple[Event, ...] = ()
    # How long the timeline was when it began, was cancelled and was over. Order is surer than two clocks.
    first_row: int = 0
    cancel_row: int | None = None
    last_row: int | None = None
    pictures: tuple[tuple[Moment, Any], ...] = ()
    notes: tuple[str, ...] = ()
    # What the timeline's filter searches, once it can no longer change.
    search_text: str | None = None

    @property
    def output(self) -> Any:
        return loaded(self.held_output)

    @property
    def has_output(self) -> bool:
        return self.outcome in ("completed", "returned_error")

    @property
    def input(self) -> Any:
        return self.received if self.sent is None else self.sent

    @property
    def received(self) -> Any:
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
    def has_begun(self) -> bool:
        """As far as can be known: a polyfill fires no toolactivated."""
        silent = self.tool is not None and self.tool.kind == "polyfill"
        return silent or self.activated_at is not None or not self.is_open

    @property
    def is_form(self) -> bool:
        return self.tool is not None and self.tool.kind == "form"

    @property
    def duration(self) -> float | None:
        return None if self.ended_at is None else max(0.0, self.ended_at - self.at)

    @property
    def waiting(self) -> Waiting | None:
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
        """From when until when; None stands for the call's end."""
        waits: list[tuple[float, float | None]] = []
        if self.tool and self.tool.needs_review and self.activated_at is not None:
            waits.append((self.activated_at, None))
        for extra in self.extras:
            if isinstance(extra, DialogOpened):
                waits.append((extra.at, None))
            elif isinstance(extra, DialogClosed | FormSubmitted) and waits and waits[-1][1] is None:
                waits[-1] = (waits[-1][0], extra.at)
        return waits

    @property
    def verdict(self) -> Verdict | None:
        """What the handler did about the cancel, from the probe's evidence."""
        if self.outcome not in ("cancelled", "timed_out"):
            return None
        if self.handler_started_at is None or self.events_uncertain:
            return "unknown"
        if self.settled is None:
            return "unknown" if self.out_of_sight or self.reason == SCRIPT_STOPPED else "still_running"
        promptly = (self.settled_after_abort or 0) <= PROMPT_MS
        return "stopped" if promptly or self.settled.with_abort_reason else "ran_on"

    @property
    def settled_after_abort(self) -> float | None:
        aborted_at = self.ended_at if self.aborted_at is None else self.aborted_at
        if self.settled is None or aborted_at is None:
            return None
        return max(0.0, self.settled.at - aborted_at)
