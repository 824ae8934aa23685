"""Validates a value, and explains each error in plain words at its path."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from jsonschema_rs import ValidationError

from webmcp_inspector import jsontext
from webmcp_inspector.jsontext import ValuePath
from webmcp_inspector.schema.check import CannotValidate, type_of
from webmcp_inspector.schema.fields import Field

# Takes a path in the value and a union's list of branches, and returns the index of the one that the person chose.
ChosenBranch = Callable[[ValuePath, Any], int | None]

UNKNOWN_KEY = "The schema does not allow this key."
SENT_AS_TEXT = " It will be sent as text."
_MAX_ISSUES = 200
_NOUNS = {
    "string": "text",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "true or false",
    "object": "an object",
    "array": "a list",
    "null": "null",
}
_LIMITS = {
    "minimum": "At least {}.",
    "maximum": "At most {}.",
    "exclusiveMinimum": "More than {}.",
    "exclusiveMaximum": "Less than {}.",
    "minLength": "At least {} character{s}.",
    "maxLength": "At most {} character{s}.",
    "minItems": "At least {} item{s}.",
    "maxItems": "At most {} item{s}.",
    "minProperties": "At least {} key{s}.",
    "maxProperties": "At most {} key{s}.",
}
_FIXED = {
    "uniqueItems": "No item may repeat.",
    "falseSchema": "Not allowed here.",
    "not": "The schema rules this value out.",
    "contains": "It lacks the kind of item that the schema asks for, or has too many.",
    "oneOf": "It fits more than one alternative, and must fit exactly one.",
    "unevaluatedItems": "It has more items than the schema allows.",
}
_FORMATS = {
    "date": "a date such as 2030-01-15",
    "time": "a time with its zone, such as 09:30:00Z",
    "date-time": "a date and time with its zone, such as 2030-01-15T09:30:00Z",
    "email": "an email address",
    "uri": "a full URL, such as https://example.com/",
    "uuid": "a UUID",
}


class Issue(NamedTuple):
    """Something that is wrong with one part of an input."""

    path: ValuePath
    message: str
    # False for a remark on a value that the schema accepts, or that could not be checked.
    invalid: bool = True


def validate(root: Field, value: Any, chosen: ChosenBranch = lambda _path, _branches: None) -> list[Issue]:
    warnings = ((path, jsontext.altered_in_transit(scalar)) for path, scalar in jsontext.scalars(value))
    issues = [Issue(path, warning, invalid=False) for path, warning in warnings if warning]
    try:
        errors = root.validator.errors(root.nodes[0], value)
    except CannotValidate as reason:
        return [*issues, Issue((), f"Not validated: {reason}. You can still run it.", invalid=False)]
    pending = errors[:_MAX_ISSUES][::-1]
    while pending and len(issues) < _MAX_ISSUES:
        error = pending.pop()
        if branches := getattr(error.kind, "context", None) if error.kind.name in ("anyOf", "oneOf") else None:
            index = chosen(tuple(error.instance_path), _node_at(root, error.schema_path))
            if inner := _closest_branch(error, branches, index):
                pending += inner[::-1]
                continue
        issues += _explain(error)
    return list(dict.fromkeys(issues))


def _node_at(root: Field, pointer: list[str | int]) -> Any:
    node: Any = {**root.nodes[0], "$defs": root.validator.schema.defs}
    try:
        for step in pointer:
            node = node[int(step) if isinstance(node, list) else str(step)]
    except (LookupError, ValueError, TypeError):
        return None
    return node


def _closest_branch(
    error: ValidationError, branches: list[list[ValidationError]], index: int | None
) -> list[ValidationError]:
    """Return the errors of the branch that the person means, or none if that is unclear."""
    if not all(branches):
        return []
    if index is not None:
        return branches[index]
    depth = len(error.instance_path)

    def mismatches(errors: list[ValidationError], kinds: tuple[str, ...], below: int) -> bool:
        return any(each.kind.name in kinds and len(each.instance_path) == depth + below for each in errors)

    fitting = [errors for errors in branches if not mismatches(errors, ("type", "const"), 0)]
    return min(fitting, key=lambda errors: (mismatches(errors, ("const",), 1), len(errors)), default=[])


def _explain(error: ValidationError) -> Iterator[Issue]:
    path, name = tuple(error.instance_path), error.kind.name
    detail: dict[str, Any] = {} if name in ("anyOf", "oneOf", "propertyNames") else error.kind.as_dict()
    if name == "required":
        yield Issue((*path, detail["property"]), "Required.")
    elif name in ("additionalProperties", "unevaluatedProperties"):
        yield from (Issue((*path, key), UNKNOWN_KEY) for key in detail["unexpected"][:50])
    elif name == "pattern" and "pattern" not in detail:
        yield Issue(path, "Not validated: its pattern takes too long on this text.", invalid=False)
    elif name == "propertyNames":
        yield Issue(path, f"A key is not allowed: {error.message[:200]}.")
    else:
        yield Issue(path, _message(error, detail))


def _message(error: ValidationError, detail: dict[str, Any]) -> str:
    name = error.kind.name
    branches = getattr(error.kind, "context", None)
    if name in _LIMITS:
        return _LIMITS[name].format(detail["limit"], s="" if detail["limit"] == 1 else "s")
    if name == "type":
        return _wrong_type(detail["types"], error.instance)
    if branches and all(branches):
        kinds: list[Any] = [each.kind for errors in branches for each in errors if each.kind.name == "type"]
        types = [each for kind in kinds for each in kind.types]
        allowed = type_of(error.instance) in types or not types
        return "It fits none of the alternatives." if allowed else _wrong_type(types, error.instance)
    if name == "enum":
        return f"Must be one of {jsontext.preview(detail['options'][:12], 120).strip('[]')}."
    if name == "const":
        return f"Must be {jsontext.preview(detail['expected_value'], 120)}."
    if name == "pattern":
        return f"Must match {detail['pattern'][:200]}"
    if name == "multipleOf":
        step = detail["multiple_of"]
        return "Must be a whole number." if step == 1 else f"Must be a multiple of {step:g}."
    if name == "format":
        return f"Must be {_FORMATS.get(detail['format']) or 'a valid ' + detail['format']}."
    return _FIXED.get(name) or error.message[:200]


def _wrong_type(types: list[str], value: Any) -> str:
    wanted = " or ".join(_NOUNS[name] for name in _NOUNS if name in types)
    return f"Must be {wanted}." + (SENT_AS_TEXT if isinstance(value, str) else "")
