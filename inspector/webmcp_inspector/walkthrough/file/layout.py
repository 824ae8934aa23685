"""Which lines of a walkthrough's text belong to which step."""

import textwrap
from typing import Any

from ruamel.yaml.nodes import MappingNode

from webmcp_inspector.walkthrough.file import yamltext
from webmcp_inspector.walkthrough.file.yamltext import Parsed


def written(raw: dict[str, Any]) -> str:
    return outdented(yamltext.dump([yamltext.styled(raw, 0)]))


def outdented(text: str) -> str:
    return "".join(line.removeprefix("  ") for line in text.splitlines(keepends=True))


def comment_lines(lines: list[str]) -> int:
    return next((index for index, line in enumerate(lines) if not _is_comment_or_blank(line)), 0)


def _is_comment_or_blank(line: str) -> bool:
    return line.lstrip()[:1] in ("", "#")


def indent_of(text: str) -> str:
    line = text.split("\n")[comment_lines(text.split("\n"))]
    return line[: len(line) - len(line.lstrip())]


def item_starts(lines: list[str], sequence: Any) -> list[int]:
    """Return the first line of each item, counting the comments above its dash."""
    column = len(lines[sequence.start_mark.line]) - len(lines[sequence.start_mark.line].lstrip())
    first, last, starts = sequence.start_mark.line, min(sequence.end_mark.line, len(lines)), []
    for number in range(first, last):
        if lines[number][: column + 2].rstrip() == " " * column + "-":
            while (
                number
                and _is_comment_or_blank(above := lines[number - 1])
                and above[: column + 1] != " " * (column + 1)
            ):
                number -= 1
            starts.append(number)
    return starts


def cut(lines: list[str], starts: list[int], end: int) -> list[str]:
    return ["".join(lines[start:stop]) for start, stop in zip(starts, [*starts[1:], end], strict=False)]


def split(text: str, parsed: Parsed) -> tuple[str, list[str], str]:
    """Return the text before the steps, the text of each step, and the text after them."""
    lines, root = [line + "\n" for line in text.split("\n")[:-1]], parsed.node
    assert isinstance(root, MappingNode)
    raws, keys = parsed.value.get("steps") or [], [key for key, _ in root.value]
    index = next((i for i, key in enumerate(keys) if key.value == "steps"), None)
    if index is not None and not root.flow_style:
        sequence = root.value[index][1]
        end = keys[index + 1].start_mark.line if index + 1 < len(keys) else min(root.end_mark.line, len(lines))
        if raws and not sequence.flow_style and len(starts := item_starts(lines, sequence)) == len(raws):
            return "".join(lines[: starts[0]]), cut(lines, starts, end), "".join(lines[end:])
        if getattr(sequence, "value", None) == "":
            return "".join(lines[:end]), [], "".join(lines[end:])
    # Steps that are written as [...] have no lines of their own, so they are given some.
    rest = yamltext.edited(text, _drop_steps)
    return rest + "steps:\n", [textwrap.indent(written(raw), "  ") for raw in raws], ""


def _drop_steps(whole: Any) -> None:
    whole.pop("steps", None)
    whole.fa.set_block_style()
