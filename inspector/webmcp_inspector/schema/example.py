"""An example input that a schema accepts, for "Fill with an example"."""

import math
import re
import string
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from random import Random
from typing import Any

from rstr.xeger import Xeger

from webmcp_inspector import jsontext
from webmcp_inspector.schema.fields import Field
from webmcp_inspector.schema.normalize import FORMAT_SAMPLES
from webmcp_inspector.schema.values import UNSET

_MAX_VALUES = 1500
_MAX_DEPTH = 12
_MAX_OPTIONAL = 30
_MAX_LENGTH = 5000
_MAX_TRIES = 8
_SAMPLES = FORMAT_SAMPLES | {
    "date": "2030-01-15",
    "time": "09:30:00Z",
    "date-time": "2030-01-15T09:30:00Z",
    "duration": "P1D",
    "email": "ada@example.com",
    "hostname": "example.com",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "uuid": "123e4567-e89b-42d3-a456-426614174000",
    "json-pointer": "/example",
    **dict.fromkeys(("uri", "url", "iri", "uri-reference"), "https://example.com/"),
}
_ALPHABET = string.ascii_lowercase + string.digits[1:] + string.ascii_uppercase + "0" + string.punctuation + " "
# The generator spells out character ranges and backreferences, so a page's pattern could make it use any amount of
# memory. Patterns with a backreference or with more than four ranges beyond Latin-1 get no example.
_TOO_COSTLY = re.compile(r"\\[1-9]|\(\?P=|(?:-(?:\\[uUN]|[^\x00-\xff]).*?){5}", re.DOTALL)
_MAX_PATTERN_LENGTH = 2000
_MAX_PATTERN_STEPS = 1_000_000


def example(root: Field) -> dict[str, Any]:
    value = _Examples().best(root, 0, 0)
    return jsontext.clone(value) if isinstance(value, dict) else {}


class _Examples:
    def __init__(self) -> None:
        self._budget = _MAX_VALUES

    def best(self, field: Field, depth: int, variant: int) -> Any:
        """Return the first candidate that the field accepts, or else the first. `variant` makes siblings differ."""
        first = UNSET
        if depth > _MAX_DEPTH:
            return None
        for candidate in islice(self._candidates(field, depth, variant), _MAX_TRIES):
            self._budget -= 1
            if self._budget < 0 or field.accepts(candidate):
                return candidate
            first = candidate if first is UNSET else first
        return None if first is UNSET else first

    def _candidates(self, field: Field, depth: int, variant: int) -> Iterator[Any]:
        shape = field.shape
        if not variant:
            yield from field.get("examples", [])[:2]
            if field.default not in (UNSET, None, "", [], {}):
                yield field.default
        match field.kind:
            case "enum":
                yield from (option.value for option in field.options[variant:][:4] or field.options[:1])
            case "union":
                yield from (self.best(branch, depth + 1, variant) for branch in shape.branches)
            case "object":
                yield self._object(shape, depth, variant, optional=depth < 2)
                yield self._object(shape, depth, variant, optional=False)
                # Such as a oneOf whose branches each only require a different property.
                lists = (part.get(key, ()) for part in shape.parts for key in ("oneOf", "anyOf"))
                for branch in (branch for each in lists for branch in each):
                    yield self._object(Field(shape.validator, [*shape.nodes, branch]), depth, variant, optional=False)
            case "array":
                fewest = max(int(shape.bound("minItems") or 0), shape.tuple_length)
                for size in dict.fromkeys((max(fewest, 1), fewest)):
                    sizes = range(min(size, _MAX_OPTIONAL * 3))
                    yield [self.best(shape.item(i), depth + 1, variant + i) for i in sizes if self._budget > 0]
            case "number" | "integer":
                yield from _numbers(shape, variant)
            case "boolean":
                yield not variant % 2
            case "string" | "any":
                yield from _texts(shape, variant)
        if field.nullable or field.kind == "null":
            yield None

    def _object(self, field: Field, depth: int, variant: int, *, optional: bool) -> dict[str, Any]:
        value: dict[str, Any] = {}
        # Each round can meet conditions that ask for more.
        for round_number in range(3):
            members = field.members(value)
            for position, name in enumerate(members.names):
                member = members.field.member(name) if position < _MAX_OPTIONAL or name in members.required else None
                wanted = member and (name in members.required or (optional and not round_number))
                if member and wanted and self._budget > 0 and not (name in value and member.accepts(value[name])):
                    value[name] = self.best(member, depth + 1, variant)
                    if name not in members.required and not member.accepts(value[name]):
                        del value[name]
        patterns = [pattern for part in field.parts for pattern in part.get("patternProperties", ())]
        for number in range(len(value), min(int(field.bound("minProperties") or 0), _MAX_OPTIONAL)):
            key = _matching(patterns[0], number) if patterns else f"key{number + 1}"
            value[key] = self.best(field.member(key), depth + 1, variant)
        return value


def _numbers(field: Field, variant: int) -> Iterator[Any]:
    lows = [end for word in ("minimum", "exclusiveMinimum") if (end := field.bound(word)) is not None]
    highs = [end for word in ("maximum", "exclusiveMaximum") if (end := field.bound(word)) is not None]
    low, high = max(lows, default=-math.inf), min(highs, default=math.inf)
    step = Decimal(str(field.get("multipleOf", 1)))
    nearest = math.ceil(Decimal(str(min(max(1, low), high))) / step) + variant
    multiples = [step * count for count in (nearest, nearest + 1, nearest - 1)]
    found = [int(each) if each == each.to_integral_value() else float(each) for each in multiples]
    yield from (each for each in (*found, low / 2 + high / 2) if jsontext.is_number(each) and abs(each) < 1e308)


def _texts(field: Field, variant: int) -> Iterator[str]:
    shortest, longest = min(int(field.bound("minLength") or 0), _MAX_LENGTH), field.bound("maxLength")
    if sample := _SAMPLES.get(field.get("format")):
        yield sample
    if pattern := field.get("pattern"):
        yield from (_matching(pattern, repeats) for repeats in (1 + variant, max(shortest, 3), shortest - 1, 0))
    yield f"{variant + 1 if variant else ''}example".ljust(shortest, "x")[: None if longest is None else int(longest)]


def _matching(pattern: str, repeats: int) -> str:
    """Return text that probably matches the pattern, with each quantifier as close to `repeats` as it allows."""
    python_pattern = re.sub(r"\\p\{\w+\}", r"\\w", re.sub(r"\(\?<(?=\w)", "(?P<", pattern))
    if len(pattern) <= _MAX_PATTERN_LENGTH and not _TOO_COSTLY.search(pattern):
        with suppress(re.error, LookupError, OverflowError, RecursionError):
            generator = Xeger(_PlainChoices(repeats, len(pattern)), star_plus_limit=_MAX_LENGTH)
            return generator.xeger(python_pattern)[:_MAX_LENGTH]
    return "example"


class _PlainChoices(Random):
    """Makes the generator's choices readable and repeatable instead of random, and stops it if it runs too long."""

    def __init__(self, repeats: int, pattern_length: int) -> None:
        super().__init__()
        self._repeats, self._pattern_length, self._steps = repeats, pattern_length, 0

    def randint(self, fewest: int, most: int) -> int:
        count = max(fewest, min(self._repeats, most))
        self._spend(count * self._pattern_length)
        return count

    def choice(self, options: Any) -> Any:
        self._spend(len(options))
        return next((character for character in _ALPHABET if character in options), options[0])

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _MAX_PATTERN_STEPS:
            raise OverflowError
