"""The lifecycle of one call, as a list of milestones. Each stands for an event that was really seen."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from webmcp_inspector import jsontext
from webmcp_inspector.model import Call, State, events as ev
from webmcp_inspector.views import wording

_MAX_TOOLCHANGES = 100
_CANCEL_CAUSES = {
    "asked": "Cancel sent from the inspector",
    "timeout": "The time limit passed",
    "form invoked again": "Cancel sent, because the form is called again",
}


class Milestone(NamedTuple):
    """One line of a call's lifecycle."""

    at: float
    type: str
    text: str


def milestones(state: State, call: Call) -> list[Milestone]:
    """Return the milestones in order, with times counted from the call's start."""
    invoked = Milestone(call.at, "invoked", f"Called {wording.CALLERS[call.caller]}")
    found = [invoked, *_own_milestones(call), *_toolchanges(state, call)]
    found[1:] = sorted(found[1:], key=lambda milestone: milestone.at)
    return [milestone._replace(at=max(0.0, milestone.at - call.at)) for milestone in found]


def _own_milestones(call: Call) -> Iterator[Milestone]:
    """Yield them in the order that applies when two have the same time."""
    failed_at_once = call.is_form and call.outcome == "failed" and (call.ended_at or 0) <= (call.activated_at or 0)
    if call.handler_started_at is not None:
        yield Milestone(call.handler_started_at, "handler_started", "Handler started")
    if failed_at_once:
        yield from _ending(call)
    if call.activated_at is not None:
        yield Milestone(call.activated_at, "toolactivated", "toolactivated")
    if request := call.cancel_request:
        yield Milestone(request.at, "cancel_requested", _CANCEL_CAUSES[request.cause])
    if call.aborted_at is not None:
        yield Milestone(call.aborted_at, "signal_aborted", "The handler's signal aborted")
    if call.settled:
        yield Milestone(call.settled.at, "handler_settled", f"Handler {wording.handler_result(call.settled)}")
    yield from filter(None, map(_related_milestone, call.related_events))
    if not failed_at_once:
        yield from _ending(call)
    if call.cancel_fired_at is not None:
        yield Milestone(call.cancel_fired_at, "toolcancel", "toolcancel")


def _ending(call: Call) -> Iterator[Milestone]:
    if call.ended_at is None:
        return
    if call.answered:
        texts = {"failed": "Agent told that the call failed", "completed": "Agent got the result"}
        texts["returned_error"] = "Agent got the result, which reports an error"
        yield Milestone(call.ended_at, "responded", texts.get(call.outcome or "", "Agent told “cancelled”"))
    elif call.withdrawn:
        yield Milestone(call.ended_at, "withdrawn", "Removed from the queue, and never sent")
    elif call.outcome == "failed":
        yield Milestone(call.ended_at, "refused", "The browser refused the call")
    else:
        yield Milestone(call.ended_at, "abandoned", f"No answer: {call.reason}")


def _related_milestone(event: ev.Event) -> Milestone | None:
    match event:
        case ev.DialogOpened():
            return Milestone(event.at, "dialog_opened", f"{event.kind} dialog: {event.message[:200]}")
        case ev.DialogClosed():
            answer = "accepted" if event.accepted else "dismissed"
            return Milestone(event.at, f"dialog_{answer}", f"Dialog {answer}")
        case ev.PageTouched():
            return Milestone(event.at, "person_acted", "The person acted in the page")
        case ev.FormSubmitted():
            return Milestone(event.at, "form_submitted", "Form submitted")
        case ev.ScriptStopped():
            return Milestone(event.at, "script_stopped", "Script stopped from the inspector")
        case ev.CallAbandoned():
            return Milestone(event.at, "abandoned", f"Seemed lost: {event.reason}")
        case ev.ToolResponded():
            response = event.error_text or jsontext.preview(ev.load_value(event.output), 120)
            return Milestone(event.at, "second_response", f"A second response followed the navigation: {response}")
    return None


def _toolchanges(state: State, call: Call) -> Iterator[Milestone]:
    ends = [at for at in (call.ended_at, call.settled.at if call.settled else None) if at is not None]
    first = bisect_left(state.toolchanges, call.at, key=lambda event: event.at)
    for event in state.toolchanges[first : first + _MAX_TOOLCHANGES]:
        if event.frame == call.document.frame and (call.is_open or event.at <= max(ends)):
            yield Milestone(event.at, "toolchange", "toolchange" + (f" × {event.count:,}" if event.count > 1 else ""))
