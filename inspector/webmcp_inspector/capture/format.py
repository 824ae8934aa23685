"""A capture's lines; docs/formats.md describes them."""

from dataclasses import fields
from datetime import UTC, datetime
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from webmcp_inspector import jsontext
from webmcp_inspector.model import events as ev
from webmcp_inspector.model.envelopes import returned_error

FORMAT, VERSION = "webmcp-inspector-capture", 1
# A large value has a line of its own before its event's, which a reader can pass over.
VALUE_START = b'{"type":"Value","value":'
LARGE_FIELDS: dict[type, str] = {ev.ToolResponded: "output", ev.ScreenshotTaken: "jpeg"}
# An event keeps the name under which it was first stored, whatever its class is called.
_STORED_NAMES = {"ScreenshotTaken": "Pictured"}
_NEVER_STORED = (ev.SecretEntered, ev.PersonActed)
_STORED_TYPES = (kind for kind in vars(ev).values() if kind in ev.Event.__subclasses__() and kind not in _NEVER_STORED)
EVENT_TYPES = {_STORED_NAMES.get(kind.__name__, kind.__name__): kind for kind in _STORED_TYPES}
_LARGE = 20_000
_FIELDS = {kind: [field.name for field in fields(kind)] for kind in EVENT_TYPES.values()}
_FIELDS[ev.ScreenshotTaken].remove("text")
_LAYOUTS = {kind: (name, _FIELDS[kind]) for name, kind in EVENT_TYPES.items()}


def header() -> bytes:
    return _line({"format": FORMAT, "version": VERSION, "written": datetime.now(UTC).isoformat(timespec="seconds")})


def encode_event(event: Any) -> bytes:
    kind = type(event)
    stored_name, keys = _LAYOUTS[kind]
    record: dict[str, Any] = {"type": stored_name}
    for key in keys:
        record[key] = getattr(event, key)
    name = LARGE_FIELDS.get(kind)
    if name is None or (event.size if kind is ev.ToolResponded else len(event.jpeg or "")) <= _LARGE:
        return _line(record)
    value = record[name]
    record |= {name: None, "stored": {"error": returned_error(value)}}
    return b"".join((VALUE_START, *map(_encoded, jsontext.chunks(value)), b"}\n", _line(record)))


@cache
def event_validator(name: str) -> Any:
    """Makes an event of a record, or raises ValueError or KeyError."""
    return TypeAdapter(EVENT_TYPES[name]).validator.validate_python


def _line(record: dict[str, Any]) -> bytes:
    return _encoded(jsontext.compact(record) + "\n")


def _encoded(text: str) -> bytes:
    # Python escapes a lone surrogate just as JSON does.
    return text.encode(errors="backslashreplace")
