"""A group of tool changes as lines of text, with a diff of each changed definition."""

import difflib
from itertools import islice
from typing import Any

from webmcp_inspector import jsontext
from webmcp_inspector.model import ToolChangeGroup, events as ev
from webmcp_inspector.views import wording

_MAX_LINES = 300
_MAX_DIFFS = 10
# Comparing lines takes quadratic time.
_MAX_DIFF_CHARACTERS = 40_000


def change_lines(group: ToolChangeGroup) -> list[str]:
    lines, diffs = [], 0
    for change in islice(group.changes.values(), _MAX_LINES):
        reason = f" ({wording.removal_reason(change.before)})" if change.before and not change.after else ""
        lines.append(f"{change.name}: {wording.CHANGE_KINDS[change.kind]}{reason}")
        if change.before and change.after and diffs < _MAX_DIFFS:
            diff = json_diff(change.before.definition(), change.after.definition())
            lines += [*diff, ""] if diff else []
            diffs += bool(diff)
    return lines + _omitted(len(group.changes))


def event_lines(group: ToolChangeGroup) -> list[str]:
    """Return the group's events under the names that the protocol and the page give them."""
    lines = [f"{event.at / 1000:8.3f}  {_event_name(event)}" for event in group.events[:_MAX_LINES]]
    return lines + _omitted(len(group.events))


def json_diff(before: Any, after: Any) -> list[str]:
    """Return the lines of a unified diff, without its file and hunk headers."""
    old, new = (jsontext.preview(value, _MAX_DIFF_CHARACTERS, indent=2).split("\n") for value in (before, after))
    lines = list(difflib.unified_diff(old, new, lineterm="", n=2))[3:]
    return [" …" if line.startswith("@@") else line for line in lines]


def _event_name(event: ev.Event) -> str:
    if isinstance(event, ev.ToolAdded | ev.ToolRemoved):
        return f"{'toolsAdded' if isinstance(event, ev.ToolAdded) else 'toolsRemoved'} {event.name}"
    return "toolchange" + (f" × {event.count}" if isinstance(event, ev.ToolChangeFired) and event.count > 1 else "")


def _omitted(count: int) -> list[str]:
    return [f"… and {count - _MAX_LINES:,} more"] if count > _MAX_LINES else []
