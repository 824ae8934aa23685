"""The details panel: the selected row of the timeline in full, or the report of a walkthrough's step."""

from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from webmcp_inspector import jsontext
from webmcp_inspector.model import Call, ConsoleMessage, NetworkRequest, Notice, ToolChangeGroup
from webmcp_inspector.redaction.secrets import masked_input
from webmcp_inspector.views import wording
from webmcp_inspector.views.effects import effects_of
from webmcp_inspector.views.lifecycle import milestones
from webmcp_inspector.views.notices import notice_text
from webmcp_inspector.views.remarks import remarks
from webmcp_inspector.views.rows import Churn
from webmcp_inspector.views.safe_text import one_line, printable
from webmcp_inspector.views.tool_changes import change_lines, event_lines
from webmcp_inspector_ui.gui.controller import Controller
from webmcp_inspector_ui.gui.results.panel import ResultView
from webmcp_inspector_ui.gui.timeline.effects import EffectsView
from webmcp_inspector_ui.gui.timeline.painting import tone_of
from webmcp_inspector_ui.gui.walkthroughs.step_report import StepReportView
from webmcp_inspector_ui.gui.widgets.basics import icon_button
from webmcp_inspector_ui.gui.widgets.code import MAX_SHOWN, Code
from webmcp_inspector_ui.gui.widgets.layouts import STRETCH, column, in_frame, tabs
from webmcp_inspector_ui.gui.widgets.messages import Banner, Placeholder

if TYPE_CHECKING:
    from webmcp_inspector.walkthrough.play.step_report import StepReport


class DetailsPanel(QStackedWidget):
    """Shows the view that suits the selected row."""

    unfold_requested = Signal(object)

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller, self._selection = controller, controller.selection
        self._shown: tuple[Any, ...] = ()
        self.placeholder = Placeholder()
        self.banner = Banner()
        self._banner_room = in_frame(column(self.banner, margins=(10, 8, 10, 0)))
        self.result, self.effects = ResultView(), EffectsView()
        self.input, self.lifecycle = Code("Input"), Code("Lifecycle")
        self.menu_button = icon_button("ellipsis", "Run again, compare, explain, add a note, copy")
        result_page = column(self._banner_room, self.result, STRETCH)
        result_page.setStretch(1, 1000)
        pages = {"Input": self.input, "Lifecycle": self.lifecycle, "Effects": self.effects}
        self.call_tabs = tabs({"Result": in_frame(result_page), **pages})
        self._effects_tab = self.call_tabs.indexOf(self.effects)
        self.call_tabs.setCornerWidget(in_frame(column(self.menu_button, margins=(0, 3, 8, 3))))
        self.call_tabs.currentChanged.connect(self.refresh)
        self.changes, self.raw, self.text = Code("Changes"), Code("Raw events"), Code("Details")
        self.change_tabs = tabs({"Changes": self.changes, "Raw events": self.raw})
        self.report = StepReportView()
        for page in (self.placeholder, self.call_tabs, self.change_tabs, self.text, self.report):
            self.addWidget(page)
        self._selection.row_changed.connect(self._on_selection)
        self._on_selection()

    def _on_selection(self) -> None:
        self._shown = ()
        if self._selection.row is None or self.currentWidget() is self.report:
            self.placeholder.show_message("Nothing selected", "Choose a row of the timeline for its details.")
            self.setCurrentWidget(self.placeholder)
        self.refresh()

    def show_report(self, report: "StepReport") -> None:
        """Select the step's call, and show the report in its place unless the call says it all."""
        self._selection.select_row(call := report.call_in(self._controller.state))
        if report.status != "passed" or report.message or call is None:
            show_call = "Show the call", partial(self._selection.select_row, call)
            self.report.show_report(report, [show_call] if call else [])
            self.setCurrentWidget(self.report)

    def _is_new(self, *shown: Any) -> bool:
        before, self._shown = self._shown, shown
        return shown != before

    def refresh(self) -> None:
        if self.currentWidget() is self.report:
            return
        match entry := self._selection.row:
            case Call():
                self._show_call(entry)
            case ToolChangeGroup() if self._is_new(entry, len(entry.events)):
                self.changes.set_text("\n".join(change_lines(entry)), "diff")
                self.raw.set_text("\n".join(event_lines(entry)), "")
                self.setCurrentWidget(self.change_tabs)
            case Churn() if self._is_new(entry, len(entry.groups)):
                unfold = ("Show each change", lambda: self.unfold_requested.emit(entry))
                self.placeholder.show_message(wording.title(entry), "The same tools changed again and again.", [unfold])
                self.setCurrentWidget(self.placeholder)
            case Notice() if self._is_new(entry):
                title, detail = notice_text(entry)
                self.placeholder.show_message(title[:400], detail)
                self.setCurrentWidget(self.placeholder)
            case ConsoleMessage() | NetworkRequest() if self._is_new(entry, text := wording.title(entry)):
                location = entry.event.location if isinstance(entry, ConsoleMessage) else None
                self.text.set_text(printable(f"{text}\n\nAt {location}" if location else text, MAX_SHOWN), "")
                self.setCurrentWidget(self.text)

    def _show_call(self, call: Call) -> None:
        state = self._controller.state
        effects, cut_short = effects_of(state.timeline, call)
        if (title := f"Effects {len(effects) or ''}".strip()) != self.call_tabs.tabText(self._effects_tab):
            self.call_tabs.setTabText(self._effects_tab, title)
        if self.call_tabs.currentWidget() is self.effects:
            self.effects.show_call(call, effects, cut_short)
        lifecycle, status = milestones(state, call), wording.status(call)
        returned = call.error.message if call.error and call.outcome == "returned_error" else ""
        explanation = " ".join(map(str, remarks(call)))
        lines = [line for line in (one_line(returned, 300), explanation, *(f"Note: {n}" for n in call.notes)) if line]
        if self._is_new(call, lifecycle, status, lines):
            self.setCurrentWidget(self.call_tabs)
            self.input.set_text(jsontext.preview(masked_input(call.input, call.tool), MAX_SHOWN + 1, indent=2))
            self.lifecycle.set_text("\n".join(f"{wording.duration(m.at):>8}  {m.text}" for m in lifecycle), "")
            self.result.show_call(call)
            self.result.setVisible(call.has_output or call.error is not None)
            self.banner.show_message(tone_of(call), status, "\n".join(lines))
            self._banner_room.setVisible(bool(lines) or call.outcome != "completed")
