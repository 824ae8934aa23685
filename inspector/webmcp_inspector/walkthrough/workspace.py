"""The walkthrough that is open in a window: recording into it, adding expectations, and replaying it."""

import asyncio
import re
from collections.abc import Callable
from typing import Any

from webmcp_inspector import jsontext
from webmcp_inspector.errors import BadInput
from webmcp_inspector.jsontext import ValuePath
from webmcp_inspector.model import Call
from webmcp_inspector.redaction.secrets import is_secret_name
from webmcp_inspector.session.live import LiveSession
from webmcp_inspector.session.target import DEMO_TARGET, target_of
from webmcp_inspector.walkthrough.file.document import StepBlock, Walkthrough
from webmcp_inspector.walkthrough.file.matching import json_path
from webmcp_inspector.walkthrough.file.variables import NAME
from webmcp_inspector.walkthrough.play.expectations import output_at
from webmcp_inspector.walkthrough.play.player import Player, walkthrough_options
from webmcp_inspector.walkthrough.play.step_report import StepReport
from webmcp_inspector.walkthrough.play.step_runner import ManualCheckPrompt
from webmcp_inspector.walkthrough.record.recorder import Recorder
from webmcp_inspector.walkthrough.record.variable_extractor import VariableExtractor


class Workspace:
    """A walkthrough with its recorder, its player and its latest reports. Without one, it starts a new walkthrough."""

    def __init__(self, session: LiveSession, walkthrough: Walkthrough | None = None) -> None:
        self._session = session
        # Secrets and saved values. They are kept in memory only.
        self.variables: dict[str, Any] = {}
        self.extractor = VariableExtractor(session.redactor, self.variables)
        self.walkthrough = walkthrough or self._new_walkthrough()
        self.reports: dict[StepBlock, StepReport] = {}
        self.recorder: Recorder | None = None
        # The step that is running, or that a paused replay would run next.
        self.current: StepBlock | None = None
        self.playing: asyncio.Task[Any] | None = None
        # The step that checks each call.
        self._blocks: dict[Call, StepBlock] = {}
        self._player: Player | None = None

    def _new_walkthrough(self) -> Walkthrough:
        top = self._session.top
        if top is None or not self._session.is_running or not top.url.startswith("http"):
            raise BadInput("Open a page first: a walkthrough begins where you are.")
        target = target_of(top.url)
        url = target if target.startswith(DEMO_TARGET) else self.extractor.text(top.url)
        new = Walkthrough.new(self._session.redactor.text(top.tab.title[:80]) or "Walkthrough", url)
        if target not in (url, top.url):
            new = Walkthrough(f"# This page is local. Pass its file or folder to `run` with --url.\n{new.text}")
        return new

    @property
    def unsaved(self) -> bool:
        return self.walkthrough.text != self.walkthrough.saved_text

    def stop(self) -> None:
        """Stop recording or replaying."""
        if self.recorder:
            self.recorder.stop()
        if self.playing:
            self.playing.cancel()
        self.recorder = self.current = None

    # Recording and editing

    def record(self) -> None:
        self.stop()
        self.recorder = Recorder(self._session, self.walkthrough, self.extractor, self._blocks)

    def add(self, raw: dict[str, Any]) -> StepBlock:
        return (self.recorder.add if self.recorder else self.walkthrough.append)(raw)

    async def text_to_save(self) -> str:
        """Return the file's text, with the secrets that were learned since recording made into variables."""
        if self.recorder:
            self.recorder.end_typing()
        await self._session.redactor.catch_up()
        self.extractor.extract_late_secrets(self.walkthrough)
        return self.walkthrough.text

    def block_of(self, call: Call) -> StepBlock | None:
        """Return the step that checks this call, if it is still in the walkthrough."""
        block = self._blocks.get(call)
        return block if block and block in self.walkthrough.blocks and block.raw.get("wait", True) else None

    def expect(self, call: Call, block: StepBlock, path: ValuePath, value: Any) -> None:
        """Make the step expect this value of the call's result. Of a secret it expects only that there is one."""
        query = _query_for(call, path, value)
        named_as_secret = any(isinstance(key, str) and is_secret_name(key) for key in path)
        if named_as_secret or self._session.redactor.value(value) != value:
            expected: Any = {"$exists": True}
        else:
            expected = self.extractor.input(value, None)
            if any(str(key).startswith("$") for place, _ in jsontext.scalars(value) for key in place):
                expected = {"$exact": expected}
        keys = [key for key in path if isinstance(key, str) and key.isidentifier()]
        if len(keys) == len(path) <= 1 and (not path or _is_subset(block.raw.get("expect", {}).get("output", {}))):
            self.walkthrough.set(block, "expect", "output", *keys, value=expected)
        else:
            self.walkthrough.set(block, "expect", "paths", query, value=expected)

    def save_value(self, call: Call, block: StepBlock, path: ValuePath, value: Any, name: str) -> None:
        """Make the step save this value of the call's result as a variable."""
        if not re.fullmatch(NAME, name):
            raise BadInput(f"“{name}” cannot name a variable. Use letters, digits and _.")
        self.walkthrough.set(block, "save", name, value=_query_for(call, path, value))
        self.extractor.saved[name] = self.variables[name] = value

    # Replaying

    def pause(self) -> None:
        if self._player and self.playing:
            self._player.pause()

    async def play(
        self, start: StepBlock | None, manual_check: ManualCheckPrompt, on_change: Callable[[], None], *, one_step: bool
    ) -> None:
        """Play from `start`. Without it, go on from a pause, or else open the walkthrough's page and begin."""
        start = start or (self.current if self.current in self.walkthrough.blocks else None)
        self.stop()  # Ending a recording may still change its steps.
        self.walkthrough.check_runnable()
        blocks, steps = list(self.walkthrough.blocks), self.walkthrough.steps
        if start is None or self._player is None:
            options = walkthrough_options(self.walkthrough, self.variables, None, manual_check)
            self._player = Player(self._session, options)

        def on_report(report: StepReport) -> None:
            self.reports[block := blocks[report.index]] = report
            if (call := report.call_in(self._session.state)) and call.caller != "drill":
                self._blocks[call] = block
            self.current = next(iter(blocks[report.index + 1 :]), None) if report.status != "failed" else None
            on_change()

        self.playing, self.current, player = asyncio.current_task(), start or blocks[0], self._player
        first = blocks.index(self.current)
        self.reports = {block: report for block, report in self.reports.items() if block in blocks[:first]}
        on_change()
        player.pause(one_step)
        try:
            if start is None:
                await player.open_start_page(steps)
            await player.play(steps, on_report, first)
        finally:
            self.playing = None if self.playing is asyncio.current_task() else self.playing


def _query_for(call: Call, path: ValuePath, value: Any) -> str:
    if not jsontext.equal(output_at(query := json_path(path), call), value):
        raise BadInput("A walkthrough cannot find this value in the result. Toggle “Original”, and choose it again.")
    return query


def _is_subset(expected: Any) -> bool:
    """True for an object that is no matcher, so that another key can be added to it."""
    return isinstance(expected, dict) and not any(key.startswith("$") for key in expected)
