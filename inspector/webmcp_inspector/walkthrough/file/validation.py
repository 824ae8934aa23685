"""Validates parsed YAML as steps. Whatever is unknown is an error, with its line and a suggestion."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from webmcp_inspector import jsontext
from webmcp_inspector.errors import did_you_mean
from webmcp_inspector.jsontext import ValuePath
from webmcp_inspector.walkthrough.file import steps as s
from webmcp_inspector.walkthrough.file.yamltext import Parsed, YamlError

M = TypeVar("M", bound=BaseModel)
DATA_KEYS = frozenset(("input", "output", "paths", "error", "vars"))
_TYPED_KEYS = frozenset(("version", "wait", "nth", "timeout", "cancel_after_ms", "min", "max"))
_INNER = (s.Expect, s.Range, s.Locator, s.Presence)


def is_text(path: ValuePath) -> bool:
    return bool(path) and DATA_KEYS.isdisjoint(path) and path[-1] not in _TYPED_KEYS


def line_at(parsed: Parsed, path: ValuePath) -> int:
    """Return the line of the deepest part of the path that is in the file."""
    found: ValuePath = ()
    for key in path:
        found = (*found, key) if (*found, key) in parsed.lines else found
    return parsed.lines.get(found, 1)


def checked(
    model: type[M], value: Any, parsed: Parsed, path: ValuePath, inner: tuple[type[BaseModel], ...] = _INNER
) -> M:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        # An unknown key explains a missing one.
        first = min(error.errors(), key=lambda each: (each["type"] != "extra_forbidden", -len(each["loc"])))
    place = [key for key in first["loc"] if (isinstance(key, str) and "[" not in key) or isinstance(key, int)]
    key = next((key for key in reversed(place) if isinstance(key, str)), "")
    if first["type"] == "extra_forbidden":
        own = [field.alias or name for name, field in model.model_fields.items()]
        keys = own if len(place) == 1 else [name for each in inner for name in each.model_fields]
        is_misplaced = key in s.Expect.model_fields and "expect" in own and len(place) == 1
        nested = " It belongs under expect." if is_misplaced else ""
        known = f" The keys here are {', '.join(own)}." if len(place) == 1 else ""
        message = f"{key} is not a known key here.{nested or did_you_mean(key, set(keys) - {key}) or known}"
    elif first["type"] == "missing":
        message = f"{key} is missing."
    elif first["input"] is None and key:
        message = f"{key} has no value. Give it one, or take it out."
    elif first["type"] == "model_type":
        message = f"{key or 'this'} needs keys and values, not {jsontext.preview(first['input'], 60)}."
    else:
        choices = str(first.get("ctx", {}).get("expected", "")).split("'")[1::2]
        cause = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        cause += ", without quotes" if key == "version" and isinstance(first["input"], str) else ""
        cause += "" if cause.endswith((".", "?")) else "."
        message = f"{key + ': ' if key else ''}{cause}{did_you_mean(first['input'], choices)}"
    raise YamlError(line_at(parsed, (*path, *place)), message)


def step_at(value: Any, parsed: Parsed, path: ValuePath) -> s.Step:
    if not isinstance(value, dict) or not value:
        raise YamlError(line_at(parsed, path), "a step needs an action and its value, as in “call: search”.")
    if (action := next((key for key in value if key in s.STEP_TYPES), None)) is None:
        hints = (did_you_mean(key, s.STEP_TYPES) for key in value)
        hint = next(filter(None, hints), f" They are {', '.join(s.STEP_TYPES)}.")
        raise YamlError(line_at(parsed, path), f"{next(iter(value))} is not an action.{hint}")
    others = (key for key in value if key in s.STEP_TYPES and key not in (action, "cancel"))
    if action != "cancel" and (second := next(others, None)):
        raise YamlError(line_at(parsed, (*path, second)), f"{second} is a step of its own. Begin it with a dash.")
    return checked(s.STEP_TYPES[action], value, parsed, path)


def check_version(parsed: Parsed, what: str) -> None:
    version = parsed.value.get("version") if isinstance(parsed.value, dict) else None
    if not isinstance(parsed.value, dict):
        raise YamlError(1, f"this is not a {what}. One begins with “version: {s.VERSION}”.")
    if type(version) is int and version > s.VERSION:
        raise YamlError(line_at(parsed, ("version",)), f"it is of version {version}, and needs a newer inspector.")
