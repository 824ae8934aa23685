"""Which parts of an input are secrets: password fields, and parameters plainly named as such."""

import re
from functools import lru_cache
from typing import Any

from webmcp_inspector.jsontext import ValuePath
from webmcp_inspector.model import Tool
from webmcp_inspector.schema.fields import Field
from webmcp_inspector.schema.values import UNSET

MASK = "••••••"

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ALWAYS = re.compile(
    r"\w*(password|passwd|passphrase|secret|credential)s?|pwd|passcode|authorization|jwt|otp|cvv|cvc|cardnumber|bearer"
    r"|(access|refresh|auth|api|id|session|csrf)tokens?|(api|access|secret|private)keys?"
)
# Words that may follow without changing what the value is, as in password_confirmation.
_TRAILING = _words(
    "confirm confirmation again repeat new old value hash code input field string str text prod live dev"
)
_PLAIN_TOKENS = _words(
    "page next prev previous pagination continuation cursor sync max min per design color colour from to start end "
    "stop input output cancellation"
)
_SECRET_KEYS = _words("api access secret private auth license licence signing encryption session master stripe")
_SECRET_PAIRS = frozenset((("credit", "card"), ("cc", "csc"), ("card", "pin"), ("", "pin"), ("", "pass")))


def split_words(name: str) -> list[str]:
    """Split snake_case, camelCase and the like into lower-case words."""
    return [word.lower() for word in _WORD.findall(name[:200])]


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    words = split_words(name)
    if words[-2:] == ["security", "code"]:
        return True
    while len(words) > 1 and words[-1] in _TRAILING:
        words.pop()
    before, last = ["", "", *words][-2:]
    if words[:1] in (["is"], ["has"], ["show"], ["use"]):
        return False
    return (
        _ALWAYS.fullmatch(last) is not None
        or (last == "token" and before not in _PLAIN_TOKENS)
        or (last == "tokens" and before in ("access", "refresh", "auth", "api"))
        or (last in ("key", "keys") and before in _SECRET_KEYS)
        or (last in ("number", "no", "num") and before in ("card", "cc"))
        or (before, last) in _SECRET_PAIRS
    )


def is_secret_member(parent: object, name: str) -> bool:
    """True if the key names a secret, alone or with its parent's key, as in card.number and tokens.access."""
    if name in ("number", "access", "refresh") and isinstance(parent, str):
        return split_words(parent)[-1:] in ([["card"]] if name == "number" else [["tokens"], ["token"]])
    return is_secret_name(name)


def is_secret(path: ValuePath, field: Field | None, password_fields: tuple[str, ...]) -> bool:
    name = path[-1] if path else None
    parent = path[-2] if len(path) > 1 else None
    by_name = isinstance(name, str) and (is_secret_member(parent, name) or (len(path) == 1 and name in password_fields))
    return by_name or (field is not None and field.is_password)


def secrets_in(value: Any, root: Field | None, password_fields: tuple[str, ...] = ()) -> dict[ValuePath, Any]:
    """Return the secret texts and numbers in a value, by their paths."""
    found: dict[ValuePath, Any] = {}
    pending: list[tuple[ValuePath, Any, list[Field], bool]] = [((), value, [root] if root else [], False)]
    while pending:
        path, part, fields, secret = pending.pop()
        fields = _with_branches(fields)
        secret = secret or is_secret(path, None, password_fields) or any(field.is_password for field in fields)
        if isinstance(part, dict):
            parents = [field.members(part).field for field in fields if field.kind == "object"]
            pending += [((*path, k), v, [each.member(k) for each in parents], secret) for k, v in part.items()]
        elif isinstance(part, list):
            parents = [field for field in fields if field.kind == "array"]
            pending += [((*path, i), v, [each.item(i) for each in parents], secret) for i, v in enumerate(part)]
        elif secret and part not in (UNSET, None, "") and not isinstance(part, bool):
            found[path] = part
    return found


def _with_branches(fields: list[Field]) -> list[Field]:
    """Add the branches of unions, since a part is secret if it is so in any branch."""
    found = [field.shape for field in fields[:50]]
    for field in found:
        found += [branch.shape for branch in field.branches[: max(0, 50 - len(found))]]
    return found


def secrets_of_call(value: Any, tool: Tool | None) -> dict[ValuePath, Any]:
    root = Field.root(tool.schema) if tool and tool.schema else None
    return secrets_in(value, root, tool.password_fields if tool else ())


def masked_input(value: Any, tool: Tool | None) -> Any:
    return with_replaced(value, dict.fromkeys(secrets_of_call(value, tool), MASK))


def with_replaced(value: Any, replacements: dict[ValuePath, Any], path: ValuePath = ()) -> Any:
    """Return a copy with other values at these paths."""
    if not replacements:
        return value
    if isinstance(value, dict):
        return {key: with_replaced(member, replacements, (*path, key)) for key, member in value.items()}
    if isinstance(value, list):
        return [with_replaced(item, replacements, (*path, index)) for index, item in enumerate(value)]
    return replacements.get(path, value)
