"""The lint rules on what happens at run time: how tools come and go, and how their handlers behave."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from webmcp_inspector import jsontext
from webmcp_inspector.lint.config import Limits
from webmcp_inspector.lint.rules import RuleHit
from webmcp_inspector.model import Call, Tool
from webmcp_inspector.model.timeline import GROUPING_MS
from webmcp_inspector.redaction.secrets import MASK
from webmcp_inspector.schema.fields import Field
from webmcp_inspector.schema.validate import SENT_AS_TEXT, UNKNOWN_KEY, validate
from webmcp_inspector.schema.values import path_text, value_at
from webmcp_inspector.views import wording

_CHURN_WINDOW_MS = 10_000
_LOST_IN_JSON = ("Map", "Set", "Error", "TypeError", "RangeError", "Response")
_NUMBERS = re.compile(r"\d+([.,]\d+)*")


@dataclass
class RegistrationHistory:
    """The registrations of one name in one document, for the rules on churn."""

    latest: Tool | None = None
    # How many registrations have followed one another without a gap.
    run: int = 0
    times: deque[float] = field(default_factory=deque)
    rewordings: int = 0

    def check(self, tool: Tool, limits: Limits) -> Iterator[RuleHit]:
        before, self.latest = self.latest, tool
        at_once = before is not None and tool.added_at - (before.removed_at or tool.added_at) <= GROUPING_MS
        self.run = self.run + 1 if at_once else 0
        if before is None or not at_once:
            return
        # StrictMode registers, aborts and registers again at each mount, and a form may do so while it is parsed.
        if self.run == 1 and tool.added_at - before.added_at <= GROUPING_MS:
            return
        self.times.append(tool.added_at)
        while tool.added_at - self.times[0] > _CHURN_WINDOW_MS:
            self.times.popleft()
        if len(self.times) >= limits.churn and not tool.is_form:
            yield RuleHit("churn", f"It was registered again {len(self.times):,} times within 10 s.", tool)
        if tool.description != before.description:
            self.rewordings += 1
            # One change of words may be an edit and a hot reload.
            if self.rewordings >= 3 or _NUMBERS.sub("", tool.description) == _NUMBERS.sub("", before.description):
                change = f"“{before.description[:80]}” to “{tool.description[:80]}”"
                yield RuleHit("state-in-description", f"Its description changed from {change}.", tool)


def check_call(call: Call, limits: Limits) -> Iterator[tuple[str, str]]:
    settled = call.settled
    if call.verdict == "ran_on":
        overrun = wording.duration(call.settled_after_abort or 0)
        yield "cancel-ignored", f"Its handler ran on for {overrun} after a cancel."
    if call.outcome == "failed" and call.error and (settled.threw if settled else call.error.stack):
        yield "thrown-error", f"Its handler threw {call.error.message[:200]}"
    if not call.has_output:
        return
    if call.size > limits.result:
        yield "oversized-result", f"A result had {call.size:,} characters; {limits.result:,} are advised."
    elif call.raw_output == "undefined":
        yield "empty-result", "Its handler returned nothing, so the agent got “undefined”."
    elif settled and settled.value_type in _LOST_IN_JSON and call.raw_output == {}:
        yield "empty-result", f"Its handler returned a {settled.value_type}, so the agent got {{}}."
    waits_for_person = call.tool is None or call.tool.consequential or call.tool.needs_review or call.related_events
    if (call.duration or 0) > limits.slow_ms and not waits_for_person:
        yield "slow-result", f"A call took {wording.duration(call.duration or 0)}."


def check_input(call: Call, root: Field) -> Iterator[tuple[str, str]]:
    if call.outcome == "completed" and not call.is_form and isinstance(given := call.input, dict):
        # A handler that ignores an unknown key does no harm.
        issues = (each for each in validate(root, given) if each.invalid and each.message != UNKNOWN_KEY)
        # In a capture a mask stands for a secret, whatever its type was.
        if issue := next((each for each in issues if MASK not in str(value_at(given, each.path))), None):
            place = jsontext.escape_invisible(path_text(issue.path)[:80])
            reason = issue.message.removesuffix(SENT_AS_TEXT)
            yield "invalid-input-accepted", f"A call completed although its input was invalid. {place}: {reason}"
