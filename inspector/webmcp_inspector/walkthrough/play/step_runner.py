"""What each kind of step does."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from webmcp_inspector import jsontext
from webmcp_inspector.errors import PageCheckFailed, PageUnreachable
from webmcp_inspector.lint.config import LintConfig
from webmcp_inspector.lint.linter import findings_of
from webmcp_inspector.model import Call, Tab, Tool
from webmcp_inspector.model.events import Caller
from webmcp_inspector.schema.values import UNSET
from webmcp_inspector.session.live import LiveSession
from webmcp_inspector.views import wording
from webmcp_inspector.views.problems import problems
from webmcp_inspector.walkthrough.file import steps as s
from webmcp_inspector.walkthrough.file.addresses import Addresses
from webmcp_inspector.walkthrough.file.matching import Mismatch
from webmcp_inspector.walkthrough.file.variables import filled
from webmcp_inspector.walkthrough.play.drills import run_drill
from webmcp_inspector.walkthrough.play.expectations import first_mismatch, output_at, unmet_rules, unmet_tools
from webmcp_inspector.walkthrough.play.step_report import StepResult, StepStatus

# Asks a person to do a manual check, and returns their answer and their note.
ManualCheckPrompt = Callable[[str], Awaitable[tuple[StepStatus, str]]]

_PASSED = StepResult("passed")


@dataclass(frozen=True)
class PlayOptions:
    """What steps need besides a session."""

    addresses: Addresses
    caller: Caller
    # For each step that has none of its own, in seconds.
    timeout: float
    # Steps with `save` add to these.
    variables: dict[str, Any] = field(default_factory=dict)
    lint: LintConfig | None = None
    # Without it the run is unattended: manual checks are skipped, and a dialog that no step answers is a failure.
    manual_check: ManualCheckPrompt | None = None
    # A delay before each click and cancel, so that someone who watches can follow.
    delay_s: float = 0


class StepRunner:
    """Runs single steps in a session, and remembers the calls that they left open."""

    def __init__(self, session: LiveSession, options: PlayOptions) -> None:
        self._session, self._options = session, options
        self._calls_by_id: dict[str, Call] = {}
        self._unawaited: dict[Call, None] = {}

    async def run(self, step: s.Step) -> StepResult:
        """A step fails by returning a failed result, or by raising InspectorError."""
        session, timeout, step = self._session, step.timeout or self._options.timeout, self._with_variables(step)
        match step:
            case s.CallStep():
                return await self._call(step, timeout)
            case s.Await():
                self._unawaited.pop(call := self._call_with_id(step.id), None)
                await session.finish(call, timeout=timeout + (session.log.now() - call.at) / 1000)
                return self._check_call(step, call)
            case s.Cancel():
                session.cancel(self._call_with_id(step.id))
            case s.Drill():
                tool = await self._find_tool(step.tool, step.frame, timeout)
                return await run_drill(session, step.drill, tool, step.input, timeout)
            case s.Goto():
                return await self.open(self._options.addresses.resolve(step.goto))
            case s.History():
                await session.wait_for_popups()
                if not await session.move(step.history):
                    raise PageCheckFailed(f"There is no page to go {step.history} to.")
                await session.ready()
            case s.Click():
                await session.page_actions(timeout).act(step.click, "click")
            case s.Fill():
                await session.page_actions(timeout).act(step.fill, "fill", step.value)
            case s.Select():
                await session.page_actions(timeout).act(step.select, "select", step.option)
            case s.Press():
                await session.wait_for_popups()
                await session.page_actions(timeout).act(step.on, "press", step.press)
            case s.Dialog():
                await self._answer_dialog(step, timeout)
            case s.ManualCheck():
                prompt = self._options.manual_check
                return StepResult(*await prompt(step.check)) if prompt else StepResult("skipped", "It needs a person.")
            case s.ExpectTools():
                await session.until(lambda: not unmet_tools(session, step), timeout)
                names = [tool.name for tool in session.state.tools()]
                return _presence_result(step.expect_tools, unmet_tools(session, step), "tools", names)
            case s.ExpectText(expect_text=text):
                wanted = s.Presence.model_construct(present=[text]) if isinstance(text, str) else text
                unmet, actual = await session.page_actions(timeout).unmet_texts(wanted.present, wanted.absent)
                return _presence_result(wanted, unmet, "text", actual)
            case s.ExpectFindings():
                await session.ready()
                found = findings_of(session.state, self._options.lint, whole_log=False)
                lines = [f"{finding.rule}: {finding.message}" for finding in found]
                return _presence_result(step.expect_findings, unmet_rules(found, step), "findings", lines)
            case _ if not isinstance(step, s.Note):
                raise NotImplementedError(type(step).__name__)
        return _PASSED

    async def open(self, url: str) -> StepResult:
        """Open the address in the current tab, which is the latest popup if there is one."""
        session = self._session
        await session.wait_for_popups()
        await session.replace_crashed_tab()
        await session.open(url)
        await session.ready()
        for problem in problems(session.state):
            if problem.code == "http-error" and problem.document.tab.family == session.family:
                raise PageUnreachable(problem.message)
        return _PASSED

    def tab_with_dialog(self) -> Tab | None:
        tabs = self._session.state.tabs.values()
        return next((tab for tab in tabs if tab.dialog and tab.family == self._session.family), None)

    def unawaited_failure(self) -> StepResult | None:
        """Return the error of a call that no step awaited, if there is one."""
        for call in self._unawaited:
            if call.error:
                return StepResult("failed", f"{call.name}, which no step awaited: {call.error.message}", call=call)
        return None

    def _with_variables(self, model: Any) -> Any:
        """Return a copy of a step, or of a part of one, with its variables filled in."""
        changes, variables = {}, self._options.variables
        for name in model.model_fields_set:
            if isinstance(value := getattr(model, name), s.StrictModel):
                changes[name] = self._with_variables(value)
            else:
                changes[name] = filled(value, variables, as_text=name not in ("input", "output", "paths", "error"))
        if "paths" in changes:
            changes["paths"] = {filled(key, variables, as_text=True): each for key, each in changes["paths"].items()}
        return model.model_copy(update=changes)

    async def _find_tool(self, name: str, frame: str | None, timeout: float) -> Tool:
        # A tab that a click has just sent elsewhere still lists the old page's tools.
        await self._session.until(lambda: not self._session.state.is_loading, min(timeout, 2))
        return await self._session.find_tool(name, frame, timeout)

    async def _call(self, step: s.CallStep, timeout: float) -> StepResult:
        session, tool = self._session, await self._find_tool(step.call, step.frame, timeout)
        call = self._calls_by_id[step.id or ""] = await session.call(tool, step.input, self._options.caller)
        if step.wait:
            await session.finish(call, timeout=timeout, cancel_after_ms=step.cancel_after_ms)
            return self._check_call(step, call)
        self._unawaited[call] = None
        await session.until(lambda: call.has_started or self.tab_with_dialog(), timeout)
        return StepResult("passed", call=call)

    def _call_with_id(self, call_id: str) -> Call:
        if call_id not in self._calls_by_id:
            raise PageCheckFailed(f"The call {call_id} has not been made. Run from its step.")
        return self._calls_by_id[call_id]

    def _check_call(self, step: s.CheckedStep, call: Call) -> StepResult:
        """Compare the call with the step's `expect`, and then take the values of its `save`."""
        if found := first_mismatch(step.expect, self._session.state, call):
            cause = call.error.message if call.error else call.reason
            ending = f"{wording.status(call)}{f': {cause}' if cause else '.'}"
            return StepResult("failed", ending if found.path == "outcome" else "", found, call)
        for name, query in step.save.items():
            if (value := output_at(query, call)) is UNSET:
                missing = Mismatch(query, {"$exists": True}, UNSET)
                return StepResult("failed", f"There is nothing to save as {name}.", missing, call)
            self._options.variables[name] = jsontext.clone(value)
        return StepResult("passed", call=call)

    async def _answer_dialog(self, step: s.Dialog, timeout: float) -> None:
        await self._session.until(self.tab_with_dialog, timeout)
        if (tab := self.tab_with_dialog()) is None:
            raise PageCheckFailed("The page showed no dialog.")
        dialog = tab.dialog
        self._session.answer_dialog(tab.id, step.dialog == "accept", step.text)
        await self._session.until(lambda: tab.dialog is not dialog, timeout)


def _presence_result(wanted: s.Presence, unmet: list[str], path: str, actual: Any) -> StepResult:
    message = " ".join(f"“{each}” is {'missing' if each in wanted.present else 'present'}." for each in unmet)
    mismatch = Mismatch(path, wanted.model_dump(exclude_defaults=True), actual)
    return StepResult("failed", message, mismatch) if unmet else _PASSED
