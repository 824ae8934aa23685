"""The selected row in full."""

from itertools import islice
from typing import Any

from PySide6.QtWidgets import QStackedWidget, QTabWidget

from webmcp_inspector.model import events as ev
from webmcp_inspector.model import jsontext, wording
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.entries import Entry, Notice, ToolChanges, definition_diff
from webmcp_inspector.model.lifecycle import steps
from webmcp_inspector.schema.secrets import masked_input
from webmcp_inspector_ui.controller import Controller
from webmcp_inspector_ui.timeline.painting import tone_of
from webmcp_inspector_ui.widgets.basics import column, framed
from webmcp_inspector_ui.widgets.code import MAX_SHOWN, Code
from webmcp_inspector_ui.widgets.messages import Banner, Placeholder

_MAX_LINES = 300
_MAX_DIFFS = 10


class DetailsPanel(QStackedWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.entry: Entry | None = None
        self._shown: tuple[Any, ...] = ()
        self.placeholder = Placeholder()
        self.placeholder.say("Nothing selected", "Run a tool, or choose a row of the timeline.")
        self.banner = Banner()
        self.result, self.input, self.lifecycle = Code("Result"), Code("Input"), Code("Lifecycle")
        self.call_tabs = QTabWidget()
        self.call_tabs.addTab(framed(column(column(self.banner, margins=(10, 8, 10, 0)), self.result)), "Result")
        self.call_tabs.addTab(self.input, "Input")
        self.call_tabs.addTab(self.lifecycle, "Lifecycle")
        self.changes, self.raw = Code("Changes"), Code("Raw events")
        self.change_tabs = QTabWidget()
        self.change_tabs.addTab(self.changes, "Changes")
        self.change_tabs.addTab(self.raw, "Raw events")
        for page in (self.placeholder, self.call_tabs, self.change_tabs):
            self.addWidget(page)

    def show_entry(self, entry: Entry) -> None:
        self.entry = entry
        self.refresh()

    def refresh(self) -> None:
        entry = self.entry
        if isinstance(entry, Call):
            story = steps(self._controller.state, entry)
            if (shown := (entry, story, wording.status(entry))) != self._shown:
                self._shown = shown
                self._show_call(entry)
                self.lifecycle.put("\n".join(f"{wording.duration(step.at):>8}  {step.text}" for step in story), "")
        elif isinstance(entry, ToolChanges) and (shown := (entry, [], str(len(entry.raw)))) != self._shown:
            self._shown = shown
            self.changes.put("\n".join(_change_lines(entry)), "diff")
            self.raw.put("\n".join(map(_raw_line, entry.raw[:_MAX_LINES])), "")
            self.setCurrentWidget(self.change_tabs)
        elif isinstance(entry, Notice):
            self._shown = ()
            self.placeholder.say(entry.text[:400], entry.detail)
            self.setCurrentWidget(self.placeholder)

    def _show_call(self, call: Call) -> None:
        self.setCurrentWidget(self.call_tabs)
        self.input.put(jsontext.preview(masked_input(call.input, call.tool), MAX_SHOWN + 1, indent=2))
        if call.outcome in ("completed", "returned_error"):
            self.result.put(jsontext.preview(call.output, MAX_SHOWN + 1, indent=2))
        else:
            self.result.put((call.error.stack or call.error.message) if call.error else "", "")
        remarks = wording.remarks(call)
        self.banner.say(tone_of(call), wording.status(call), " ".join(map(str, remarks)))


def _change_lines(entry: ToolChanges) -> list[str]:
    lines, diffs = [], 0
    for change in islice(entry.changes.values(), _MAX_LINES):
        lines.append(f"{change.name}: {change.kind}")
        if (
            change.before
            and change.after
            and diffs < _MAX_DIFFS
            and (diff := definition_diff(change.before, change.after))
        ):
            lines += [*diff, ""]
            diffs += 1
    return lines + ([f"… and {len(entry.changes) - _MAX_LINES:,} more"] if len(entry.changes) > _MAX_LINES else [])


def _raw_line(event: ev.Event) -> str:
    if isinstance(event, ev.ToolAdded | ev.ToolRemoved):
        text = f"{'toolsAdded' if isinstance(event, ev.ToolAdded) else 'toolsRemoved'} {event.name}"
    else:
        text = "toolchange" + (f" × {event.count}" if isinstance(event, ev.ToolChangeFired) and event.count > 1 else "")
    return f"{event.at / 1000:8.3f}  {text}"
