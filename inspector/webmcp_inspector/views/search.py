"""Finding words in timeline entries, including the inputs and results of calls."""

from collections.abc import Generator

from webmcp_inspector import jsontext
from webmcp_inspector.model import Call, ConsoleMessage, Entry, ToolChangeGroup
from webmcp_inspector.model.events import LazyValue
from webmcp_inspector.views import wording

# The lower-case text of calls that have their result, which later searches can use again.
TextCache = dict[Call, str]

# A larger result is searched chunk by chunk, and its text is not cached.
_MAX_CACHED = 20_000


class Search:
    """A search for the entries that contain every word of a text, in any case."""

    def __init__(self, text: str, cache: TextCache) -> None:
        self._words = text.lower().split()
        self._cache = cache
        self._missing_from_result: dict[Call, list[str]] = {}

    def matching(self, entries: list[Entry]) -> Generator[None, None, list[Entry]]:
        """Return the entries that match. Yields while it goes through a large result."""
        if not self._words:
            return entries
        found: list[Entry] = []
        for entry in entries:
            text = self._text_of_call(entry) if type(entry) is Call else _text_of(entry)
            missing = [word for word in self._words if word not in text]
            if missing and type(entry) is Call and entry.size > _MAX_CACHED:
                if entry not in self._missing_from_result:
                    self._missing_from_result[entry] = yield from _words_not_in_result(entry, self._words)
                missing = [word for word in missing if word in self._missing_from_result[entry]]
            if not missing:
                found.append(entry)
        return found

    def _text_of_call(self, call: Call) -> str:
        if (text := self._cache.get(call)) is None:
            if call.has_output:
                output = jsontext.compact(call.output) if call.size <= _MAX_CACHED else None
            else:
                output = call.settled.preview if call.settled else None
            given = call.input_text or jsontext.compact(call.sent_input)
            failure = call.error.message if call.error else call.reason
            text = f"{call.name} {wording.status(call)} {given} {output or ''} {failure or ''}".lower()
            if call.has_output and len(text) <= 2 * _MAX_CACHED:
                self._cache[call] = text
        return " ".join((text, *call.notes)).lower() if call.notes else text


def _words_not_in_result(call: Call, words: list[str]) -> Generator[None, None, list[str]]:
    output, text, overlap = call.raw_output, "", max(map(len, words))
    for chunk in [output.read_text()] if type(output) is LazyValue else jsontext.chunks(output):
        text = text[-overlap:] + chunk.lower()
        if not (words := [word for word in words if word not in text]):
            break
        yield
    return words


def _text_of(entry: Entry) -> str:
    if type(entry) is ConsoleMessage:
        return f"{entry.event.level} {entry.event.text}".lower()
    if type(entry) is ToolChangeGroup:
        return f"{wording.summary(entry)} {' '.join(entry.changes)}".lower()
    return wording.title(entry).lower()
