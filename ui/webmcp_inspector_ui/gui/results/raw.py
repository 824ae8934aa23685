"""Text of any length, a page at a time."""

from collections.abc import Iterator
from typing import Any

from PySide6.QtGui import QTextOption
from PySide6.QtWidgets import QWidget

from webmcp_inspector import jsontext
from webmcp_inspector.views.safe_text import printable
from webmcp_inspector_ui.gui.widgets.basics import Label, button
from webmcp_inspector_ui.gui.widgets.code import Code
from webmcp_inspector_ui.gui.widgets.layouts import STRETCH, column, in_frame, row

_PAGE = 6000


class RawText(QWidget):
    """Shows a long text in pages, and serializes a value only as far as it has been shown."""

    def __init__(self) -> None:
        super().__init__()
        self._pieces: Iterator[str] = iter(())
        self._text, self._start, self._language = "", 0, ""
        self.code = Code("Raw result")
        self.code.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self._place = Label(tone="muted", size=11, wrap=False)
        self.back = button("Previous", lambda: self.turn(-1), style="link")
        self.on = button("Next", lambda: self.turn(1), style="link")
        self._pager = in_frame(row(self._place, STRETCH, self.back, self.on, margins=(10, 0, 10, 0)))
        self.setLayout(column(self.code, self._pager))

    def show_value(self, value: Any) -> None:
        """Show a text as it is, and anything else as the JSON that an agent gets."""
        is_text = isinstance(value, str)
        self._pieces = iter([value]) if is_text else jsontext.chunks(value)
        self._text, self._start, self._language = "", 0, "" if is_text else "json"
        self.turn(0)

    def turn(self, pages: int) -> None:
        self._start = start = max(0, self._start + pages * _PAGE)
        while len(self._text) <= start + _PAGE and (piece := next(self._pieces, None)) is not None:
            self._text += piece
        page, more = self._text[start : start + _PAGE], len(self._text) > start + _PAGE
        shown = jsontext.escape_invisible(page) if self._language else printable(page, _PAGE)
        self.code.set_text(shown, self._language)
        self._place.set_text(f"Characters {start + 1:,} to {start + len(page):,}")
        self.back.setEnabled(start > 0)
        self.on.setEnabled(more)
        self._pager.setVisible(start > 0 or more)
