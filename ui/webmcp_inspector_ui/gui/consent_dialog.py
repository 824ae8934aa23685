"""The dialog that asks before a consequential tool is called."""

from PySide6.QtWidgets import QCheckBox, QWidget

from webmcp_inspector import jsontext
from webmcp_inspector.redaction.secrets import masked_input
from webmcp_inspector.session.consent import ConsentAnswer, can_remember_consent
from webmcp_inspector.session.pipeline import CallRequest
from webmcp_inspector_ui.gui.widgets.code import Code
from webmcp_inspector_ui.gui.widgets.messages import Question, show_dialog

_MAX_INPUT_SHOWN = 4000


async def prompt_consent(parent: QWidget, request: CallRequest) -> ConsentAnswer:
    tool = request.tool
    shown = Code("Will send", style="payload", lines=(1, 8))
    shown.set_text(jsontext.preview(masked_input(request.input, tool), _MAX_INPUT_SHOWN))
    always = QCheckBox("Don't ask again for this tool on this origin")
    always.setEnabled(can_remember_consent(tool))
    detail = f"{tool.document.origin} marks it as consequential: it may spend money, or do what cannot be undone."
    question = Question(parent, f"Run {tool.name}?", detail, "Run", shown, always)
    question.no.setFocus()
    if not await show_dialog(question):
        return "no"
    return "always" if always.isChecked() else "once"
