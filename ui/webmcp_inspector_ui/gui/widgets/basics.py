"""Labels, buttons, fields and menus. Text that is given to any of these stays text."""

import html
import re
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtWidgets import QLabel, QLineEdit, QMenu, QPushButton, QSizePolicy, QToolButton, QWidget

from webmcp_inspector.views.safe_text import one_line, printable
from webmcp_inspector_ui.gui import theme

_LONG_WORD = re.compile(r"\S{32}(?=\S)")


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
