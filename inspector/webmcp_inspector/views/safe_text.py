"""Makes a page's text safe to show. It must not act on a terminal, reorder a label, or break an XML file."""

import re

# Control characters other than tab and newline, direction overrides, lone surrogates and non-characters.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def escape_unprintable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def printable(text: str, limit: int = 1500) -> str:
    """Return at most `limit` characters, with each unprintable one replaced by U+FFFD."""
    return _UNPRINTABLE.sub("\ufffd", text if len(text) <= limit else text[:limit] + "…")


def one_line(text: str, limit: int = 200) -> str:
    return printable(" ".join(text[: 2 * limit].split()), limit)
