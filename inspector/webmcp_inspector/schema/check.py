"""Runs the validator on a part of a schema, but only once the work is known to be small."""

from typing import Any

from jsonschema_rs import Draft202012Validator, ValidationError, Validator

from webmcp_inspector import jsontext
from webmcp_inspector.schema.normalize import REGEX_LIMITS, Node, Schema

# The validator holds the GIL and cannot be interrupted, so its steps are counted beforehand.
_MAX_STEPS = 30_000
_PATTERN_STEPS = 20
_MAX_NESTING = 600
_MAX_DEFINITIONS = 2000
_SAME_VALUE = ("not", "if", "then", "else")


class CannotValidate(Exception):
    """Validation was not attempted. The message completes the sentence "Not validated: …"."""


class SchemaValidator:
    """Validates values against the nodes of one `Schema`. Raises CannotValidate if that would take too long."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._validators: dict[int, Validator | None] = {}

    def errors(self, node: Node, value: Any) -> list[ValidationError]:
        self._count_steps(node, value)
        if id(node) not in self._validators:
            self._validators[id(node)] = self._compile(node)
        if (validator := self._validators[id(node)]) is None:
            raise CannotValidate("the validator cannot read this schema")
        try:
            return list(validator.iter_errors(value))
        except ValueError:
            raise CannotValidate("the validator cannot read this value") from None

    def accepts(self, node: Node, value: Any) -> bool:
        try:
            return not self.errors(node, value)
        except CannotValidate:
            return False

    def _compile(self, node: Node) -> Validator | None:
        if len(self.schema.defs) > _MAX_DEFINITIONS:
            return None
        try:
            schema = {**node, "$defs": self.schema.defs}
            return Draft202012Validator(schema, offline=True, validate_formats=True, pattern_options=REGEX_LIMITS)
        except ValueError:
            return None

    def _count_steps(self, root: Node, whole: Any) -> None:
        """Walk the schema and the value together as a validator would, without checking anything."""
        steps, pending = 0, [(root, whole, 0)]
        while pending:
            node, value, nesting = pending.pop()
            if not node:
                continue
            before = len(pending)
            below = [(each, value) for key in ("allOf", "anyOf", "oneOf") for each in node.get(key, ())]
            below += [(node[key], value) for key in _SAME_VALUE if key in node]
            if "$ref" in node:
                below.append((self.schema.target(node), value))
            if isinstance(value, dict):
                below += _members(node, value)
            elif isinstance(value, list):
                every = [node[key] for key in ("items", "contains", "unevaluatedItems") if node.get(key)]
                below += [(each, item) for each in every for item in value]
                below += zip(node.get("prefixItems", ()), value, strict=False)
            elif "pattern" in node:
                steps += _PATTERN_STEPS
            pending += [(each, part, nesting + 1) for each, part in below]
            # The validator's time for missing properties grows with the square of their number.
            steps += len(pending) - before + (len(node.get("enum", ())) + len(node.get("required", ())) ** 2) // 100
            if steps > _MAX_STEPS or nesting > _MAX_NESTING:
                raise CannotValidate("the schema's references repeat too often, or the value is too large")


def _members(node: Node, value: dict[str, Any]) -> list[tuple[Any, Any]]:
    declared = node.get("properties", {})
    every = [node[key] for key in ("additionalProperties", "unevaluatedProperties", "propertyNames") if node.get(key)]
    every += node.get("patternProperties", {}).values()
    found = [(declared[key], member) for key, member in value.items() if key in declared]
    found += [(each, member) for each in every for member in value.values()]
    return found + [(each, value) for key, each in node.get("dependentSchemas", {}).items() if key in value]


def type_of(value: Any) -> str:
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "boolean"
    if jsontext.is_number(value):
        return "number"
    return "string" if isinstance(value, str) else "array" if isinstance(value, list) else "object"
