"""Whether a value is what a walkthrough expects, and if not, where it differs."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jsonpath_rfc9535 as jsonpath

from webmcp_inspector import jsontext
from webmcp_inspector.errors import BadInput, did_you_mean
from webmcp_inspector.schema.normalize import is_pattern, matches
from webmcp_inspector.schema.values import UNSET, number_or_text
from webmcp_inspector.walkthrough.file.variables import REFERENCE


class Mismatch(NamedTuple):
    """The first place at which a value differs from what was expected."""

    path: str
    expected: Any
    actual: Any


# What a filter finds when it finds nothing: an empty list that does not exist.
_NO_MATCHES: list[Any] = []


def shown(value: Any, limit: int = 2000, indent: int | None = None) -> str:
    return "nothing" if value is UNSET else jsontext.preview(value, limit, indent=indent)


def _contains(wanted: Any, actual: Any) -> bool:
    if isinstance(actual, list):
        return any(mismatch(wanted, item, "") is None for item in actual)
    return isinstance(actual, str) and str(wanted) in actual


def _bound(limit: Any) -> Any:
    """Convert a limit to a number, since one that came from --var is text."""
    return number_or_text(limit) if isinstance(limit, str) else limit


def _in_order(low: Any, high: Any) -> bool:
    return jsontext.is_number(low) and jsontext.is_number(high) and bool(low <= high)


_MATCHERS: dict[str, Callable[[Any, Any], bool]] = {
    "$pattern": lambda pattern, actual: isinstance(actual, str) and matches(str(pattern), actual),
    "$contains": _contains,
    "$min": lambda minimum, actual: _in_order(_bound(minimum), actual),
    "$max": lambda maximum, actual: _in_order(actual, _bound(maximum)),
    "$length": lambda size, actual: isinstance(actual, str | list | dict) and not mismatch(size, len(actual), ""),
    "$exists": lambda wanted, actual: wanted == (actual is not UNSET and actual is not _NO_MATCHES),
    "$exact": jsontext.equal,
}


def _is_matcher(expected: Any) -> bool:
    return isinstance(expected, dict) and any(key.startswith("$") for key in expected)


def check_matcher(expected: Any) -> Any:
    if _is_matcher(expected):
        for key, argument in expected.items():
            if key not in _MATCHERS:
                hint = did_you_mean(key, _MATCHERS) or " To expect such a key itself, put the object under $exact."
                raise ValueError(f"{key} is not a matcher.{hint}")
            if key == "$pattern" and not (isinstance(argument, str) and ("${" in argument or is_pattern(argument))):
                raise ValueError(f"{shown(argument)} is not a regular expression.")
            if key in ("$min", "$max") and not (jsontext.is_number(argument) or "${" in str(argument)):
                raise ValueError(f"{key} takes a number.")
            if key == "$exists" and not isinstance(argument, bool):
                raise ValueError("$exists takes true or false.")
            check_matcher(argument if key in ("$contains", "$length") else None)
    elif isinstance(expected, dict | list):
        for part in expected.values() if isinstance(expected, dict) else expected:
            check_matcher(part)
    return expected


def mismatch(expected: Any, actual: Any, path: str, *, exact: bool = False) -> Mismatch | None:
    """Return the first difference, or None. Objects match as subsets, and lists item by item."""
    if not exact and _is_matcher(expected):
        if "$exact" in expected and (found := mismatch(expected["$exact"], actual, path, exact=True)):
            return found
        # Such a key can come with a saved value, and is then data.
        if expected.keys() <= _MATCHERS.keys():
            holds = all(_MATCHERS[key](argument, actual) for key, argument in expected.items())
            return None if holds else Mismatch(path, expected, actual)
    if isinstance(expected, dict) and isinstance(actual, dict):
        keys = {**expected, **actual} if exact else expected
        pairs = [(expected.get(key, UNSET), actual.get(key, UNSET), path + _step(key)) for key in keys]
    elif isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        pairs = [(item, actual[index], path + _step(index)) for index, item in enumerate(expected)]
    else:
        return None if jsontext.equal(expected, actual) else Mismatch(path, expected, actual)
    for pair in pairs:
        if found := mismatch(*pair, exact=exact):
            return found
    return None


def _step(key: str | int) -> str:
    return f".{key}" if isinstance(key, str) and key.isascii() and key.isidentifier() else f"[{jsontext.dumps(key)}]"


def json_path(path: jsontext.ValuePath) -> str:
    return "$" + "".join(map(_step, path))


def check_json_path(query: str) -> str:
    try:
        jsonpath.compile(REFERENCE.sub("0", query))
    except (jsonpath.JSONPathError, RecursionError) as error:
        raise ValueError(f"{query} is not a JSONPath such as $.items[0].id ({error}).") from None
    return query


def value_at(query: str, value: Any) -> Any:
    """Return the one value at a path such as $.a[0], or a list for a path with a wildcard or a filter."""
    try:
        compiled = jsonpath.compile(query)
        values = compiled.find(value).values()
    except jsonpath.JSONPathError as error:
        raise BadInput(f"The path {query} cannot be followed: {error}.") from None
    return next(iter(values), UNSET) if compiled.singular_query() else values or _NO_MATCHES
