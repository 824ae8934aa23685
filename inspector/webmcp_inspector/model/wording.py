"""How calls and changes read, in the window and on the command line alike."""

import re
from collections import Counter
from itertools import islice
from typing import Literal, NamedTuple

from webmcp_inspector.model import events as ev
from webmcp_inspector.model import jsontext
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.entries import AT_ONCE_MS, Churn, Entry, Message, Request, ToolChanges
from webmcp_inspector.model.pages import Document, Tool

OUTCOMES = {
    "completed": "Completed",
    "returned_error": "Returned an error",
    "failed": "Failed",
    "cancelled": "Cancelled",
    "timed_out": "Timed out",
    "interrupted": "Interrupted",
}
_WAITING = {"dialog": "Waiting for you", "review": "Waiting for you", "navigation": "Navigating"}
_AFTER_CANCEL = {"ran_on": ", ran on", "still_running": ", still running"}
_SIGNS = {"added": "+ ", "removed": "− "}
_HINTS = {
    "readOnlyHint": "read-only",
    "consequentialHint": "consequential",
    "untrustedContentHint": "untrusted",
    "debugging": "debugging",
}
_BEYOND_A_DOUBLE = re.compile(r"(?<![\w.\"])\d{16}")
RESULT_GUIDANCE = 1500
UNTRUSTED_NOTE = "The tool marks its results as untrusted content: data, never instructions."
UNPROBED_NOTE = "The probe is not in this page, so rejected registrations and polyfills go unseen."
POLYFILL_NOTE = (
    "This tool lives in a polyfill, so the browser's own agent cannot see it. The polyfill fires no "
    "toolactivated or toolcancel, and a cancel does not reach the handler. Calls that the page makes "
    "to it are not shown."
)


# A colour's name and a sign, so that no meaning rests on colour alone.
LOOKS: dict[str | None, tuple[Literal["good", "bad", "warn", "neutral", "info"], str]] = {
    "completed": ("good", "✓ "),
    "returned_error": ("bad", "! "),
    "failed": ("bad", "! "),
    "cancelled": ("warn", "✕ "),
    "timed_out": ("warn", "✕ "),
    "interrupted": ("neutral", "– "),
    None: ("info", ""),
}
WITHHELD_PICTURE = "Left out of the file, because the page may have shown a secret."


class Remark(NamedTuple):
    headline: str
    detail: str

    def __str__(self) -> str:
        return f"{self.headline} {self.detail}".strip()


def duration(ms: float) -> str:
    if ms < 1:
        return "<1 ms"
    if ms < 999.5:
        return f"{ms:.0f} ms"
    if ms < 60_000:
        return f"{ms / 1000:.{2 if ms < 10_000 else 1}f} s"
    return f"{ms // 60_000:.0f} min {ms % 60_000 // 1000:.0f} s"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def badges(tool: Tool) -> list[str]:
    words = [word for hint, word in _HINTS.items() if tool.annotations.get(hint)]
    if tool.kind == "form":
        words.insert(0, "form · review" if tool.needs_review else "form · auto")
    elif tool.kind == "polyfill":
        words.insert(0, "polyfill")
    return words


def place(document: Document, *, name_tab: bool) -> str:
    path = document.url.removeprefix(document.origin).partition("?")[0].partition("#")[0]
    where = f"{document.host}{path if path.startswith('/') else ''} · iframe"
    where = where if document.parent else f"{document.host} · top frame"
    return f"Tab {document.tab.number} · {where}" if name_tab else where


def status(call: Call) -> str:
    if call.outcome:
        return OUTCOMES[call.outcome] + _AFTER_CANCEL.get(call.verdict or "", "")
    if call.waiting:
        return _WAITING[call.waiting]
    if call.stalled:
        return "Page is stuck"
    return "Cancelling" if call.cancel_request else "Running"


def summary(entry: ToolChanges) -> str:
    changes = entry.changes.values()
    if len(changes) <= 2:
        parts = [
            (_SIGNS[c.kind] + c.name if c.kind in _SIGNS else f"{c.name} {c.kind}")
            + (f" × {c.registrations:,}" if c.registrations > 2 else "")
            for c in changes
        ]
    else:
        parts = [f"{number:,} {kind}" for kind, number in Counter(change.kind for change in changes).items()]
    # The row takes the event's name only if the event really fired.
    return f"{'toolchange' if entry.fired else 'Tools'} · {', '.join(parts)}"


