"""Writing to the terminal. Text from a page must not be able to act on it."""

import sys
from typing import Any

from webmcp_inspector import jsontext
from webmcp_inspector.views.safe_text import escape_unprintable


def use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8")  # type: ignore[union-attr]


def shorten(text: str, limit: int) -> str:
    """Return the text on one line, of at most `limit` characters. `out` and `note` escape its control characters."""
    text = " ".join(text[: 4 * limit].split())
    return text if len(text) <= limit else text[: limit - 1] + "…"


def out(text: str) -> None:
    print(escape_unprintable(text), flush=True)


def out_json(value: Any) -> None:
    print(jsontext.dumps(value, indent=2), flush=True)


def note(text: str) -> None:
    print(escape_unprintable(text), file=sys.stderr, flush=True)
