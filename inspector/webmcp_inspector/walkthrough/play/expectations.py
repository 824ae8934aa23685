"""Compares calls, tools and findings with what a step expects. Lessons use these checks too."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

from webmcp_inspector.lint.rules import Finding
from webmcp_inspector.model import Call, State
from webmcp_inspector.model.envelopes import unwrap
from webmcp_inspector.model.lookup import matching_tools
from webmcp_inspector.schema.values import UNSET
from webmcp_inspector.session.base import Session
from webmcp_inspector.views.lifecycle import milestones
from webmcp_inspector.walkthrough.file.matching import Mismatch, mismatch, value_at
from webmcp_inspector.walkthrough.file.steps import Expect, ExpectFindings, ExpectTools, Presence

_ENVELOPE_KEYS = frozenset(("content", "structuredContent", "isError"))


def first_mismatch(expect: Expect, state: State, call: Call) -> Mismatch | None:
    return next(filter(None, _checks(expect, state, call)), None)


def output_at(query: str, call: Call) -> Any:
    return value_at(query, unwrap(call.output)) if call.has_output else UNSET


def unmet_tools(session: Session, step: ExpectTools) -> list[str]:
    """Return the names that are wrongly missing or wrongly there."""
    return _unmet(step.expect_tools, lambda name: bool(matching_tools(session.state, name, step.frame, session.family)))


def unmet_rules(findings: list[Finding], step: ExpectFindings) -> list[str]:
    return _unmet(step.expect_findings, {finding.rule for finding in findings}.__contains__)


def _unmet(wanted: Presence, is_there: Callable[[str], bool]) -> list[str]:
    return [each for each in (*wanted.present, *wanted.absent) if is_there(each) != (each in wanted.present)]


def _expected_outcomes(expect: Expect) -> list[str]:
    if expect.outcome:
        return [expect.outcome]
    if expect.cancel:
        return ["cancelled"]
    return ["completed"] if expect.error in (None, {"$exists": False}) else ["returned_error", "failed"]


def _checks(expect: Expect, state: State, call: Call) -> Iterator[Mismatch | None]:
    stated, outcomes = expect.model_fields_set, _expected_outcomes(expect)
    yield None if call.outcome in outcomes else Mismatch("outcome", " or ".join(outcomes), call.outcome)
    if "output" in stated:
        payload = unwrap(call.output) if call.has_output else UNSET
        # Where the envelope holds plain text, its own keys can mean nothing else.
        expected_keys = expect.output.keys() if isinstance(expect.output, dict) else ()
        of_envelope = isinstance(payload, str) and not _ENVELOPE_KEYS.isdisjoint(expected_keys)
        yield mismatch(expect.output, call.output if of_envelope else payload, "output")
    for query, expected in expect.paths.items():
        yield mismatch(expected, output_at(query, call), query)
    if "error" in stated:
        expected = {"$contains": expect.error} if isinstance(expect.error, str | int) else expect.error
        yield mismatch(expected, call.error.message if call.error else call.reason or UNSET, "error")
    if limits := expect.duration_ms:
        wanted = {f"${end}": limit for end, limit in limits if limit is not None}
        yield mismatch(wanted or {"$exists": True}, round(call.duration or 0, 1), "duration_ms")
    if expect.cancel:
        yield mismatch(expect.cancel, call.verdict, "cancel")
    if expect.events is not None:
        watched = {"toolactivated", "toolcancel", *expect.events}
        seen = [name for name, _ in groupby(each.type for each in milestones(state, call) if each.type in watched)]
        yield None if seen == expect.events else Mismatch("events", expect.events, seen)
