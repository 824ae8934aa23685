"""The window's own capture. When the log is full, that file is finished and the log begins anew."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from webmcp_inspector.capture.automatic import AutomaticCapture
from webmcp_inspector.capture.masking import Masker
from webmcp_inspector.capture.writing import CaptureWriter, append_events
from webmcp_inspector.model import events as ev
from webmcp_inspector.model.log import Log
from webmcp_inspector.model.standing import standing_events
from webmcp_inspector.model.state import State
from webmcp_inspector.tasks import in_slices, spawn

PART_EVENTS, PART_WEIGHT = 600_000, 200_000_000
# With more tools and open calls than this, beginning anew would free too little.
_MAX_STANDING = 50_000


class RollingWriter(CaptureWriter):
    def __init__(self, log: Log, state: State, masker: Masker, on_fault: Callable[[str], None]) -> None:
        self.clear_wanted = False
        self._state = state
        self._file = AutomaticCapture()
        super().__init__(self._file.path, log, masker, on_fault)

    def _make_room(self) -> None:
        self._file.make_room(self._size)

    async def close(self) -> None:
        self.clear_wanted = False
        await super().close()
        self._file.close()

    async def _write_round(self) -> None:
        log, state = self._log, self._state
        is_full = len(log.events) > PART_EVENTS or log.weight > PART_WEIGHT
        is_due = (is_full or self.clear_wanted) and len(state.tools()) + len(state.open_calls) < _MAX_STANDING
        self._rewrite_at = 0 if is_due else self._rewrite_at
        await self.flush()
        # Nothing is forgotten unless it is on disk.
        if is_due and not self.fault and not self._masker.passes:
            with suppress(OSError):
                self._roll(is_full)

    def _roll(self, is_full: bool) -> None:
        log, state, finished = self._log, self._state, self._file
        append_events(self.path, self._masker.masked(log.events[self._written :]))
        self._written, self._size = len(log.events), self.path.stat().st_size
        following = AutomaticCapture()
        self._begin(following.path)
        self._file, self.clear_wanted = following, False
        finished.close()
        past: list[list[Any]] = [log.events, list(state.timeline), list(state.history)]
        log.events, log.weight = list(standing_events(state, log.now())), 0
        state.forget_past()
        self._masker.begin_anew()
        where = f"Earlier rows are in {finished.path.name}; see File, Open an earlier run."
        limit = (
            f"The timeline reached its limit of {PART_EVENTS:,} events or {PART_WEIGHT // 10**6} MB, and begins anew."
        )
        log.append(ev.LimitReached(log.now(), f"{limit} {where}") if is_full else ev.NoteAdded(log.now(), None, where))
        spawn(in_slices(_let_go(past)))


def _let_go(lists: list[list[Any]]) -> Iterator[None]:
    """Freeing them in one go would stall the window."""
    for each in lists:
        while each:
            del each[-2000:]
            yield
