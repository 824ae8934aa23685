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
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStackedWidget,
    QTabWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from webmcp_inspector.views.safe_text import one_line, printable
from webmcp_inspector_ui.gui import theme

_LONG_WORD = re.compile(r"\S{32}(?=\S)")
STRETCH = None
LayoutChild = QWidget | QLayout | None


def tooltip(text: str) -> str:
    """Return the text as escaped HTML, since Qt reads a tooltip as HTML if it looks like it."""
    return f"<p style='white-space:pre-wrap'>{html.escape(printable(text, 800))}</p>" if text else ""


def caption(text: str, limit: int = 80) -> str:
    """Escape the text for a button, a tab or a menu, where & marks a shortcut."""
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
    """A label whose text is never read as markup."""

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
        self.set_text(text)

    def set_text(self, text: str) -> None:
        text = printable(text)
        # A zero-width space lets a long word wrap instead of being cut off.
        self.setText(_LONG_WORD.sub("\\g<0>\u200b", text) if self.wordWrap() else text)

    def set_text_or_hide(self, text: str) -> None:
        self.set_text(text)
        if self.isHidden() == bool(text) or not text:
            self.setVisible(bool(text))


def heading(text: str) -> Label:
    return Label(text.upper(), tone="muted", size=10, bold=True)


def button(text: str, on_click: Callable[[], Any] | None = None, *, style: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setObjectName(style)
    widget.setAutoDefault(False)
    widget.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    if on_click:
        widget.clicked.connect(lambda: on_click())
    return widget


def chip(text: str, on_toggle: Callable[[], Any], tooltip_text: str = "", *, checked: bool = False) -> QPushButton:
    widget = button(text, on_toggle, style="chip")
    widget.setFont(theme.font(11))
    widget.setToolTip(tooltip(tooltip_text))
    widget.setCheckable(True)
    widget.setChecked(checked)
    return widget


def icon_button(icon: str, name: str, on_click: Callable[[], Any] | None = None) -> QToolButton:
    widget = QToolButton()
    widget.setIcon(theme.icon(icon))
    widget.setAccessibleName(name)
    widget.setToolTip(tooltip(name))
    if on_click:
        widget.clicked.connect(lambda: on_click())
    return widget


def line_edit(name: str, placeholder: str = "", *, style: str = "", search: bool = False) -> QLineEdit:
    """`name` is read out by screen readers. A `search` field has a button that clears it."""
    widget = QLineEdit(placeholderText=placeholder, clearButtonEnabled=search)
    widget.setAccessibleName(name)
    widget.setObjectName(style)
    return widget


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
    menu: QMenu, text: str, callback: Callable[[], Any], *, enabled: bool = True, checked: bool | None = None
) -> QAction:
    action = menu.addAction(caption(text))
    if checked is not None:
        action.setCheckable(True)
        action.setChecked(checked)
    action.setEnabled(enabled)
    action.triggered.connect(lambda: callback())
    return action


def column(*parts: LayoutChild, margins: tuple[int, int, int, int] = (0, 0, 0, 0), spacing: int = 0) -> QBoxLayout:
    return _populate(QVBoxLayout(), parts, margins, spacing)


def row(*parts: LayoutChild, margins: tuple[int, int, int, int] = (0, 0, 0, 0), spacing: int = 6) -> QBoxLayout:
    return _populate(QHBoxLayout(), parts, margins, spacing)


def _populate(
    layout: QBoxLayout, parts: tuple[LayoutChild, ...], margins: tuple[int, int, int, int], spacing: int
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


def in_frame(layout: QLayout, style: str = "") -> QFrame:
    frame = QFrame()
    frame.setObjectName(style)
    frame.setLayout(layout)
    return frame


def stack(*pages: QWidget) -> QStackedWidget:
    widget = QStackedWidget()
    for page in pages:
        widget.addWidget(page)
    return widget


def tabs(pages: dict[str, QWidget]) -> QTabWidget:
    widget = QTabWidget()
    for title, page in pages.items():
        widget.addTab(page, title)
    return widget


def in_scroll_area(layout: QLayout) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(in_frame(layout))
    return area


def discard(widget: QWidget) -> None:
    """Take a widget out now, and delete it once any signal of its own has returned."""
    widget.hide()
    if (parent := widget.parentWidget()) and (layout := parent.layout()):
        layout.removeWidget(widget)
    widget.deleteLater()


def clear(layout: QLayout) -> None:
    for widget in layout_children(layout):
        if isinstance(widget, QWidget):
            layout.removeWidget(widget)
            discard(widget)


def layout_children(layout: QLayout) -> list[QWidget | QLayout]:
    """Return the children in order, without `itemAt`: PySide keeps its result after Qt has freed it."""
    owner, direct = layout.parentWidget(), Qt.FindChildOption.FindDirectChildrenOnly
    widgets = owner.findChildren(QWidget, options=direct) if owner and layout.count() else []
    parts: list[QWidget | QLayout] = [*widgets, *layout.findChildren(QLayout, options=direct)]
    places = {layout.indexOf(part): part for part in parts}
    return [places[index] for index in sorted(places) if index >= 0]
