"""Takes the secrets out of a text or a JSON value: those that are named as such, and repeats of known ones."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote, unquote_plus

from webmcp_inspector.capture.repeats import KnownSecrets, as_bytes, finder_of
from webmcp_inspector.model import jsontext
from webmcp_inspector.schema.secrets import MASK, is_secret_name

# Text with none of these names no secret, and most text has none.
_CUES = finder_of(b"pass pwd secret credential key token auth jwt otp cvv cvc card ccn cc_ cc- bearer @ =".split())
_USER_INFO = re.compile(r"://([^\s/?#\"'<>]{1,1000})@")
_BEARER = re.compile(r"\bBearer ([\w.~+/=-]{8,})")
_NAME = re.compile(r"([?&#;])?(?<![\w-])([\w\[\]%-]{1,60})\\?[\"']? ?([:=]) ?")
_PARAMETER = re.compile(r"[^\s&#\"'<>\\]+")
_VALUE = re.compile(r'"((?:[^"\\\n]|\\.)*+)|\\"([^\\\n]*)|\'([^\'\n]*)|((?:Bearer |Basic )?[^\s,;&(){}\[\]"]+)')
_SECRET_IN_URLS = re.compile(r"auth|sid|(php|j)?sess(ion)?_?(id)?|sig|(.*[-_])?signature", re.IGNORECASE)
# These are secrets only if they are long enough to be: a key is often an issue's, and a code a product's.
_SECRET_IF_LONG = ("key", "code")
_NO_SECRETS = frozenset(("", "true", "false", "null", "undefined", "Object"))
_SCHEMA_VALUES = ("default", "const", "examples", "enum")
_MAX_INNER_DEPTH = 40


def _has_cue(text: str) -> bool:
    return bool(_CUES.find_matches_as_indexes(as_bytes(text).lower()))


class Scrubber:
    """Whatever it masks by name, it also comes to know."""

    def __init__(self) -> None:
        self.known = KnownSecrets()

    def text(self, text: str, *, prose: bool = False) -> str:
        """In prose, such as a description, “token: the …” names no value."""
        if _has_cue(text):
            parts, done = [], 0
            for start, end in sorted(self._named_places(text, prose)):
                parts += [text[done:start], MASK] if start >= done else []
                done = max(done, end)
            text = "".join((*parts, text[done:]))
        return self.known.masked(text)

    def value(self, value: Any, *, large: bool = False) -> Any:
        """The value itself, if there is nothing to mask."""
        texts = jsontext.pieces(value) if large else [jsontext.compact(value)]
        return self._walk(value, False, 0) if any(map(self.may_hold_secret, texts)) else value

    def may_hold_secret(self, text: str) -> bool:
        return _has_cue(text) or self.known.occurs_in(text)

    def schema(self, schema: Any) -> Any:
        return self._walk_schema(schema, False) if self.may_hold_secret(jsontext.compact(schema)) else schema

    def _walk_schema(self, node: Any, secret: bool) -> Any:
        """Keywords and names stay, since a password may well be “password” or “string”."""
        if isinstance(node, list):
            return [self._walk_schema(item, secret) for item in node]
        if not isinstance(node, dict):
            return node
        secret, masked = secret or node.get("format") == "password", {}
        for key, member in node.items():
            if key in _SCHEMA_VALUES and not isinstance(member, dict):
                masked[key] = self._walk(member, secret and key in ("default", "const"), _MAX_INNER_DEPTH)
            elif key in ("title", "description") and isinstance(member, str):
                masked[key] = self.text(member, prose=True)
            else:
                masked[key] = self._walk_schema(member, is_secret_name(key))
        return masked

    def _walk(self, value: Any, secret: bool, depth: int) -> Any:
        if isinstance(value, dict):
            masked: dict[str, Any] = {}
            for key, member in value.items():
                named = is_secret_name(key)
                shown = key if named else self.known.masked(key)
                shown += f" {len(masked)}" if shown in masked else ""
                masked[shown] = self._walk(member, secret or named, depth + 1)
            return masked
        if isinstance(value, list):
            return [self._walk(item, secret, depth + 1) for item in value]
        if value is None or value == "" or isinstance(value, bool):
            return value
        if secret:
            self.known.add(value)
            return MASK
        if not isinstance(value, str):
            return MASK if str(value) in self.known.values else value
        if depth < _MAX_INNER_DEPTH and value.startswith(("{", "[")):
            is_json, inner = jsontext.read_untrusted(value, _MAX_INNER_DEPTH)
            if is_json:
                walked = self._walk(inner, False, depth + 1)
                return value if walked == inner else jsontext.compact(walked)
        return self.text(value)

    def _named_places(self, text: str, prose: bool) -> Iterator[tuple[int, int]]:
        for found in _USER_INFO.finditer(text):
            self.known.add(unquote(found[1].partition(":")[2]))
            yield found.span(1)
        for found in _BEARER.finditer(text):
            if not found[1].isalpha():
                self.known.add(found[1])
                yield found.span(1)
        position = 0
        while named := _NAME.search(text, position):
            name, position = unquote(named[2]), named.end()
            if named[1] and named[3] == "=":
                secret = is_secret_name(name) or _SECRET_IN_URLS.fullmatch(name)
                value = _PARAMETER.match(text, position) if secret or name in _SECRET_IF_LONG else None
                if value and (secret or len(value[0]) >= 16):
                    self.known.add(unquote_plus(value[0]))
                    position = value.end()
                    yield value.span()
            elif not prose and is_secret_name(name) and (value := _VALUE.match(text, position)):
                group = value.lastindex or 0
                if value[group] not in _NO_SECRETS:
                    # A bare word may be only the start of a sentence, as in “password: too short”.
                    self.known.add(value[group] if group < 4 or not value[group].isalpha() else "")
                    position = value.end()
                    yield value.span(group)
