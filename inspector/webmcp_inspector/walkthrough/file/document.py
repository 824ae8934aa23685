"""A walkthrough file, held as its own text, so that editing one step leaves every other character alone."""

import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.error import YAMLError

from webmcp_inspector import jsontext
from webmcp_inspector.errors import BadInput, did_you_mean
from webmcp_inspector.storage.files import read_user_file
from webmcp_inspector.walkthrough.file import layout, steps as s, yamltext
from webmcp_inspector.walkthrough.file.validation import check_version, checked, is_text, step_at
from webmcp_inspector.walkthrough.file.variables import from_environment, names_in
from webmcp_inspector.walkthrough.file.yamltext import YamlError


@dataclass(eq=False)
class StepBlock:
    """The lines of one step in the file, with the comments above it, and what they parse to."""

    text: str
    raw: dict[str, Any]
    step: s.Step


class Walkthrough:
    """A walkthrough's header and steps. Raises BadInput, with a line number, for text that is not valid."""

    header: s.Header
    blocks: list[StepBlock]

    def __init__(self, text: str, path: Path | None = None) -> None:
        self.path = path
        self.rewrite_all(text)
        self.saved_text = self.text

    @classmethod
    def open(cls, path: Path) -> "Walkthrough":
        return cls(read_user_file(path, yamltext.MAX_BYTES), path)

    @classmethod
    def new(cls, name: str, url: str) -> "Walkthrough":
        return cls(yamltext.dump(yamltext.styled({"version": s.VERSION, "name": name, "url": url}, 0)) + "steps:\n")

    @property
    def text(self) -> str:
        return "".join((self._head, *(block.text for block in self.blocks), self._tail))

    @property
    def steps(self) -> list[s.Step]:
        return [block.step for block in self.blocks]

    @property
    def title(self) -> str:
        return self.header.name or (self.path.stem if self.path else "Walkthrough")

    def lines(self) -> list[int]:
        """Return the line at which each step begins."""
        found, line = [], self._head.count("\n") + 1
        for block in self.blocks:
            found.append(line + layout.comment_lines(block.text.split("\n")))
            line += block.text.count("\n")
        return found

    @contextmanager
    def _explained(self, name: object) -> Iterator[None]:
        try:
            yield
        except YamlError as error:
            raise BadInput(f"{f'{name}:' if name else 'Line '}{error.line}: {error.message}") from None

    def rewrite_all(self, text: str) -> None:
        text = text if text.endswith("\n") else text + "\n"
        with self._explained(self.path):
            parsed = yamltext.parse(text, is_text)
            check_version(parsed, "walkthrough")
            header = checked(s.Header, parsed.value, parsed, ())
            steps = [step_at(raw, parsed, ("steps", index)) for index, raw in enumerate(header.steps or ())]
        self._head, texts, self._tail = layout.split(text, parsed)
        self.header, self.blocks = header, list(map(StepBlock, texts, header.steps or (), steps))
        self._indent = layout.indent_of(texts[0]) if texts else "  "

    def check_runnable(self) -> None:
        if not self.blocks:
            raise BadInput(f"{self.path or 'The walkthrough'} has no steps.")
        ids: set[str] = set()
        for block, line in zip(self.blocks, self.lines(), strict=True):
            if isinstance(block.step, s.CallStep) and block.step.id:
                ids.add(block.step.id)
            elif isinstance(block.step, s.Await | s.Cancel) and block.step.id not in ids:
                hint = did_you_mean(block.step.id, ids)
                with self._explained(self.path):
                    raise YamlError(line, f"no earlier call has the id {block.step.id}.{hint}")

    def required_variables(self) -> list[str]:
        """Return the variables that are used before any step saves them."""
        needed, saved = names_in(self.header.url), set[str]()
        for block in self.blocks:
            used = names_in([block.raw, list(block.raw.get("expect", {}).get("paths", ()))])
            needed += [name for name in used if name not in saved]
            saved.update(block.raw.get("save", ()))
        return list(dict.fromkeys(needed))

    def variable_values(self, given: dict[str, Any]) -> dict[str, Any]:
        """Return the file's defaults, overridden by the environment, overridden by `given`."""
        return self.header.vars | from_environment(self.required_variables()) | given

    def missing_variables(self, given: dict[str, Any]) -> list[str]:
        values = self.variable_values(given)
        return [name for name in self.required_variables() if name not in values]

    # Editing

    def append(self, raw: dict[str, Any]) -> StepBlock:
        if jsontext.depth_of(raw) > yamltext.MAX_DEPTH - 2:  # The file puts two levels around a step.
            raise BadInput(f"A walkthrough's values can be nested {yamltext.MAX_DEPTH} levels deep, and no more.")
        self.blocks.append(block := self._blocks_of(layout.written(raw))[0])
        return block

    def rewrite(self, block: StepBlock, text: str) -> None:
        """Replace a step with what the person typed, which may be several steps."""
        first, *more = self._blocks_of(text, block)
        block.text, block.raw, block.step = first.text, first.raw, first.step
        index = self.blocks.index(block) + 1
        self.blocks[index:index] = more

    def set(self, block: StepBlock, *path: str, value: Any) -> None:
        def change(step: Any) -> None:
            for key in path[:-1]:
                step = step.setdefault(key, CommentedMap() if key == "expect" else yamltext.styled({}))
            step[yamltext.styled_key(path[-1])] = yamltext.styled(value)

        self._edit(block, change)

    def _edit(self, block: StepBlock, change: Callable[[Any], None]) -> None:
        lines = textwrap.dedent(block.text).split("\n")
        above = layout.comment_lines(lines)
        try:
            body = yamltext.edited("\n".join(lines[above:]), lambda steps: change(steps[0]))
        except YAMLError:
            raise BadInput("This step refers to another by an alias. Edit its text instead.") from None
        self.rewrite(block, "\n".join([*lines[:above], layout.outdented(body)]))

    def remove(self, block: StepBlock) -> None:
        self._rearrange([each for each in self.blocks if each is not block])

    def move(self, block: StepBlock, by: int) -> None:
        blocks = [each for each in self.blocks if each is not block]
        blocks.insert(max(0, self.blocks.index(block) + by), block)
        self._rearrange(blocks)

    def _rearrange(self, blocks: list[StepBlock]) -> None:
        if self._has_anchors():
            Walkthrough("".join((self._head, *(block.text for block in blocks), self._tail)))
        self.blocks = blocks

    def _has_anchors(self) -> bool:
        return " &" in self.text

    def _blocks_of(self, text: str, replaced: StepBlock | None = None) -> list[StepBlock]:
        text = textwrap.dedent(text).rstrip(" ").removesuffix("\n") + "\n"
        if replaced and self._has_anchors():
            texts = (textwrap.indent(text, self._indent) if each is replaced else each.text for each in self.blocks)
            whole, index = Walkthrough("".join((self._head, *texts, self._tail))), self.blocks.index(replaced)
            for each, reread in zip(reversed(self.blocks[index + 1 :]), reversed(whole.blocks), strict=False):
                each.raw, each.step = reread.raw, reread.step
            found = whole.blocks[index : index + 1 + len(whole.blocks) - len(self.blocks)]
        else:
            with self._explained(None):
                parsed = yamltext.parse(text, is_text)
                raws = parsed.value if isinstance(parsed.value, list) else []
                steps = [step_at(raw, parsed, (index,)) for index, raw in enumerate(raws)]
            lines = [line + "\n" for line in text.split("\n")[:-1]]
            starts = [0, *layout.item_starts(lines, parsed.node)[1:]] if raws else []
            texts = (textwrap.indent(each, self._indent) for each in layout.cut(lines, starts, len(lines)))
            found = list(map(StepBlock, texts, raws, steps))
        comments = layout.comment_lines(text.split("\n"))
        if not found or not textwrap.dedent(found[0].text).split("\n")[comments].startswith("-"):
            raise BadInput("A step begins with a dash, as in “- call: search”.")
        return found
