"""One call as a sequence of arrows, each from an event that really happened."""

from typing import Literal, NamedTuple

from webmcp_inspector import jsontext
from webmcp_inspector.model import Call, State
from webmcp_inspector.views import wording
from webmcp_inspector.views.lifecycle import Milestone, milestones

Party = Literal["Caller", "Browser", "Page", "Person"]
PARTIES: tuple[Party, ...] = ("Caller", "Browser", "Page", "Person")


class Arrow(NamedTuple):
    """One message in a sequence diagram."""

    sender: Party
    receiver: Party
    label: str
    sentence: str
    # True if it never arrives, or arrives too late to matter.
    lost: bool = False
    # The milliseconds since the call began.
    at: float = 0


# For most types of milestone, the sender, the receiver, the label and the sentence are always the same.
_PLAIN: dict[str, tuple[Party, Party, str, str]] = {
    "handler_started": ("Browser", "Page", "execute(input, {signal})", "The browser runs the tool's handler."),
    "toolactivated": ("Browser", "Page", "toolactivated", "The browser tells the page that its tool is in use."),
    "toolchange": ("Browser", "Page", "toolchange", "The set of tools has changed, and the browser tells the page so."),
    "toolcancel": ("Browser", "Page", "toolcancel", "The page is told that a call was cancelled, but not which."),
    "cancel_requested": ("Caller", "Browser", "cancel", "The caller asks for the call to stop."),
    "signal_aborted": ("Browser", "Page", "signal aborts", "The signal aborts. It is up to the handler to notice."),
    "dialog_opened": ("Page", "Person", "dialog", "The page shows a dialog, and is blocked until it is answered."),
    "dialog_accepted": ("Person", "Page", "OK", "The dialog is accepted."),
    "dialog_dismissed": ("Person", "Page", "Cancel", "The dialog is dismissed."),
    "person_acted": ("Person", "Page", "click or Enter", "The person acts in the page while the call is open."),
    "script_stopped": ("Caller", "Page", "stop the script", "The inspector ends a script that would not yield."),
    "refused": ("Browser", "Caller", "refused", "The browser refuses the call, and the page hears nothing of it."),
    "withdrawn": ("Caller", "Browser", "never sent", "The call was still queued, so it is never sent."),
    "second_response": ("Browser", "Caller", "second response", "The page navigated, and the browser answers again."),
}


def arrows_of(state: State, call: Call) -> list[Arrow]:
    return [_arrow(milestone, call)._replace(at=milestone.at) for milestone in milestones(state, call)]


def _arrow(milestone: Milestone, call: Call) -> Arrow:
    settled, tool = call.settled, call.tool
    if plain := _PLAIN.get(milestone.type):
        return Arrow(*plain, lost=milestone.type in ("withdrawn", "second_response"))
    if milestone.type == "invoked":
        who = "The page, or another client," if call.by_page else "The inspector, acting as an agent,"
        return Arrow("Caller", "Browser", call.name, f"{who} asks the browser to call {call.name[:60]}.")
    if milestone.type == "form_submitted" and tool and tool.needs_review:
        return Arrow("Person", "Page", "submit", "The form that the browser filled in is submitted.")
    if milestone.type == "form_submitted":
        return Arrow("Browser", "Page", "fill and submit", "The browser fills in the form and submits it.")
    if milestone.type == "handler_settled" and settled:
        label = "throws" if settled.threw else "returns"
        if call.verdict == "stopped":
            return Arrow("Page", "Browser", "stops", "The handler notices the abort and stops.")
        late = " The call is over, so nobody receives that." if call.verdict else ""
        return Arrow("Page", "Browser", label, f"The handler {wording.handler_result(settled, 60)}.{late}", bool(late))
    if milestone.type == "abandoned":
        return Arrow("Browser", "Caller", "no answer", f"No answer comes: {milestone.text.partition(': ')[2]}.", True)
    if call.has_output:
        kind = "the result" if call.outcome == "completed" else "a result that reports an error"
        return Arrow("Browser", "Caller", "result", f"The caller gets {kind}: {jsontext.preview(call.output, 60)}")
    if call.outcome == "failed":
        return Arrow("Browser", "Caller", "failed", "The caller is told that the call failed.")
    sentence = "The caller is told that the call is cancelled, whatever the page does next."
    return Arrow("Browser", "Caller", "cancelled", sentence)
