"""Takes the secrets out of a text or a JSON value: those that are named as such, and repeats of known ones."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote, unquote_plus

from webmcp_inspector import jsontext
from webmcp_inspector.redaction.known_secrets import KnownSecrets, as_bytes, finder_of
from webmcp_inspector.redaction.secrets import MASK, is_secret_member, is_secret_name
from webmcp_inspector.schema.normalize import SCHEMA_MAPS

# A text without any of these cues cannot name a secret. Most texts have none, and are skipped quickly.
_CUES = finder_of(
    b"pass pwd secret credential key token auth jwt otp cvv cvc card ccn cc_ cc- bearer pin security @ =".split()
)
_USER_INFO = re.compile(r"://([^\s/?#\"'<>]{1,1000})@")
_BEARER = re.compile(r"\bBearer ([\w.~+/=-]{8,})")
_NAME = re.compile(r"([?&#;])?(?<![\w-])([\w\[\]%-]{1,60})\\?[\"']? ?([:=]) ?")
_PARAMETER = re.compile(r"[^\s&#\"'<>\\]+")
_VALUE = re.compile(
    r'"((?:[^"\\\n]|\\.)*+)|\\"([^\\\n]*)|\'([^\'\n]*)'
    r'|(\d{4}(?:[ -]\d{2,6}){2,4}|(?:Bearer |Basic )?[^\s,;&(){}\[\]"]+)'
)
_REST_OF_LINE = re.compile(r"[^\n,;]*")
_WORD_BEFORE = re.compile(r"[A-Za-z]+ $")
_SECRET_IN_URLS = re.compile(r"auth|sid|(php|j)?sess(ion)?_?(id)?|sig|(.*[-_])?signature", re.IGNORECASE)
# These are secrets only if they are long enough to be: a key is often an issue's, and a code a product's.
_SECRET_IF_LONG = ("key", "code")
_NO_SECRETS = frozenset(("", "true", "false", "null", "undefined", "Object"))
_LONG = 12
_MAX_INNER_DEPTH = 40


def _has_cue(text: str) -> bool:
    return bool(_CUES.find_matches_as_indexes(as_bytes(text).lower()))


class Scrubber:
    """Masks secrets in texts and JSON values. Each secret that it finds by name is added to `known`."""

    def __init__(self) -> None:
        self.known = KnownSecrets()

    def text(self, text: str, *, prose: bool = False) -> str:
        """Mask a text. With `prose`, as for a description, “token: the …” is not taken for a name and a value."""
        if _has_cue(text):
            parts, done = [], 0
            for start, end in sorted(self._named_spans(text, prose)):
                parts += [text[done:start], MASK] if start >= done else []
                done = max(done, end)
            text = "".join((*parts, text[done:]))
        return self.known.masked(text)

    def value(self, value: Any, *, large: bool = False) -> Any:
        """Mask a JSON value. If there is nothing to mask, the same object is returned."""
        texts = jsontext.chunks(value) if large else [jsontext.compact(value)]
        return self._walk(value, "", 0) if any(map(self.may_hold_secret, texts)) else value

    def may_hold_secret(self, text: str) -> bool:
        return _has_cue(text) or self.known.occurs_in(text)

    def schema(self, schema: Any) -> Any:
        return self._walk_schema(schema, False) if self.may_hold_secret(jsontext.compact(schema)) else schema

    def _walk_schema(self, node: Any, secret: bool) -> Any:
        """Mask a schema's values. Keywords and names stay, since a password may well be “password” or “string”."""
        if isinstance(node, list):
            return [self._walk_schema(item, secret) for item in node]
        if not isinstance(node, dict):
            return node
        secret, masked = secret or node.get("format") == "password", dict(node)
        for key, member in node.items():
            if key in SCHEMA_MAPS and isinstance(member, dict):
                masked[key] = {name: self._walk_schema(each, is_secret_name(name)) for name, each in member.items()}
            elif key in ("default", "examples") or (key == "const" and secret):
                masked[key] = self._walk(member, "", _MAX_INNER_DEPTH, secret)
            elif key in ("enum", "const"):
                # A short choice that equals a password, such as “admin”, is no repeat of it.
                masked[key] = member if len(jsontext.compact(member)) < _LONG else self._long_choices(member)
            elif key in ("title", "description") and isinstance(member, str):
                masked[key] = self.text(member, prose=True)
            else:
                masked[key] = self._walk_schema(member, secret)
        return masked

    def _long_choices(self, choices: Any) -> Any:
        if isinstance(choices, list):
            return [self._long_choices(each) for each in choices]
        return self.known.masked(choices) if isinstance(choices, str) and len(choices) >= _LONG else choices

    def _walk(self, value: Any, name: str, depth: int, inside_secret: bool = False, named: bool = False) -> Any:
        """Mask a value recursively. `named` means that its own key marks it as a secret."""
        if isinstance(value, dict):
            # {"errors": {"password": "Required"}} holds no secret, and nor does a payment's authorization.
            inside_secret = inside_secret or (named and name.lower() != "authorization")
            masked: dict[str, Any] = {}
            for key, member in value.items():
                is_named = is_secret_member(name, key)
                shown = key if is_named else self.known.masked(key)
                shown += f" {len(masked)}" if shown in masked else ""
                names_secret = is_named and "error" not in name.lower()
                masked[shown] = self._walk(member, key, depth + 1, inside_secret, names_secret)
            return masked
        if isinstance(value, list):
            return [self._walk(item, name, depth + 1, inside_secret, named) for item in value]
        if value is None or value == "" or isinstance(value, bool):
            return value
        if named or inside_secret:
            # Of the parts of a secret, such as a user's name, only those that look like one are sought elsewhere.
            self.known.add(value if named or len(str(value)) >= _LONG else "")
            return MASK
        if not isinstance(value, str):
            return MASK if str(value) in self.known.values else value
        if depth < _MAX_INNER_DEPTH and value.startswith(("{", "[")):
            is_json, inner = jsontext.try_parse(value, _MAX_INNER_DEPTH)
            if is_json:
                walked = self._walk(inner, "", depth + 1)
                return value if walked == inner else jsontext.compact(walked)
        return self.text(value)

    def _named_spans(self, text: str, prose: bool) -> Iterator[tuple[int, int]]:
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
            elif not prose and (span := self._value_after(named, text)):
                position = span[1]
                yield span

    def _value_after(self, named: re.Match[str], text: str) -> tuple[int, int] | None:
        start = named.start(2)
        before = _WORD_BEFORE.search(text, max(0, start - 20), start)
        is_pair = before is not None and not is_secret_name(named[2]) and is_secret_name(before[0] + named[2])
        value = _VALUE.match(text, named.end()) if is_pair or is_secret_name(named[2]) else None
        if value is None or value[group := value.lastindex or 0] in _NO_SECRETS:
            return None
        # A bare word may be only the start of a sentence, as in “password: too short” or “token: 401”.
        is_bare = group == _VALUE.groups
        self.known.add("" if is_bare and (value[group].isalpha() or len(value[group]) < 6) else value[group])
        # But on a line of its own, as in “Password: two words”, the value is the rest of it.
        if is_bare and named[2][0].isupper() and text[start - 1 : start] in ("", "\n") and named[0].endswith(": "):
            return value.start(), (_REST_OF_LINE.match(text, value.end()) or value).end()
        return value.span(group)
