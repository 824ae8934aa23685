"""The selected tool: its draft in four views, and the buttons that run and cancel it."""

from typing import Any

from PySide6.QtWidgets import QStackedWidget, QWidget

from webmcp_inspector import jsontext
from webmcp_inspector.errors import BadInput
from webmcp_inspector.model import Call, Tool
from webmcp_inspector.schema.draft import Draft
from webmcp_inspector.schema.fields import Field
from webmcp_inspector.schema.values import path_text
from webmcp_inspector.views import wording
from webmcp_inspector_ui.gui.controller import Controller
from webmcp_inspector_ui.gui.forms.editor import Form
from webmcp_inspector_ui.gui.forms.inputs_menu import InputsMenu
from webmcp_inspector_ui.gui.forms.json_view import JsonView
from webmcp_inspector_ui.gui.forms.masking import masked_value, stray_mask
from webmcp_inspector_ui.gui.forms.source import SourceView
from webmcp_inspector_ui.gui.forms.view import FormView
from webmcp_inspector_ui.gui.widgets.basics import Label, button, heading, popup_menu
from webmcp_inspector_ui.gui.widgets.code import MAX_SHOWN, Code
from webmcp_inspector_ui.gui.widgets.layouts import STRETCH, column, in_frame, in_scroll_area, row, tabs
from webmcp_inspector_ui.gui.widgets.messages import Banner, Placeholder

_MAX_PAYLOAD_SHOWN = 4000
# A result that comes within this time is shown at once, without a flash of “Running” before it.
_INSTANT_S = 0.03


