"""Follows each call from its events to its one outcome."""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Final

from webmcp_inspector.model import events as ev
from webmcp_inspector.model.calls import SCRIPT_STOPPED, Call, Outcome
from webmcp_inspector.model.envelopes import returned_error
from webmcp_inspector.model.pages import Document, Tab, UnloadReason, tool_key
from webmcp_inspector.model.timeline import Notice, Timeline

FORM_INVOKED_AGAIN: Final = "form invoked again"
# Chromium's message for the one early failure that comes after a call has taken the form over.
_VALIDATION_FAILED = "Form validation failed"
# Part of its message for a form call that its caller cancelled. That fires toolcancel, as for a script call.
_CANCELLED_BY_CALLER = "abort signal"

_MAX_RELATED_EVENTS = 200

Queues = defaultdict[str, deque[Call]]


@dataclass(slots=True)
class _Expected:
    """Calls of one document whose page events are still to come, by tool name.

    Page events carry no call id. But Chromium runs a handler and fires `toolactivated` once for every
    invocation, and `toolcancel` once for every cancel by a caller, in the order in which it reports
    those. So the oldest call in a queue is the right one.
    """

    handler: Queues = field(default_factory=lambda: defaultdict(deque))
    activation: Queues = field(default_factory=lambda: defaultdict(deque))
    cancel: Queues = field(default_factory=lambda: defaultdict(deque))
    # The calls whose handler has not settled, by the probe's number for it.
    runs: dict[int, Call] = field(default_factory=dict)
    # A form serves only its latest call. `displaced` maps that call to the one that it took the form from.
    latest_on_form: dict[str, Call] = field(default_factory=dict)
    displaced: dict[Call, Call] = field(default_factory=dict)


