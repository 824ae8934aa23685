"""The selected tool: its draft in four views, and the buttons that run and cancel it."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QTabWidget, QWidget

from webmcp_inspector.errors import BadInput
from webmcp_inspector.model import jsontext, wording
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.pages import Tool
from webmcp_inspector.schema.draft import Draft
from webmcp_inspector.schema.fields import Field
from webmcp_inspector.schema.secrets import masked_input
from webmcp_inspector.schema.values import path_text
from webmcp_inspector_ui.controller import Controller
from webmcp_inspector_ui.forms.editor import Form
from webmcp_inspector_ui.forms.inputs_menu import InputsMenu
from webmcp_inspector_ui.forms.json_view import JsonView
from webmcp_inspector_ui.forms.masking import masked_value, stray_mask
from webmcp_inspector_ui.forms.source import SourceView
from webmcp_inspector_ui.forms.view import FormView
from webmcp_inspector_ui.widgets.basics import (
    STRETCH,
    Label,
    button,
    column,
    framed,
    popup_menu,
    row,
    scrolling,
)
from webmcp_inspector_ui.widgets.code import MAX_SHOWN, Code
from webmcp_inspector_ui.widgets.messages import Banner, Placeholder, Question, answered

_MAX_PAYLOAD_SHOWN = 4000
_INSTANT_S = 0.03


class ToolPanel(QStackedWidget):
    called = Signal(object)

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.tool: Tool | None = None
        self._forms: dict[tuple[Any, ...], Form] = {}
        self._described: tuple[Any, ...] = ()
        self.placeholder = Placeholder()
        self.placeholder.say("No tool selected", "Choose a tool on the left for its form, schema and source.")
        self.name = Label(size=15, mono=True, bold=True)
        self.description = Label(tone="muted")
        self.notice = Banner()
        self.form_view, self.json_view = FormView(), JsonView()
        self.schema_view, self.source_view = Code("Input schema"), SourceView(controller)
        self.payload = Code("Will send", style="payload", lines=(1, 5))
        self.run_button = button("", self.run, style="primary")
        self.run_button.setToolTip("Ctrl+Enter")
        self.cancel_button = button("Cancel", self.cancel_latest)
        self.inputs_button = button(
            "Inputs ▾", lambda: popup_menu(self.inputs_button, self.inputs().fill), style="link"
        )
        self.drills_button, self.verdict = button("Drills ▾", style="link"), Banner()
        self._lay_out()
        self.form_view.edited.connect(self._show_payload)
        self.json_view.edited.connect(self._show_payload)
        self.tabs.currentChanged.connect(self.show_draft)

    def _lay_out(self) -> None:
        heading = column(self.name, self.description, spacing=3)
        self._form_page = scrolling(
            column(heading, self.notice, self.form_view, STRETCH, margins=(14, 12, 12, 8), spacing=8)
        )
        self.tabs = QTabWidget()
        pages = {
            "Form": self._form_page,
            "JSON": self.json_view,
            "Schema": self.schema_view,
            "Source": self.source_view,
        }
        for title, page in pages.items():
            self.tabs.addTab(page, title)
        buttons = row(self.run_button, self.cancel_button, STRETCH, self.inputs_button, self.drills_button)
        self.will_send = framed(column(Label("WILL SEND", tone="muted", size=10, bold=True), self.payload, spacing=3))
        footer = framed(column(self.verdict, self.will_send, buttons, margins=(12, 7, 12, 9), spacing=8), "footer")
        self.addWidget(self.placeholder)
        self.addWidget(framed(column(self.tabs, footer)))

    @property
    def form(self) -> Form:
        assert self.tool
        return self._forms[self.tool.document.place_key, self.tool.slot]

    def inputs(self) -> InputsMenu:
        assert self.tool
        return InputsMenu(self._controller, self, self.tool, self.form, self.show_draft)

    def show_tool(self, tool: Tool) -> None:
        """Drafts are kept by place and name, so they outlast re-registrations and reloads."""
        key = (tool.document.place_key, tool.slot)
        if self.tool is None or key != (self.tool.document.place_key, self.tool.slot):
            self._form_page.verticalScrollBar().setValue(0)
            self.verdict.hide()
        self.tool = tool
        if (form := self._forms.get(key)) is None:
            form = self._forms[key] = self.form_view.new_form(Draft(Field.root(tool.schema)))
        elif not jsontext.same(form.draft.root.checker.schema.raw, tool.schema):
            form.draft.use_schema(Field.root(tool.schema))
        # Until the page has been asked, a form's password fields are those that it had before.
        form.password_fields = tuple({*form.password_fields, *tool.password_fields})
        self._described = tool.late_facts()
        self.name.put(tool.name)
        self.description.put(" · ".join(filter(None, (tool.title[:200], tool.description[:1200]))))
        self.setCurrentIndex(1)
        self.show_draft()

    def refresh(self) -> None:
        if self.tool and self.tool.late_facts() != self._described:
            self.show_tool(self.tool)
        self.cancel_button.setEnabled(self._latest_open_call() is not None and self._controller.bench.running)

    def show_draft(self) -> None:
        if (tool := self.tool) is None:
            return
        page = self.tabs.currentWidget()
        if page is self._form_page:
            self.form_view.show_form(self.form)
            self.form_view.setEnabled(() not in self.form.draft.unparsed)
        elif page is self.json_view:
            self.json_view.show_form(self.form)
        else:
            self.form.issues = self.form.draft.issues()
            if page is self.source_view:
                self.source_view.show_tool(tool)
            elif tool.schema is None:
                self.schema_view.put("The browser has no input schema for this tool.", "")
            else:
                self.schema_view.put(jsontext.preview(tool.schema, MAX_SHOWN + 1, indent=2))
        self._show_notice(tool)
        self._show_payload()

    def _show_notice(self, tool: Tool) -> None:
        draft = self.form.draft
        if unparsed := draft.unparsed.get(()):
            offers = [
                ("Mend it", lambda: self.tabs.setCurrentWidget(self.json_view)),
                ("Discard it", self._discard_json),
            ]
            self.notice.say("bad", "The JSON view has text that cannot be read.", unparsed[1], offers)
        elif tool.removed_at is not None:
            kept = "" if self._controller.bench.reader else " Your input is kept for when it comes back."
            self.notice.say("warn", "This registration has ended.", f"{wording.departure(tool)}.{kept}")
        elif tool.schema_too_deep:
            self.notice.say(
                "warn",
                "The schema is nested too deeply,",
                "so the browser gives an agent none. Use the JSON view.",
            )
        elif faults := draft.root.checker.schema.faults:
            self.notice.say(
                "warn", "The schema has faults; those parts are not checked.", "\n".join(map(str, faults[:3]))
            )
        elif tool.kind == "polyfill":
            self.notice.say("info", "", wording.POLYFILL_NOTE)
        else:
            self.notice.hide()

    def _discard_json(self) -> None:
        del self.form.draft.unparsed[()]
        self.show_draft()

    def checked_payload(self) -> dict[str, Any]:
        if (path := stray_mask(self.form)) is not None:
            raise BadInput(
                f"{path_text(path)} holds part of a mask, not the secret. Type it anew, or use Inputs, Show secrets."
            )
        return self.form.draft.payload()

    def _show_payload(self) -> None:
        try:
            self.checked_payload()
        except BadInput as error:
            self.payload.put(f"Nothing yet. {error}", "")
            sendable = False
        else:
            self.payload.put(jsontext.preview(masked_value(self.form), _MAX_PAYLOAD_SHOWN))
            sendable = True
        invalid = any(issue.invalid for issue in self.form.issues.values())
        self.run_button.setText("Run anyway" if invalid and sendable else "Run · Ctrl+Enter")
        callable_now = self.tool is not None and self.tool.removed_at is None and not self._controller.bench.reader
        self.run_button.setEnabled(sendable and callable_now)
        self.drills_button.setEnabled(sendable and callable_now)

    def run(self) -> None:
        if self.tool and self.run_button.isEnabled():
            self.call(self.tool, self.checked_payload())

    def call(self, tool: Tool, arguments: dict[str, Any]) -> None:
        self._controller.attempt(self._confirm_and_call(tool, arguments))

    async def _confirm_and_call(self, tool: Tool, arguments: dict[str, Any]) -> None:
        controller, origin = self._controller, tool.document.origin
        if tool.consequential and tool.name not in controller.settings.confirmed_tools.get(origin, ()):
            shown = Code("Will send", style="payload", lines=(1, 8))
            shown.put(jsontext.preview(masked_input(arguments, tool), _MAX_PAYLOAD_SHOWN))
            never_again = QCheckBox("Don't ask again for this tool on this origin")
            # Opaque origins all read "null", so a choice for one would hold for every other.
            never_again.setEnabled(origin not in ("null", "file://"))
            detail = f"{origin} marks it as consequential: it may spend money, or do what cannot be undone."
            question = Question(self, f"Run {tool.name}?", detail, "Run", shown, never_again)
            question.no.setFocus()
            if not await answered(question):
                return
            if never_again.isChecked():
                controller.change_settings(lambda each: each.confirmed_tools.setdefault(origin, []).append(tool.name))
        call = controller.bench.call(tool, arguments)
        # An instant answer is shown at once, without a flash of “Running” before it.
        await controller.bench.until(lambda: not call.is_open, _INSTANT_S)
        self.called.emit(call)

    def _latest_open_call(self) -> Call | None:
        tool, calls = self.tool, reversed(self._controller.state.open_calls)
        return (
            next(
                (c for c in calls if c.name == tool.name and c.document is tool.document and not c.cancel_request),
                None,
            )
            if tool
            else None
        )

    def cancel_latest(self) -> None:
        if self._controller.bench.running and (call := self._latest_open_call()):
            self._controller.bench.cancel(call)

    def focus_input(self) -> None:
        page: QWidget = self.tabs.currentWidget()
        if page is self.json_view:
            self.json_view.editor.setFocus()
        elif editor := self.form_view.slot.editor:
            editor.take_focus()
