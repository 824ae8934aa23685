"""What a person should know about a call beyond its outcome."""

import math
import re
from typing import NamedTuple

from webmcp_inspector import jsontext
from webmcp_inspector.model import Call
from webmcp_inspector.model.timeline import GROUPING_MS
from webmcp_inspector.views.wording import duration, handler_result, removal_text

_TOO_LONG_FOR_A_DOUBLE = re.compile(r"(?<![\w.\"])\d{16}")


class Remark(NamedTuple):
    """Something about a call's result that its outcome does not say."""

    headline: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.headline} {self.detail}".strip()


def remarks(call: Call) -> list[Remark]:
    found = [_on_status(call), _on_cancel(call), _on_handler_result(call), _on_input(call), _on_removal(call)]
    if call.events_uncertain:
        detail = "They carry no call id, and a call from before the inspector attached overlapped this one."
        found.append(Remark("Its page events may belong to another call.", detail))
    return [remark for remark in found if remark]


def _on_status(call: Call) -> Remark | None:
    if call.waiting_for == "dialog":
        return Remark("The page shows a dialog.", "Nothing in it runs until you answer.")
    if call.waiting_for == "review":
        return Remark("The form is filled in.", "Submit it in the page to finish the call, or cancel.")
    if call.is_open and call.cancel_stalled:
        return Remark("A script keeps the page busy,", "so the cancel cannot get through. Stop the script.")
    if call.outcome == "interrupted":
        return Remark(f"No answer can come: {call.reason}.", "The agent is left waiting; nothing was retried.")
    if call.reason:
        return Remark(f"Reason: {call.reason.rstrip('.')}.")
    if call.outcome == "failed" and call.is_polyfill:
        return Remark("This message is the polyfill's.", "Version 2 also reports a result with isError this way.")
    if call.navigating and call.outcome == "completed":
        return Remark("The call navigated.", "Its result is the new page's JSON-LD blocks.")
    return None


def _on_cancel(call: Call) -> Remark | None:
    after = duration(call.settled_after_abort or 0)
    if call.withdrawn:
        return Remark("It was never sent.", "The call was still queued when it was cancelled.")
    if call.verdict == "stopped":
        # So soon after the cancel, a handler that merely finished cannot be told from one that reacted.
        returned = call.settled and not call.settled.threw and call.settled.value_type != "undefined"
        detail = f"It {handler_result(call.settled)}; the agent never sees that." if call.settled and returned else ""
        return Remark(f"The handler stopped in {after}.", detail)
    if call.verdict == "ran_on" and call.settled:
        detail = f"It {handler_result(call.settled)} {after} later; the agent never sees that."
        return Remark("The handler kept running after the cancel.", detail)
    if call.verdict == "still_running":
        return Remark("The handler is still running.", "It has not settled since the cancel.")
    if call.verdict != "unknown" or call.is_form or call.reason:
        return None
    if call.is_polyfill:
        return Remark("The handler was not told.", "This polyfill gives it no signal, so it may run on.")
    why = "Its document is gone." if call.document_gone else "The probe was not watching it."
    return Remark("Whether the handler stopped is unknown.", why)


def _on_handler_result(call: Call) -> Remark | None:
    """Point out where the agent received something else than the handler produced."""
    settled = call.settled
    if settled is None or call.outcome not in ("completed", "returned_error", "failed"):
        return None
    headline = f"The handler {handler_result(settled)}."
    if settled.threw:
        return Remark(headline, "The agent is told only that the call failed; it never sees this.")
    if call.outcome == "failed":
        return Remark(headline, "The browser could not hand that to the agent.")
    if settled.preview is None or settled.value_type in ("number", "boolean", "null"):
        return None
    if settled.value_type == "string" and isinstance(call.output, str) and settled.preview != '""':
        return None
    if settled.value_type in ("string", "bigint") and _TOO_LONG_FOR_A_DOUBLE.search(settled.preview):
        return Remark(headline, "The agent gets those digits, but they may reach the inspector rounded.")
    return Remark(headline, f"The agent received {jsontext.preview(call.output, 200)}.")


def _on_input(call: Call) -> Remark | None:
    if call.by_page or call.input_text is None or jsontext.equal(call.sent_input, call.received_input):
        return None
    return Remark("The browser altered the input.", f"The page got {jsontext.preview(call.received_input, 200)}.")


def _on_removal(call: Call) -> Remark | None:
    if call.tool is None or call.tool.removed_at is None or call.outcome == "interrupted" or call.navigating:
        return None
    outlived = call.at < call.tool.removed_at < (call.ended_at or math.inf) - GROUPING_MS
    return Remark("The call outlived its tool.", f"{removal_text(call.tool)}.") if outlived else None
