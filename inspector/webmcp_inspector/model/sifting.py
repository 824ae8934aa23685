"""Keeps the rows that pass a filter up to date as the timeline grows, a little work at a time."""

from collections.abc import Generator, Iterator

from webmcp_inspector.model.entries import Entry, ToolChanges
from webmcp_inspector.model.filtering import Filter, fold_into
from webmcp_inspector.model.searching import Search
from webmcp_inspector.model.state import State

_STEP = 500
_UNFINISHED_ROWS = 50


class Sifter:
    """For one filter and one part of the log."""

    def __init__(self, state: State, wanted: Filter, unfolded: set[ToolChanges]) -> None:
        self.rows: list[Entry] = []
        self._state, self._wanted, self._unfolded = state, wanted, unfolded
        self._search = Search(wanted.text)
        # How much of the timeline has been sifted for good, and the rows that came of it.
        self._taken = 0
        self._kept: list[Entry] = []

    def catch_up(self) -> Iterator[None]:
        timeline, end = self._state.timeline, len(self._state.timeline)
        if self._taken == end:
            return
        final = end if self._wanted.is_settled else max(self._taken, self._first_unfinished())
        for start in range(self._taken, final, _STEP):
            stop = min(final, start + _STEP)
            fold_into(self._kept, (yield from self._passing(timeline[start:stop])), self._unfolded)
            self._taken = stop
        unsure: list[Entry] = []
        for start in range(final, end, _STEP):
            unsure += yield from self._passing(timeline[start : min(end, start + _STEP)])
        self.rows = self._kept + unsure

    def _first_unfinished(self) -> int:
        """Rows from here on may yet come to match, or cease to, so they are sifted each time."""
        state = self._state
        return min([len(state.timeline) - _UNFINISHED_ROWS, *(call.first_row - 1 for call in state.open_calls)])

    def _passing(self, entries: list[Entry]) -> Generator[None, None, list[Entry]]:
        yield
        return (yield from self._search.among(self._wanted.apply(entries)))
