"""One call as a sequence of arrows, each from an event that really happened."""

from typing import Literal, NamedTuple

from webmcp_inspector.model import jsontext, wording
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.lifecycle import Step, steps
from webmcp_inspector.model.state import State

Party = Literal["Caller", "Browser", "Page", "Person"]
PARTIES: tuple[Party, ...] = ("Caller", "Browser", "Page", "Person")


class Arrow(NamedTuple):
    sender: Party
    receiver: Party
    label: str
    sentence: str
    # It never arrives, or arrives too late to matter.
    lost: bool = False
    # From the call's start.
    at: float = 0


_PLAIN = {
    "handler_started": Arrow(
        "Browser",
        "Page",
        "execute(input, {signal})",
        "The browser runs the tool's handler, with the input and a signal.",
    ),
    "toolactivated": Arrow(
        "Browser", "Page", "toolactivated", "The browser tells the page that one of its tools is in use."
    ),
    "toolchange": Arrow(
        "Browser", "Page", "toolchange", "The set of tools has changed, and the browser tells the page so."
    ),
    "toolcancel": Arrow(
        "Browser", "Page", "toolcancel", "The browser tells the page that a call was cancelled, but not which."
    ),
    "cancel_requested": Arrow("Caller", "Browser", "cancel", "The caller asks for the call to stop."),
    "signal_aborted": Arrow(
        "Browser", "Page", "signal aborts", "The call's signal aborts. It is up to the handler to notice."
    ),
    "dialog_opened": Arrow(
        "Page", "Person", "dialog", "The page shows a dialog, and stands still until it is answered."
    ),
    "dialog_accepted": Arrow("Person", "Page", "OK", "The dialog is accepted."),
    "dialog_dismissed": Arrow("Person", "Page", "Cancel", "The dialog is dismissed."),
    "person_acted": Arrow("Person", "Page", "click or Enter", "The person acts in the page while the call is open."),
    "script_stopped": Arrow("Caller", "Page", "stop the script", "The inspector ends a script that would not yield."),
    "refused": Arrow("Browser", "Caller", "refused", "The browser refuses the call, and the page hears nothing of it."),
    "second_response": Arrow(
        "Browser", "Caller", "second response", "The page navigated, and the browser answers once more.", True
    ),
}


def arrows_of(state: State, call: Call) -> list[Arrow]:
    return [(_PLAIN.get(step.type) or _arrow(step, call))._replace(at=step.at) for step in steps(state, call)]


def _arrow(step: Step, call: Call) -> Arrow:
    settled, tool = call.settled, call.tool
    if step.type == "invoked":
        who = "The inspector, acting as an agent," if call.sent is not None else "The page, or another client,"
        return Arrow("Caller", "Browser", call.name, f"{who} asks the browser to call {call.name[:60]}.")
    if step.type == "form_submitted" and tool and tool.needs_review:
        return Arrow("Person", "Page", "submit", "The form that the browser filled in is submitted.")
    if step.type == "form_submitted":
        return Arrow("Browser", "Page", "fill and submit", "The browser fills in the form and submits it.")
    if step.type == "handler_settled" and settled:
        label = "throws" if settled.threw else "returns"
        if call.verdict == "stopped":
            return Arrow("Page", "Browser", "stops", "The handler notices the abort and stops.")
        late = " The call is over, so nobody receives that." if call.verdict else ""
        return Arrow("Page", "Browser", label, f"The handler {wording.handler_result(settled, 60)}.{late}", bool(late))
    if step.type == "abandoned":
        return Arrow("Browser", "Caller", "no answer", f"No answer comes: {step.text.partition(': ')[2]}.", True)
    if call.has_output:
        kind = "the result" if call.outcome == "completed" else "a result that reports an error"
        return Arrow("Browser", "Caller", "result", f"The caller gets {kind}: {jsontext.preview(call.output, 60)}")
    if call.outcome == "failed":
        return Arrow("Browser", "Caller", "failed", "The caller is told that the call failed.")
    return Arrow(
        "Browser", "Caller", "cancelled", "The caller is told that the call is cancelled, whatever the page does next."
    )
