"""Checks whether the log shows that a list of walkthrough steps has happened, in order, whoever did them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from webmcp_inspector.lint.linter import findings_of
from webmcp_inspector.model import Call, events as ev
from webmcp_inspector.session.base import Session
from webmcp_inspector.walkthrough.file import steps as s
from webmcp_inspector.walkthrough.play.expectations import first_mismatch, unmet_rules, unmet_tools

# The steps that a learner does, and all the steps of which the log has evidence.
LEARNER_ACTIONS = (s.CallStep, s.Click, s.Fill, s.Select, s.History)
OBSERVABLE_STEPS = (*LEARNER_ACTIONS, s.Await, s.Cancel, s.ExpectTools, s.ExpectFindings)
# Only a learner's latest attempts are searched.
_MAX_ATTEMPTS = 12
CallsById = dict[str, Call]


@dataclass
class Evidence:
    """Matches steps against a session's log, backtracking over the learner's attempts."""

    session: Session
    # The PersonActed and Navigated events since the lesson step began.
    actions: list[ev.Event]

    def shows(self, steps: Sequence[s.Step], since: float, calls: CallsById | None = None) -> bool:
        if not steps:
            return True
        return any(self.shows(steps[1:], at, bound) for at, bound in self._matches(steps[0], since, calls or {}))

    def _matches(self, step: s.Step, since: float, calls: CallsById) -> Iterator[tuple[float, CallsById]]:
        """Yield each time at which the step happened, with the calls that have an id by then."""
        state = self.session.state
        match step:
            case s.CallStep():
                attempts = [c for c in state.calls[-1000:] if c.at >= since and c.name == step.call and not c.by_page]
                for call in attempts[-_MAX_ATTEMPTS:]:
                    is_done = self._meets(step, call) if step.wait else call.activated_at
                    if is_done and (step.frame or "") in call.document.url:
                        yield (call.ended_at if step.wait else None) or call.at, calls | {step.id or "": call}
            case s.Await() if self._meets(step, calls[step.id]) and (calls[step.id].ended_at or 0) >= since:
                yield since, calls
            case s.Cancel() if (request := calls[step.id].cancel_request) and request.at >= since:
                yield request.at, calls
            case s.ExpectTools() if not unmet_tools(self.session, step):
                yield since, calls
            case s.ExpectFindings() if not unmet_rules(findings_of(state, whole_log=False), step):
                yield since, calls
            case s.Click() | s.Fill() | s.Select() | s.History():
                # The earliest leaves the most room for the steps that must follow.
                if action := next((each for each in self.actions if each.at > since and _is_action(step, each)), None):
                    yield action.at, calls

    def _meets(self, step: s.CheckedStep, call: Call) -> bool:
        return not call.is_open and first_mismatch(step.expect, self.session.state, call) is None


def _is_action(step: s.Step, event: ev.Event) -> bool:
    if not isinstance(event, ev.PersonActed):
        return isinstance(step, s.History)
    wanted = getattr(step, event.action, None)
    return isinstance(wanted, s.Locator) and all(
        str(event.locator.get(key, "")).casefold() == getattr(wanted, key).casefold()
        for key in ("role", "name", "text", "css")
        if getattr(wanted, key)
    )
