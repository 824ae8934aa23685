"""Describes a schema for a form: which kind of control each part needs. It is worked out on demand."""

from functools import cached_property
from typing import Any, Literal, NamedTuple

from webmcp_inspector import jsontext
from webmcp_inspector.schema.check import SchemaValidator, type_of
from webmcp_inspector.schema.normalize import NEVER, TYPES, Node, Schema, matches
from webmcp_inspector.schema.values import UNSET, without_unset

Kind = Literal["string", "number", "integer", "boolean", "null", "enum", "object", "array", "union", "any"]

_MAX_PARTS = 500
_MAX_CONDITIONS = 50
_MAX_GUESSED_BRANCHES = 30
_IMPLIED_TYPES = {
    "object": ("properties", "additionalProperties", "patternProperties"),
    "array": ("items", "prefixItems"),
    "string": ("pattern", "minLength", "maxLength", "format"),
    "number": ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
}
_SHAPING = frozenset(("type", "enum", "const", "properties", "items", "prefixItems", "$ref", "allOf", "anyOf", "oneOf"))


class Option(NamedTuple):
    """One value of an enum, with its label."""

    value: Any
    label: str


class Members(NamedTuple):
    """An object's declared properties, given its present value."""

    names: list[str]
    required: frozenset[str]
    field: "Field"


