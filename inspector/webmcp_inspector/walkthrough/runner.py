"""Carries out steps on a workbench, for the window, the command line and lessons alike."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from webmcp_inspector.browser.acting import Hands
from webmcp_inspector.errors import InspectorError, PageFellShort, PageUnreachable
from webmcp_inspector.lint.config import LintConfig
from webmcp_inspector.lint.linter import findings_of
from webmcp_inspector.model import jsontext, wording
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.lookup import matching_tools
from webmcp_inspector.model.pages import Tab, Tool
from webmcp_inspector.model.problems import problems
from webmcp_inspector.model.state import State
from webmcp_inspector.schema.secrets import is_secret_name
from webmcp_inspector.schema.values import UNSET
from webmcp_inspector.tasks import spawn
from webmcp_inspector.walkthrough import steps as s
from webmcp_inspector.walkthrough.addresses import Addresses
from webmcp_inspector.walkthrough.drills import run_drill
from webmcp_inspector.walkthrough.expectations import first_mismatch, output_at
from webmcp_inspector.walkthrough.matching import Mismatch
from webmcp_inspector.walkthrough.variables import filled
from webmcp_inspector.workbench import Workbench

Status = Literal["passed", "failed", "skipped"]
# Asks a person about a manual check: their verdict, if they give one, and their note.
Judge = Callable[[str], Awaitable[tuple[Status, str]]]


@dataclass
class StepResult:
    status: Status
    message: str = ""
    mismatch: Mismatch | None = None
    call: Call | None = None
    seconds: float = 0


class Runner:
    """Without a `judge`, nobody attends: manual checks are skipped, and a dialog that no step answers is a failure."""

    def __init__(
        self,
        bench: Workbench,
        addresses: Addresses,
        variables: dict[str, Any],
        timeout: float,
        judge: Judge | None = None,
        lint: LintConfig | None = None,
    ) -> None:
        self.variables = variables
        self._bench, self._addresses, self._timeout, self._judge, self._lint = bench, addresses, timeout, judge, lint
        self._calls: dict[str, Call] = {}
        self._unawaited: set[Call] = set()
        # How many of the dialog steps ahead have had their dialog, because it held up an earlier step.
        self._answered = 0
        for name, value in variables.items():
            if is_secret_name(name):
                bench.masker.known.add(value)

    async def begin(self, steps: Sequence[s.Step]) -> None:
        async def opening() -> StepResult:
            await self._open(self._addresses.start)
            return StepResult("passed")

        if (result := await self._see_through_dialogs(opening(), steps, -1)).status == "failed":
            raise PageFellShort(result.message)

    async def _open(self, url: str) -> None:
        await self._bench.replace_crashed_tab()
        await self._bench.open(url)
        await self._bench.ready()
        if problem := next((each for each in problems(self._bench.state) if each.code == "http-error"), None):
            raise PageUnreachable(problem.message)

    async def run(self, steps: Sequence[s.Step], index: int) -> StepResult:
        began = time.perf_counter()
        result = await self._see_through_dialogs(self._attempt(steps[index]), steps, index)
        if index == len(steps) - 1 and result.status != "failed":
            for call in (each for each in self._unawaited if each.error):
                result = StepResult(
                    "failed", f"{call.name}, which no step awaited: {call.error and call.error.message}", call=call
                )
        result.seconds = time.perf_counter() - began
        return result

    async def _see_through_dialogs(
        self, doing: Coroutine[Any, Any, StepResult], steps: Sequence[s.Step], index: int
    ) -> StepResult:
        work = spawn(_carrying_errors(doing))
        work.add_done_callback(lambda _: self._bench.wake())
        try:
            refusal = await self._answer_dialogs(work, steps, index)
            outcome = refusal or await work
        finally:
            work.cancel()
        if isinstance(outcome, InspectorError):
            raise outcome
        return outcome

    async def _answer_dialogs(self, work: asyncio.Task[Any], steps: Sequence[s.Step], index: int) -> StepResult | None:
        while index < 0 or not isinstance(steps[index], s.Dialog | s.Note | s.Check):
            await self._bench.until(lambda: work.done() or self._asking(), None)
            if work.done() or (tab := self._asking()) is None or (dialog := tab.dialog) is None:
                break
            ahead = next(iter(steps[index + 1 + self._answered :]), None)
            if isinstance(ahead, s.Dialog):
                await self._answer(tab, ahead)
                self._answered += 1
            elif self._judge:
                await self._bench.until(lambda: tab.dialog is not dialog, None)
            else:
                return StepResult(
                    "failed", f"The page's {dialog.kind} dialog has no dialog step: {dialog.message[:200]}"
                )
        return None

    def _asking(self) -> Tab | None:
        return next((tab for tab in self._bench.state.tabs.values() if tab.dialog), None)

    async def _answer(self, tab: Tab, step: s.Dialog) -> None:
        dialog = tab.dialog
        self._bench.answer_dialog(tab.id, step.dialog == "accept", filled(step.text, self.variables, as_text=True))
        await self._bench.until(lambda: tab.dialog is not dialog, self._timeout)

    def resolved(self, step: Any) -> Any:
        """With its variables filled in."""
        changes = {}
        for name in step.model_fields_set:
            value = getattr(step, name)
            as_text = name not in ("input", "output", "paths", "error")
            changes[name] = (
                self.resolved(value) if isinstance(value, s.Part) else filled(value, self.variables, as_text=as_text)
            )
        if "paths" in changes:
            changes["paths"] = {
                filled(key, self.variables, as_text=True): each for key, each in changes["paths"].items()
            }
        return step.model_copy(update=changes)

    async def _attempt(self, step: s.Step) -> StepResult:
        try:
            return await self._perform(self.resolved(step), step.timeout or self._timeout) or StepResult("passed")
        except InspectorError as error:
            return StepResult("failed", str(error))

    async def _perform(self, step: s.Step, timeout: float) -> StepResult | None:
        bench = self._bench
        match step:
            case s.CallStep():
                call = bench.call(await self._tool(step.call, step.frame, timeout), step.input)
                self._calls[step.id or ""] = call
                if step.wait:
                    await bench.finish(call, timeout=timeout, cancel_after_ms=step.cancel_after_ms)
                    return self._judged(step, call)
                self._unawaited.add(call)
                await bench.until(lambda: call.has_begun or self._asking(), timeout)
                return StepResult("passed", call=call)
            case s.Await():
                self._unawaited.discard(call := self._call_of(step.id))
                await bench.finish(call, timeout=timeout + (bench.log.now() - call.at) / 1000)
                return self._judged(step, call)
            case s.Cancel():
                bench.cancel(self._call_of(step.id))
            case s.Drill():
                tool = await self._tool(step.tool, step.frame, timeout)
                grade, verdict, drilled = await run_drill(bench, step.drill, tool, step.input, timeout)
                statuses: dict[str, Status] = {"held": "passed", "broke": "failed", "untested": "skipped"}
                return StepResult(statuses[grade], verdict, call=drilled)
            case s.Goto():
                await self._open(self._addresses.of(step.goto))
            case s.History():
                if not await bench.move(step.history):
                    raise PageFellShort(f"There is no page to go {step.history} to.")
                await bench.ready()
            case s.Click():
                await self._hands(timeout).act(step.click, "click")
            case s.Fill():
                await self._hands(timeout).act(step.fill, "fill", step.value)
            case s.Select():
                await self._hands(timeout).act(step.select, "select", step.option)
            case s.Press():
                await self._hands(timeout).act(step.on, "press", step.press)
            case s.Dialog() if self._answered:
                self._answered -= 1
            case s.Dialog():
                await bench.until(self._asking, timeout)
                if (tab := self._asking()) is None:
                    raise PageFellShort("The page showed no dialog.")
                await self._answer(tab, step)
            case s.Check():
                return StepResult(
                    *(await self._judge(step.check) if self._judge else ("skipped", "It needs a person."))
                )
            case s.ExpectTools() | s.ExpectText() | s.ExpectFindings():
                return await self._expect(step, timeout)
        return None

    def _hands(self, timeout: float) -> Hands:
        return Hands(self._bench.browser, self._bench.state, timeout)

    async def _tool(self, name: str, frame: str | None, timeout: float) -> Tool:
        tabs = self._bench.state.tabs
        # A tab that a click has just sent elsewhere still lists the old page's tools.
        await self._bench.until(lambda: not any(tab.loading for tab in tabs.values()), min(timeout, 2))
        return await self._bench.find_tool(name, frame, timeout)

    def _call_of(self, name: str) -> Call:
        if name not in self._calls:
            raise PageFellShort(f"The call {name} has not been made. Run from its step.")
        return self._calls[name]

    def _judged(self, step: s.Judged, call: Call) -> StepResult:
        if found := first_mismatch(step.expect, self._bench.state, call):
            said = call.error.message if call.error else call.reason
            ending = f"{wording.status(call)}{f': {said}' if said else '.'}"
            return StepResult("failed", ending if found.path == "outcome" else "", found, call)
        for name, query in step.save.items():
            if (value := output_at(query, call)) is UNSET:
                return StepResult(
                    "failed", f"There is nothing to save as {name}.", Mismatch(query, {"$exists": True}, UNSET), call
                )
            self.variables[name] = jsontext.clone(value)
        return StepResult("passed", call=call)

    async def _expect(self, step: s.ExpectTools | s.ExpectText | s.ExpectFindings, timeout: float) -> StepResult | None:
        state = self._bench.state
        actual: Any
        if isinstance(step, s.ExpectTools):
            wanted, path = step.expect_tools, "tools"
            await self._bench.until(lambda: not tool_faults(state, step), timeout)
            faults, actual = tool_faults(state, step), [tool.name for tool in state.tools()]
        elif isinstance(step, s.ExpectText):
            text, path = step.expect_text, "text"
            wanted = s.Presence.model_construct(present=[text]) if isinstance(text, str) else text
            faults, actual = await self._hands(timeout).text_faults(wanted.present, wanted.absent)
        else:
            await self._bench.ready()
            found = findings_of(state, self._lint, whole_log=False)
            wanted, path, actual = step.expect_findings, "findings", [f"{each.rule}: {each.message}" for each in found]
            faults = [
                rule
                for rule in (*wanted.present, *wanted.absent)
                if any(f.rule == rule for f in found) != (rule in wanted.present)
            ]
        said = " ".join(f"“{each}” is {'missing' if each in wanted.present else 'there'}." for each in faults)
        return (
            StepResult("failed", said, Mismatch(path, wanted.model_dump(exclude_defaults=True), actual))
            if faults
            else None
        )


async def _carrying_errors(doing: Coroutine[Any, Any, StepResult]) -> StepResult | InspectorError:
    try:
        return await doing
    except InspectorError as error:
        return error


def tool_faults(state: State, step: s.ExpectTools) -> list[str]:
    wanted = step.expect_tools
    names = (*wanted.present, *wanted.absent)
    return [name for name in names if bool(matching_tools(state, name, step.frame)) != (name in wanted.present)]
