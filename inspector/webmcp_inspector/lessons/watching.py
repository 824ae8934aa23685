"""Whether the log shows that a walkthrough's steps have happened, in order, whoever did them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from webmcp_inspector.lint.linter import findings_of
from webmcp_inspector.model import events as ev
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.state import State
from webmcp_inspector.walkthrough import steps as s
from webmcp_inspector.walkthrough.expectations import first_mismatch
from webmcp_inspector.walkthrough.runner import tool_faults

ACTED = (s.CallStep, s.Click, s.Fill, s.Select, s.History)
WATCHABLE = (*ACTED, s.Await, s.Cancel, s.ExpectTools, s.ExpectFindings)
# Only a learner's latest tries are searched.
_TRIES = 12
Calls = dict[str, Call]


@dataclass
class Evidence:
    state: State
    # The PersonActed and Navigated events of late.
    acts: list[ev.Event]

    def shows(self, steps: Sequence[s.Step], since: float, calls: Calls | None = None) -> bool:
        ways = self._ways(steps[0], since, calls or {}) if steps else None
        return ways is None or any(self.shows(steps[1:], at, bound) for at, bound in ways)

    def _ways(self, step: s.Step, since: float, calls: Calls) -> Iterator[tuple[float, Calls]]:
        """Each way in which it happened: when, and the calls that have an id by then."""
        state = self.state
        match step:
            case s.CallStep():
                tries = [c for c in state.calls[-1000:] if c.at >= since and c.name == step.call and c.sent is not None]
                for call in tries[-_TRIES:]:
                    if (step.frame or "") in call.document.url and (
                        self._met(step, call) if step.wait else call.activated_at
                    ):
                        yield (call.ended_at if step.wait else None) or call.at, calls | {step.id or "": call}
            case s.Await() if self._met(step, calls[step.id]) and (calls[step.id].ended_at or 0) >= since:
                yield since, calls
            case s.Cancel() if (request := calls[step.id].cancel_request) and request.at >= since:
                yield request.at, calls
            case s.ExpectTools() if not tool_faults(state, step):
                yield since, calls
            case s.ExpectFindings():
                rules, wanted = {finding.rule for finding in findings_of(state, whole_log=False)}, step.expect_findings
                if rules.issuperset(wanted.present) and rules.isdisjoint(wanted.absent):
                    yield since, calls
            case _:
                # The earliest leaves most room for what must follow.
                if act := next((each for each in self.acts if each.at > since and _is_act(step, each)), None):
                    yield act.at, calls

    def _met(self, step: s.Judged, call: Call) -> bool:
        return not call.is_open and first_mismatch(step.expect, self.state, call) is None


def _is_act(step: s.Step, event: ev.Event) -> bool:
    if not isinstance(event, ev.PersonActed):
        return isinstance(step, s.History)
    wanted = getattr(step, event.action, None)
    return isinstance(wanted, s.Locator) and all(
        str(event.locator.get(key, "")).casefold() == getattr(wanted, key).casefold()
        for key in ("role", "name", "text", "css")
        if getattr(wanted, key)
    )
