"""Rewrites whatever a page gave as a schema into clean, self-contained JSON Schema 2020-12.

Forms, validation and examples read only the result. It holds no `$id` and no outside `$ref`, so nothing
can be fetched. A malformed keyword is dropped and recorded, and the rest still works.
"""

import re
import time
from collections import deque
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote

import jsonschema_rs

from webmcp_inspector import jsontext

Node = dict[str, Any]

TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")
NEVER: Node = {"not": {}}
REGEX_LIMITS = jsonschema_rs.FancyRegexOptions(backtrack_limit=50_000, size_limit=4_000_000)
# Deeper parts move into $defs, which keeps every recursion over a schema shallow.
_MAX_INLINE_DEPTH = 12
_PATTERN_BUDGET_S = 0.15
_MAX_BACKREFERENCES = 12
_MAX_ERRORS = 50
# JavaScript takes the hyphen in [\w-.] for itself; the validator wants it escaped.
_CLASS_THEN_HYPHEN = re.compile(r"(\[[^\]\\]{0,40}\\[wds])-(?!\])")

ONE_SCHEMA = ["items", "contains", "additionalProperties", "propertyNames", "not", "if", "then", "else"]
ONE_SCHEMA += ["unevaluatedProperties", "unevaluatedItems"]
SCHEMA_LISTS = ("allOf", "anyOf", "oneOf", "prefixItems")
SCHEMA_MAPS = ("properties", "patternProperties", "dependentSchemas")
# Chromium describes these inputs by a regex in `format`; each is known by what it accepts.
FORMAT_SAMPLES = {
    "local-time": "09:30",
    "local-date-time": "2030-01-15T09:30",
    "month": "2030-01",
    "week": "2030-W03",
    "color": "#2f5fe3",
}


def _is_count(value: Any) -> bool:
    return jsontext.is_number(value) and value >= 0 and value == int(value)


def _is_names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)


def _is_types(value: Any) -> bool:
    return bool(value) and all(name in TYPES for name in (value if isinstance(value, list) else [value]))


_PLAIN_KEYWORDS: dict[str, Callable[[Any], bool]] = {
    "type": _is_types,
    "required": _is_names,
    "enum": lambda value: isinstance(value, list) and bool(value),
    "examples": lambda value: isinstance(value, list),
    "multipleOf": lambda value: jsontext.is_number(value) and value > 0,
    "dependentRequired": lambda value: isinstance(value, dict) and all(map(_is_names, value.values())),
    **dict.fromkeys(("const", "default"), lambda _: True),
    **dict.fromkeys(("title", "description", "format", "pattern", "contentMediaType"), lambda v: isinstance(v, str)),
    **dict.fromkeys(("uniqueItems", "writeOnly", "deprecated"), lambda value: isinstance(value, bool)),
    **dict.fromkeys(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), jsontext.is_number),
    **{f"{end}{what}": _is_count for end in ("min", "max") for what in ("Length", "Items", "Properties", "Contains")},
}


class SchemaError(NamedTuple):
    """A malformed part of a schema, at a JSON pointer."""

    pointer: str
    message: str

    def __str__(self) -> str:
        return f"{self.pointer or 'The schema'} {self.message}"


@lru_cache(maxsize=1024)
def _regex(pattern: str) -> jsonschema_rs.Validator | None:
    # The validator expands backreferences, which takes exponential time and memory if they refer to one another.
    if len(re.findall(r"\\[1-9k]", pattern)) > _MAX_BACKREFERENCES:
        return None
    try:
        return jsonschema_rs.Draft202012Validator({"pattern": pattern}, pattern_options=REGEX_LIMITS)
    except ValueError:
        return None


def is_pattern(pattern: str) -> bool:
    return _regex(pattern) is not None


def matches(pattern: str, text: str) -> bool:
    """Test the text by JavaScript's rules for patterns, in bounded time."""
    regex = _regex(pattern)
    return regex is not None and not jsontext.LONE_SURROGATE.search(text) and regex.is_valid(text)


