"""How one set of tools differs from another, and which differences break an agent that knew the first."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

from webmcp_inspector import jsontext
from webmcp_inspector.jsontext import ValuePath
from webmcp_inspector.model import Tool
from webmcp_inspector.schema.fields import Field
from webmcp_inspector.schema.labels import type_label
from webmcp_inspector.schema.normalize import NEVER
from webmcp_inspector.schema.values import UNSET, path_text

_MAX_STEPS, _MAX_DEPTH = 50_000, 60
_BOUNDS = {"string": "Length", "array": "Items", "object": "Properties"}
_RULES = {
    "string": ("pattern", "format"),
    "array": ("uniqueItems", "contains", "minContains", "maxContains"),
    "object": ("propertyNames",),
}
# Whether one of these takes more than another cannot be told by looking, so any new one counts as breaking.
_CONDITIONS = ("not", "if", "then", "else", "dependentRequired", "dependentSchemas", "patternProperties")
_SchemaDifference = tuple[ValuePath, bool, str]


class Difference(NamedTuple):
    """One change between two versions of a tool."""

    tool: str
    path: str
    breaking: bool
    message: str


def changes_between(before: list[Tool], after: list[Tool]) -> list[Difference]:
    by_name: defaultdict[str, tuple[list[Tool], list[Tool]]] = defaultdict(lambda: ([], []))
    for side, tools in enumerate((before, after)):
        for tool in tools:
            by_name[tool.name][side].append(tool)
    changes: list[Difference] = []
    for name, (olds, news) in sorted(by_name.items()):
        # Where frames share a name, those at the same path are paired first. Hosts may well differ.
        paths = {_path_of(tool) for tool in olds} & {_path_of(tool) for tool in news}
        olds, news = (sorted(tools, key=lambda t: (_path_of(t) not in paths, _path_of(t))) for tools in (olds, news))
        for old, new in zip(olds, news, strict=False):
            changes += dict.fromkeys(Difference(name, *each) for each in _of_tool(old, new))
        where = " from one of its frames" if olds and news else ""
        changes += [Difference(name, "", True, f"The tool was removed{where}.")] * (len(olds) - len(news))
        changes += [Difference(name, "", False, "The tool was added.")] * (len(news) - len(olds))
    return changes


def _path_of(tool: Tool) -> str:
    return tool.document.frame_key[1].removeprefix(tool.document.origin)


def _of_tool(old: Tool, new: Tool) -> Iterator[tuple[str, bool, str]]:
    for hint in sorted({*old.annotations, *new.annotations}):
        if bool(old.annotations.get(hint)) != (now := bool(new.annotations.get(hint))):
            yield f"annotations.{hint}", True, f"{hint} is now {jsontext.dumps(now)}."
    if old.kind != new.kind:
        yield "kind", new.is_polyfill, f"It was a {old.kind} tool, and is a {new.kind} tool."
    for word in ("title", "description"):
        if getattr(old, word) != getattr(new, word):
            yield word, False, f"The {word} changed."
    if not jsontext.equal(old.schema, new.schema):
        found = list(_Comparison().of(Field.root(old.schema), Field.root(new.schema), ()))
        yield from ((path_text(path), breaking, message) for path, breaking, message in found)
        if not found:
            yield "input", False, "The schema is written differently."


class _Comparison:
    """Compares two schemas. A change is breaking if the new one may refuse or ignore input that the old one took."""

    def __init__(self) -> None:
        self._steps = 0
        self._open: set[tuple[int, ...]] = set()

    def of(self, old: Field, new: Field, path: ValuePath) -> Iterator[_SchemaDifference]:
        key = (*map(id, old.parts), 0, *map(id, new.parts), *map(hash, (*old.types, *new.types)))
        self._steps += 1
        if self._steps == _MAX_STEPS or len(self._open) == _MAX_DEPTH:
            yield path, True, "The schema is too large to compare from here on."
        elif self._steps < _MAX_STEPS and key not in self._open and (old.parts or new.parts):
            self._open.add(key)
            if old.nullable != new.nullable and "any" not in (old.kind, new.kind):
                yield path, old.nullable, f"null is {'no longer' if old.nullable else 'now'} allowed."
            yield from list(self._of_shapes(old, new, path))
            if old.description != new.description:
                yield path, False, "The description changed."
            if not jsontext.equal(old.default, new.default):
                yield path, False, f"The default was {_shown(old.default)}, and is {_shown(new.default)}."
            self._open.discard(key)

    def _of_shapes(self, old: Field, new: Field, path: ValuePath) -> Iterator[_SchemaDifference]:
        if (was_never := NEVER in old.parts) or NEVER in new.parts:
            if was_never != (NEVER in new.parts):
                yield path, not was_never, f"{'A' if was_never else 'No'} value is allowed now."
        elif old.kind == "boolean" and new.kind == "enum" and new.accepts(True) and new.accepts(False):
            return
        elif old.kind == "enum":
            yield from _of_options(old, new, path)
        elif "union" in (old.kind, new.kind):
            yield from self._of_unions(old, new, path)
        elif new.kind == "enum":
            yield path, True, f"Only {_listed([option.value for option in new.options])} is allowed now."
        elif old.kind != new.kind and (old.kind, new.kind) != ("integer", "number"):
            yield path, new.kind != "any", f"The type was {type_label(old)}, and is {type_label(new)}."
        else:
            if old.kind != new.kind:
                yield path, False, "Fractions are allowed now."
            yield from _of_limits(old.shape, new.shape, path)
            if old.kind == "object":
                yield from self._of_members(old.shape, new.shape, path)
            elif old.kind == "array":
                yield from _of_closing(old.shape, new.shape, path, "items")
                for index in range(min(max(old.shape.tuple_length, new.shape.tuple_length), 200) + 1):
                    yield from self.of(old.shape.item(index), new.shape.item(index), (*path, index))

    def _of_unions(self, old: Field, new: Field, path: ValuePath) -> Iterator[_SchemaDifference]:
        olds, news = (each.shape.branches if each.kind == "union" else [each.shape] for each in (old, new))
        for branch in (_split_by_tag(olds[0], news) if len(olds) == 1 else olds)[:100]:
            trials = [list(self.of(branch, other, path)) for other in news[:100]]
            best = min(trials, key=lambda found: (sum(100 // (len(at) + 1) for at, bad, _ in found if bad), len(found)))
            yield from (each for each in best if each[0] != path or each[1])
        if len(news) > len(olds):
            yield path, False, "It has a new alternative."

    def _of_members(self, old: Field, new: Field, path: ValuePath) -> Iterator[_SchemaDifference]:
        before, after = old.members(None), new.members(None)
        olds, news = set(before.names), set(after.names)
        for name in dict.fromkeys((*before.names, *after.names)):
            place, required = (*path, name), name in after.required
            if name not in news:
                yield place, True, "The parameter was removed."
            elif name not in olds:
                yield place, required, f"A new {'required' if required else 'optional'} parameter."
            else:
                if required != (name in before.required):
                    yield place, required, f"It is {'required' if required else 'optional'} now."
                yield from self.of(before.field.member(name), after.field.member(name), place)
        yield from _of_closing(old, new, path, "additionalProperties")
        if not (_is_closed(old, "additionalProperties") or _is_closed(new, "additionalProperties")):
            yield from self.of(old.member("*"), new.member("*"), (*path, "*"))


def _split_by_tag(whole: Field, branches: list[Field]) -> list[Field]:
    """Split an object by the values of a required enum, if that enum now chooses among the branches."""
    if all(each.kind == "object" for each in (whole, *branches)):
        members = whole.members(None)
        for name in (name for name in members.names if name in members.required):
            tags = [[jsontext.dumps(option.value) for option in each.shape.member(name).options] for each in branches]
            are_apart = all(tags) and len(set().union(*tags)) == sum(map(len, tags))
            if are_apart and 1 < len(options := whole.member(name).options) <= 100:
                return [whole.with_member_fixed(name, option.value) for option in options]
    return [whole]


def _is_closed(field: Field, word: str) -> bool:
    words = (word, "unevaluatedItems" if word == "items" else "unevaluatedProperties")
    return any(part.get(each, {}) in (False, NEVER) for part in field.parts for each in words)


def _of_closing(old: Field, new: Field, path: ValuePath, word: str) -> Iterator[_SchemaDifference]:
    if _is_closed(old, word) != (is_closed := _is_closed(new, word)):
        noun = "items" if word == "items" else "keys"
        yield path, is_closed, f"Other {noun} are {'no longer' if is_closed else 'now'} allowed."


def _of_options(old: Field, new: Field, path: ValuePath) -> Iterator[_SchemaDifference]:
    olds, news = ({jsontext.dumps(o.value): o.value for o in f.options if o.value is not None} for f in (old, new))
    unlisted = {text for text in olds if text not in news and new.kind == "enum"}
    checked = (text for text in islice(olds, 200) if old.accepts(olds[text]) and not new.accepts(olds[text]))
    if lost := [olds[text] for text in olds if text in unlisted] or [olds[text] for text in checked]:
        yield path, True, f"{_listed(lost)} is no longer allowed."
    if new.kind != "enum" and not lost:
        yield path, False, f"It was a fixed list, and is {type_label(new)}."
    elif gained := [value for text, value in news.items() if text not in olds]:
        yield path, False, f"{_listed(gained)} is allowed now."


def _of_limits(old: Field, new: Field, path: ValuePath) -> Iterator[_SchemaDifference]:
    for end, sign in (("min", 1), ("max", -1)):
        was, now = _bound(old, end, sign), _bound(new, end, sign)
        if was[:2] != now[:2]:
            noun = f"{end}imum length" if old.kind in _BOUNDS else f"{end}imum"
            yield path, now[:2] > was[:2], f"The {noun} was {was[2]}, and is {now[2]}."
    was_step, step = (each.get("multipleOf", 1 if each.kind == "integer" else None) for each in (old, new))
    if step != was_step and (old.kind == new.kind or step):
        coarser = bool(step) and (not was_step or Decimal(str(was_step)) / Decimal(str(step)) % 1 != 0)
        yield path, coarser, f"multipleOf was {_shown(was_step)}, and is {_shown(step)}."
    for word in (*_RULES.get(old.kind, ()), *_CONDITIONS, "anyOf", "oneOf"):
        # The unions that shape a value have been compared branch by branch; these only add conditions.
        olds, news = ([part[word] for part in each.parts if _is_condition(word, part.get(word))] for each in (old, new))
        if not jsontext.equal(olds, news):
            before, after = (_shown(next(iter(each), None)) for each in (olds, news))
            yield path, bool(news), f"{word} was {before}, and is {after}."


def _is_condition(word: str, value: Any) -> bool:
    return bool(value) and not Field.is_choice(value) and (word, value) != ("propertyNames", {"type": "string"})


def _bound(field: Field, end: str, sign: int) -> tuple[float, bool, str]:
    """Return a sort key that grows as the bound gets tighter, followed by the bound's text."""
    if field.kind in _BOUNDS:
        limit = field.bound(end + _BOUNDS[field.kind])
        return (sign * limit, False, str(limit)) if limit or (limit == 0 and sign < 0) else _UNBOUNDED
    found = [_UNBOUNDED]
    for word, exclusive in ((f"{end}imum", False), (f"exclusive{end.capitalize()}imum", True)):
        # Some generators spell out the range that JavaScript has anyway.
        if (limit := field.bound(word)) is not None and sign * limit > 1 - jsontext.MAX_SAFE_INTEGER:
            whole = exclusive and field.kind == "integer" and limit == int(limit)
            text = f"{limit} (exclusive)" if exclusive else str(limit)
            found.append((sign * limit + whole, exclusive and not whole, text))
    return max(found)


_UNBOUNDED = (float("-inf"), False, "none")


def _shown(value: Any) -> str:
    return "none" if value is None or value is UNSET else jsontext.preview(value, 80)


def _listed(values: list[Any]) -> str:
    return " or ".join(jsontext.preview(value, 40) for value in values[:6]) + (" or …" if len(values) > 6 else "")
