"""Runs walkthroughs unattended, each in a browser of its own."""

import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urlsplit

from webmcp_inspector.errors import BadInput, InspectorError
from webmcp_inspector.model import State
from webmcp_inspector.options import BrowserOptions
from webmcp_inspector.session.live import LiveSession
from webmcp_inspector.session.target import is_local
from webmcp_inspector.walkthrough.file.document import Walkthrough
from webmcp_inspector.walkthrough.file.variables import environment_name
from webmcp_inspector.walkthrough.play.player import Player, walkthrough_options
from webmcp_inspector.walkthrough.play.step_report import StepReport, StepStatus


@dataclass
class WalkthroughResult:
    """How an unattended run of one walkthrough went. Its texts are masked."""

    walkthrough: Walkthrough
    # One for each step, also for those after a failure.
    reports: list[StepReport] = field(default_factory=list)
    # Why it could not start, or why its capture could not be written.
    error: InspectorError | None = None
    seconds: float = 0
    # The masked state, if it was asked for.
    state: State | None = None
    capture: Path | None = None
    # The page after a failure, as a JPEG in base64.
    screenshot: str = ""

    @property
    def status(self) -> StepStatus:
        """A note checks nothing, so a walkthrough does not pass by its notes alone."""
        blocks = self.walkthrough.blocks
        counted = (each for each in self.reports if "note" not in blocks[each.index].raw or each.status == "failed")
        statuses = {each.status for each in counted}
        return "failed" if self.error or "failed" in statuses else "passed" if "passed" in statuses else "skipped"


@dataclass(frozen=True)
class SuiteRunner:
    """The settings of one `run` command, and the running of a walkthrough with them."""

    options: BrowserOptions
    url: str | None
    variables: dict[str, str]
    # The folder for the captures of failures.
    captures: Path
    save: Path | None
    # True if an HTML report needs each run's state.
    keep_states: bool
    warn: Callable[[str], None]

    def check(self, walkthrough: Walkthrough) -> None:
        """Raise BadInput for anything that can be known to be wrong before a browser starts."""
        walkthrough.check_runnable()
        for name in walkthrough.missing_variables(self.variables):
            advice = f"Pass --var {name}=… or set {environment_name(name)}."
            raise BadInput(f"{walkthrough.path} needs ${{{name}}}. {advice}")
        try:
            walkthrough_options(walkthrough, self.variables, self.url)
        except BadInput as error:
            raise BadInput(f"{walkthrough.path}: {error}") from None

    async def run(self, walkthrough: Walkthrough, on_report: Callable[[StepReport], None]) -> WalkthroughResult:
        result, began = WalkthroughResult(walkthrough), time.perf_counter()
        async with LiveSession(replace(self.options, screenshots=True), self.warn) as session:
            try:
                await self._play(session, result, on_report)
            except InspectorError as error:
                result.error = type(error)(session.redactor.text(str(error)))
        result.seconds = time.perf_counter() - began
        await session.redactor.catch_up()
        result.reports = [report.masked(session.redactor) for report in result.reports]
        if session.capture_error:
            result.error = BadInput(session.capture_error)
        if result.status == "failed" and session.log.events:
            await self._save_failure(session, result)
        result.state = await session.redactor.masked_state() if self.keep_states else None
        return result

    async def _play(
        self, session: LiveSession, result: WalkthroughResult, on_report: Callable[[StepReport], None]
    ) -> None:
        options = walkthrough_options(result.walkthrough, self.variables, self.url)
        player, steps, start = Player(session, options), result.walkthrough.steps, urlsplit(options.addresses.start)
        if self.save:
            session.start_capture(self.save)
        await session.start(expose=start.netloc if is_local(start.hostname or "") else None)
        await player.open_start_page(steps)
        result.reports = await player.play(steps, on_report)
        for index in range(len(result.reports), len(steps)):
            result.reports.append(StepReport(index, str(steps[index]), "skipped", "An earlier step failed."))
        if self.keep_states or result.status == "failed":
            await session.finish_screenshots()
        if result.status == "failed":
            result.screenshot = await session.screenshot()

    async def _save_failure(self, session: LiveSession, result: WalkthroughResult) -> None:
        assert result.walkthrough.path
        stem = "-".join(re.findall(r"\w+", os.path.relpath(result.walkthrough.path.with_suffix(""))))[-150:]
        try:
            await session.save_capture(path := self.save or self.captures / f"{stem}.failed.jsonl")
            result.capture = path
        except BadInput as error:
            result.error = result.error or error
