"""Rough handling that an agent will give a tool sooner or later, each with a plain verdict."""

from collections.abc import Awaitable, Callable
from typing import Any, Literal, NamedTuple

from webmcp_inspector.model import wording
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.lookup import successor
from webmcp_inspector.model.pages import Tool
from webmcp_inspector.schema.fields import Field
from webmcp_inspector.schema.validate import validate
from webmcp_inspector.walkthrough.steps import DrillName
from webmcp_inspector.workbench import Workbench

Grade = Literal["held", "broke", "untested"]
TITLES: dict[DrillName, str] = {
    "cancel-at-activation": "Cancel at activation",
    "cancel-midway": "Cancel midway",
    "fire-twice": "Fire twice at once",
    "navigate-away": "Navigate away mid-call",
    "missing-required": "Leave out a required field",
    "wrong-type": "Send a wrong type",
}
# Midway through a call of unknown length.
_USUAL_WAIT_MS = 200


class DrillResult(NamedTuple):
    grade: Grade
    verdict: str
    call: Call | None = None


async def run_drill(
    bench: Workbench, name: DrillName, tool: Tool, given: dict[str, Any], timeout: float
) -> DrillResult:
    drill = _Drill(bench, tool, given, timeout)
    ways: dict[DrillName, Callable[[], Awaitable[DrillResult]]] = {
        "cancel-at-activation": lambda: drill.cancel(0),
        "cancel-midway": lambda: drill.cancel(drill.usual_duration() / 2),
        "fire-twice": drill.fire_twice,
        "navigate-away": drill.navigate_away,
        "missing-required": drill.leave_out,
        "wrong-type": drill.mistype,
    }
    result = await ways[name]()
    if result.call:
        bench.add_note(result.call, f"Drill “{TITLES[name]}”: {result.verdict}")
    return result


class _Drill(NamedTuple):
    bench: Workbench
    tool: Tool
    given: dict[str, Any]
    timeout: float

    async def _begun(self) -> Call:
        call = self.bench.call(self.tool, self.given)
        await self.bench.until(lambda: call.has_begun, self.timeout)
        return call

    def usual_duration(self) -> float:
        calls = (call for call in reversed(self.bench.state.calls) if call.name == self.tool.name)
        return next((call.duration or 0 for call in calls if call.outcome == "completed"), 2 * _USUAL_WAIT_MS)

    async def cancel(self, after_ms: float) -> DrillResult:
        call = await self._begun()
        await self.bench.finish(call, timeout=self.timeout + after_ms / 1000, cancel_after_ms=after_ms)
        after = wording.duration(call.settled_after_abort or 0)
        if call.outcome != "cancelled":
            return DrillResult(
                "untested", f"It ended ({wording.status(call).lower()}) before the cancel could arrive.", call
            )
        if call.verdict == "stopped":
            return DrillResult("held", f"The handler stopped in {after}.", call)
        if call.verdict == "ran_on":
            return DrillResult("broke", f"The handler ignored the cancel, and ran on for {after}.", call)
        if call.verdict == "still_running":
            return DrillResult("broke", "The handler ignored the cancel, and is still running.", call)
        if call.is_form:
            return DrillResult("held", "The form's call was cancelled, and what it filled in stays.", call)
        return DrillResult(
            "untested", "It was cancelled, but without the probe nothing shows what the handler did.", call
        )

    async def fire_twice(self) -> DrillResult:
        first, second = calls = [self.bench.call(self.tool, self.given) for _ in range(2)]
        for call in calls:
            await self.bench.finish(call, timeout=self.timeout)
        outcomes = {call.outcome for call in calls}
        said = f"The first: {wording.status(first).lower()}. The second: {wording.status(second).lower()}."
        if outcomes == {"completed"} and self.tool.consequential:
            return DrillResult("broke", "Both calls went through, so what cannot be undone was done twice.", second)
        if outcomes == {"completed"}:
            alike = "the same result" if first.output == second.output else "different results"
            return DrillResult("held", f"Both calls completed, with {alike}.", second)
        if "returned_error" in outcomes and first.outcome != second.outcome and "failed" not in outcomes:
            return DrillResult("held", f"One call was turned away with an error that an agent can read. {said}", second)
        if "completed" in outcomes and outcomes & {"failed", "timed_out"}:
            return DrillResult("broke", f"One call got no readable answer. {said}", second)
        return DrillResult("untested", said, second)

    async def navigate_away(self) -> DrillResult:
        bench, call = self.bench, await self._begun()
        if call.is_open:
            bench.tab = self.tool.document.tab.id
            await bench.move("reload")
            await bench.finish(call, timeout=self.timeout)
        if call.outcome != "interrupted":
            return DrillResult("untested", f"It ended ({wording.status(call).lower()}) before the page was left.", call)
        await bench.ready()
        back = "The tool came back" if successor(bench.state, self.tool) else "The tool is not offered"
        return DrillResult("held", f"The agent gets no answer, as with any page. {back} after the reload.", call)

    async def leave_out(self) -> DrillResult:
        members = Field.root(self.tool.schema).members(self.given)
        if (name := next((each for each in members.names if each in members.required), None)) is None:
            return DrillResult("untested", "The schema requires nothing.")
        return await self._send_invalid({k: v for k, v in self.given.items() if k != name}, f"without {name}")

    async def mistype(self) -> DrillResult:
        root = Field.root(self.tool.schema)
        for name in (*self.given, *root.members(self.given).names[:100]):
            for wrong in ("not a number", 12345):
                spoilt = self.given | {name: wrong}
                if root.member(name).kind != "any" and not root.member(name).holds(wrong) and validate(root, spoilt):
                    return await self._send_invalid(
                        spoilt, f"with {'text' if isinstance(wrong, str) else 'a number'} for {name}"
                    )
        return DrillResult("untested", "The schema gives no parameter a type.")

    async def _send_invalid(self, given: dict[str, Any], how: str) -> DrillResult:
        call = self.bench.call(self.tool, given)
        await self.bench.until(lambda: not call.is_open or call.waiting == "review", self.timeout)
        if call.waiting == "review":
            await self.bench.finish(call, timeout=self.timeout, cancel_after_ms=0)
            return DrillResult("untested", f"Called {how}, the form was left for the person to review.", call)
        await self.bench.finish(call, timeout=self.timeout)
        if call.outcome == "returned_error" or (call.outcome == "failed" and call.is_form):
            return DrillResult("held", f"Called {how}, it refused with an error that an agent can read.", call)
        if call.outcome == "failed":
            return DrillResult("broke", f"Called {how}, it threw, and the agent is not told why.", call)
        if call.outcome == "completed":
            return DrillResult("broke", f"Called {how}, it completed as if nothing were wrong.", call)
        return DrillResult("untested", f"Called {how}: {wording.status(call).lower()}.", call)
