"""A row of tool changes, in lines of text."""

from itertools import islice

from webmcp_inspector.model import events as ev
from webmcp_inspector.model.entries import ToolChanges, definition_diff

_MAX_LINES = 300
_MAX_DIFFS = 10


def change_lines(entry: ToolChanges) -> list[str]:
    lines, diffs = [], 0
    for change in islice(entry.changes.values(), _MAX_LINES):
        left = f" ({change.before.left_because})" if change.before and not change.after else ""
        lines.append(f"{change.name}: {change.kind}{left}")
        if change.before and change.after and diffs < _MAX_DIFFS:
            diff = definition_diff(change.before, change.after)
            lines += [*diff, ""] if diff else []
            diffs += bool(diff)
    return lines + _rest(len(entry.changes))


def raw_lines(entry: ToolChanges) -> list[str]:
    return [f"{event.at / 1000:8.3f}  {_raw(event)}" for event in entry.raw[:_MAX_LINES]] + _rest(len(entry.raw))


def _raw(event: ev.Event) -> str:
    if isinstance(event, ev.ToolAdded | ev.ToolRemoved):
        return f"{'toolsAdded' if isinstance(event, ev.ToolAdded) else 'toolsRemoved'} {event.name}"
    return "toolchange" + (f" × {event.count}" if isinstance(event, ev.ToolChangeFired) and event.count > 1 else "")


def _rest(count: int) -> list[str]:
    return [f"… and {count - _MAX_LINES:,} more"] if count > _MAX_LINES else []
