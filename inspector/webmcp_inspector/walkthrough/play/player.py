"""The one loop that plays steps, for the window, the command line and lessons."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Sequence
from typing import Any

from webmcp_inspector.errors import InspectorError, PageCheckFailed
from webmcp_inspector.lint.config import find_config, load_config
from webmcp_inspector.redaction.secrets import is_secret_name
from webmcp_inspector.session.live import LiveSession
from webmcp_inspector.session.target import target_of
from webmcp_inspector.walkthrough.file import steps as s
from webmcp_inspector.walkthrough.file.addresses import Addresses
from webmcp_inspector.walkthrough.file.document import Walkthrough
from webmcp_inspector.walkthrough.file.variables import filled, from_environment
from webmcp_inspector.walkthrough.play.step_report import StepReport, StepResult
from webmcp_inspector.walkthrough.play.step_runner import ManualCheckPrompt, PlayOptions, StepRunner


class Player:
    """Plays a list of steps in order, until one fails or it is paused. Saved values and open calls outlast a pause.

    A dialog can block a step before the dialog step that answers it is reached, so the player answers it early.
    """

    def __init__(self, session: LiveSession, options: PlayOptions) -> None:
        self._session, self._options = session, options
        self._runner = StepRunner(session, options)
        self._pause_requested = False
        # How many of the dialog steps ahead have been carried out early.
        self._answered_early = 0
        for name, value in options.variables.items():
            if is_secret_name(name) or from_environment([name]):
                session.redactor.known.add(value)

    def pause(self, wanted: bool = True) -> None:
        """Stop after the step that is running, or runs next. With False, withdraw that request."""
        self._pause_requested = wanted

    async def open_start_page(self, steps: Sequence[s.Step]) -> None:
        """Raises InspectorError if it cannot be opened. The first of the steps may answer a dialog as it loads."""
        opening = self._runner.open(self._options.addresses.start)
        if (result := await self._with_dialogs(opening, steps)).status == "failed":
            raise PageCheckFailed(result.message)

    async def play(
        self, steps: Sequence[s.Step], on_report: Callable[[StepReport], object] | None = None, start: int = 0
    ) -> list[StepReport]:
        """Play from the step at `start`, and return a report for each step that ran."""
        reports: list[StepReport] = []
        try:
            for index in range(start, len(steps)):
                reports.append(report := await self._play_step(steps, index))
                if on_report:
                    on_report(report)
                if report.status == "failed" or self._pause_requested:
                    break
        finally:
            self._pause_requested = False
        return reports

    async def _play_step(self, steps: Sequence[s.Step], index: int) -> StepReport:
        step, redactor = steps[index], self._session.redactor
        if index and isinstance(step, s.Click | s.Cancel):
            await asyncio.sleep(self._options.delay_s)
        began = time.perf_counter()
        result = await self._run_step(step, steps[index + 1 :])
        if index == len(steps) - 1 and result.status != "failed":
            result = self._runner.unawaited_failure() or result
        if result.message or result.mismatch:
            await redactor.catch_up()
        return StepReport.of(index, str(step), result, time.perf_counter() - began, redactor)

    async def _run_step(self, step: s.Step, ahead: Sequence[s.Step]) -> StepResult:
        if isinstance(step, s.Dialog) and self._answered_early:
            self._answered_early -= 1
            return StepResult("passed")
        try:
            running = self._runner.run(step)
            no_dialog_can_block = isinstance(step, s.Dialog | s.Note | s.ManualCheck)
            return await (running if no_dialog_can_block else self._with_dialogs(running, ahead))
        except InspectorError as error:
            return StepResult("failed", str(error))

    async def _with_dialogs(self, work: Coroutine[Any, Any, StepResult], ahead: Sequence[s.Step]) -> StepResult:
        """Run the work, and answer each dialog that blocks it with the next of the steps ahead."""
        session, task = self._session, asyncio.ensure_future(work)
        task.add_done_callback(lambda _: session.wake())
        try:
            while True:
                await session.until(lambda: task.done() or self._runner.tab_with_dialog(), None)
                if task.done() or (tab := self._runner.tab_with_dialog()) is None or (dialog := tab.dialog) is None:
                    return await task
                if isinstance(answer := next(iter(ahead[self._answered_early :]), None), s.Dialog):
                    await self._runner.run(answer)
                    self._answered_early += 1
                elif self._options.manual_check:  # A person is there to answer it.
                    await session.until(lambda: tab.dialog is not dialog, None)
                else:
                    message = f"The page's {dialog.kind} dialog has no dialog step: {dialog.message[:200]}"
                    return StepResult("failed", message)
        finally:
            task.cancel()


def walkthrough_options(
    walkthrough: Walkthrough, given: dict[str, Any], url: str | None, manual_check: ManualCheckPrompt | None = None
) -> PlayOptions:
    """Work out a walkthrough's variables, addresses and lint settings, in the same way wherever it is played."""
    variables = walkthrough.variable_values(given)
    addresses = Addresses(filled(walkthrough.header.url, variables, as_text=True), url)
    lint = load_config(find_config(walkthrough.path, target_of(addresses.start)))
    return PlayOptions(addresses, "walkthrough", walkthrough.header.timeout, variables, lint, manual_check)
