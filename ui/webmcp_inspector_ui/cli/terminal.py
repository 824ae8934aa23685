"""Writing to the terminal. Text from a page must not be able to act on it."""

import re
import sys
from typing import Any

from webmcp_inspector import jsontext

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def one_line(text: str, limit: int) -> str:
    text = " ".join(text[: 4 * limit].split())
    return text if len(text) <= limit else text[: limit - 1] + "…"


def use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8")  # type: ignore[union-attr]


def out(text: str) -> None:
    print(harmless(text), flush=True)


def out_json(value: Any) -> None:
    print(jsontext.dumps(value, indent=2), flush=True)


def note(text: str) -> None:
    print(harmless(text), file=sys.stderr, flush=True)
