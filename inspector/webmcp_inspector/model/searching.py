"""Finding words in the timeline's rows, their inputs and their results."""

from collections.abc import Generator

from webmcp_inspector.model import jsontext, wording
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.entries import Entry, Message, ToolChanges
from webmcp_inspector.model.events import Stored

# The words of a larger result are looked for in the result itself, and not kept as text.
_MAX_KEPT = 20_000


class Search:
    def __init__(self, text: str) -> None:
        self._words = text.lower().split()
        self._lacking: dict[Call, list[str]] = {}

    def among(self, rows: list[Entry]) -> Generator[None, None, list[Entry]]:
        """The rows that have every word. Yields while it goes through a large result."""
        if not self._words:
            return rows
        found: list[Entry] = []
        for row in rows:
            text = _search_text(row)
            missing = [word for word in self._words if word not in text]
            if missing and type(row) is Call and row.size > _MAX_KEPT:
                if row not in self._lacking:
                    self._lacking[row] = yield from _not_in_result(row, self._words)
                missing = [word for word in missing if word in self._lacking[row]]
            if not missing:
                found.append(row)
        return found


def _not_in_result(call: Call, words: list[str]) -> Generator[None, None, list[str]]:
    output, text, overlap = call.held_output, "", max(map(len, words))
    for piece in [output.read_text()] if type(output) is Stored else jsontext.pieces(output):
        text = text[-overlap:] + piece.lower()
        if not (words := [word for word in words if word not in text]):
            break
        yield
    return words


def _search_text(entry: Entry) -> str:
    if type(entry) is Message:
        return f"{entry.event.level} {entry.event.text}".lower()
    if type(entry) is ToolChanges:
        return f"{wording.summary(entry)} {' '.join(entry.changes)}".lower()
    if type(entry) is not Call:
        return wording.title(entry).lower()
    if entry.search_text is not None:
        return entry.search_text
    given = entry.input_text or jsontext.compact(entry.sent)
    if entry.has_output:
        output = jsontext.compact(entry.output) if entry.size <= _MAX_KEPT else None
    else:
        output = entry.settled.preview if entry.settled else None
    failure = entry.error.message if entry.error else entry.reason
    text = (
        f"{entry.name} {wording.status(entry)} {given} {output or ''} {failure or ''} {' '.join(entry.notes)}".lower()
    )
    if not entry.is_open and len(text) <= 2 * _MAX_KEPT:
        entry.search_text = text
    return text