class Schema:
    """A normalized schema: its `root`, the `defs` that references point to, and the `errors` that were dropped."""

    def __init__(self, raw: Any) -> None:
        self.raw = raw
        self.errors: list[SchemaError] = []
        self.defs: dict[str, Node] = {}
        self._def_names: dict[int, str] = {}
        self._pending: deque[tuple[str, Any, str]] = deque()
        self._anchors: dict[str, Any] | None = None
        self._pattern_time = 0.0
        self.root = self._node({} if raw is None else raw, "", 0)
        while self._pending:
            name, target, pointer = self._pending.popleft()
            self.defs[name] = self._node(target, pointer, 0)

    def target(self, node: Node) -> Node:
        return self.defs[node["$ref"].rpartition("/")[2]]

    def _add_error(self, pointer: str, message: str) -> None:
        if len(self.errors) < _MAX_ERRORS:
            self.errors.append(SchemaError(pointer[-200:], message))

    def _node(self, raw: Any, pointer: str, depth: int) -> Node:
        if isinstance(raw, bool):
            return {} if raw else NEVER
        if not isinstance(raw, dict):
            self._add_error(pointer, f"should be a schema object, not {jsontext.preview(raw, 40)}.")
            return {}
        if depth > _MAX_INLINE_DEPTH:
            return {"$ref": self._define(raw, pointer)}
        node: Node = {}
        for key, value in _modern(raw).items():
            if key in _PLAIN_KEYWORDS and _PLAIN_KEYWORDS[key](value):
                node[key] = list(dict.fromkeys(value)) if key in ("required", "type") and _is_names(value) else value
            elif key == "$ref":
                self._link(node, value, pointer)
            elif key in ONE_SCHEMA:
                node[key] = False if value is False else self._node(value, f"{pointer}/{key}", depth + 1)
            elif key in SCHEMA_LISTS and isinstance(value, list) and value:
                node[key] = [self._node(each, f"{pointer}/{key}/{i}", depth + 1) for i, each in enumerate(value)]
            elif key in SCHEMA_MAPS and isinstance(value, dict):
                names = (
                    name for name in value if key != "patternProperties" or self._is_usable(name, f"{pointer}/{key}")
                )
                node[key] = {name: self._node(value[name], f"{pointer}/{key}/{name}", depth + 1) for name in names}
            elif key in _PLAIN_KEYWORDS or key in SCHEMA_LISTS or key in SCHEMA_MAPS:
                self._add_error(f"{pointer}/{key}", f"cannot be {jsontext.preview(value, 40)}.")
        self._read_patterns(node, pointer)
        return node

    def _read_patterns(self, node: Node, pointer: str) -> None:
        if "pattern" in node:
            node["pattern"] = _CLASS_THEN_HYPHEN.sub(r"\1\\-", node["pattern"])
            if not self._is_usable(node["pattern"], f"{pointer}/pattern"):
                del node["pattern"]
        if node.get("format", "").startswith("^") and self._is_usable(regex := node.pop("format"), pointer):
            node.setdefault("pattern", regex)
            if known := [name for name, sample in FORMAT_SAMPLES.items() if matches(regex, sample)]:
                node["format"] = known[0]

    def _is_usable(self, pattern: str, pointer: str) -> bool:
        if self._pattern_time > _PATTERN_BUDGET_S:
            self._add_error(pointer, "is not checked: the schema has too many costly patterns.")
            return False
        began = time.thread_time()
        usable = is_pattern(pattern)
        self._pattern_time += time.thread_time() - began
        if not usable:
            self._add_error(pointer, f"is not a regular expression that can be checked: {pattern[:60]}")
        return usable

    def _link(self, node: Node, reference: Any, pointer: str) -> None:
        target = self._find(reference) if isinstance(reference, str) else None
        if target is None:
            shown = jsontext.preview(reference, 80)
            self._add_error(f"{pointer}/$ref", f"names nothing inside this schema, and is never fetched: {shown}.")
        else:
            node["$ref"] = self._define(target, reference.partition("#")[2])

    def _define(self, raw: Any, pointer: str) -> str:
        if id(raw) not in self._def_names:
            # The name keeps the last word of the pointer, to label a branch with.
            word = "".join(c for c in pointer.rpartition("/")[2][:60] if c.isascii() and (c.isalnum() or c == "_"))
            self._def_names[id(raw)] = name = f"{len(self._def_names)}-{word}"
            self._pending.append((name, raw, pointer))
        return f"#/$defs/{self._def_names[id(raw)]}"

    def _find(self, reference: str) -> Any:
        base, _, fragment = reference.partition("#")
        target = self._anchored(base) if base else self.raw
        if fragment and not fragment.startswith("/"):
            return self._anchored(f"#{fragment}")
        for step in unquote(fragment).split("/")[1:]:
            step = step.replace("~1", "/").replace("~0", "~")
            if isinstance(target, list) and step.isascii() and step.isdigit() and len(step) < 9:
                target = target[int(step)] if int(step) < len(target) else None
            else:
                target = target.get(step) if isinstance(target, dict) else None
        return target

    def _anchored(self, name: str) -> Any:
        if self._anchors is None:
            self._anchors, pending = {}, [self.raw]
            while pending:
                part = pending.pop()
                if isinstance(part, dict):
                    for key, prefix in (("$id", ""), ("$anchor", "#")):
                        if isinstance(part.get(key), str):
                            self._anchors.setdefault(prefix + part[key].removesuffix("#"), part)
                    pending.extend(part.values())
                elif isinstance(part, list):
                    pending.extend(part)
        return self._anchors.get(name)


def _modern(raw: Node) -> Node:
    """Translate the keywords of older drafts, and OpenAPI's `nullable`, to draft 2020-12."""
    raw = dict(raw)
    if isinstance(raw.get("items"), list):
        raw["prefixItems"], raw["items"] = raw["items"], raw.get("additionalItems", True)
    if isinstance(raw.get("dependencies"), dict):
        for name, needs in raw["dependencies"].items():
            key = "dependentRequired" if isinstance(needs, list) else "dependentSchemas"
            if isinstance(known := raw.setdefault(key, {}), dict):
                raw[key] = {**known, name: needs} if len(known) < 1000 else known
    for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(raw.get(exclusive), bool) and raw.pop(exclusive) and bound in raw:
            raw[exclusive] = raw.pop(bound)
    if raw.get("nullable") is True and isinstance(raw.get("type"), str):
        raw["type"] = [raw["type"], "null"]
    return raw