class CallTracker:
    """The reducer for call events. `State` calls the method that is named after each event."""

    def __init__(self, documents: dict[str, Document], timeline: Timeline) -> None:
        self.calls: list[Call] = []
        self.next_number = 0
        # An ordered set.
        self.open: dict[Call, None] = {}
        # By the numbers in events, which differ from the calls' own only after a damaged line of a capture.
        self.by_number: dict[int, Call] = {}
        self.by_invocation: dict[str, Call] = {}
        self._documents = documents
        self._timeline = timeline
        self._last_screenshot: Any = ""
        self._expected: defaultdict[str, _Expected] = defaultdict(_Expected)

    def awaits_page_events(self, call: Call) -> bool:
        """True if the browser has answered the call, and the page's reports of it are still on their way."""
        expected = self._expected.get(call.document.frame)
        if expected is None or not call.answered:
            return False
        queues = [expected.activation, expected.cancel, *([expected.handler] if call.document.probed else [])]
        unsettled = call.verdict is None and call.handler_started_at is not None and call.settled is None
        return (unsettled and not call.document_gone) or any(call in each.get(call.name, ()) for each in queues)

    def drop_history(self) -> None:
        """Forget the calls that have ended. The timeline keeps only the open ones."""
        self._timeline[:] = self.calls[:] = sorted(self.open, key=lambda call: call.sequence)
        self.by_number.clear()
        self.by_invocation.clear()
        for call in self.open:
            self.by_number[call.number] = self.by_invocation[call.invocation or ""] = call

    def handler_runs(self) -> dict[Call, int]:
        """Return the probe's number for each handler that has not settled."""
        return {call: run for expected in self._expected.values() for run, call in expected.runs.items()}

    def counted(self, event: ev.CallsCounted) -> None:
        self.next_number = event.next

    def requested(self, event: ev.CallRequested) -> None:
        if event.frame in self._documents:
            call = self.by_number[event.call] = self._begin(event, event.caller, event.polyfill)
            call.sent_input = event.input

    def accepted(self, event: ev.CallAccepted) -> None:
        if call := self.by_number.get(event.call):
            call.invocation = event.invocation
            self.by_invocation[event.invocation] = call

    def refused(self, event: ev.CallRefused) -> None:
        if call := self._open_call(event.call):
            call.error = ev.ErrorDetails(event.message)
            self._end(call, "failed", event.at)

    def withdrawn(self, event: ev.CallWithdrawn) -> None:
        if call := self._open_call(event.call):
            call.withdrawn = True
            self._end(call, _cancelled(call), event.at)

    def abandoned(self, event: ev.CallAbandoned) -> None:
        if call := self._open_call(event.call):
            call.reason = event.reason
            self._end(call, "timed_out" if _cancel_cause(call) == "timeout" else "interrupted", event.at)

    def invoked(self, event: ev.ToolInvoked) -> None:
        call = self.by_invocation.get(event.invocation)
        if call is None:
            if event.frame not in self._documents:
                return
            call = self.by_invocation[event.invocation] = self._begin(event, "page")
            call.invocation = event.invocation
        call.input_text = event.input_text
        expected = self._expected[event.frame]
        expected.activation[event.tool].append(call)
        if not call.is_form:
            expected.handler[event.tool].append(call)
            return
        # The browser forgets the form's earlier call, and cancelling that one would crash the renderer.
        earlier = expected.latest_on_form.get(event.tool)
        expected.latest_on_form[event.tool] = call
        if earlier and earlier.is_open:
            expected.displaced[call] = earlier
            self._interrupt(earlier, FORM_INVOKED_AGAIN, event.at)

    def responded(self, event: ev.ToolResponded) -> None:
        call = self.by_invocation.get(event.invocation)
        if call is None:
            return
        if call.answered:
            call.related_events += (event,)
            return
        call.answered = True
        if call.outcome == "interrupted":
            # The browser's answer overrules our conclusion, as when a page returns from the back/forward cache.
            call.related_events += (ev.CallAbandoned(call.ended_at or event.at, call.number, call.reason or ""),)
            call.reason = None
        ended_at = event.at
        if call.by_page and call.settled and event.status != "Canceled":
            ended_at = min(ended_at, call.settled.at)
        self._end(call, self._apply_response(call, event), ended_at)

    def _apply_response(self, call: Call, event: ev.ToolResponded) -> Outcome:
        """Store the response's result, error or reason in the call, and return its outcome."""
        if event.status == "Completed":
            output = call.raw_output = event.output
            call.size = event.size
            if (message := output.error if type(output) is ev.LazyValue else returned_error(output)) is None:
                return "completed"
            call.error = ev.ErrorDetails(message)
            return "returned_error"
        was_stopped = call.settled is None and any(isinstance(each, ev.ScriptStopped) for each in call.related_events)
        if event.status == "Canceled":
            call.cancel_sequence = call.cancel_sequence or self._timeline.sequence
            if event.error_text and _CANCELLED_BY_CALLER not in event.error_text:
                call.reason = event.error_text
            elif not call.is_polyfill:  # A polyfill fires no toolcancel.
                self._expected[call.document.frame].cancel[call.name].append(call)
            call.reason = SCRIPT_STOPPED if was_stopped else call.reason
            return _cancelled(call)
        if was_stopped:
            call.reason, call.handler_started_at = SCRIPT_STOPPED, None
            return _cancelled(call)
        call.error = event.thrown or ev.ErrorDetails(event.error_text)
        if call.is_form and call.activated_at is None:
            self._reopen_displaced(call, event.error_text)
        return "failed"

    def _reopen_displaced(self, call: Call, error_text: str) -> None:
        """A call that fails while its input is checked never took the form over, so the earlier call goes on."""
        expected = self._expected[call.document.frame]
        earlier = expected.displaced.pop(call, None)
        if earlier and not earlier.answered and not call.submitted and _VALIDATION_FAILED not in error_text:
            earlier.outcome = earlier.ended_at = earlier.reason = earlier.end_sequence = None
            expected.latest_on_form[call.name] = earlier
            self.open[earlier] = None

    def activated(self, event: ev.ToolActivatedFired) -> None:
        expected = self._expected[event.frame]
        if not (queue := expected.activation.get(event.tool)):
            self._timeline.add(Notice(event.at, event))
            return
        call = queue.popleft()
        call.activated_at = event.at
        if call.is_form:
            expected.displaced.pop(call, None)
            if call.outcome == "failed" and call.ended_at is not None:
                call.ended_at = min(call.ended_at, event.at)
        _use_page_time(call, event.at)

    def cancel_fired(self, event: ev.ToolCancelFired) -> None:
        expected = self._expected[event.frame]
        if queue := expected.cancel.get(event.tool):
            call = queue.popleft()
            call.cancel_fired_at = event.at
            call.ended_at = min(event.at, call.ended_at or event.at)
            return
        # It fits no known call, so a call from before we attached overlaps with the known ones.
        self._timeline.add(Notice(event.at, event))
        for call in expected.activation.get(event.tool, ()):
            call.events_uncertain = True

    def form_submitted(self, event: ev.FormSubmitted) -> None:
        if call := self._expected[event.frame].latest_on_form.get(event.tool):
            call.submitted = True
            call.related_events += (event,)
            if event.elsewhere and call.is_open:
                self._interrupt(call, "form submitted to another tab or frame", event.at)

    def handler_started(self, event: ev.HandlerStarted) -> None:
        expected = self._expected[event.frame]
        if event.run not in expected.runs and (queue := expected.handler.get(event.tool)):
            call = expected.runs[event.run] = queue.popleft()
            call.handler_started_at = event.at
            _use_page_time(call, event.at)

    def handler_aborted(self, event: ev.HandlerAborted) -> None:
        if call := self._expected[event.frame].runs.get(event.run):
            call.aborted_at, call.cancel_sequence = event.at, call.cancel_sequence or self._timeline.sequence

    def handler_settled(self, event: ev.HandlerSettled) -> None:
        if call := self._expected[event.frame].runs.pop(event.run, None):
            call.settled = event
            if call.cancel_sequence:
                call.end_sequence = self._timeline.sequence
            if call.by_page and call.ended_at is not None and call.aborted_at is None:
                call.ended_at = min(call.ended_at, event.at)

    def cancel_requested(self, event: ev.CancelRequested) -> None:
        if call := self.by_number.get(event.call):
            call.cancel_request = event

    def cancel_stalled(self, event: ev.CancelStalled) -> None:
        if call := self.by_number.get(event.call):
            call.cancel_stalled = True

    def script_stopped(self, event: ev.ScriptStopped) -> None:
        for call in self.open:
            if call.document.frame == event.frame and (call.activated_at is None or call.cancel_request):
                call.related_events += (event,)
            call.cancel_stalled = False

    def screenshot_taken(self, event: ev.ScreenshotTaken) -> None:
        self._last_screenshot = self._last_screenshot if event.jpeg is None else event.jpeg
        if call := self.by_number.get(event.call):
            call.screenshots += ((event.moment, self._last_screenshot),)

    def note_added(self, event: ev.NoteAdded) -> None:
        if event.call is not None and (call := self.by_number.get(event.call)):
            call.notes += (event.text,)
        else:
            self._timeline.add(Notice(event.at, event))

    def add_to_open_calls(self, tab: Tab, event: ev.Event) -> None:
        """Make the event part of the lifecycle of each open call in the tab."""
        for call in self.open:
            if call.document.tab is tab and len(call.related_events) < _MAX_RELATED_EVENTS:
                call.related_events += (event,)

    def documents_unloaded(
        self, documents: Iterable[Document], reason: UnloadReason, at: float, navigated_frame: str
    ) -> None:
        """End their calls. If a frame navigated itself, its calls stay open: the browser may still answer them."""
        frames = {document.frame for document in documents}
        for frame in frames:
            for call in self._expected.pop(frame, _Expected()).runs.values():
                call.document_gone = True
        for call in [call for call in self.open if call.document.frame in frames]:
            if call.document.frame == navigated_frame:
                call.navigating = True
            else:
                self._interrupt(call, reason, at)

    def document_parsed(self, event: ev.DocumentParsed) -> None:
        for call in [call for call in self.open if call.navigating and call.document.frame == event.frame]:
            self._interrupt(call, "navigation", event.at)

    def _open_call(self, number: int) -> Call | None:
        call = self.by_number.get(number)
        return call if call and call.is_open else None

    def _begin(self, event: ev.CallRequested | ev.ToolInvoked, caller: ev.Caller, polyfill: bool = False) -> Call:
        document = self._documents[event.frame]
        tool = document.tools.get(tool_key(event.tool, polyfill))
        call = Call(self.next_number, document, event.tool, tool, event.at, caller)
        self.next_number += 1
        self.calls.append(call)
        self.open[call] = None
        self.by_number.setdefault(call.number, call)
        self._timeline.add(call)
        return call

    def _interrupt(self, call: Call, reason: str, at: float) -> None:
        call.reason = reason
        self._end(call, "interrupted", at)

    def _end(self, call: Call, outcome: Outcome, at: float) -> None:
        call.outcome, call.ended_at, call.end_sequence = outcome, at, self._timeline.sequence
        if outcome == "cancelled" and call.reason is None and _cancel_cause(call) == FORM_INVOKED_AGAIN:
            call.reason = FORM_INVOKED_AGAIN
        self.open.pop(call, None)


def _cancel_cause(call: Call) -> ev.CancelCause | None:
    return call.cancel_request.cause if call.cancel_request else None


def _cancelled(call: Call) -> Outcome:
    return "timed_out" if _cancel_cause(call) == "timeout" else "cancelled"


def _use_page_time(call: Call, at: float) -> None:
    """Date the page's own call by the page's clock. The protocol has no timestamps, and lags in a burst."""
    if call.by_page and at < call.at:
        call.at = at
