"""YAML as people type it. Only what JSON would call a number, true, false or null is one; all else is text."""

import io
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.constructor import RoundTripConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.representer import RoundTripRepresenter
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import DoubleQuotedScalarString
from ruamel.yaml.tag import Tag

from webmcp_inspector import jsontext
from webmcp_inspector.errors import BadInput
from webmcp_inspector.jsontext import ValuePath

MAX_BYTES = 5_000_000
_MAX_VALUES, MAX_DEPTH, _WIDTH = 500_000, 100, 88
_CORE = "tag:yaml.org,2002:"
_TYPED = re.compile(
    r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?|true|True|TRUE|false|False|FALSE|null|Null|NULL|~|<<|"
)
# Other YAML readers would take these for something else, so they are written in quotes.
_MISREAD = re.compile(r"(?i)y|n|yes|no|on|off|[-+.\d][\w.:+ -]*")
# ${name} and $.a[0] are welcome inside {…} without quotes, so YAML is shown stand-ins for their brackets.
_BRACKETED = re.compile(r"\$\{[\w:-]+\}|\$(?:\.{1,2}[\w*]+|\[[^\]\n]{1,200}\])+")
_HIDE = str.maketrans("{}[]", "\U0010fff0\U0010fff1\U0010fff2\U0010fff3")
_SHOW = {stand_in: bracket for bracket, stand_in in _HIDE.items()}


class YamlError(Exception):
    """An error at a line of a YAML file. The message begins in lower case, to follow "file:line: "."""

    def __init__(self, line: int, message: str) -> None:
        self.line, self.message = line, message


class Parsed(NamedTuple):
    """A YAML document as a JSON value, with its syntax tree and the line of each value."""

    value: Any
    node: Node | None
    # Lines count from 1.
    lines: dict[ValuePath, int]


class _Resolver(VersionedResolver):
    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is ScalarNode and not _TYPED.fullmatch(value):
            return Tag(suffix=_CORE + "str")
        return super().resolve(kind, value, implicit)


class _Fraction(str):
    """A number as it was typed. ruamel's own kind can lose its last digit on the way back."""


class _Constructor(RoundTripConstructor):
    pass


class _Representer(RoundTripRepresenter):
    pass


_Constructor.add_constructor(_CORE + "float", lambda _, node: _Fraction(node.value))
_Representer.add_representer(_Fraction, lambda writer, text: writer.represent_scalar(_CORE + "float", str(text)))


def _yaml() -> YAML:
    yaml = YAML(pure=True)
    yaml.Resolver, yaml.preserve_quotes, yaml.width = _Resolver, True, 100_000
    yaml.Constructor, yaml.Representer = _Constructor, _Representer
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def _hidden(text: str) -> str:
    return _BRACKETED.sub(lambda found: found[0].translate(_HIDE), text)


def parse(text: str, is_text: Callable[[ValuePath], bool]) -> Parsed:
    """Parse a document. At the paths for which `is_text` holds, even 007 or true stays text."""
    lines: dict[ValuePath, int] = {}

    def convert(node: Node, path: ValuePath) -> Any:
        line, tag = node.start_mark.line + 1, str(node.tag).removeprefix(_CORE)
        lines.setdefault(path, line)
        if len(lines) > _MAX_VALUES or len(path) > MAX_DEPTH:
            raise YamlError(line, f"the limit is {_MAX_VALUES:,} values, nested {MAX_DEPTH} deep.")
        if tag not in ("map", "seq", "str", "int", "float", "bool", "null"):
            raise YamlError(line, f"the tag {tag} is not allowed. If it is text, put it in quotes.")
        if isinstance(node, SequenceNode):
            return [convert(item, (*path, index)) for index, item in enumerate(node.value)]
        if isinstance(node, MappingNode):
            return members(node, path)
        if tag == "str" or (is_text(path) and node.value):
            # YAML reads the two halves of an escaped emoji one by one.
            return node.value.translate(_SHOW).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
        return None if tag == "null" else _typed(node.value.lower(), line)

    def members(node: MappingNode, path: ValuePath) -> dict[str, Any]:
        found: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, member in node.value:
            line, name = key.start_mark.line + 1, str(key.value).translate(_SHOW)
            if not isinstance(key, ScalarNode) or name in found:
                raise YamlError(line, f"{name[:60]} appears twice." if name in found else "a key must be text.")
            lines[(*path, name)] = line
            if str(key.tag) == _CORE + "merge" and isinstance(member, MappingNode):
                merged = convert(member, (*path, name))
            else:
                found[name] = convert(member, (*path, name))
        return merged | found

    try:
        root = _yaml().compose(_hidden(text))
        return Parsed(None if root is None else convert(root, ()), root, lines)
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        hint = " Indent with spaces, not tabs." if "'\\t'" in str(error.problem) else _QUOTE_HINT
        if mark and "\xa0" in "".join(text.split("\n")[max(0, mark.line - 1) : mark.line + 1]):
            hint = " There is a no-break space here; type a plain one."
        raise YamlError(mark.line + 1 if mark else 1, f"this is not YAML: {error.problem}.{hint}") from None
    except (YAMLError, RecursionError, ValueError, OverflowError, AssertionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else str(error).partition("\n")[0]
        raise YamlError(1, f"this cannot be read as YAML: {cause}.") from None


_QUOTE_HINT = " Check the indentation, and put text with a colon, a comma, [ ] or { } in quotes."


def _typed(text: str, line: int) -> Any:
    try:
        jsontext.check_sendable(value := jsontext.parse(text))
    except BadInput:
        raise YamlError(line, f"{text[:40]} is not a value that JSON can hold.") from None
    return value


def styled(value: Any, depth: int = 1) -> Any:
    """Prepare a value for dumping as a person would write it: on one line if it is short."""
    if isinstance(value, str):
        plain = value.isprintable() and not _MISREAD.fullmatch(value)
        return _hidden(value) if plain else DoubleQuotedScalarString(_hidden(value))
    if not isinstance(value, dict | list):
        return value
    node: CommentedMap | CommentedSeq
    if isinstance(value, dict):
        node = CommentedMap((styled_key(key), styled(each, depth + 1)) for key, each in value.items())
    else:
        node = CommentedSeq(styled(item, depth + 1) for item in value)
    is_words = isinstance(value, list) and not any(isinstance(item, dict | list) for item in value)
    if depth and len(jsontext.compact(value)) + 2 * depth <= (_WIDTH + 30 if is_words else _WIDTH):
        node.fa.set_flow_style()
    return node


def styled_key(key: str) -> Any:
    return key if key.isidentifier() else styled(key)


def dump(value: Any) -> str:
    _yaml().dump(value, text := io.StringIO())
    return text.getvalue().translate(_SHOW)


def edited(text: str, change: Callable[[Any], None]) -> str:
    """Apply a change to a document, and keep its comments, quotes and layout."""
    change(value := _yaml().load(_hidden(text)))
    return dump(value)
