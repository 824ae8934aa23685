"""JSON text, read strictly and written exactly."""

import json
import math
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any

from webmcp_inspector.errors import BadInput

ValuePath = tuple[str | int, ...]

# Chromium never answers a command that is nested 300 deep, and the command itself adds levels.
MAX_INPUT_DEPTH = 290
# Chromium itself hands an agent no schema or value that is nested deeper.
MAX_DEPTH = 300
MAX_SAFE_INTEGER = 2**53
LONE_SURROGATE = re.compile("[\ud800-\udfff]")
# What a text widget or a terminal would alter, hide or act on. In JSON these occur only inside strings.
_INVISIBLE = re.compile("[\x7f-\xa0\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufdd0-\ufdef\ufeff\ufffc]")


_CHUNK_MEMBERS = 200

# Writes a value without spaces, as JavaScript does.
compact = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False, check_circular=False).encode


# Returns a value and where it ends. For text that a program wrote, this is much quicker than `json.loads`.
decode = json.JSONDecoder().raw_decode


def parse(text: str | bytes) -> Any:
    """Read what a person wrote. Whatever JSON cannot carry unchanged is refused."""
    try:
        return json.loads(text, parse_constant=_refuse_constant, object_pairs_hook=_without_duplicates)
    except json.JSONDecodeError as error:
        raise BadInput(f"Line {error.lineno}, column {error.colno}: {error.msg.removesuffix(' at')}.") from None
    except RecursionError:
        raise BadInput(_TOO_DEEP) from None
    except UnicodeDecodeError:
        raise BadInput("The text is not UTF-8. Save it as UTF-8.") from None
    except ValueError:
        raise BadInput(_TOO_LARGE) from None


def parse_input(text: str | bytes) -> dict[str, Any]:
    value = parse(text)
    if not isinstance(value, dict):
        raise BadInput('A tool\'s input must be a JSON object, such as {"query": "tent"}.')
    check_sendable(value)
    return value


def try_parse(text: str, max_depth: float = MAX_DEPTH) -> tuple[bool, Any]:
    """Return whether the text is JSON that we can hold, and its value."""
    try:
        value = (_STRICT if len(text) < 1_000_000 else _STRICT_AND_YIELDING).decode(text)
    except (ValueError, RecursionError, BadInput):
        return False, None
    shallow = text.count("[") + text.count("{") <= max_depth or depth_of(value) <= max_depth
    return (True, value) if shallow else (False, None)


def check_sendable(value: Any) -> None:
    for depth, part in _parts(value):
        if depth > MAX_INPUT_DEPTH:
            raise BadInput(_TOO_DEEP)
        if isinstance(part, int | float) and not abs(part) <= sys.float_info.max:
            raise BadInput(_TOO_LARGE)


def depth_of(value: Any) -> int:
    depth, level = 0, [value]
    while level := [part for part in level if type(part) in (dict, list)]:
        depth += 1
        level = [child for part in level for child in (part.values() if type(part) is dict else part)]
    return depth


def altered_in_transit(value: Any) -> str | None:
    """Say how the browser will change this scalar on its way to the page, if it will."""
    if type(value) is int and MAX_SAFE_INTEGER < abs(value) <= sys.float_info.max and int(float(value)) != value:
        return f"JavaScript cannot hold this number: the page will get it rounded, as {int(float(value))}."
    if isinstance(value, str) and LONE_SURROGATE.search(value):
        return "The browser replaces a lone surrogate with U+FFFD on its way to the page."
    return None


def scalars(value: Any) -> Iterator[tuple[ValuePath, Any]]:
    pending: list[tuple[ValuePath, Any]] = [((), value)]
    while pending:
        path, part = pending.pop()
        if isinstance(part, dict):
            pending.extend(((*path, key), child) for key, child in part.items())
        elif isinstance(part, list):
            pending.extend(((*path, index), child) for index, child in enumerate(part))
        else:
            yield path, part


def dumps(value: Any, *, indent: int | None = None, default: Callable[[Any], Any] | None = None) -> str:
    """Return text that reads back as the same value after a trip through any widget, file or terminal."""
    return escape_invisible(json.dumps(value, indent=indent, ensure_ascii=False, allow_nan=False, default=default))


def escape_invisible(text: str) -> str:
    return _INVISIBLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def preview(value: Any, limit: int, *, indent: int | None = None) -> str:
    """Return the first `limit` characters, at a cost that does not grow with the number of parts."""
    parts, size = [], 0
    for chunk in json.JSONEncoder(indent=indent, ensure_ascii=False).iterencode(value):
        parts.append(chunk[: limit + 1])
        size += len(chunk)
        if size > limit:
            break
    text = "".join(parts)
    return escape_invisible(text[:limit] + "…" if size > limit else text)


def chunks(value: Any, levels: int = 4) -> Iterator[str]:
    """Yield compact JSON a part at a time, so that a huge value never holds the interpreter for long."""
    if not levels or not isinstance(value, dict | list) or not value:
        yield compact(value)
        return
    is_object = isinstance(value, dict)
    members: list[Any] = list(value.items()) if isinstance(value, dict) else value
    step = _CHUNK_MEMBERS if len(members) > _CHUNK_MEMBERS else 1
    for start in range(0, len(members), step):
        yield "," if start else "{" if is_object else "["
        if step > 1:
            yield compact((dict if is_object else list)(members[start : start + step]))[1:-1]
        else:
            yield f"{compact(members[start][0])}:" if is_object else ""
            yield from chunks(members[start][1] if is_object else members[start], levels - 1)
    yield "}" if is_object else "]"


def equal(left: Any, right: Any) -> bool:
    """Compare two values as JSON does, in which true is not 1."""
    pending = [(left, right)]
    while pending:
        a, b = pending.pop()
        if isinstance(a, dict) and isinstance(b, dict) and a.keys() == b.keys():
            pending.extend((child, b[key]) for key, child in a.items())
        elif isinstance(a, list) and isinstance(b, list) and len(a) == len(b):
            pending.extend(zip(a, b, strict=True))
        elif isinstance(a, dict | list) or isinstance(a, bool) != isinstance(b, bool) or a != b:
            return False
    return True


def clone(value: Any) -> Any:
    return json.loads(json.dumps(value))


def is_number(value: Any) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


_TOO_DEEP = f"The value is nested more than {MAX_INPUT_DEPTH} levels deep, which Chromium cannot take."
_TOO_LARGE = "A number is too large for JavaScript, whose largest is about 1.8e308."


def _parts(value: Any) -> Iterator[tuple[int, Any]]:
    """Yield every part, with the number of containers around it; a container counts itself."""
    pending = [(0, value)]
    while pending:
        depth, part = pending.pop()
        if isinstance(part, dict | list):
            depth += 1
            pending.extend((depth, child) for child in (part.values() if isinstance(part, dict) else part))
        yield depth, part


def _refuse_constant(name: str) -> None:
    raise BadInput(f"{name} is not a JSON value.")


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise BadInput(f"The key {preview(key, 60)} appears twice in one object. Keep one of them.")
        members[key] = value
    return members


def _finite(text: str) -> float:
    if math.isinf(number := float(text)):
        raise BadInput(_TOO_LARGE)
    return number


_STRICT = json.JSONDecoder(parse_constant=_refuse_constant, parse_float=_finite)
# Each call into Python lets other threads run, the window's among them.
_STRICT_AND_YIELDING = json.JSONDecoder(parse_constant=_refuse_constant, parse_float=_finite, object_hook=lambda o: o)