class ToolPanel(QStackedWidget):
    """Keeps a draft for each tool, by frame and name, so that it outlasts re-registrations and reloads."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._form_key: tuple[Any, ...] = ()
        self._forms: dict[tuple[Any, ...], Form] = {}
        self._described: tuple[Any, ...] = ()
        self.placeholder = Placeholder()
        self.placeholder.show_message("No tool selected", "Choose a tool on the left for its form, schema and source.")
        self.name = Label(size=15, mono=True, bold=True)
        self.description = Label(tone="muted")
        self.notice = Banner()
        self.form_view, self.json_view = FormView(), JsonView()
        self.schema_view, self.source_view = Code("Input schema"), SourceView(controller)
        self.payload = Code("Will send", style="payload", lines=(1, 5))
        self.run_button = button("", self.run, style="primary")
        self.run_button.setToolTip("Ctrl+Enter")
        self.cancel_button = button("Cancel", self.cancel_latest)
        self.inputs_button = button("Inputs ▾", style="link")
        self.inputs_button.clicked.connect(lambda: popup_menu(self.inputs_button, self.inputs().fill))
        self.drills_button, self.drill_banner = button("Drills ▾", style="link"), Banner()
        self._lay_out()
        self.form_view.edited.connect(self._show_payload)
        self.json_view.edited.connect(self._show_payload)
        self.tabs.currentChanged.connect(self.show_draft)
        controller.selection.tool_changed.connect(self._show_tool)

    def _lay_out(self) -> None:
        parts = column(self.name, self.description, spacing=3), self.notice, self.form_view, STRETCH
        self._form_page = in_scroll_area(column(*parts, margins=(14, 12, 12, 8), spacing=8))
        pages = {"JSON": self.json_view, "Schema": self.schema_view, "Source": self.source_view}
        self.tabs = tabs({"Form": self._form_page, **pages})
        buttons = row(self.run_button, self.cancel_button, STRETCH, self.inputs_button, self.drills_button)
        self.will_send = in_frame(column(heading("Will send"), self.payload, spacing=3))
        layout = column(self.drill_banner, self.will_send, buttons, margins=(12, 7, 12, 9), spacing=8)
        footer = in_frame(layout, "footer")
        self.addWidget(self.placeholder)
        self.addWidget(in_frame(column(self.tabs, footer)))

    @property
    def tool(self) -> Tool | None:
        return self._controller.selection.tool

    @property
    def form(self) -> Form:
        return self._forms[self._form_key]

    def inputs(self) -> InputsMenu:
        assert self.tool
        return InputsMenu(self._controller, self, self.tool, self.form, self.show_draft)

    def _show_tool(self) -> None:
        if (tool := self.tool) is None:
            self.setCurrentWidget(self.placeholder)
            return
        if (key := (tool.document.frame_key, tool.key)) != self._form_key:
            self._form_key = key
            self._form_page.verticalScrollBar().setValue(0)
            self.drill_banner.hide()
        if (form := self._forms.get(key)) is None:
            form = self._forms[key] = self.form_view.new_form(Draft(Field.root(tool.schema)))
        elif not jsontext.equal(form.draft.root.validator.schema.raw, tool.schema):
            form.draft.use_schema(Field.root(tool.schema))
        # Until the page has been asked, a form's password fields are those that it had before.
        form.password_fields = tuple({*form.password_fields, *tool.password_fields})
        self._described = tool.changeable_details()
        self.name.set_text(tool.name)
        self.description.set_text(" · ".join(filter(None, (tool.title[:200], tool.description[:1200]))))
        self.setCurrentIndex(1)
        self.show_draft()

    def refresh(self) -> None:
        if self.tool and self.tool.changeable_details() != self._described:
            self._show_tool()
        self.cancel_button.setEnabled(self._latest_open_call() is not None and self._controller.session.is_running)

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
                self.schema_view.set_text("The browser has no input schema for this tool.", "")
            else:
                self.schema_view.set_text(jsontext.preview(tool.schema, MAX_SHOWN + 1, indent=2))
        self._show_notice(tool)
        self._show_payload()

    def _show_notice(self, tool: Tool) -> None:
        draft = self.form.draft
        if unparsed := draft.unparsed.get(()):
            fix = "Fix it", lambda: self.tabs.setCurrentWidget(self.json_view)
            buttons = [fix, ("Discard it", self._discard_json)]
            self.notice.show_message("bad", "The JSON view has text that cannot be read.", unparsed[1], buttons)
        elif tool.removed_at is not None:
            kept = "" if self._controller.recorded else " Your input is kept for when it comes back."
            self.notice.show_message("warn", "This registration has ended.", f"{wording.removal_text(tool)}.{kept}")
        elif tool.schema_too_deep:
            detail = "so the browser gives an agent none. Use the JSON view."
            self.notice.show_message("warn", "The schema is nested too deeply,", detail)
        elif errors := draft.root.validator.schema.errors:
            detail = "\n".join(map(str, errors[:3]))
            self.notice.show_message("warn", "The schema has errors; those parts are not checked.", detail)
        elif tool.is_polyfill:
            self.notice.show_message("info", "", wording.POLYFILL_NOTE)
        else:
            self.notice.hide()

    def _discard_json(self) -> None:
        del self.form.draft.unparsed[()]
        self.show_draft()

    def checked_payload(self) -> dict[str, Any]:
        if (path := stray_mask(self.form)) is not None:
            raise BadInput(
                f"{path_text(path)} holds part of a mask. Type the secret again, or use Inputs, Show secrets."
            )
        return self.form.draft.payload()

    def _show_payload(self) -> None:
        try:
            self.checked_payload()
        except BadInput as error:
            self.payload.set_text(f"Nothing yet. {error}", "")
            sendable = False
        else:
            self.payload.set_text(jsontext.preview(masked_value(self.form), _MAX_PAYLOAD_SHOWN))
            sendable = True
        invalid = any(issue.invalid for issue in self.form.issues.values())
        self.run_button.setText("Run anyway" if invalid and sendable else "Run · Ctrl+Enter")
        callable_now = self.tool is not None and self.tool.removed_at is None and not self._controller.recorded
        self.run_button.setEnabled(sendable and callable_now)
        self.drills_button.setEnabled(sendable and callable_now)

    def run(self) -> None:
        if self.tool and self.run_button.isEnabled():
            self._controller.run_task(self.call(self.tool, self.checked_payload()))

    async def call(self, tool: Tool, arguments: dict[str, Any]) -> None:
        """Make a call as the person, and select its row."""
        session = self._controller.live
        call = await session.call(tool, arguments, "person")
        await session.until(lambda: not call.is_open, _INSTANT_S)
        self._controller.selection.select_row(call)

    def _latest_open_call(self) -> Call | None:
        tool, calls = self.tool, reversed(self._controller.state.open_calls)
        of_tool = (call for call in calls if tool and call.name == tool.name and call.document is tool.document)
        return next((call for call in of_tool if not call.cancel_request), None)

    def cancel_latest(self) -> None:
        if self._controller.session.is_running and (call := self._latest_open_call()):
            self._controller.live.cancel(call)

    def focus_input(self) -> None:
        page: QWidget = self.tabs.currentWidget()
        if page is self.json_view:
            self.json_view.editor.setFocus()
        elif editor := self.form_view.slot.editor:
            editor.take_focus()
