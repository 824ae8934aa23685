"""The Effects tab: the page before and after a call, and what went on in it meanwhile."""

from PySide6.QtWidgets import QWidget

from webmcp_inspector.model import Call
from webmcp_inspector.model.events import load_value
from webmcp_inspector.views import wording
from webmcp_inspector.views.effects import Effect
from webmcp_inspector.views.results import image_bytes
from webmcp_inspector.views.safe_text import one_line
from webmcp_inspector_ui.gui.widgets.basics import Label, heading
from webmcp_inspector_ui.gui.widgets.code import Code
from webmcp_inspector_ui.gui.widgets.images import ImageView, image_of
from webmcp_inspector_ui.gui.widgets.layouts import clear, column, in_frame, row

_HEADINGS = {"during": "During the call", "after the cancel": "After the cancel", "just after": "Just after the call"}


class EffectsView(QWidget):
    """A call's screenshots, and a list of what happened in the page during it."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: object = None
        self._screenshots = row(margins=(10, 6, 10, 0))
        self.lines = Code("Effects")
        self.setLayout(column(self._screenshots, self.lines))

    def show_call(self, call: Call, effects: list[Effect], cut_short: bool) -> None:
        lines, previous = [], ""
        for entry, when in effects:
            lines += [_HEADINGS[when]] if when != previous else []
            previous = when
            lines.append(f"{wording.duration(max(0, entry.at - call.at)):>8}  {one_line(wording.title(entry))}")
        lines += ["… the timeline has more."] if cut_short else []
        self.lines.set_text("\n".join(lines) or "No console line, request, tool change or navigation was seen.", "")
        if (shown := (call, len(call.screenshots))) != self._shown:
            self._shown = shown
            clear(self._screenshots)
            for moment, jpeg in call.screenshots:
                image = image_of(image_bytes(load_value(jpeg)))
                withheld = wording.WITHHELD_SCREENSHOT
                view = ImageView(f"The page {moment}", image, 96) if jpeg else Label(withheld, size=11)
                self._screenshots.addWidget(in_frame(column(heading(moment), view)), 1)
