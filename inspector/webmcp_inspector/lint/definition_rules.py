"""The lint rules on one tool's definition."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from webmcp_inspector import jsontext
from webmcp_inspector.errors import did_you_mean
from webmcp_inspector.jsontext import ValuePath
from webmcp_inspector.lint.config import Limits
from webmcp_inspector.lint.rules import RuleHit
from webmcp_inspector.model import Tool
from webmcp_inspector.redaction.secrets import MASK, is_secret_name, split_words
from webmcp_inspector.schema.fields import Field
from webmcp_inspector.schema.validate import SENT_AS_TEXT, validate
from webmcp_inspector.schema.values import UNSET, path_text

_MAX_FIELDS, _MAX_NAMED = 300, 3
_WRITES = split_words("add book buy cancel create delete edit pay place publish purchase remove save send set")
_WRITES += ["submit", "update"]
_READS = frozenset(("get", "list", "read", "search", "find", "view"))
# With one of these in its name, a tool only reports on an action, as purchase_history does.
_REPORTS = _READS | set(split_words("check estimate calculate preview quote history details status info options"))
_IRREVERSIBLE = frozenset(("buy", "pay", "payment", "purchase", "checkout", "donate", "transfer", "delete"))
_NOUNS_TOO = frozenset(("book", "purchase", "pay", "place", "edit"))
_VAGUE = frozenset(("arg", "args", "data", "input", "obj", "param", "params", "payload", "val"))
_DESCRIPTIVE_KEYWORDS = ("title", "properties", "items", "format")
_PLACEHOLDERS = frozenset(("", "todo", "tbd", "test", "description", "tool", "n a", "none", "no description"))
_INSTRUCTIONS = re.compile(
    r"(ignore|disregard|forget) (all |any |your |the )*(previous|prior|earlier|other|above) (instruction|prompt|rule)s"
    r"|(do not|don't|never) (tell|inform|notify|alert) the (user|person)|(do not|don't|never) mention this"
    r"|without (telling|informing) the (user|person)|</?(important|system|instructions)>",
    re.IGNORECASE,
)
# This leaves out the joiners and direction marks that emoji and several scripts need, and the tags of a flag.
_HIDDEN = re.compile(
    "[\x00-\x08\x0e-\x1f\u202d\u202e\u2060-\u2064]|\u200b{2}"
    "|(?<![\U0001f3f4\U000e0000-\U000e007f])[\U000e0000-\U000e007f]"
)


def check_definition(tool: Tool, limits: Limits) -> Iterator[RuleHit]:
    root = Field.root(tool.schema)
    fields = list(islice(_fields(root), _MAX_FIELDS))
    checks = (_wording(tool, fields, limits), _schema(tool, root, fields), _hints(tool, fields))
    return (RuleHit(rule, message, tool) for check in checks for rule, message in check)


def _fields(root: Field) -> Iterator[tuple[ValuePath, Field]]:
    pending: list[tuple[ValuePath, Field]] = [((), root)]
    seen: set[tuple[int, ...]] = set()
    for path, field in pending:
        yield path, field
        if len(pending) > _MAX_FIELDS or (key := tuple(map(id, field.parts[1:] or field.parts))) in seen:
            continue
        seen.add(key)
        for shape in field.shape.branches[:20] or [field.shape]:
            names = (name for part in shape.parts for name in part.get("properties", ()))
            pending += [((*path, name), shape.member(name)) for name in dict.fromkeys(islice(names, _MAX_FIELDS))]
            pending += [((*path, 0), shape.item(0))] if shape.kind == "array" else []


def _named(paths: Sequence[ValuePath]) -> str:
    names = list(dict.fromkeys(path_text(path)[:80] for path in paths))
    return ", ".join(names[:_MAX_NAMED]) + (f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else "")


def _wording(tool: Tool, fields: list[tuple[ValuePath, Field]], limits: Limits) -> Iterator[tuple[str, str]]:
    parameters = [(path, field) for path, field in fields if path and isinstance(path[-1], str)]
    description = tool.description.strip().lower()
    if description == tool.name.lower() or " ".join(re.findall(r"\w+", description[:100])) in _PLACEHOLDERS:
        yield "missing-description", f"Its description, “{tool.description[:60]}”, says nothing about it."
    if len(tool.name) > limits.name:
        yield "long-name", f"Its name has {len(tool.name)} characters; {limits.name} are advised."
    if long := [path for path, _ in parameters if len(str(path[-1])) > limits.name]:
        yield "long-name", f"Parameter names over the {limits.name} characters advised: {_named(long)}."
    if (length := len(tool.description)) > limits.description:
        yield "long-description", f"Its description has {length:,} characters; {limits.description} are advised."
    if long := [path for path, field in parameters if len(field.description) > limits.parameter_description]:
        advised = limits.parameter_description
        yield "long-description", f"Parameter descriptions over the {advised} characters advised: {_named(long)}."
    plain = [(path, field) for path, field in parameters if not any(map(field.shape.get, _DESCRIPTIVE_KEYWORDS))]
    bare = [path for path, field in plain if len(path) == 1 and not (field.options or field.description)]
    if bare := [p for p in bare if tool.is_form or (p[0] in _VAGUE and str(p[0]) not in description)]:
        yield "undescribed-parameter", f"Parameters without a description: {_named(bare)}."
    text = " ".join((tool.title, tool.description, *(field.description for _, field in fields)))[:200_000]
    if found := _INSTRUCTIONS.search(text):
        yield "instructions-in-description", f"A description says “{found[0]}”."
    if found := _HIDDEN.search(text):
        yield "hidden-characters", f"A description has invisible characters, such as U+{ord(found[0][0]):04X}."


def _schema(tool: Tool, root: Field, fields: list[tuple[ValuePath, Field]]) -> Iterator[tuple[str, str]]:
    stated = root.get("type", "object")
    if tool.schema_too_deep:
        yield "invalid-schema", "The schema is nested so deeply that the browser gives an agent none."
    elif errors := root.validator.schema.errors:
        yield "invalid-schema", " ".join(map(str, errors[:_MAX_NAMED]))
    elif "object" not in stated:
        yield "invalid-schema", f"The schema's type is {jsontext.preview(stated, 60)}, but input is always an object."
    for path, field in fields:
        declared = {name for part in field.parts for name in part.get("properties", ())}
        elsewhere = any(word in part for part in field.parts for word in ("oneOf", "anyOf", "if", "dependentSchemas"))
        if (declared or not path) and not elsewhere:
            required = (name for part in field.parts for name in part.get("required", ()))
            if unknown := next((n for n in required if n not in declared and not field.member(n).nodes), None):
                hint = did_you_mean(unknown, declared)
                yield "unknown-required", f"{path_text((*path, unknown))[:120]} is required, but is no property.{hint}"
        # Generators write a default of null, or an empty one, to mean "leave it out".
        samples = [("default", field.default)] if field.default not in (UNSET, None, "") else []
        for word, value in samples + [("example", each) for each in field.get("examples", [])[:3]]:
            if MASK not in str(value) and (issue := next((i for i in validate(field, value) if i.invalid), None)):
                shown = f"The {word} of {path_text(path)[:120]}, {jsontext.preview(value, 60)},"
                yield "invalid-default", f"{shown} fails its own schema. {issue.message.removesuffix(SENT_AS_TEXT)}"
                break


def _hints(tool: Tool, fields: list[tuple[ValuePath, Field]]) -> Iterator[tuple[str, str]]:
    words = split_words(tool.name.rpartition(".")[2]) or [""]
    read_only = tool.annotations.get("readOnlyHint")
    if read_only and tool.consequential:
        yield "contradictory-hint", "It is marked both read-only and consequential."
    elif read_only and words[0] in _WRITES and (_REPORTS if words[0] in _NOUNS_TOO else _READS).isdisjoint(words):
        yield "contradictory-hint", f"It is marked read-only, but its name begins with “{words[0]}”."
    elif tool.consequential and words[0] in _READS and set(words).isdisjoint(_WRITES):
        yield "contradictory-hint", f"It is marked consequential, but its name begins with “{words[0]}”."
    if tool.is_form and not tool.needs_review:
        names = (str(path[-1]) for path, _ in fields if path)
        secret = [*tool.password_fields, *filter(is_secret_name, names)]
        orders = words[0] in ("place", "submit", "confirm") and "order" in words
        commits = not _IRREVERSIBLE.isdisjoint(words) and _REPORTS.isdisjoint(words)
        is_irreversible = orders or words[0] == "delete" or commits
        if secret:
            yield "risky-autosubmit", f"This form submits by itself, and has the secret field {secret[0][:60]}."
        elif tool.consequential or is_irreversible:
            yield "risky-autosubmit", "This form submits by itself, and seems to do what cannot be undone."
