"""A session that reads a capture instead of driving a browser."""

from collections.abc import Callable
from pathlib import Path
from typing import Final

from webmcp_inspector.capture.reader import CaptureReader
from webmcp_inspector.capture.writer import append_events
from webmcp_inspector.errors import BadInput
from webmcp_inspector.model import Call
from webmcp_inspector.model.log import RecordedLog
from webmcp_inspector.session.base import Session
from webmcp_inspector.tasks import run_in_slices


class RecordedSession(Session):
    """A capture or a saved `list --json`. Raises BadInput if the file is neither. Call `load` to read its events."""

    def __init__(self, path: Path, warn: Callable[[str], None]) -> None:
        super().__init__(RecordedLog(), warn)
        self.path: Final = path
        self._reader = CaptureReader(path)

    async def load(self) -> None:
        """Apply the file's events. Damaged lines are skipped, with a warning."""
        await run_in_slices(self._reader.read_into(self.log, self.state, self.warn))
        self.select_tab(next(iter(self.state.tabs), None))

    async def close(self) -> None:
        self._reader.close()

    def add_note(self, call: Call | None, text: str) -> None:
        """Also append the note to the capture's file."""
        super().add_note(call, text)
        if not self._reader.is_saved_list:
            try:
                append_events(self.path, self.redactor.masked([self.log.events[-1]]))
            except OSError as error:
                raise BadInput(f"The note is not in {self.path}: {error.strerror}. Save a copy.") from None
