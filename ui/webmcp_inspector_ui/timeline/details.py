"""The selected row in full."""

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QTabWidget

from webmcp_inspector.model import jsontext, wording
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.changes import change_lines, raw_lines
from webmcp_inspector.model.effects import effects_of
from webmcp_inspector.model.entries import Churn, Entry, Message, Notice, Request, ToolChanges
from webmcp_inspector.model.lifecycle import steps
from webmcp_inspector.schema.secrets import masked_input
from webmcp_inspector_ui.controller import Controller
from webmcp_inspector_ui.results.panel import ResultView
from webmcp_inspector_ui.timeline.effects import EffectsView
from webmcp_inspector_ui.timeline.painting import tone_of
from webmcp_inspector_ui.walkthroughs.verdict import VerdictView
from webmcp_inspector_ui.widgets.basics import STRETCH, column, framed, icon_button, one_line, printable
from webmcp_inspector_ui.widgets.code import MAX_SHOWN, Code
from webmcp_inspector_ui.widgets.messages import Banner, Offer, Placeholder

if TYPE_CHECKING:
    from webmcp_inspector.walkthrough.suite import Verdict


class DetailsPanel(QStackedWidget):
    unfold_wanted = Signal(object)

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.entry: Entry | None = None
        self._shown: tuple[Any, ...] = ()
        self.placeholder = Placeholder()
        self.banner, self._banner_room = Banner(), framed(column(margins=(10, 8, 10, 0)))
        self._banner_room.layout().addWidget(self.banner)  # type: ignore[union-attr]
        self.result, self.effects = ResultView(), EffectsView()
        self.input, self.lifecycle = Code("Input"), Code("Lifecycle")
        self.menu_button = icon_button("ellipsis", "Run again, compare, explain, add a note, copy")
        result_page = column(self._banner_room, self.result, STRETCH)
        result_page.setStretch(1, 1000)
        self.call_tabs = QTabWidget()
        self.call_tabs.addTab(framed(result_page), "Result")
        self.call_tabs.addTab(self.input, "Input")
        self.call_tabs.addTab(self.lifecycle, "Lifecycle")
        self._effects_tab = self.call_tabs.addTab(self.effects, "Effects")
        self.call_tabs.setCornerWidget(framed(column(self.menu_button, margins=(0, 3, 8, 3))))
        self.call_tabs.currentChanged.connect(self.refresh)
        self.changes, self.raw, self.text = Code("Changes"), Code("Raw events"), Code("Details")
        self.change_tabs = QTabWidget()
        self.change_tabs.addTab(self.changes, "Changes")
        self.change_tabs.addTab(self.raw, "Raw events")
        self.verdict = VerdictView()
        for page in (self.placeholder, self.call_tabs, self.change_tabs, self.text, self.verdict):
            self.addWidget(page)
        self.show_nothing()

    def show_nothing(self) -> None:
        self.entry, self._shown = None, ()
        self.placeholder.say("Nothing selected", "Choose a row of the timeline for its details.")
        self.setCurrentWidget(self.placeholder)

    @property
    def call(self) -> Call | None:
        return self.entry if isinstance(self.entry, Call) else None

    def show_entry(self, entry: Entry) -> None:
        self.entry = entry
        self.refresh()

    def show_verdict(self, verdict: "Verdict", offers: list[Offer]) -> None:
        self.entry, self._shown = None, ()
        self.verdict.show_verdict(verdict, offers)
        self.setCurrentWidget(self.verdict)

    def _is_new(self, *shown: Any) -> bool:
        before, self._shown = self._shown, shown
        return shown != before

    def refresh(self) -> None:
        match entry := self.entry:
            case Call():
                self._show_call(entry)
            case ToolChanges() if self._is_new(entry, len(entry.raw)):
                self.changes.put("\n".join(change_lines(entry)), "diff")
                self.raw.put("\n".join(raw_lines(entry)), "")
                self.setCurrentWidget(self.change_tabs)
            case Churn() if self._is_new(entry, len(entry.parts)):
                unfold = ("Show each change", lambda: self.unfold_wanted.emit(entry))
                self.placeholder.say(wording.title(entry), "The same tools changed again and again.", [unfold])
                self.setCurrentWidget(self.placeholder)
            case Notice() if self._is_new(entry):
                self.placeholder.say(entry.text[:400], entry.detail)
                self.setCurrentWidget(self.placeholder)
            case Message() | Request() if self._is_new(entry, text := wording.title(entry)):
                place = f"\n\nAt {entry.event.location}" if isinstance(entry, Message) and entry.event.location else ""
                self.text.put(printable(text + place, MAX_SHOWN), "")
                self.setCurrentWidget(self.text)

    def _show_call(self, call: Call) -> None:
        state = self._controller.state
        effects, cut_short = effects_of(state.timeline, call)
        if (title := f"Effects {len(effects) or ''}".strip()) != self.call_tabs.tabText(self._effects_tab):
            self.call_tabs.setTabText(self._effects_tab, title)
        if self.call_tabs.currentWidget() is self.effects:
            self.effects.show_call(call, effects, cut_short)
        story, status = steps(state, call), wording.status(call)
        returned = call.error.message if call.error and call.outcome == "returned_error" else ""
        remarks = " ".join(map(str, wording.remarks(call)))
        said = [line for line in (one_line(returned, 300), remarks, *(f"Note: {n}" for n in call.notes)) if line]
        if self._is_new(call, story, status, said):
            self.setCurrentWidget(self.call_tabs)
            self.input.put(jsontext.preview(masked_input(call.input, call.tool), MAX_SHOWN + 1, indent=2))
            self.lifecycle.put("\n".join(f"{wording.duration(step.at):>8}  {step.text}" for step in story), "")
            self.result.show_call(call)
            self.result.setVisible(call.has_output or call.error is not None)
            self.banner.say(tone_of(call), status, "\n".join(said))
            self._banner_room.setVisible(bool(said) or call.outcome != "completed")
