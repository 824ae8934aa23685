"""Drills: the rough handling that an agent will give a tool sooner or later, each with a plain result."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from webmcp_inspector.errors import CallDeclined
from webmcp_inspector.model import Call, Tool
from webmcp_inspector.model.lookup import current_registration
from webmcp_inspector.schema.fields import Field
from webmcp_inspector.schema.validate import validate
from webmcp_inspector.session.live import LiveSession
from webmcp_inspector.views import wording
from webmcp_inspector.walkthrough.file.steps import DrillName
from webmcp_inspector.walkthrough.play.step_report import StepResult

TITLES: dict[DrillName, str] = {
    "cancel-at-activation": "Cancel at activation",
    "cancel-midway": "Cancel midway",
    "fire-twice": "Fire twice at once",
    "navigate-away": "Navigate away mid-call",
    "missing-required": "Leave out a required field",
    "wrong-type": "Send a wrong type",
}
# The duration that is assumed for a tool that has not completed a call yet.
_ASSUMED_DURATION_MS = 400


async def run_drill(
    session: LiveSession,
    name: DrillName,
    tool: Tool,
    arguments: dict[str, Any],
    timeout: float,
    confirm: Callable[[], Awaitable[bool]] | None = None,
) -> StepResult:
    """Run a drill, and note its result on its call. It is skipped if it could not test anything.

    `confirm` is asked first unless the tool is read-only. A walkthrough passes none, since it names the tool.
    """
    if confirm and not tool.annotations.get("readOnlyHint") and not await confirm():
        raise CallDeclined(f"The drill on {tool.name} was not confirmed.")
    drill = _Drill(session, tool, arguments, timeout)
    result: StepResult = await getattr(drill, name.replace("-", "_"))()
    if result.call:
        session.add_note(result.call, f"Drill “{TITLES[name]}”: {result.message}")
    return result


@dataclass
class _Drill:
    """Has a method for each `DrillName`."""

    session: LiveSession
    tool: Tool
    arguments: dict[str, Any]
    timeout: float

    async def _start_call(self) -> Call:
        call = await self.session.call(self.tool, self.arguments, "drill")
        await self.session.until(lambda: call.has_started, self.timeout)
        return call

    async def cancel_at_activation(self) -> StepResult:
        return await self._cancel(0)

    async def cancel_midway(self) -> StepResult:
        calls = (call for call in reversed(self.session.state.calls) if call.name == self.tool.name)
        durations = (call.duration or 0 for call in calls if call.outcome == "completed")
        return await self._cancel(next(durations, _ASSUMED_DURATION_MS) / 2)

    async def _cancel(self, after_ms: float) -> StepResult:
        call = await self._start_call()
        await self.session.finish(call, timeout=self.timeout + after_ms / 1000, cancel_after_ms=after_ms)
        after = wording.duration(call.settled_after_abort or 0)
        if call.outcome != "cancelled":
            return StepResult("skipped", f"It ended ({_status(call)}) before the cancel could arrive.", call=call)
        if call.verdict == "stopped":
            return StepResult("passed", f"The handler stopped in {after}.", call=call)
        if call.verdict == "ran_on":
            return StepResult("failed", f"The handler ignored the cancel, and ran on for {after}.", call=call)
        if call.verdict == "still_running":
            return StepResult("failed", "The handler ignored the cancel, and is still running.", call=call)
        if call.is_form:
            return StepResult("passed", "The form's call was cancelled, and what it filled in stays.", call=call)
        unknown = "It was cancelled, but without the probe nothing shows what the handler did."
        return StepResult("skipped", unknown, call=call)

    async def fire_twice(self) -> StepResult:
        first, second = calls = [await self.session.call(self.tool, self.arguments, "drill") for _ in range(2)]
        for call in calls:
            await self.session.finish(call, timeout=self.timeout)
        outcomes = {call.outcome for call in calls}
        both = f"The first: {_status(first)}. The second: {_status(second)}."
        if outcomes == {"completed"} and self.tool.consequential:
            twice = "Both calls went through, so what cannot be undone was done twice."
            return StepResult("failed", twice, call=second)
        if outcomes == {"completed"}:
            results = "the same result" if first.output == second.output else "different results"
            return StepResult("passed", f"Both calls completed, with {results}.", call=second)
        if "returned_error" in outcomes and first.outcome != second.outcome and "failed" not in outcomes:
            refused = "One call was refused with an error that an agent can read."
            return StepResult("passed", f"{refused} {both}", call=second)
        if "completed" in outcomes and outcomes & {"failed", "timed_out"}:
            return StepResult("failed", f"One call got no readable answer. {both}", call=second)
        return StepResult("skipped", both, call=second)

    async def navigate_away(self) -> StepResult:
        session, call = self.session, await self._start_call()
        if call.is_open:
            session.select_tab(self.tool.document.tab.id)
            await session.move("reload")
            await session.finish(call, timeout=self.timeout)
        if call.outcome != "interrupted":
            return StepResult("skipped", f"It ended ({_status(call)}) before the page was left.", call=call)
        await session.ready()
        back = "The tool came back" if current_registration(session.state, self.tool) else "The tool is not offered"
        return StepResult("passed", f"The agent gets no answer, as with any page. {back} after the reload.", call=call)

    async def missing_required(self) -> StepResult:
        members = Field.root(self.tool.schema).members(self.arguments)
        if (name := next((each for each in members.names if each in members.required), None)) is None:
            return StepResult("skipped", "The schema requires nothing.")
        return await self._send_invalid({k: v for k, v in self.arguments.items() if k != name}, f"without {name}")

    async def wrong_type(self) -> StepResult:
        root = Field.root(self.tool.schema)
        for name in (*self.arguments, *root.members(self.arguments).names[:100]):
            for wrong, noun in (("not a number", "text"), (12345, "a number")):
                invalid, member = self.arguments | {name: wrong}, root.member(name)
                if member.kind != "any" and not member.holds(wrong) and validate(root, invalid):
                    return await self._send_invalid(invalid, f"with {noun} for {name}")
        return StepResult("skipped", "The schema gives no parameter a type.")

    async def _send_invalid(self, arguments: dict[str, Any], how: str) -> StepResult:
        call = await self.session.call(self.tool, arguments, "drill")
        await self.session.until(lambda: not call.is_open or call.waiting_for == "review", self.timeout)
        if call.waiting_for == "review":
            await self.session.finish(call, timeout=self.timeout, cancel_after_ms=0)
            return StepResult("skipped", f"Called {how}, the form was left for the person to review.", call=call)
        await self.session.finish(call, timeout=self.timeout)
        if call.outcome == "returned_error" or (call.outcome == "failed" and call.is_form):
            return StepResult("passed", f"Called {how}, it refused with an error that an agent can read.", call=call)
        if call.outcome == "failed":
            return StepResult("failed", f"Called {how}, it threw, and the agent is not told why.", call=call)
        if call.outcome == "completed":
            return StepResult("failed", f"Called {how}, it completed as if nothing were wrong.", call=call)
        return StepResult("skipped", f"Called {how}: {_status(call)}.", call=call)


def _status(call: Call) -> str:
    return wording.status(call).lower()
