"""Follows each call from its events to its one outcome."""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from webmcp_inspector.model import events as ev
from webmcp_inspector.model.calls import SCRIPT_STOPPED, Call, Outcome
from webmcp_inspector.model.entries import Entry
from webmcp_inspector.model.envelopes import returned_error
from webmcp_inspector.model.pages import Document, Tab, slot_of

FORM_INVOKED_AGAIN = "form invoked again"
# Chromium's wording for the one early failure that comes after the form has changed hands.
_VALIDATION_FAILED = "Form validation failed"
# And for a form call that its caller cancelled, which fires toolcancel as a script call's cancel does.
_CANCELLED_BY_CALLER = "abort signal"

_MAX_EXTRAS = 200

Queues = defaultdict[str, deque[Call]]


@dataclass(slots=True)
class _Expected:
    """Calls of one document whose page events are still to come, by tool name.

    Page events carry no call id. But Chromium runs a handler and fires `toolactivated` once for every
    invocation, and `toolcancel` once for every cancel by a caller, in the order in which it reports
    those. So the oldest call in line is the right one.
    """

    handler: Queues = field(default_factory=lambda: defaultdict(deque))
    activation: Queues = field(default_factory=lambda: defaultdict(deque))
    cancel: Queues = field(default_factory=lambda: defaultdict(deque))
    runs: dict[int, Call] = field(default_factory=dict)
    form_holder: dict[str, Call] = field(default_factory=dict)
    displaced: dict[Call, Call] = field(default_factory=dict)


