"""Reads a capture, or a saved `list --json`, into a log. Nothing in it is run, fetched or trusted."""

import codecs
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, BinaryIO

from webmcp_inspector import jsontext
from webmcp_inspector.capture.format import FORMAT, LARGE_FIELDS, VALUE_START, VERSION, event_validator
from webmcp_inspector.capture.saved_list import events_of_saved_list
from webmcp_inspector.errors import BadInput
from webmcp_inspector.model import Log, State, events as ev
from webmcp_inspector.views import wording

UNREADABLE_VALUE = "(This value cannot be read from the capture.)"
_MAX_HEADER = 10_000
_MAX_DEPTH = jsontext.MAX_DEPTH + 5
_MAX_TIME = 1e12
_STEP = 400


def _header_of(file: BinaryIO) -> dict[str, Any] | None:
    first = file.readline(_MAX_HEADER).decode("utf-8-sig", "replace")
    header = jsontext.try_parse(first)[1]
    return header if isinstance(header, dict) and header.get("format") == FORMAT else None


def is_capture(path: Path) -> bool:
    with path.open("rb") as file:
        return _header_of(file) is not None


def _check_references(event: ev.Event, state: State) -> None:
    """Raise LookupError if an earlier line, which this event depends on, is missing."""
    if type(event) is ev.CallRequested and event.frame not in state.documents:
        raise LookupError(event.frame)
    if type(event) is ev.CancelRequested and event.call not in state.calls_by_number:
        raise LookupError(event.call)


class CaptureReader:
    """Reads a capture or a saved list into a log. Large values stay on disk until they are needed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._listing: list[ev.Event] | None = None
        self._seeking = threading.Lock()
        self._value_at = lru_cache(maxsize=4)(self._read_value)
        try:
            self._file, self._values = path.open("rb"), path.open("rb")
        except OSError as error:
            raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
        try:
            self._check_header()
        except BadInput:
            self.close()
            raise

    @property
    def is_saved_list(self) -> bool:
        return self._listing is not None

    def _check_header(self) -> None:
        header = _header_of(self._file)
        if header is None:
            self._file.seek(0)
            data = self._file.read()
            if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and FORMAT.encode("utf-16-le") in data[:200]:
                raise BadInput(f"{self.path} is a capture that was saved again as UTF-16. Save it as UTF-8.")
            self._listing = events_of_saved_list(data, self.path)
        elif type(version := header.get("version")) is not int or version < 1:
            raise BadInput(f"{self.path} has a damaged header: it names no version.")
        elif version > VERSION:
            raise BadInput(f"{self.path} is a capture of version {version}, which needs a newer inspector.")

    def close(self) -> None:
        self._file.close()
        self._values.close()

    def read_into(self, log: Log, state: State, warn: Callable[[str], None]) -> Iterator[None]:
        """Append the file's events to the log of this state. Yields after each batch of lines."""
        for event in self._listing or ():
            log.append(event)
        damaged: list[int] = []
        position, stored, line, number = self._file.tell(), None, b"\n", 1
        for number, line in enumerate(self._file, 2):
            if line.startswith(VALUE_START) and line.rstrip().endswith(b"}"):
                stored = position
            elif not line.isspace():
                try:
                    event = self._event_of(line, stored)
                    _check_references(event, state)
                except (ValueError, LookupError, TypeError):
                    damaged.append(number)
                else:
                    log.append(event)
                stored = None
            position += len(line)
            if number % _STEP == 0:
                yield
        if damaged == [number] and not line.endswith(b"\n"):
            warn(f"The last line of {self.path.name} was cut short. Everything before it is here.")
        elif damaged:
            lines = f"{wording.count(len(damaged), 'line')} of {self.path.name}, from line {damaged[0]} on,"
            warn(f"{lines} could not be read. The rest is here.")

    @staticmethod
    def _record_of(line: bytes) -> Any:
        return jsontext.try_parse(line.decode(), _MAX_DEPTH)[1]

    def _event_of(self, line: bytes, stored: int | None) -> ev.Event:
        record = self._record_of(line)
        event: ev.Event = event_validator(record["type"])(record)
        if not -_MAX_TIME < event.at < _MAX_TIME:
            raise ValueError(event.at)
        if "stored" in record:
            error = None if (reported := record["stored"]["error"]) is None else str(reported)
            value = ev.LazyValue(partial(self._value_at, stored), partial(self._text_at, stored), error)
            event = event_validator(record["type"])(record | {LARGE_FIELDS[type(event)]: value})
        return event

    def _read_value(self, position: int | None) -> Any:
        try:
            return self._record_of(self._line_at(position))["value"]
        except (ValueError, TypeError):
            return UNREADABLE_VALUE

    def _text_at(self, position: int | None) -> str:
        return self._line_at(position)[len(VALUE_START) :].decode(errors="replace")

    def _line_at(self, position: int | None) -> bytes:
        if position is not None:
            with suppress(OSError, ValueError), self._seeking:
                self._values.seek(position)
                return self._values.readline()
        return b""
