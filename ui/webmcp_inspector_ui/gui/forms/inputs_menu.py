"""The Inputs menu: an example, earlier inputs, presets and reset."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

from PySide6.QtWidgets import QMenu, QWidget

from webmcp_inspector import jsontext
from webmcp_inspector.model import Tool
from webmcp_inspector.redaction.secrets import MASK, with_replaced
from webmcp_inspector.schema.example import example
from webmcp_inspector.storage.presets import PRESETS, delete_preset, save_preset
from webmcp_inspector.views import wording
from webmcp_inspector_ui.gui.controller import Controller
from webmcp_inspector_ui.gui.forms.editor import Form
from webmcp_inspector_ui.gui.forms.masking import secrets_of
from webmcp_inspector_ui.gui.widgets.basics import add_item, line_edit
from webmcp_inspector_ui.gui.widgets.messages import Question, show_dialog

_MAX_EARLIER = 12
_MAX_SEARCHED = 300


class InputsMenu:
    """Fills the Inputs menu for one tool's form."""

    def __init__(
        self, controller: Controller, parent: QWidget, tool: Tool, form: Form, changed: Callable[[], None]
    ) -> None:
        self._controller, self._parent, self._changed = controller, parent, changed
        self._tool, self._form = tool, form

    def fill(self, menu: QMenu) -> None:
        add_item(menu, "Fill with an example", lambda: self.use(example(self._form.draft.root)))
        add_item(menu, "Reset", lambda: self.use(None))
        if secrets_of(self._form, self._form.draft.value) or self._form.reveal_secrets:
            add_item(menu, "Show secrets", self._toggle_secrets, checked=self._form.reveal_secrets)
        menu.addSeparator()
        earlier = menu.addMenu("Earlier inputs")
        for value in self._earlier_inputs():
            masked = with_replaced(value, dict.fromkeys(secrets_of(self._form, value), MASK))
            add_item(earlier, jsontext.preview(masked, 70), partial(self.use, value))
        earlier.setEnabled(not earlier.isEmpty())
        menu.addSeparator()
        self._fill_presets(menu)

    def use(self, value: dict[str, Any] | None) -> None:
        if value is None:
            self._form.draft.reset()
        else:
            self._form.draft.replace(value)
        self._form.as_json.clear()
        self._changed()

    def _toggle_secrets(self) -> None:
        self._form.reveal_secrets = not self._form.reveal_secrets
        self._changed()

    def _earlier_inputs(self) -> list[dict[str, Any]]:
        name, origin = self._tool.name, self._tool.document.origin
        calls = (c for c in reversed(self._controller.state.calls) if c.name == name and c.document.origin == origin)
        values = (call.input for call in islice(calls, _MAX_SEARCHED))
        distinct = {jsontext.preview(value, 5000): value for value in values if isinstance(value, dict)}
        return list(distinct.values())[:_MAX_EARLIER]

    def _fill_presets(self, menu: QMenu) -> None:
        stored, unreadable = PRESETS.load()
        presets = {name: value for name, value in stored.of_tool(self._tool).items() if isinstance(value, dict)}
        if unreadable:
            self._controller.error_raised.emit(unreadable)
        for name, value in presets.items():
            add_item(menu, name, partial(self.use, value))
        add_item(menu, "Save as a preset…", self._controller.action(self._save))
        if presets:
            deleting = menu.addMenu("Delete a preset")
            for name in presets:
                add_item(deleting, name, self._controller.action(delete_preset, self._tool, name))

    async def _save(self) -> None:
        value = self._form.draft.payload()
        detail = f"It is kept for {self._tool.name} on {self._tool.document.origin}, and replaces one of the same name."
        if secrets := len(secrets_of(self._form, value)):
            detail += f" It leaves out {wording.count(secrets, 'secret')}."
        name = line_edit("Name of the preset", "Name")
        question = Question(self._parent, "Save this input as a preset", detail, "Save", name)
        question.yes.setEnabled(False)
        name.textChanged.connect(lambda text: question.yes.setEnabled(bool(text.strip())))
        if await show_dialog(question):
            save_preset(self._tool, name.text().strip(), value)