class CallTracker:
    def __init__(self, documents: dict[str, Document], timeline: list[Entry]) -> None:
        self.calls: list[Call] = []
        self.next_number = 0
        self.open: dict[Call, None] = {}
        self._documents = documents
        self._timeline = timeline
        # By the numbers in events, which differ from the calls' own only after a damaged line of a capture.
        self.numbered: dict[int, Call] = {}
        self._last_picture: Any = ""
        self.by_invocation: dict[str, Call] = {}
        self._expected: defaultdict[str, _Expected] = defaultdict(_Expected)

    def awaits_page_events(self, call: Call) -> bool:
        """The page's reports can come a moment after the browser's answer."""
        expected = self._expected.get(call.document.frame)
        if expected is None or not call.answered:
            return False
        lines = [expected.activation, expected.cancel, *([expected.handler] if call.document.probed else [])]
        unsettled = call.verdict is None and call.handler_started_at is not None and call.settled is None
        return (unsettled and not call.out_of_sight) or any(call in line.get(call.name, ()) for line in lines)

    def forget_ended(self) -> None:
        self.calls[:] = self.open
        self._timeline[:] = self.open
        self.numbered.clear()
        self.by_invocation.clear()
        for row, call in enumerate(self.open, 1):
            call.first_row, call.cancel_row = row, None
            self.numbered[call.number] = self.by_invocation[call.invocation or ""] = call

    def runs(self) -> dict[Call, int]:
        """The probe's number for each handler that has not settled."""
        return {call: run for expected in self._expected.values() for run, call in expected.runs.items()}

    def counted(self, event: ev.CallsCounted) -> None:
        self.next_number = event.next

    def requested(self, event: ev.CallRequested) -> None:
        call = self.numbered[event.call] = self._begin(event.frame, event.tool, event.at, event.polyfill)
        call.sent = event.input

    def accepted(self, event: ev.CallAccepted) -> None:
        if (call := self.numbered.get(event.call)) is None:
            return
        call.invocation = event.invocation
        self.by_invocation[event.invocation] = call

    def refused(self, event: ev.CallRefused) -> None:
        if (call := self.numbered.get(event.call)) and call.is_open:
            call.error = ev.Thrown(event.message)
            self._end(call, "failed", event.at)

    def invoked(self, event: ev.ToolInvoked) -> None:
        call = self.by_invocation.get(event.invocation)
        if call is None:
            if event.frame not in self._documents:
                return
            call = self.by_invocation[event.invocation] = self._begin(event.frame, event.tool, event.at)
            call.invocation = event.invocation
        call.input_text = event.input_text
        expected = self._expected[event.frame]
        expected.activation[event.tool].append(call)
        if not call.is_form:
            expected.handler[event.tool].append(call)
            return
        # The browser forgets the form's earlier call, and cancelling that one would crash the renderer.
        earlier = expected.form_holder.get(event.tool)
        expected.form_holder[event.tool] = call
        if earlier and earlier.is_open:
            expected.displaced[call] = earlier
            self._interrupt(earlier, FORM_INVOKED_AGAIN, event.at)

    def responded(self, event: ev.ToolResponded) -> None:
        call = self.by_invocation.get(event.invocation)
        if call is None:
            return
        if call.answered:
            call.extras += (event,)
            return
        call.answered = True
        if call.outcome == "interrupted":
            # The browser's word beats our conclusion, as when a page returns from the back/forward cache.
            call.extras += (ev.CallAbandoned(call.ended_at or event.at, call.number, call.reason or ""),)
            call.reason = None
        ended_at = event.at
        if call.sent is None and call.settled and event.status != "Canceled":
            ended_at = min(ended_at, call.settled.at)
        self._end(call, self._read_response(call, event), ended_at)

    def _read_response(self, call: Call, event: ev.ToolResponded) -> Outcome:
        request = call.cancel_request
        timed_out = request is not None and request.cause == "timeout"
        if event.status == "Completed":
            output = call.held_output = event.output
            call.size = event.size
            if (message := output.error if type(output) is ev.Stored else returned_error(output)) is None:
                return "completed"
            call.error = ev.Thrown(message)
            return "returned_error"
        was_stopped = call.settled is None and any(isinstance(extra, ev.ScriptStopped) for extra in call.extras)
        if event.status == "Canceled":
            call.cancel_row = call.cancel_row or len(self._timeline)
            if event.error_text and _CANCELLED_BY_CALLER not in event.error_text:
                call.reason = event.error_text
            elif call.input_text is not None:  # A polyfill's call has none, and no toolcancel.
                self._expected[call.document.frame].cancel[call.name].append(call)
                if request and request.cause == FORM_INVOKED_AGAIN:
                    call.reason = FORM_INVOKED_AGAIN
            call.reason = SCRIPT_STOPPED if was_stopped else call.reason
            return "timed_out" if timed_out else "cancelled"
        if was_stopped:
            call.reason, call.handler_started_at = SCRIPT_STOPPED, None
            return "timed_out" if timed_out else "cancelled"
        call.error = event.thrown or ev.Thrown(event.error_text or "The browser gave no reason.")
        if call.is_form and call.activated_at is None:
            self._return_form(call, event.error_text)
        return "failed"

    def _return_form(self, call: Call, error_text: str) -> None:
        """A call that fails while its input is checked never took the form from the earlier one."""
        expected = self._expected[call.document.frame]
        earlier = expected.displaced.pop(call, None)
        if earlier and not earlier.answered and not call.submitted and _VALIDATION_FAILED not in error_text:
            earlier.outcome = earlier.ended_at = earlier.reason = earlier.last_row = None
            expected.form_holder[call.name] = earlier
            self.open[earlier] = None

    def activated(self, event: ev.ToolActivatedFired) -> Call | None:
        expected = self._expected[event.frame]
        if not (line := expected.activation.get(event.tool)):
            return None
        call = line.popleft()
        call.activated_at = event.at
        if call.is_form:
            expected.displaced.pop(call, None)
            if call.outcome == "failed" and call.ended_at is not None:
                call.ended_at = min(call.ended_at, event.at)
        self._seen_in_page(call, event.at)
        return call

    def cancel_fired(self, event: ev.ToolCancelFired) -> Call | None:
        if not (line := self._expected[event.frame].cancel.get(event.tool)):
            self._doubt(event.frame, event.tool)
            return None
        call = line.popleft()
        call.cancel_fired_at = event.at
        call.ended_at = min(event.at, call.ended_at or event.at)
        return call

    def _doubt(self, frame: str, tool: str) -> None:
        """An event fits no call that we know, so one from before we joined is mixed in with ours."""
        for call in self._expected[frame].activation.get(tool, ()):
            call.events_uncertain = True

    def form_submitted(self, event: ev.FormSubmitted) -> None:
        if call := self._expected[event.frame].form_holder.get(event.tool):
            call.submitted = True
            call.extras += (event,)
            if event.elsewhere and call.is_open:
                self._interrupt(call, "form submitted to another tab or frame", event.at)

    def handler_started(self, event: ev.HandlerStarted) -> None:
        expected = self._expected[event.frame]
        if event.run not in expected.runs and (line := expected.handler.get(event.tool)):
            call = expected.runs[event.run] = line.popleft()
            call.handler_started_at = event.at
            self._seen_in_page(call, event.at)

    def handler_aborted(self, event: ev.HandlerAborted) -> None:
        if call := self._expected[event.frame].runs.get(event.run):
            call.aborted_at, call.cancel_row = event.at, call.cancel_row or len(self._timeline)

    def handler_settled(self, event: ev.HandlerSettled) -> None:
        if call := self._expected[event.frame].runs.pop(event.run, None):
            call.settled = event
            if call.cancel_row:
                call.last_row, call.search_text = len(self._timeline), None
            if call.sent is None and call.ended_at is not None and call.aborted_at is None:
                call.ended_at = min(call.ended_at, event.at)

    def cancel_requested(self, event: ev.CancelRequested) -> None:
        self.numbered[event.call].cancel_request = event

    def cancel_stalled(self, event: ev.CancelStalled) -> None:
        self.numbered[event.call].stalled = True

    def script_stopped(self, event: ev.ScriptStopped) -> None:
        for call in self.open:
            if call.document.frame == event.frame and (call.activated_at is None or call.cancel_request):
                call.extras += (event,)
            call.stalled = False

    def abandoned(self, event: ev.CallAbandoned) -> None:
        if (call := self.numbered.get(event.call)) and call.is_open:
            timed_out = call.cancel_request is not None and call.cancel_request.cause == "timeout"
            call.reason = event.reason
            self._end(call, "timed_out" if timed_out else "interrupted", event.at)

    def pictured(self, event: ev.Pictured) -> None:
        self._last_picture = self._last_picture if event.jpeg is None else event.jpeg
        self.numbered[event.call].pictures += ((event.moment, self._last_picture),)

    def note_in_tab(self, tab: Tab, event: ev.Event) -> None:
        for call in self.open:
            if call.document.tab is tab and len(call.extras) < _MAX_EXTRAS:
                call.extras += (event,)

    def documents_left(self, documents: Iterable[Document], reason: str, at: float, may_answer: str = "") -> None:
        """End their calls. Those of the frame `may_answer` can still get the new document as their result."""
        frames = {document.frame for document in documents}
        for frame in frames:
            for call in self._expected.pop(frame, _Expected()).runs.values():
                call.out_of_sight = True
        for call in [call for call in self.open if call.document.frame in frames]:
            if call.document.frame == may_answer:
                call.navigating = True
            else:
                self._interrupt(call, reason, at)

    def document_parsed(self, event: ev.DocumentParsed) -> None:
        for call in [call for call in self.open if call.navigating and call.document.frame == event.frame]:
            self._interrupt(call, "navigation", event.at)

    def _begin(self, frame: str, name: str, at: float, polyfill: bool = False) -> Call:
        document = self._documents[frame]
        call = Call(self.next_number, document, name, document.tools.get(slot_of(name, polyfill)), at, None)
        self.next_number += 1
        self.calls.append(call)
        self.open[call] = None
        self.numbered.setdefault(call.number, call)
        self._timeline.append(call)
        call.first_row = len(self._timeline)
        return call

    def _seen_in_page(self, call: Call, at: float) -> None:
        # The protocol has no timestamps and lags in a burst, so the page's clock knows better.
        if call.sent is None and at < call.at:
            call.at = at

    def _interrupt(self, call: Call, reason: str, at: float) -> None:
        call.reason = reason
        self._end(call, "interrupted", at)

    def _end(self, call: Call, outcome: Outcome, at: float) -> None:
        call.outcome, call.ended_at, call.last_row, call.search_text = outcome, at, len(self._timeline), None
        self.open.pop(call, None)