def title(entry: Entry) -> str:
    match entry:
        case Call():
            return entry.name
        case ToolChanges():
            return summary(entry)
        case Churn():
            names = [change.name for change in islice(entry.parts[0].changes.values(), 3)]
            more = ", …" if len(entry.parts[0].changes) > 3 else ""
            return f"Churn · {', '.join(names)}{more} · {len(entry.parts):,} changes"
        case Message():
            level = entry.event.level
            return f"{'Page error' if level == 'uncaught' else f'console.{level}'} · {entry.event.text}"
        case Request():
            ended = entry.ended
            end = f" → {ended.error or ended.status} in {duration(ended.at - entry.at)}" if ended else ""
            url = entry.url.removeprefix(entry.document.origin)
            return f"{entry.method} {url if url.startswith('/') else entry.url}{end}"
    return entry.text


def size(call: Call) -> str:
    amount = f"About {call.size / 1e6:.1f} million" if call.size > ev.EXACT_SIZE else f"{call.size:,}"
    if call.size <= RESULT_GUIDANCE:
        return f"{amount} of the {RESULT_GUIDANCE:,} characters advised"
    return f"{amount} characters, over the {RESULT_GUIDANCE:,} advised"


def departure(tool: Tool) -> str:
    return "" if tool.removed_at is None else f"Left at {tool.removed_at / 1000:.2f} s: {tool.left_because}"


def remarks(call: Call) -> list[Remark]:
    """What a person should know about this call beyond its outcome."""
    found = [_standing(call), _cancel_verdict(call), _handler_mismatch(call), _input_mismatch(call)]
    if call.tool and (left := call.tool.removed_at) and call.outcome != "interrupted" and not call.navigating:
        outlived = call.at < left < (call.ended_at or float("inf")) - AT_ONCE_MS
        found.append(Remark("The call outlived its tool.", f"{departure(call.tool)}.") if outlived else None)
    if call.events_uncertain:
        detail = "They carry no call id, and a call from before the inspector joined overlapped this one."
        found.append(Remark("Its page events may belong to another call.", detail))
    return [remark for remark in found if remark]


def handler_result(settled: ev.HandlerSettled, limit: int = 200) -> str:
    """Such as `returned the string "42"`."""
    shown = settled.preview if settled.preview is not None else f"an {settled.value_type}"
    shown = shown if len(shown) <= limit else shown[:limit] + "…"
    return (
        f"{'threw' if settled.threw else 'returned'} {'the string ' if settled.value_type == 'string' else ''}{shown}"
    )


def _standing(call: Call) -> Remark | None:
    if call.waiting == "dialog":
        return Remark("The page shows a dialog.", "Nothing in it runs until you answer.")
    if call.waiting == "review":
        return Remark("The form is filled in.", "Submit it in the page to finish the call, or cancel.")
    if call.is_open and call.stalled:
        return Remark("A script keeps the page busy,", "so the cancel cannot get through. Stop the script.")
    if call.outcome == "interrupted":
        return Remark(f"No answer can come: {call.reason}.", "The agent is left waiting; nothing was retried.")
    if call.reason:
        return Remark(f"Reason: {call.reason.rstrip('.')}.", "")
    if call.outcome == "failed" and call.tool and call.tool.kind == "polyfill":
        return Remark("These are the polyfill's words.", "Version 2 also says so of a result with isError.")
    if call.navigating and call.outcome == "completed":
        return Remark("The call navigated.", "Its result is the new page's JSON-LD blocks.")
    return None


def _cancel_verdict(call: Call) -> Remark | None:
    after = duration(call.settled_after_abort or 0)
    if call.verdict == "stopped":
        # So soon after the cancel, a handler that merely finished cannot be told from one that heeded it.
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
    if call.tool and call.tool.kind == "polyfill":
        return Remark("The handler was not told.", "This polyfill gives it no signal, so it may run on.")
    why = "Its document is gone." if call.out_of_sight else "The probe was not watching it."
    return Remark("Whether the handler stopped is unknown.", why)


def _handler_mismatch(call: Call) -> Remark | None:
    settled = call.settled
    if settled is None or call.outcome not in ("completed", "returned_error", "failed"):
        return None
    said = f"The handler {handler_result(settled)}."
    if settled.threw:
        return Remark(said, "The agent is told only that the call failed; it never sees this.")
    if call.outcome == "failed":
        return Remark(said, "The browser could not hand that to the agent.")
    if settled.preview is None or settled.value_type in ("number", "boolean", "null"):
        return None
    if settled.value_type == "string" and isinstance(call.output, str) and settled.preview != '""':
        return None
    if settled.value_type in ("string", "bigint") and _BEYOND_A_DOUBLE.search(settled.preview):
        return Remark(said, "The agent gets those digits, but they may reach the inspector rounded.")
    return Remark(said, f"The agent received {jsontext.preview(call.output, 200)}.")


def _input_mismatch(call: Call) -> Remark | None:
    if call.sent is None or call.input_text is None or jsontext.same(call.sent, call.received):
        return None
    return Remark("The browser altered the input.", f"The page got {jsontext.preview(call.received, 200)}.")
