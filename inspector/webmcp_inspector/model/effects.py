"""What went on in the page during a call. That is no proof that the call caused it."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from webmcp_inspector.model import events as ev
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.entries import AT_ONCE_MS, Entry, Message, Request, span_of
from webmcp_inspector.model.pages import Document

When = Literal["during", "after the cancel", "just after"]
MAX_LISTED = 200
_MAX_SEARCHED = 10_000


class Effect(NamedTuple):
    entry: Entry
    when: When


class EffectTracker:
    def __init__(self, documents: dict[str, Document], timeline: list[Entry], on_fault: Callable[[], None]) -> None:
        self._on_fault = on_fault
        self._documents = documents
        self._timeline = timeline
        self._requests: dict[str, Request] = {}

    def logged(self, event: ev.ConsoleLogged) -> None:
        if document := self._documents.get(event.frame):
            self._timeline.append(Message(event.at, document, event))
            if event.level == "uncaught":
                self._note_fault(document, event.text.partition("\n")[0], event.location)

    def request_started(self, event: ev.RequestStarted) -> None:
        if document := self._documents.get(event.frame):
            self._requests[event.request] = request = Request(
                event.at, document, event.method, event.url, event.is_script
            )
            self._timeline.append(request)

    def request_ended(self, event: ev.RequestEnded) -> None:
        if request := self._requests.pop(event.request, None):
            request.ended = event
            failure = f"HTTP status {event.status}" if event.status >= 400 else event.error
            if failure and failure != "cancelled" and request.is_script:
                self._note_fault(request.document, f"{request.url} did not load ({failure})", None)

    def _note_fault(self, document: Document, text: str, location: ev.Location | None) -> None:
        """The text stays whole: a secret that was cut could not be masked."""
        if document.script_fault is None:
            document.script_fault = text, location
            self._on_fault()


def effects_of(timeline: list[Entry], call: Call, searched: int = _MAX_SEARCHED) -> tuple[list[Effect], bool]:
    """Those in the call's tab, and whether the list is cut short."""
    last_row = None if call.verdict == "still_running" else call.last_row
    end = span_of(call, float("inf"))[1]
    found: list[Effect] = []
    rows = range(call.first_row, min(len(timeline), call.first_row + searched))
    for row in rows:
        entry = timeline[row]
        over = last_row is not None and row >= last_row and entry.at > end
        # A page shows a result a moment after it returns it, but what follows another call is that call's.
        if over and (entry.at > end + AT_ONCE_MS or type(entry) is Call):
            return found, False
        if type(entry) is not Call and entry.document and entry.document.tab is call.document.tab:
            late = call.cancel_row is not None and row >= call.cancel_row
            found.append(Effect(entry, "after the cancel" if late else "just after" if over else "during"))
            if len(found) == MAX_LISTED:
                return found, True
    return found, rows.stop < len(timeline)
