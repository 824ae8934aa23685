"""Keeps the rows that pass a filter up to date as the timeline grows, a little work at a time."""

from collections.abc import Generator, Iterator

from webmcp_inspector.model import Entry, State, ToolChangeGroup
from webmcp_inspector.views.rows import Filter, Row, fold_into
from webmcp_inspector.views.search import Search, TextCache

_BATCH = 500
# This many of the newest entries may still change, as when a request ends or a group of tool changes grows.
_UNFINISHED_ENTRIES = 50


class IncrementalFilter:
    """The rows for one filter and one `State.generation`. Make a new one when either changes."""

    def __init__(self, state: State, criteria: Filter, expanded: set[ToolChangeGroup], cache: TextCache) -> None:
        self.rows: list[Row] = []
        self._state, self._criteria, self._expanded = state, criteria, expanded
        self._search = Search(criteria.text, cache)
        # How many entries have been filtered for good, and the rows that came of them.
        self._done = 0
        self._final_rows: list[Row] = []

    def catch_up(self) -> Iterator[None]:
        """Bring `rows` up to date. Yields after each batch of entries."""
        timeline, end = self._state.timeline, len(self._state.timeline)
        if self._done == end:
            return
        final = end if self._criteria.is_stable else max(self._done, self._first_unfinished())
        for start in range(self._done, final, _BATCH):
            stop = min(final, start + _BATCH)
            fold_into(self._final_rows, (yield from self._matching(timeline[start:stop])), self._expanded)
            self._done = stop
        provisional: list[Row] = []
        for start in range(final, end, _BATCH):
            provisional += yield from self._matching(timeline[start : min(end, start + _BATCH)])
        self.rows = self._final_rows + provisional

    def _first_unfinished(self) -> int:
        """Return the index from which entries may still change, and so must be filtered again each time."""
        timeline = self._state.timeline
        oldest_open = min((call.sequence for call in self._state.open_calls), default=timeline.sequence)
        return min(len(timeline) - _UNFINISHED_ENTRIES, timeline.index_at(oldest_open))

    def _matching(self, entries: list[Entry]) -> Generator[None, None, list[Entry]]:
        yield
        return (yield from self._search.matching(self._criteria.apply(entries)))
