"""Labels, buttons and layouts. Text given to any of these stays text."""

import html
import re
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from webmcp_inspector_ui import theme

_MAX_LABEL = 1500
_LONG_WORD = re.compile(r"\S{32}(?=\S)")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
STRETCH = None
Part = QWidget | QLayout | None


def printable(text: str, limit: int = _MAX_LABEL) -> str:
    text = text if len(text) <= limit else text[:limit] + "…"
    return _UNPRINTABLE.sub("\ufffd", text)


def one_line(text: str, limit: int = 200) -> str:
    return printable(" ".join(text[: 2 * limit].split()), limit)


def tooltip(text: str) -> str:
    """Qt takes a tooltip for HTML if it looks like it, so it is always given as escaped HTML."""
    return f"<p style='white-space:pre-wrap'>{html.escape(printable(text, 800))}</p>" if text else ""


def caption(text: str, limit: int = 80) -> str:
    """For a button, tab or menu, where & marks a shortcut."""
    return one_line(text, limit).replace("&", "&&")


def set_style(widget: QWidget, name: str, value: str | bool) -> None:
    """Set a property that the style sheet reads."""
    if (widget.property(name) or type(value)()) != value:
        widget.setProperty(name, value)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().unpolish(widget)
            widget.style().polish(widget)


def copy_text(text: str) -> None:
    QGuiApplication.clipboard().setText(text)


class Label(QLabel):
    def __init__(
        self,
        text: str = "",
        *,
        tone: str = "",
        size: int = 13,
        mono: bool = False,
        bold: bool = False,
        wrap: bool = True,
    ) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setFont(theme.font(size, mono=mono, bold=bold))
        self.setWordWrap(wrap)
        if wrap:
            self.setMinimumWidth(1)
        if tone:
            self.setProperty("tone", tone)
        self.put(text)

    def put(self, text: str) -> None:
        text = printable(text)
        # A zero-width space lets a long word wrap instead of being cut off.
        self.setText(_LONG_WORD.sub("\\g<0>\u200b", text) if self.wordWrap() else text)

    def put_or_hide(self, text: str) -> None:
        self.put(text)
        if self.isHidden() == bool(text) or not text:
            self.setVisible(bool(text))


def button(text: str, on_click: Callable[[], Any] | None = None, *, style: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setObjectName(style)
    made.setAutoDefault(False)
    made.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    if on_click:
        made.clicked.connect(lambda: on_click())
    return made


def chip(text: str, on_toggle: Callable[[], Any], tip: str = "", *, checked: bool = False) -> QPushButton:
    made = button(text, on_toggle, style="chip")
    made.setFont(theme.font(11))
    made.setToolTip(tooltip(tip))
    made.setCheckable(True)
    made.setChecked(checked)
    return made


def icon_button(icon: str, name: str, on_click: Callable[[], Any] | None = None) -> QToolButton:
    made = QToolButton()
    made.setIcon(theme.icon(icon))
    made.setAccessibleName(name)
    made.setToolTip(tooltip(name))
    if on_click:
        made.clicked.connect(lambda: on_click())
    return made


def popup_menu(below: QWidget, fill: Callable[[QMenu], None], at: QPoint | None = None) -> QMenu:
    menu = QMenu(below.window())
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    fill(menu)
    if menu.isEmpty():
        menu.deleteLater()
    else:
        menu.popup(at or below.mapToGlobal(below.rect().bottomLeft()))
    return menu


def add_item(
    menu: QMenu, text: str, act: Callable[[], Any], *, enabled: bool = True, checked: bool | None = None
) -> QAction:
    action = menu.addAction(caption(text))
    if checked is not None:
        action.setCheckable(True)
        action.setChecked(checked)
    action.setEnabled(enabled)
    action.triggered.connect(lambda: act())
    return action


def column(*parts: Part, margins: tuple[int, int, int, int] = (0, 0, 0, 0), spacing: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margins, spacing)


def row(*parts: Part, margins: tuple[int, int, int, int] = (0, 0, 0, 0), spacing: int = 6) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, margins, spacing)


def _filled(
    layout: QBoxLayout, parts: tuple[Part, ...], margins: tuple[int, int, int, int], spacing: int
) -> QBoxLayout:
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for part in parts:
        if part is STRETCH:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def framed(layout: QLayout, style: str = "") -> QFrame:
    frame = QFrame()
    frame.setObjectName(style)
    frame.setLayout(layout)
    return frame


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(framed(layout))
    return area


def discard(widget: QWidget) -> None:
    """Take a widget out now, and delete it once any signal of its own has returned."""
    widget.hide()
    if (parent := widget.parentWidget()) and (layout := parent.layout()):
        layout.removeWidget(widget)
    widget.deleteLater()


def clear(layout: QLayout) -> None:
    for widget in parts_of(layout):
        if isinstance(widget, QWidget):
            layout.removeWidget(widget)
            discard(widget)


def parts_of(layout: QLayout) -> list[QWidget | QLayout]:
    """In order. PySide keeps what `itemAt` returns after Qt has freed it, which corrupts memory."""
    owner, direct = layout.parentWidget(), Qt.FindChildOption.FindDirectChildrenOnly
    widgets = owner.findChildren(QWidget, options=direct) if owner and layout.count() else []
    parts: list[QWidget | QLayout] = [*widgets, *layout.findChildren(QLayout, options=direct)]
    places = {layout.indexOf(part): part for part in parts}
    return [places[index] for index in sorted(places) if index >= 0]
