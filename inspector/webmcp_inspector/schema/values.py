"""Helpers for JSON values that are still being entered, and so may have parts that are not set."""

import enum
import re
from typing import Any, Final

from webmcp_inspector import jsontext
from webmcp_inspector.jsontext import ValuePath


class _Unset(enum.Enum):
    UNSET = "not sent"


# The value of a part that is not sent, as opposed to null, and of a list item or map entry that has no value yet.
UNSET: Final = _Unset.UNSET

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)


def number_or_text(text: str) -> Any:
    """Return what a number field sends. Text that is not a number is sent as it was typed."""
    typed = text.strip()
    if not typed:
        return UNSET
    if not _NUMBER.fullmatch(typed) or not jsontext.is_number(float(typed)) or len(typed) > 400:
        return text
    whole = typed.removesuffix(".")
    return int(whole) if whole.lstrip("+-").isdigit() else float(typed)


def value_at(root: Any, path: ValuePath) -> Any:
    for step in path:
        if isinstance(root, dict) and isinstance(step, str):
            root = root.get(step, UNSET)
        elif isinstance(root, list) and isinstance(step, int) and step < len(root):
            root = root[step]
        else:
            return UNSET
    return root


def without_unset(value: Any) -> Any:
    """Return a copy with only the parts that are sent."""
    if isinstance(value, dict):
        return {key: without_unset(member) for key, member in value.items() if member is not UNSET}
    if isinstance(value, list):
        return [without_unset(item) for item in value if item is not UNSET]
    return value


def draft_path(value: Any, sent_path: ValuePath) -> ValuePath:
    """Convert a path in the payload to one in the draft, whose lists may have unset items."""
    steps: list[str | int] = []
    for step in sent_path:
        if isinstance(value, list) and isinstance(step, int) and UNSET in value:
            step = [index for index, item in enumerate(value) if item is not UNSET][step]
        elif isinstance(value, dict):
            step = str(step)
        steps.append(step)
        value = value_at(value, (step,))
    return tuple(steps)


def path_text(path: ValuePath) -> str:
    text = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    return text.removeprefix(".") or "input"
