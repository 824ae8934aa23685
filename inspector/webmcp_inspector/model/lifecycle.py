"""The story of one call, step by step. A step exists only if its event was seen."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from webmcp_inspector.model import events as ev
from webmcp_inspector.model import jsontext, wording
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.state import State

PAGE_EVENTS = ("toolchange", "toolactivated", "toolcancel")
_MAX_TOOLCHANGES = 100
_CANCEL_CAUSES = {
    "asked": "Cancel sent from the inspector",
    "timeout": "The time limit passed",
    "form invoked again": "Cancel sent, because the form is called again",
}


class Step(NamedTuple):
    at: float
    type: str
    text: str


def steps(state: State, call: Call) -> list[Step]:
    """In order, with times from the call's start."""
    caller = "from the inspector" if call.sent is not None else "by the page or another client"
    found = [Step(call.at, "invoked", f"Called {caller}"), *_own_steps(call), *_toolchanges(state, call)]
    found[1:] = sorted(found[1:], key=lambda step: step.at)
    return [step._replace(at=max(0.0, step.at - call.at)) for step in found]


def _own_steps(call: Call) -> Iterator[Step]:
    """In the order that holds when two have the same time."""
    failed_at_once = call.is_form and call.outcome == "failed" and (call.ended_at or 0) <= (call.activated_at or 0)
    if call.handler_started_at is not None:
        yield Step(call.handler_started_at, "handler_started", "Handler started")
    if failed_at_once:
        yield from _ending(call)
    if call.activated_at is not None:
        yield Step(call.activated_at, "toolactivated", "toolactivated")
    if request := call.cancel_request:
        yield Step(request.at, "cancel_requested", _CANCEL_CAUSES[request.cause])
    if call.aborted_at is not None:
        yield Step(call.aborted_at, "signal_aborted", "The handler's signal aborted")
    if call.settled:
        yield Step(call.settled.at, "handler_settled", f"Handler {wording.handler_result(call.settled)}")
    yield from filter(None, map(_extra, call.extras))
    if not failed_at_once:
        yield from _ending(call)
    if call.cancel_fired_at is not None:
        yield Step(call.cancel_fired_at, "toolcancel", "toolcancel")


def _ending(call: Call) -> Iterator[Step]:
    if call.ended_at is None:
        return
    if call.answered:
        told = {"failed": "Agent told that the call failed", "completed": "Agent got the result"}
        told["returned_error"] = "Agent got the result, which reports an error"
        yield Step(call.ended_at, "responded", told.get(call.outcome or "", "Agent told “cancelled”"))
    elif call.outcome == "failed":
        yield Step(call.ended_at, "refused", "The browser refused the call")
    else:
        yield Step(call.ended_at, "abandoned", f"No answer: {call.reason}")


def _extra(event: ev.Event) -> Step | None:
    match event:
        case ev.DialogOpened():
            return Step(event.at, "dialog_opened", f"{event.kind} dialog: {event.message[:200]}")
        case ev.DialogClosed():
            answer = "accepted" if event.accepted else "dismissed"
            return Step(event.at, f"dialog_{answer}", f"Dialog {answer}")
        case ev.PageTouched():
            return Step(event.at, "person_acted", "The person acted in the page")
        case ev.FormSubmitted():
            return Step(event.at, "form_submitted", "Form submitted")
        case ev.ScriptStopped():
            return Step(event.at, "script_stopped", "Script stopped from the inspector")
        case ev.CallAbandoned():
            return Step(event.at, "abandoned", f"Seemed lost: {event.reason}")
        case ev.ToolResponded():
            said = event.error_text or jsontext.preview(ev.loaded(event.output), 120)
            return Step(event.at, "second_response", f"A second response followed the navigation: {said}")
    return None


def _toolchanges(state: State, call: Call) -> Iterator[Step]:
    ends = [at for at in (call.ended_at, call.settled.at if call.settled else None) if at is not None]
    first = bisect_left(state.toolchanges, call.at, key=lambda event: event.at)
    for event in state.toolchanges[first : first + _MAX_TOOLCHANGES]:
        if event.frame == call.document.frame and (call.is_open or event.at <= max(ends)):
            yield Step(event.at, "toolchange", "toolchange" + (f" × {event.count:,}" if event.count > 1 else ""))