class Field:
    """Everything that applies to one value: a few schema nodes, with their `$ref`s and `allOf`s followed."""

    def __init__(
        self,
        validator: SchemaValidator,
        nodes: list[Node],
        decided: frozenset[int] = frozenset(),
        only: str | None = None,
    ) -> None:
        self.validator = validator
        self.nodes = nodes
        # The unions that a branch choice has settled, by the id of their list; and the one type chosen.
        self._decided = decided
        self._only = only
        self.parts = _flatten(validator.schema, nodes)
        self._children: dict[str | int, Field] = {}
        self._variants: dict[tuple[int, ...], Members] = {}

    @classmethod
    def root(cls, raw_schema: Any) -> "Field":
        """Return the field for a tool's whole input, which is an object whatever its schema says."""
        schema = Schema(raw_schema)
        return cls(SchemaValidator(schema), [schema.root], only="object")

    def get(self, keyword: str, default: Any = None) -> Any:
        return next((part[keyword] for part in self.parts if keyword in part), default)

    def bound(self, keyword: str) -> Any:
        """Return the tightest `min…` or `max…` among the parts."""
        found = [part[keyword] for part in self.parts if keyword in part]
        return (min if "ax" in keyword else max)(found, default=None)

    def accepts(self, value: Any) -> bool:
        return all(self.validator.accepts(node, value) for node in self.nodes)

    # Kind

    @cached_property
    def types(self) -> list[str]:
        """The allowed types. The list is empty if the schema does not say."""
        stated = [part["type"] for part in self.parts if "type" in part]
        lists = [[each] if isinstance(each, str) else each for each in stated]
        if self._only:
            return [self._only]
        if not lists:
            implied = (name for name, words in _IMPLIED_TYPES.items() if any(w in p for w in words for p in self.parts))
            return list(implied)[:1]
        allowed = [t for t in TYPES if all(t in each or (t == "integer" and "number" in each) for each in lists)]
        allowed = [t for t in allowed if t != "integer" or "number" not in allowed]
        return sorted(allowed, key=lambda t: lists[0].index(t) if t in lists[0] else 0)

    @cached_property
    def union(self) -> list[Node] | None:
        """The first `oneOf` or `anyOf` still to be decided. One that only adds constraints needs no choice."""
        lists = (part[key] for part in self.parts for key in ("oneOf", "anyOf") if key in part)
        return next((each for each in lists if self.is_choice(each) and id(each) not in self._decided), None)

    @staticmethod
    def is_choice(branches: Any) -> bool:
        return isinstance(branches, list) and any(not _SHAPING.isdisjoint(branch) for branch in branches)

    @cached_property
    def _alternatives(self) -> list["Field"]:
        if self.union:
            decided = self._decided | {id(self.union)}
            return [Field(self.validator, [branch, *self.nodes], decided, self._only) for branch in self.union]
        if len(self.types) > 1:
            return [Field(self.validator, self.nodes, self._decided, only) for only in self.types]
        return []

    @cached_property
    def branches(self) -> list["Field"]:
        """The alternatives other than null, which is a state of every control."""
        return [each for each in self._alternatives if not each._is_null]

    @property
    def _is_null(self) -> bool:
        return self.types == ["null"] or self.get("const", UNSET) is None or self.get("enum") == [None]

    @cached_property
    def shape(self) -> "Field":
        """The field that decides the control: this one, or its one alternative beside null."""
        field = self
        for _ in range(20):
            if field._own_options is not None or len(field.branches) != 1:
                break
            field = field.branches[0]
        return field

    @cached_property
    def kind(self) -> Kind:
        if self.shape is not self:
            return self.shape.kind if self.shape.shape is self.shape else "any"
        if self._is_null or (self._alternatives and not self.branches):
            return "null"
        if self._own_options is not None and self._only != "object":
            return "enum"
        if self.branches:
            return "union"
        if self.types == ["number"] and self.get("multipleOf") == 1:
            return "integer"
        return self.types[0] if self.types else "any"  # type: ignore[return-value]

    @cached_property
    def nullable(self) -> bool:
        if self._own_options is not None:
            return any(option.value is None for option in self._own_options)
        return "null" in self.types or any(each._is_null or "null" in each.types for each in self._alternatives)

    @cached_property
    def _own_options(self) -> list[Option] | None:
        labelled = self._constants_of_union()
        lists = ([p["const"]] if "const" in p else p["enum"] for p in self.parts if "const" in p or "enum" in p)
        own = next(lists, None)
        if own is None:
            return labelled
        titles = {jsontext.dumps(option.value): option.label for option in labelled or ()}
        return [Option(value, (titles and titles.get(jsontext.dumps(value))) or _label(value)) for value in own]

    def _constants_of_union(self) -> list[Option] | None:
        options: list[Option] = []
        for branch in self.union or ():
            parts = _flatten(self.validator.schema, [branch]) if "$ref" in branch or "allOf" in branch else [branch]
            merged = {key: value for part in reversed(parts) for key, value in part.items()}
            values = [merged["const"]] if "const" in merged else [None] if merged.get("type") == "null" else None
            if (values := values or merged.get("enum")) is None:
                return None
            title = merged.get("title") if len(values) == 1 else None
            options += [Option(value, _label(value, title)) for value in values]
        return options or None

    @property
    def options(self) -> list[Option]:
        return self.shape._own_options or []

    @cached_property
    def default(self) -> Any:
        return self.get("default", self.shape.get("default", UNSET))

    @property
    def description(self) -> str:
        return str(self.get("description") or self.shape.get("description") or "")

    @property
    def is_password(self) -> bool:
        return self.shape.get("format") == "password" or self.shape.get("writeOnly") is True

    def holds(self, value: Any) -> bool:
        """True if the value has this field's type, whether or not it is valid."""
        if self.kind == "enum":
            return any(jsontext.equal(option.value, value) for option in self.options)
        if self.kind == "union":
            return any(each.kind == "union" or each.holds(value) for each in self.shape.branches)
        return self.kind in ("any", type_of(value)) or (self.kind, type_of(value)) == ("integer", "number")

    # Unions

    def guess_branch(self, value: Any) -> int | None:
        """Return the branch that the value belongs to, or comes closest to."""
        if value is UNSET:
            return None
        value = without_unset(value)
        fitting = [(i, each) for i, each in enumerate(self.branches) if each.kind == "union" or each.holds(value)]
        if len(fitting) <= 1:
            return fitting[0][0] if fitting else None
        ranked = sorted(fitting, key=lambda pair: -pair[1]._likeness(value))
        valid = (i for i, each in ranked[:_MAX_GUESSED_BRANCHES] if self.validator.accepts(each.nodes[0], value))
        return next(valid, ranked[0][0])

    def _likeness(self, value: Any) -> int:
        if self.kind != "object" or not isinstance(value, dict):
            return 0
        known = [key for key in value if key in self.shape._declared]
        tags = [key for key in known if len(self.shape.member(key).options) == 1]
        return len(known) + sum(100 if self.shape.member(key).holds(value[key]) else -100 for key in tags)

    # Objects

    @cached_property
    def _declared(self) -> dict[str, None]:
        return {name: None for part in self.parts for name in part.get("properties", ())}

    def members(self, value: Any) -> Members:
        """Return the properties, with `if`, `dependentSchemas` and `dependentRequired` applied to this value."""
        present = value if isinstance(value, dict) else {}
        applied = self._conditions_met(present)
        key = tuple(map(id, applied))
        if key not in self._variants:
            field = Field(self.validator, self.nodes + applied, self._decided, self._only) if applied else self
            required = [name for part in field.parts for name in part.get("required", ())]
            names = [name for name in field._declared if not field._is_forbidden(name)]
            names += [name for name in dict.fromkeys(required) if name not in field._declared]
            self._variants[key] = Members(names, frozenset(required), field)
        members = self._variants[key]
        needs = (part.get("dependentRequired", {}).items() for part in members.field.parts)
        needed = {n for pairs in needs for k, names in pairs if present.get(k, UNSET) is not UNSET for n in names}
        return members._replace(required=members.required | needed) if needed else members

    def _is_forbidden(self, name: str) -> bool:
        return any(part.get("properties", {}).get(name) is NEVER for part in self.parts)

    def _conditions_met(self, value: dict[str, Any]) -> list[Node]:
        applied: list[Node] = []
        pending = [part for part in self.parts if "if" in part or "dependentSchemas" in part]
        sent = without_unset(value) if pending else {}
        for _ in range(_MAX_CONDITIONS):
            if not pending:
                break
            part = pending.pop(0)
            found = [each for name, each in part.get("dependentSchemas", {}).items() if name in sent]
            if "if" in part:
                holds = part["if"] is not False and self.validator.accepts(part["if"], sent)
                found.append(part.get("then" if holds else "else"))
            found = [each for each in found if each and not any(each is other for other in applied)]
            applied += found
            pending += [p for p in _flatten(self.validator.schema, found) if "if" in p or "dependentSchemas" in p]
        return applied

    def member(self, name: str) -> "Field":
        if name not in self._children:
            nodes = []
            for part in self.parts:
                found = [each for pattern, each in part.get("patternProperties", {}).items() if matches(pattern, name)]
                if name in part.get("properties", ()):
                    found.insert(0, part["properties"][name])
                nodes += found or ([part["additionalProperties"]] if part.get("additionalProperties") else [])
            self._children[name] = Field(self.validator, nodes)
        return self._children[name]

    def with_member_fixed(self, name: str, value: Any) -> "Field":
        return Field(self.validator, [{"properties": {name: {"const": value}}}, *self.nodes], self._decided, self._only)

    @property
    def is_map(self) -> bool:
        """True if the schema allows keys that it does not declare."""
        invited = any(p.get("additionalProperties", False) is not False or "patternProperties" in p for p in self.parts)
        return invited or not any("properties" in p or "additionalProperties" in p for p in self.parts)

    # Arrays

    @cached_property
    def tuple_length(self) -> int:
        return max((len(part.get("prefixItems", ())) for part in self.parts), default=0)

    def item(self, index: int) -> "Field":
        index = min(index, self.tuple_length)
        if index not in self._children:
            prefixes = ((part.get("prefixItems", ()), part.get("items")) for part in self.parts)
            found = (prefix[index] if index < len(prefix) else rest for prefix, rest in prefixes)
            self._children[index] = Field(self.validator, [node for node in found if node])
        return self._children[index]

    @property
    def is_multi_select(self) -> bool:
        return bool(self.get("uniqueItems")) and not self.tuple_length and self.item(0).kind == "enum"


def _flatten(schema: Schema, nodes: list[Node]) -> list[Node]:
    """Follow `$ref` and `allOf`. Each node counts once, so cycles end and repeated references stay linear."""
    parts: dict[int, Node] = {}
    pending = nodes[::-1]
    while pending and len(parts) < _MAX_PARTS:
        node = pending.pop()
        if id(node) not in parts:
            parts[id(node)] = node
            pending += node.get("allOf", [])[::-1]
            if "$ref" in node:
                pending.append(schema.target(node))
    return list(parts.values())


def _label(value: Any, title: str | None = None) -> str:
    """Return an enum value's label. Text has no quotes unless it could be taken for something else."""
    looks_plain = isinstance(value, str) and value[:1].isalpha() and value == value.strip() and value.isprintable()
    shown = value[:200] if looks_plain and value not in ("true", "false", "null") else jsontext.preview(value, 200)
    return f"{title[:200]} ({shown})" if title and title.strip() != str(value) else shown
