"""The Effects tab: the page before and after a call, and what went on in it meanwhile."""

from PySide6.QtWidgets import QWidget

from webmcp_inspector.model import wording
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.effects import Effect
from webmcp_inspector.model.envelopes import image_bytes
from webmcp_inspector.model.events import loaded
from webmcp_inspector_ui.widgets.basics import Label, clear, column, framed, one_line, row
from webmcp_inspector_ui.widgets.code import Code
from webmcp_inspector_ui.widgets.images import ImageView, image_of

_HEADINGS = {"during": "During the call", "after the cancel": "After the cancel", "just after": "Just after the call"}


class EffectsView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._pictured: object = None
        self._pictures = row(margins=(10, 6, 10, 0))
        self.lines = Code("Effects")
        self.setLayout(column(self._pictures, self.lines))

    def show_call(self, call: Call, effects: list[Effect], cut_short: bool) -> None:
        lines, heading = [], ""
        for entry, when in effects:
            lines += [_HEADINGS[when]] if when != heading else []
            heading = when
            lines.append(f"{wording.duration(max(0, entry.at - call.at)):>8}  {one_line(wording.title(entry))}")
        lines += ["… the timeline has more."] if cut_short else []
        self.lines.put("\n".join(lines) or "No console line, request, tool change or navigation came during it.", "")
        if (pictured := (call, len(call.pictures))) != self._pictured:
            self._pictured = pictured
            clear(self._pictures)
            for moment, jpeg in call.pictures:
                image = image_of(image_bytes(loaded(jpeg)))
                view = ImageView(f"The page {moment}", image, 96) if jpeg else Label(wording.WITHHELD_PICTURE, size=11)
                self._pictures.addWidget(
                    framed(column(Label(moment.upper(), tone="muted", size=10, bold=True), view)), 1
                )
