"""The window's automatic capture, which moves on to a new file when the log is full."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from webmcp_inspector.capture.automatic import AutomaticCapture
from webmcp_inspector.capture.writer import CaptureWriter, append_events
from webmcp_inspector.model import Log, State, events as ev
from webmcp_inspector.model.snapshot import can_snapshot, snapshot_events
from webmcp_inspector.redaction.redactor import Redactor
from webmcp_inspector.tasks import run_in_slices, spawn

ROLLOVER_EVENTS, ROLLOVER_PAYLOAD = 600_000, 200_000_000
# With more tools and open calls than this, a rollover would free too little.
_MAX_SNAPSHOT = 50_000


class RollingWriter(CaptureWriter):
    """At a rollover it finishes its file, and has the session drop its history and go on from a snapshot."""

    def __init__(
        self,
        log: Log,
        state: State,
        redactor: Redactor,
        warn: Callable[[str], None],
        drop_history: Callable[[list[ev.Event]], Iterator[None]],
    ) -> None:
        self._state, self._drop_history = state, drop_history
        self._rollover_requested = False
        self._file = AutomaticCapture()
        super().__init__(self._file.path, log, redactor, warn)

    def request_rollover(self) -> None:
        self._rollover_requested = True

    def _enforce_size_cap(self) -> None:
        self._file.enforce_size_cap(self._size)

    async def close(self) -> None:
        await super().close()
        self._file.close()

    async def _write_round(self) -> None:
        log, state = self._log, self._state
        is_full = len(log.events) > ROLLOVER_EVENTS or log.payload_size > ROLLOVER_PAYLOAD
        is_due = (is_full or self._rollover_requested) and len(state.tools()) + len(state.open_calls) < _MAX_SNAPSHOT
        if is_due:
            self._next_rewrite_at = 0
        await self.flush()
        # Nothing is dropped unless it is on disk, and nobody is reading it.
        if is_due and not self.error and not self._redactor.active_readers and can_snapshot(state):
            with suppress(OSError):
                self._roll_over(is_full)

    def _roll_over(self, is_full: bool) -> None:
        log, finished = self._log, self._file
        # These arrived during the flush. Nothing may be awaited from here on, or more would.
        append_events(self.path, self._redactor.masked(log.events[self._events_written :]))
        self._events_written, self._size = len(log.events), self.path.stat().st_size
        following = AutomaticCapture()
        self._start_file(following.path)
        self._file, self._rollover_requested = following, False
        finished.close()
        spawn(run_in_slices(self._drop_history(list(snapshot_events(self._state, log.now())))))
        where = f"Earlier rows are in {finished.path.name}; see File, Open an earlier run."
        limit = f"The timeline reached its limit of {ROLLOVER_EVENTS:,} events or {ROLLOVER_PAYLOAD // 10**6} MB"
        full = ev.LimitReached(log.now(), f"{limit}, and was cleared. {where}")
        log.append(full if is_full else ev.NoteAdded(log.now(), None, where))
