"""Holds a call against what was expected of it."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.envelopes import unwrap
from webmcp_inspector.model.lifecycle import steps
from webmcp_inspector.model.state import State
from webmcp_inspector.schema.values import UNSET
from webmcp_inspector.walkthrough.matching import Mismatch, mismatch, value_at
from webmcp_inspector.walkthrough.steps import Expect

_ENVELOPE_KEYS = frozenset(("content", "structuredContent", "isError"))


def first_mismatch(expect: Expect, state: State, call: Call) -> Mismatch | None:
    return next(filter(None, _checks(expect, state, call)), None)


def output_at(query: str, call: Call) -> Any:
    return value_at(query, unwrap(call.output)) if call.has_output else UNSET


def _checks(expect: Expect, state: State, call: Call) -> Iterator[Mismatch | None]:
    stated = expect.model_fields_set
    implied = (
        ["cancelled"]
        if expect.cancel
        else ["returned_error", "failed"]
        if expect.error not in (None, {"$exists": False})
        else ["completed"]
    )
    outcomes = [expect.outcome] if expect.outcome else implied
    yield None if call.outcome in outcomes else Mismatch("outcome", " or ".join(outcomes), call.outcome)
    if "output" in stated:
        payload = unwrap(call.output) if call.has_output else UNSET
        # Where the envelope holds plain text, its own keys can mean nothing else.
        of_envelope = (
            isinstance(payload, str) and isinstance(expect.output, dict) and _ENVELOPE_KEYS & expect.output.keys()
        )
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
        seen = [name for name, _ in groupby(step.type for step in steps(state, call) if step.type in watched)]
        yield None if seen == expect.events else Mismatch("events", expect.events, seen)
