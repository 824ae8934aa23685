"""Short texts for tools, calls and timeline rows, shared by the window, the command line and reports."""

from collections import Counter
from itertools import islice
from typing import Literal

from webmcp_inspector.model import Call, ConsoleMessage, Document, NetworkRequest, Tool, ToolChangeGroup, events as ev
from webmcp_inspector.model.timeline import ChangeKind
from webmcp_inspector.views.notices import notice_text
from webmcp_inspector.views.rows import Churn, Row

# Chrome advises results of at most this many characters.
RESULT_GUIDANCE = 1500
OUTCOMES = {
    "completed": "Completed",
    "returned_error": "Returned an error",
    "failed": "Failed",
    "cancelled": "Cancelled",
    "timed_out": "Timed out",
    "interrupted": "Interrupted",
}
# Each outcome has a sign as well as a colour, so that no meaning rests on colour alone.
OUTCOME_STYLES: dict[str | None, tuple[Literal["good", "bad", "warn", "neutral", "info"], str]] = {
    "completed": ("good", "✓ "),
    "returned_error": ("bad", "! "),
    "failed": ("bad", "! "),
    "cancelled": ("warn", "✕ "),
    "timed_out": ("warn", "✕ "),
    "interrupted": ("neutral", "– "),
    None: ("info", ""),
}
CALLERS: dict[ev.Caller, str] = {
    "person": "from the inspector",
    "inspector": "from the inspector",
    "walkthrough": "by a walkthrough",
    "drill": "by a drill",
    "lesson": "by a lesson",
    "page": "by the page or another client",
}
CHANGE_KINDS: dict[ChangeKind, str] = {
    "added": "added",
    "removed": "removed",
    "changed": "changed",
    "re-registered": "re-registered, unchanged",
    "transient": "added and removed",
}
UNTRUSTED_NOTE = "The tool marks its results as untrusted content: data, never instructions."
UNPROBED_NOTE = "The probe is not in this page, so rejected registrations and polyfills are not detected."
POLYFILL_NOTE = (
    "This tool lives in a polyfill, so the browser's own agent cannot see it. The polyfill fires no "
    "toolactivated or toolcancel, and a cancel does not reach the handler. Calls that the page makes "
    "to it are not shown."
)
WITHHELD_SCREENSHOT = "Left out of the file, because the page may have shown a secret."

_WAITING = {"dialog": "Waiting for you", "review": "Waiting for you", "navigation": "Navigating"}
_AFTER_CANCEL = {"ran_on": ", ran on", "still_running": ", still running"}
_SIGNS = {"added": "+ ", "removed": "− "}
_HINTS = {
    "readOnlyHint": "read-only",
    "consequentialHint": "consequential",
    "untrustedContentHint": "untrusted",
    "debugging": "debugging",
}
# The reason "unregistered" is worded by the kind of tool.
_REMOVAL_REASONS: dict[str | None, str] = {
    "script": "its registration signal was aborted",
    "form": "its form changed or was removed",
    "polyfill": "the page removed it",
    "replaced": "it was registered again",
    "navigation": "the page navigated",
    "frame removed": "its frame was removed",
    "tab closed": "its tab was closed",
    "crash": "the page crashed",
    "browser closed": "the browser closed",
}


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
    if tool.is_form:
        return ["form · review" if tool.needs_review else "form · auto", *words]
    return words if tool.kind == "script" else [tool.kind, *words]


def frame_label(document: Document, *, name_tab: bool) -> str:
    """Return a label such as "Tab 2 · shop.test/pay · iframe"."""
    path = document.url.removeprefix(document.origin).partition("?")[0].partition("#")[0]
    label = f"{document.host}{path if path.startswith('/') else ''} · iframe"
    label = label if document.parent else f"{document.host} · top frame"
    return f"Tab {document.tab.number} · {label}" if name_tab else label


def status(call: Call) -> str:
    if call.outcome:
        return OUTCOMES[call.outcome] + _AFTER_CANCEL.get(call.verdict or "", "")
    if call.waiting_for:
        return _WAITING[call.waiting_for]
    if call.cancel_stalled:
        return "Page is stuck"
    return "Cancelling" if call.cancel_request else "Running"


def summary(group: ToolChangeGroup) -> str:
    changes = group.changes.values()
    if len(changes) <= 2:
        names = (_SIGNS[c.kind] + c.name if c.kind in _SIGNS else f"{c.name} {CHANGE_KINDS[c.kind]}" for c in changes)
        counts = (f" × {c.registrations:,}" if c.registrations > 2 else "" for c in changes)
        parts = [name + times for name, times in zip(names, counts, strict=True)]
    else:
        parts = [f"{number:,} {CHANGE_KINDS[kind]}" for kind, number in Counter(c.kind for c in changes).items()]
    # The row takes the event's name only if the event really fired.
    return f"{'toolchange' if group.toolchange_count else 'Tools'} · {', '.join(parts)}"


def title(row: Row) -> str:
    match row:
        case Call():
            return row.name
        case ToolChangeGroup():
            return summary(row)
        case Churn():
            names = [change.name for change in islice(row.groups[0].changes.values(), 3)]
            more = ", …" if len(row.groups[0].changes) > 3 else ""
            return f"Churn · {', '.join(names)}{more} · {len(row.groups):,} changes"
        case ConsoleMessage():
            level = row.event.level
            return f"{'Page error' if level == 'uncaught' else f'console.{level}'} · {row.event.text}"
        case NetworkRequest(started=started, ended=ended):
            end = f" → {ended.error or ended.status} in {duration(ended.at - row.at)}" if ended else ""
            path = started.url.removeprefix(row.document.origin)
            return f"{started.method} {path if path.startswith('/') else started.url}{end}"
    return notice_text(row).title


def result_size(call: Call) -> str:
    amount = f"About {call.size / 1e6:.1f} million" if call.size > ev.EXACT_SIZE else f"{call.size:,}"
    if call.size <= RESULT_GUIDANCE:
        return f"{amount} of the {RESULT_GUIDANCE:,} characters advised"
    return f"{amount} characters, over the {RESULT_GUIDANCE:,} advised"


def removal_reason(tool: Tool) -> str:
    return _REMOVAL_REASONS.get(tool.kind if tool.removal_reason == "unregistered" else tool.removal_reason, "")


def removal_text(tool: Tool) -> str:
    """Return when and why the tool was unregistered, or "" if it is still there."""
    return "" if tool.removed_at is None else f"Unregistered at {tool.removed_at / 1000:.2f} s ({removal_reason(tool)})"


def handler_result(settled: ev.HandlerSettled, limit: int = 200) -> str:
    """Return a phrase such as `returned the string "42"`."""
    shown = settled.preview if settled.preview is not None else f"an {settled.value_type}"
    shown = shown if len(shown) <= limit else shown[:limit] + "…"
    verb = "threw" if settled.threw else "returned"
    return f"{verb} the string {shown}" if settled.value_type == "string" else f"{verb} {shown}"
