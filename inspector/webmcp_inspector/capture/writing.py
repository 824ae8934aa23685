"""Writes a capture as events happen."""

import asyncio
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from webmcp_inspector.capture.format import header, lines_of
from webmcp_inspector.capture.masking import Masker
from webmcp_inspector.errors import BadInput
from webmcp_inspector.folders import replacing
from webmcp_inspector.model.events import Event
from webmcp_inspector.model.log import Log
from webmcp_inspector.tasks import spawn

# Writing waits for a pause in the events, but for no more than three ticks.
_TICK_S, _MOST_TICKS = 0.15, 3
# Rewriting takes at most this share of the time.
_REWRITE_SHARE = 0.05


def lines_of_all(events: list[Event]) -> bytes:
    return b"".join(map(lines_of, events))


async def _write_whole(masker: Masker, path: Path, end: int) -> None:
    with replacing(path) as file:
        file.write(header())
        async for data in masker.batches(0, end, lines_of_all):
            file.write(data)


async def save_capture(masker: Masker, path: Path) -> None:
    try:
        await _write_whole(masker, path, await masker.catch_up())
    except OSError as error:
        raise BadInput(f"The capture could not be saved to {path}: {error.strerror}.") from None


def append_events(path: Path, events: list[Event]) -> None:
    with path.open("r+b") as file:
        file.seek(-1, os.SEEK_END)
        file.write((b"" if file.read(1) == b"\n" else b"\n") + lines_of_all(events))


class CaptureWriter:
    def __init__(self, path: Path, log: Log, masker: Masker, on_fault: Callable[[str], None]) -> None:
        self.fault = ""
        self._log, self._masker, self._on_fault = log, masker, on_fault
        self._secrets = 0
        self._rewrite_at = 0.0
        self._begin(path)
        self._task = spawn(self._keep_writing())

    def _begin(self, path: Path) -> None:
        with replacing(path) as file:
            size = file.write(header())
        self.path, self._size, self._written = path, size, 0

    def _make_room(self) -> None:
        """Raises OSError if the file may grow no more."""

    async def close(self) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])
        self._rewrite_at = 0
        await self.flush()

    async def _keep_writing(self) -> None:
        while True:
            for _ in range(_MOST_TICKS):
                count = len(self._log.events)
                await asyncio.sleep(_TICK_S)
                if len(self._log.events) == count:
                    break
            await self._write_round()

    async def _write_round(self) -> None:
        await self.flush()

    async def flush(self) -> None:
        end = await self._masker.catch_up()
        secrets = len(self._masker.known.values)
        try:
            # A secret may have been written before it was known to be one.
            if secrets > self._secrets and time.monotonic() >= self._rewrite_at:
                await self._rewrite(end)
                self._secrets = secrets
            elif end > self._written:
                await self._append(end)
        except OSError as error:
            if not self.fault:
                self._on_fault(self._explain(error))
            self.fault = self._explain(error)
        else:
            self.fault = ""

    def _explain(self, error: OSError) -> str:
        return f"The capture {self.path} cannot be written further: {error.strerror}. What it holds is whole."

    async def _rewrite(self, end: int) -> None:
        began = time.monotonic()
        try:
            await _write_whole(self._masker, self.path, end)
        finally:
            self._rewrite_at = began + (time.monotonic() - began) / _REWRITE_SHARE
        self._written, self._size = end, self.path.stat().st_size

    async def _append(self, end: int) -> None:
        self._make_room()
        with self.path.open("r+b", buffering=0) as file:
            size = file.seek(self._size)
            try:
                async for data in self._masker.batches(self._written, end, lines_of_all):
                    while data:
                        size += (count := file.write(data))
                        data = data[count:]
            except BaseException:
                with suppress(OSError):
                    file.truncate(self._size)
                raise
        self._written, self._size = end, size
