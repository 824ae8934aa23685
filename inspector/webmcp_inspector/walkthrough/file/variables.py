"""${name} in a walkthrough. Values come from the file, --var, WEBMCP_VAR_* and save steps, and nowhere else."""

import os
import re
from collections.abc import Callable, Container, Iterable
from itertools import chain, count
from typing import Any

from webmcp_inspector import jsontext
from webmcp_inspector.errors import BadInput

PREFIX = "WEBMCP_VAR_"
NAME = r"[A-Za-z_][A-Za-z0-9_-]*"
# $${name} stands for the text ${name}; ${name:json} reads a text as JSON.
REFERENCE = re.compile(rf"\$(\$?)\{{({NAME})(:json)?\}}")


def map_texts(value: Any, change: Callable[[str], Any]) -> Any:
    if isinstance(value, dict):
        return {key: map_texts(member, change) for key, member in value.items()}
    if isinstance(value, list):
        return [map_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def names_in(value: Any) -> list[str]:
    texts = (scalar for _, scalar in jsontext.scalars(value) if isinstance(scalar, str))
    return [found[2] for text in texts for found in REFERENCE.finditer(text) if not found[1]]


def escaped(value: Any) -> Any:
    return map_texts(value, lambda text: REFERENCE.sub(r"$\g<0>", text))


def unused_name(stem: str, taken: Container[object]) -> str:
    return next(name for name in chain([stem], (f"{stem}_{number}" for number in count(2))) if name not in taken)


def environment_name(name: str) -> str:
    return PREFIX + name.upper().replace("-", "_")


def from_environment(names: Iterable[str]) -> dict[str, str]:
    found = {name: os.environ.get(PREFIX + name, os.environ.get(environment_name(name))) for name in names}
    return {name: value for name, value in found.items() if value is not None}


def filled(value: Any, variables: dict[str, Any], *, as_text: bool = False) -> Any:
    """Substitute variables. A text that is a single reference takes the variable's type, unless `as_text`."""

    def value_of(found: re.Match[str]) -> Any:
        if found[1]:
            return found[0][1:]
        if found[2] not in variables:
            raise BadInput(f"The variable {found[2]} has no value yet.")
        known = variables[found[2]]
        try:
            return jsontext.parse(known) if found[3] and isinstance(known, str) else known
        except BadInput as error:
            raise BadInput(f"The variable {found[2]} is not JSON. {error}") from None

    def text_of(found: re.Match[str]) -> str:
        return known if isinstance(known := value_of(found), str) else jsontext.dumps(known)

    def fill(text: str) -> Any:
        whole = None if as_text else REFERENCE.fullmatch(text)
        return value_of(whole) if whole else REFERENCE.sub(text_of, text)

    return map_texts(value, fill)
