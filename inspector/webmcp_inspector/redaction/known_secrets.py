"""The secrets seen so far, and finding them again in any text."""

import html
import json
import re
from collections.abc import Iterable
from itertools import islice, pairwise
from urllib.parse import quote, quote_plus

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from webmcp_inspector import jsontext
from webmcp_inspector.redaction.secrets import MASK

# A secret under _MIN_LENGTH is not searched for, and one under _WORD_LENGTH matches only as a whole word.
_MIN_LENGTH, _WORD_LENGTH, _MAX_LENGTH = 3, 6, 10_000
_MIN_FRAGMENT, _MAX_CUTS, _MAX_CUT_SECRETS = 4, 10, 200
_JOINED_BEFORE = re.compile(rb"(?<=[0-9A-Za-z])(?<!%[0-9A-Fa-f]{2})")


def as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def finder_of(patterns: Iterable[bytes]) -> BytesAhoCorasick:
    return BytesAhoCorasick(patterns, MatchKind.LeftmostLongest)


class KnownSecrets:
    """A growing set of secrets, which can be found and masked in a text in any of their encodings."""

    def __init__(self) -> None:
        self.values: dict[str, None] = {}
        self._new: list[bytes] = []
        # Each finder is less than half the size of the one before, so that few are ever rebuilt.
        self._finders: list[tuple[list[bytes], BytesAhoCorasick]] = []

    def add(self, secret: object) -> None:
        text = str(secret).strip()
        if _MIN_LENGTH <= len(text) <= _MAX_LENGTH and text not in self.values and MASK[0] not in text:
            self.values[text] = None
            self._new += map(as_bytes, _encodings(text))

    def occurs_in(self, text: str) -> bool:
        return bool(self.values) and (bool(self._spans(as_bytes(text))) or self._mask_fragments(text) != text)

    def _mask_fragments(self, text: str) -> str:
        """Mask the start or the end of a secret that was left beside the “…” of a truncated text."""
        if "…" not in text:
            return text
        parts = text.split("…", _MAX_CUTS)
        for secret in islice(reversed(self.values), _MAX_CUT_SECRETS):
            for index, (left, right) in enumerate(pairwise(parts)):
                head = left.removesuffix('"')[-len(secret) :]
                start = head.rfind(secret[:_MIN_FRAGMENT])
                if start >= 0 and secret.startswith(fragment := head[start:]):
                    parts[index] = MASK.join(parts[index].rsplit(fragment, 1))
                end = right.find(secret[-_MIN_FRAGMENT:], 0, len(secret))
                if end >= 0 and secret.endswith(fragment := right[: end + _MIN_FRAGMENT]):
                    parts[index + 1] = parts[index + 1].replace(fragment, MASK, 1)
        return "…".join(parts)

    def masked(self, text: str) -> str:
        text = self._mask_fragments(text) if self.values else text
        if not self.values or not (spans := self._spans(data := as_bytes(text))):
            return text
        parts, done = [], 0
        for start, end in sorted(spans):
            if start >= done:
                parts += [data[done:start], MASK.encode()]
            done = max(done, end)
        return b"".join((*parts, data[done:])).decode(errors="surrogatepass")

    def _spans(self, data: bytes) -> list[tuple[int, int]]:
        if patterns := self._new:
            self._new = []
            while self._finders and len(self._finders[-1][0]) <= 2 * len(patterns):
                patterns += self._finders.pop()[0]
            self._finders.append((patterns, finder_of(patterns)))
        return [
            (start, end)
            for _, finder in self._finders
            for _, start, end in finder.find_matches_as_indexes(data)
            if end - start >= _WORD_LENGTH or not (_JOINED_BEFORE.match(data, start) or data[end : end + 1].isalnum())
        ]


def _encodings(secret: str) -> set[str]:
    """Return the secret as it appears in plain text, URLs, HTML and nested JSON, and a card number's groupings."""
    raw, in_json = as_bytes(secret), jsontext.compact(secret)[1:-1]
    in_urls = {quote(raw, safe=safe) for safe in ("", "!'()*", "!$&'()*+,/:;=?@[]^|")} | {quote_plus(raw, safe="*")}
    digits = re.sub("[ -]", "", secret)
    escaped = {in_json, json.dumps(secret)[1:-1]}
    in_html = html.escape(secret), html.escape(secret, quote=False)
    found = {secret, *escaped, *(jsontext.compact(each)[1:-1] for each in escaped), *in_urls, *in_html}
    if digits.isdigit() and 12 <= len(digits) <= 19:
        found |= {gap.join(re.findall(".{1,4}", digits)) for gap in ("", " ", "-")}
    return found
