"""What happened in the page during a call. That is no proof that the call caused it."""

import math
from typing import Literal, NamedTuple

from webmcp_inspector.model import Call, Entry
from webmcp_inspector.model.timeline import GROUPING_MS, Timeline
from webmcp_inspector.views.rows import span_of

_MAX_LISTED = 200
_MAX_SEARCHED = 10_000


class Effect(NamedTuple):
    """Something that happened in the page, and when, relative to a call."""

    entry: Entry
    when: Literal["during", "after the cancel", "just after"]


def effects_of(timeline: Timeline, call: Call) -> tuple[list[Effect], bool]:
    """Return the effects in the call's tab, and whether the list is cut short."""
    end_sequence = None if call.verdict == "still_running" else call.end_sequence
    end = span_of(call, math.inf)[1]
    found: list[Effect] = []
    first = timeline.index_at(call.sequence + 1)
    for index in range(first, min(len(timeline), first + _MAX_SEARCHED)):
        entry = timeline[index]
        is_over = end_sequence is not None and entry.sequence >= end_sequence and entry.at > end
        # A page shows a result a moment after it returns it, but what follows another call is that call's.
        if is_over and (entry.at > end + GROUPING_MS or type(entry) is Call):
            return found, False
        if type(entry) is not Call and entry.document and entry.document.tab is call.document.tab:
            after_cancel = call.cancel_sequence is not None and entry.sequence >= call.cancel_sequence
            found.append(Effect(entry, "after the cancel" if after_cancel else "just after" if is_over else "during"))
            if len(found) == _MAX_LISTED:
                return found, True
    return found, first + _MAX_SEARCHED < len(timeline)
