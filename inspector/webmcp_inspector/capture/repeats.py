"""The secrets seen so far, and finding them again in any text."""

import json
import re
from collections.abc import Iterable
from urllib.parse import quote, quote_plus

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from webmcp_inspector.model import jsontext
from webmcp_inspector.schema.secrets import MASK

# A shorter one is masked only in its own place, and one under _WORD_LENGTH only as a whole word.
_LEAST_LENGTH, _WORD_LENGTH, _MOST_LENGTH = 3, 6, 10_000
_JOINED_BEFORE = re.compile(rb"(?<=[0-9A-Za-z])(?<!%[0-9A-Fa-f]{2})")


def as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def finder_of(patterns: Iterable[bytes]) -> BytesAhoCorasick:
    return BytesAhoCorasick(patterns, MatchKind.LeftmostLongest)


class KnownSecrets:
    def __init__(self) -> None:
        self.values: set[str] = set()
        self._new: list[bytes] = []
        # Each is less than half the size of the one before, so that few are ever rebuilt.
        self._finders: list[tuple[list[bytes], BytesAhoCorasick]] = []

    def add(self, secret: object) -> None:
        text = str(secret).strip()
        if _LEAST_LENGTH <= len(text) <= _MOST_LENGTH and text not in self.values and MASK[0] not in text:
            self.values.add(text)
            self._new += map(as_bytes, _spellings(text))

    def occurs_in(self, text: str) -> bool:
        return bool(self.values and self._places(as_bytes(text)))

    def masked(self, text: str) -> str:
        if not self.values or not (places := self._places(data := as_bytes(text))):
            return text
        parts, done = [], 0
        for start, end in sorted(places):
            if start >= done:
                parts += [data[done:start], MASK.encode()]
            done = max(done, end)
        return b"".join((*parts, data[done:])).decode(errors="surrogatepass")

    def _places(self, data: bytes) -> list[tuple[int, int]]:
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


def _spellings(secret: str) -> set[str]:
    """As it is, in a URL, in JSON, in JSON within JSON, and a card number without its spaces."""
    raw, in_json = as_bytes(secret), jsontext.compact(secret)[1:-1]
    in_urls = {quote(raw, safe=safe) for safe in ("", "!'()*", "!$&'()*+,/:;=?@[]^|")} | {quote_plus(raw, safe="*")}
    digits = re.sub("[ -]", "", secret)
    escaped = {in_json, json.dumps(secret)[1:-1]}
    found = {secret, *escaped, *(jsontext.compact(each)[1:-1] for each in escaped), *in_urls}
    return found | {digits} if digits.isdigit() and len(digits) >= 12 else found
