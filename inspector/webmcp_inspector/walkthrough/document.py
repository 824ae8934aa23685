"""A walkthrough file, held as its own text, so that editing one step leaves every other character alone."""

import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.error import YAMLError

from webmcp_inspector.errors import BadInput, did_you_mean
from webmcp_inspector.folders import read_text
from webmcp_inspector.walkthrough import layout, yamltext
from webmcp_inspector.walkthrough import steps as s
from webmcp_inspector.walkthrough.reading import check_version, checked, is_text, step_at
from webmcp_inspector.walkthrough.variables import names_in
from webmcp_inspector.walkthrough.yamltext import YamlFault


@dataclass(eq=False)
class Item:
    """A step, with the comments above it."""

    text: str
    raw: dict[str, Any]
    step: s.Step


class Walkthrough:
    header: s.Header
    items: list[Item]

    def __init__(self, text: str, path: Path | None = None) -> None:
        self.path = path
        self.rewrite_all(text)
        self.saved_text = self.text

    @classmethod
    def open(cls, path: Path) -> "Walkthrough":
        return cls(read_text(path, yamltext.MAX_BYTES), path)

    @classmethod
    def new(cls, name: str, url: str) -> "Walkthrough":
        return cls(yamltext.dump(yamltext.styled({"version": s.VERSION, "name": name, "url": url}, 0)) + "steps:\n")

    @property
    def text(self) -> str:
        return "".join((self._head, *(item.text for item in self.items), self._tail))

    @property
    def title(self) -> str:
        return self.header.name or (self.path.stem if self.path else "Walkthrough")

    def lines(self) -> list[int]:
        """Where each step begins."""
        found, line = [], self._head.count("\n") + 1
        for item in self.items:
            found.append(line + layout.comment_lines(item.text.split("\n")))
            line += item.text.count("\n")
        return found

    @contextmanager
    def _explained(self, name: object) -> Iterator[None]:
        try:
            yield
        except YamlFault as fault:
            raise BadInput(
                f"{name}:{fault.line}: {fault.message}" if name else f"Line {fault.line}: {fault.message}"
            ) from None

    def rewrite_all(self, text: str) -> None:
        text = text if text.endswith("\n") else text + "\n"
        with self._explained(self.path):
            parsed = yamltext.parse(text, is_text)
            check_version(parsed, "walkthrough")
            header = checked(s.Header, parsed.value, parsed, ())
            steps = [step_at(raw, parsed, ("steps", index)) for index, raw in enumerate(header.steps or ())]
        self._head, texts, self._tail = layout.split(text, parsed)
        self.header, self.items = header, list(map(Item, texts, header.steps or (), steps))
        self._indent = layout.indent_of(texts[0]) if texts else "  "

    def check_runnable(self) -> None:
        if not self.items:
            raise BadInput(f"{self.path or 'The walkthrough'} has no steps.")
        ids: set[str] = set()
        for item, line in zip(self.items, self.lines(), strict=True):
            if isinstance(item.step, s.CallStep) and item.step.id:
                ids.add(item.step.id)
            elif isinstance(item.step, s.Await | s.Cancel) and item.step.id not in ids:
                with self._explained(self.path):
                    raise YamlFault(
                        line, f"no earlier call has the id {item.step.id}.{did_you_mean(item.step.id, ids)}"
                    )

    def outside_variables(self) -> list[str]:
        """Those that are used before any step saves them."""
        needed, saved = names_in(self.header.url), set[str]()
        for item in self.items:
            needed += [
                name
                for name in names_in([item.raw, list(item.raw.get("expect", {}).get("paths", ()))])
                if name not in saved
            ]
            saved.update(item.raw.get("save", ()))
        return list(dict.fromkeys(needed))

    # Editing

    def append(self, raw: dict[str, Any]) -> Item:
        self.items.append(item := self._items_of(layout.written(raw))[0])
        return item

    def rewrite(self, item: Item, text: str) -> None:
        """With what the person typed, which may be several steps."""
        first, *more = self._items_of(text, item)
        item.text, item.raw, item.step = first.text, first.raw, first.step
        place = self.items.index(item) + 1
        self.items[place:place] = more

    def set(self, item: Item, *path: str, value: Any) -> None:
        def change(step: Any) -> None:
            for key in path[:-1]:
                step = step.setdefault(key, CommentedMap() if key == "expect" else yamltext.styled({}))
            step[yamltext.styled_key(path[-1])] = yamltext.styled(value)

        self._edit(item, change)

    def _edit(self, item: Item, change: Callable[[Any], None]) -> None:
        lines = textwrap.dedent(item.text).split("\n")
        above = layout.comment_lines(lines)
        try:
            body = yamltext.edited("\n".join(lines[above:]), lambda steps: change(steps[0]))
        except YAMLError:
            raise BadInput("This step refers to another by an alias. Edit its text instead.") from None
        self.rewrite(item, "\n".join([*lines[:above], layout.outdented(body)]))

    def remove(self, item: Item) -> None:
        self._rearrange([each for each in self.items if each is not item])

    def move(self, item: Item, by: int) -> None:
        items = [each for each in self.items if each is not item]
        items.insert(max(0, self.items.index(item) + by), item)
        self._rearrange(items)

    def _rearrange(self, items: list[Item]) -> None:
        if self._has_anchors():
            Walkthrough("".join((self._head, *(item.text for item in items), self._tail)))
        self.items = items

    def _has_anchors(self) -> bool:
        return " &" in self.text

    def _items_of(self, text: str, replaced: Item | None = None) -> list[Item]:
        text = textwrap.dedent(text).rstrip(" ").removesuffix("\n") + "\n"
        if replaced and self._has_anchors():
            texts = (textwrap.indent(text, self._indent) if each is replaced else each.text for each in self.items)
            whole, place = Walkthrough("".join((self._head, *texts, self._tail))), self.items.index(replaced)
            for each, anew in zip(reversed(self.items[place + 1 :]), reversed(whole.items), strict=False):
                each.raw, each.step = anew.raw, anew.step
            found = whole.items[place : place + 1 + len(whole.items) - len(self.items)]
        else:
            with self._explained(None):
                parsed = yamltext.parse(text, is_text)
                raws = parsed.value if isinstance(parsed.value, list) else []
                steps = [step_at(raw, parsed, (index,)) for index, raw in enumerate(raws)]
            lines = [line + "\n" for line in text.split("\n")[:-1]]
            starts = [0, *layout.item_starts(lines, parsed.node)[1:]] if raws else []
            texts = (textwrap.indent(each, self._indent) for each in layout.cut(lines, starts, len(lines)))
            found = list(map(Item, texts, raws, steps))
        if not found or not textwrap.dedent(found[0].text).split("\n")[
            layout.comment_lines(text.split("\n"))
        ].startswith("-"):
            raise BadInput("A step begins with a dash, as in “- call: search”.")
        return found
