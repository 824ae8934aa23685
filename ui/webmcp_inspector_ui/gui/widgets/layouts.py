"""Helpers that arrange widgets, and take them out again."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QStackedWidget,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

STRETCH = None
LayoutChild = QWidget | QLayout | None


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
