"""The walkthrough that is open in a window: recording into it, and replaying it."""

import asyncio
import re
from typing import Any

from webmcp_inspector.errors import BadInput
from webmcp_inspector.lint.config import LintConfig
from webmcp_inspector.model import jsontext
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.jsontext import Path
from webmcp_inspector.schema.secrets import is_secret_name
from webmcp_inspector.target import DEMO_TARGET
from webmcp_inspector.walkthrough.addresses import Addresses
from webmcp_inspector.walkthrough.document import Item, Walkthrough
from webmcp_inspector.walkthrough.expectations import output_at
from webmcp_inspector.walkthrough.keeping import Keeper
from webmcp_inspector.walkthrough.matching import json_path
from webmcp_inspector.walkthrough.recorder import Recorder
from webmcp_inspector.walkthrough.runner import Judge, Runner
from webmcp_inspector.walkthrough.suite import Verdict, variables_for
from webmcp_inspector.walkthrough.variables import NAME, filled
from webmcp_inspector_ui.controller import Controller


class Session:
    def __init__(self, controller: Controller, walkthrough: Walkthrough | None = None) -> None:
        self._controller, self._bench = controller, controller.bench
        self.variables: dict[str, Any] = {}
        self.keeper = Keeper(self._bench.masker, self.variables)
        self.walkthrough = walkthrough or self._begun_here()
        self.verdicts: dict[Item, Verdict] = {}
        # The step that judges each call.
        self.items: dict[Call, Item] = {}
        self.recorder: Recorder | None = None
        # The step that runs, or that a paused replay would run next.
        self.current: Item | None = None
        self.playing: asyncio.Task[Any] | None = None
        self._runner: Runner | None = None
        self._pausing = False

    def _begun_here(self) -> Walkthrough:
        top = self._controller.top
        if top is None or not self._bench.running or not top.url.startswith("http"):
            raise BadInput("Open a page first: a walkthrough begins where you are.")
        target, masker = self._bench.targets.target_of(top.url), self._bench.masker
        url = target if target.startswith(DEMO_TARGET) else self.keeper.text(top.url)
        made = Walkthrough.new(masker.text(top.tab.title[:80]) or "Walkthrough", url)
        if target not in (url, top.url):
            made = Walkthrough(f"# This page is a local one. Give run its file or folder with --url.\n{made.text}")
        return made

    @property
    def unsaved(self) -> bool:
        return self.walkthrough.text != self.walkthrough.saved_text

    # Recording

    def record(self) -> None:
        self.stop()
        self.recorder = Recorder(self._bench, self.walkthrough, self.keeper, self.items)

    def stop(self) -> None:
        if self.recorder:
            self.recorder.stop()
        if self.playing:
            self.playing.cancel()
        self.recorder = self.current = None

    def add(self, raw: dict[str, Any]) -> Item:
        return (self.recorder.add if self.recorder else self.walkthrough.append)(raw)

    async def text_to_save(self) -> str:
        if self.recorder:
            self.recorder.end_typing()
        await self._bench.masker.catch_up()
        self.keeper.sweep(self.walkthrough, self.walkthrough.saved_text)
        return self.walkthrough.text

    def item_of(self, call: Call | None) -> Item | None:
        item = self.items.get(call) if call else None
        return item if item in self.walkthrough.items and item and item.raw.get("wait", True) else None

    def _query(self, call: Call, path: Path, value: Any) -> str:
        if not jsontext.same(output_at(query := json_path(path), call), value):
            raise BadInput(
                "A walkthrough sees this result otherwise. Switch Original on or off, and choose the value there."
            )
        return query

    def expect(self, call: Call, item: Item, path: Path, value: Any) -> None:
        query = self._query(call, path, value)
        is_secret = (
            any(isinstance(key, str) and is_secret_name(key) for key in path)
            or self._bench.masker.value(value) != value
        )
        expected = {"$exists": True} if is_secret else self.keeper.input(value, None)
        has_matcher_keys = any(str(key).startswith("$") for place, _ in jsontext.scalars(value) for key in place)
        expected = {"$exact": expected} if has_matcher_keys and not is_secret else expected
        keys = [key for key in path if isinstance(key, str) and key.isidentifier()]
        if len(keys) == len(path) <= 1 and (not path or _is_subset(item.raw.get("expect", {}).get("output", {}))):
            self.walkthrough.set(item, "expect", "output", *keys, value=expected)
        else:
            self.walkthrough.set(item, "expect", "paths", query, value=expected)

    def save_value(self, call: Call, item: Item, path: Path, value: Any, name: str) -> None:
        if not re.fullmatch(NAME, name):
            raise BadInput(f"“{name}” cannot name a variable. Use letters, digits and _.")
        self.walkthrough.set(item, "save", name, value=self._query(call, path, value))
        self.keeper.saved[name] = self.variables[name] = value

    # Replaying

    def missing_variables(self) -> list[str]:
        return variables_for(self.walkthrough, self.variables)[1]

    def pause(self) -> None:
        self._pausing = True

    async def play(self, start: Item | None, judge: Judge, lint: LintConfig, *, one_step: bool) -> None:
        """With no `start`, go on from a pause, or else open the walkthrough's page and begin."""
        walkthrough = self.walkthrough
        walkthrough.check_runnable()
        start = start or (self.current if self.current in walkthrough.items else None)
        self.stop()
        self.playing, self._pausing = asyncio.current_task(), one_step
        try:
            runner = self._runner if start and self._runner else self._new_runner(judge, lint)
            self._runner, items = runner, list(walkthrough.items)
            first, lines, steps = items.index(start) if start else 0, walkthrough.lines(), [item.step for item in items]
            for item in items[first:]:
                self.verdicts.pop(item, None)
            self.current = items[first]
            if start is None:
                await runner.begin(steps)
            for index, item in enumerate(items[first:], first):
                self._controller.plan_refresh()
                result = await runner.run(steps, index)
                self.verdicts[item] = Verdict.of(str(item.step), lines[index], result, self._bench.masker)
                self.items |= {result.call: item} if result.call and "drill" not in item.raw else {}
                self.current = items[index + 1] if index + 1 < len(items) and result.status != "failed" else None
                if self._pausing or self.current is None:
                    break
        finally:
            self.playing = None if self.playing is asyncio.current_task() else self.playing

    def _new_runner(self, judge: Judge, lint: LintConfig) -> Runner:
        header, values = self.walkthrough.header, variables_for(self.walkthrough, self.variables)[0]
        addresses = Addresses(self._bench.targets, filled(header.url, values, as_text=True))
        return Runner(self._bench, addresses, values, header.timeout, judge, lint)


def _is_subset(expected: Any) -> bool:
    return isinstance(expected, dict) and not any(key.startswith("$") for key in expected)
