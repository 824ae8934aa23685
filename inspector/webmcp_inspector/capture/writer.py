"""Writes a log to a capture file, with its secrets masked."""

import asyncio
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from webmcp_inspector.capture.format import encode_event, header
from webmcp_inspector.capture.reader import is_capture
from webmcp_inspector.errors import BadInput
from webmcp_inspector.model import Log
from webmcp_inspector.model.events import Event
from webmcp_inspector.redaction.redactor import Redactor
from webmcp_inspector.storage.files import atomic_write
from webmcp_inspector.tasks import Debouncer, spawn

# Writing waits for a pause in the events, so that it does not compete with a burst.
_QUIET_S, _MAX_WAIT_S = 0.15, 0.45
# Rewriting the whole file takes at most this share of the time.
_REWRITE_SHARE = 0.05


def _encode(events: list[Event]) -> bytes:
    return b"".join(map(encode_event, events))


async def _write_whole(redactor: Redactor, path: Path, end: int) -> None:
    with atomic_write(path) as file:
        file.write(header())
        async for data in redactor.batches(0, end, _encode):
            file.write(data)


async def save_capture(redactor: Redactor, path: Path) -> None:
    try:
        await _write_whole(redactor, path, await redactor.catch_up())
    except OSError as error:
        raise BadInput(f"The capture could not be saved to {path}: {error.strerror}.") from None


def append_events(path: Path, events: list[Event]) -> None:
    """Append events that are already masked, even if the file's last line was cut short."""
    with path.open("r+b") as file:
        file.seek(-1, os.SEEK_END)
        file.write((b"" if file.read(1) == b"\n" else b"\n") + _encode(events))


class CaptureWriter:
    """Keeps a capture file up to date with a growing log.

    When a new secret becomes known, the whole file is written again, since earlier lines may contain it. If a write
    fails, `error` says why, the file keeps its complete lines, and the write is tried again.
    """

    def __init__(self, path: Path, log: Log, redactor: Redactor, warn: Callable[[str], None]) -> None:
        if path.is_file() and path.stat().st_size and not is_capture(path):
            raise BadInput(f"{path} exists and is not a capture, so it was left alone. Choose another name.")
        self.error = ""
        self._log, self._redactor, self._warn = log, redactor, warn
        self._secrets_masked = 0
        self._next_rewrite_at = 0.0
        self._start_file(path)
        self._due = asyncio.Event()
        self._debouncer = Debouncer(self._due.set, _QUIET_S, _MAX_WAIT_S)
        log.subscribe(self._on_event)
        self._task = spawn(self._keep_writing())

    def _start_file(self, path: Path) -> None:
        with atomic_write(path) as file:
            size = file.write(header())
        self.path, self._size, self._events_written = path, size, 0

    def _enforce_size_cap(self) -> None:
        """A hook that raises OSError if the file may not grow."""

    async def close(self) -> None:
        self._log.unsubscribe(self._on_event)
        self._task.cancel()
        await asyncio.wait([self._task])
        self._debouncer.cancel()
        self._next_rewrite_at = 0
        await self.flush()

    def _on_event(self, _: Event) -> None:
        self._debouncer.trigger()

    async def _keep_writing(self) -> None:
        while True:
            # A round can be due without an event: to retry a write, or for a secret that came from elsewhere.
            self._debouncer.trigger()
            await self._due.wait()
            await self._write_round()
            self._due.clear()

    async def _write_round(self) -> None:
        await self.flush()

    async def flush(self) -> None:
        end = await self._redactor.catch_up()
        secrets = len(self._redactor.known.values)
        try:
            if secrets > self._secrets_masked and time.monotonic() >= self._next_rewrite_at:
                await self._rewrite(end)
                self._secrets_masked = secrets
            elif end > self._events_written:
                await self._append(end)
        except OSError as error:
            message = f"The capture {self.path} cannot be written further: {error.strerror}. What it holds is intact."
            if not self.error:
                self._warn(message)
            self.error = message
        else:
            self.error = ""

    async def _rewrite(self, end: int) -> None:
        began = time.monotonic()
        try:
            await _write_whole(self._redactor, self.path, end)
        finally:
            self._next_rewrite_at = began + (time.monotonic() - began) / _REWRITE_SHARE
        self._events_written, self._size = end, self.path.stat().st_size

    async def _append(self, end: int) -> None:
        self._enforce_size_cap()
        with self.path.open("r+b", buffering=0) as file:
            size = file.seek(self._size)
            try:
                async for data in self._redactor.batches(self._events_written, end, _encode):
                    while data:
                        size += (count := file.write(data))
                        data = data[count:]
            except BaseException:
                with suppress(OSError):
                    file.truncate(self._size)
                raise
        self._events_written, self._size = end, size
