"""A list of painted rows, whose cost depends on what is on screen and not on its length."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QMenu,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from webmcp_inspector_ui.gui import theme
from webmcp_inspector_ui.gui.widgets.basics import popup_menu, tooltip

T = TypeVar("T")
Index = QModelIndex | QPersistentModelIndex

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_ROOT = QModelIndex()


def draw_text(painter: QPainter, area: QRect, text: str, font: QFont, colour: str | QColor) -> int:
    """Draw one line, elided to fit, and return the x at which it ends."""
    metrics = QFontMetrics(font)
    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width())
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(area, LEFT, text)
    return area.left() + metrics.horizontalAdvance(text)


@contextmanager
def magnified(painter: QPainter, area: QRect) -> Iterator[QRect]:
    """Scale the painter for presentation mode, and yield the area in unscaled coordinates."""
    painter.save()
    painter.scale(theme.magnification(), theme.magnification())
    yield unmagnified(area)
    painter.restore()


def unmagnified(area: QRect) -> QRect:
    return QRect(area.topLeft() / theme.magnification(), area.size() / theme.magnification())


def pill_width(text: str) -> int:
    return QFontMetrics(theme.font(11)).horizontalAdvance(text) + 14


def draw_pill(painter: QPainter, left: int, middle: int, text: str, tone: theme.Tone) -> int:
    """Draw a rounded label, and return the x at which it ends."""
    area = QRect(left, middle - 8, pill_width(text), 17)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.tokens().fill(tone))
    painter.drawRoundedRect(area, 8, 8)
    painter.setFont(theme.font(11))
    painter.setPen(theme.tokens().ink(tone))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)
    return area.right()


class _Model(QAbstractListModel):
    def __init__(self, view: "RowList[Any]") -> None:
        super().__init__(view)
        self._view = view

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self._view.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return self._view.accessible_text(self._view.rows[index.row()])
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(self._view.tooltip_text(self._view.rows[index.row()]))
        return None


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: "RowList[Any]") -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view, area, t = self._view, option.rect, theme.tokens()
        item = view.rows[index.row()]
        selected = item is view.selected
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if selected:
            painter.fillRect(area, QColor(t.selection))
            bar = QColor(t.accent if view.hasFocus() else t.muted)
            painter.fillRect(area.left(), area.top(), 3, area.height(), bar)
        with magnified(painter, area) as inside:
            view.paint_row(painter, inside, item)


class RowList(QTableView, Generic[T]):
    """A list whose subclasses paint each row. The selection is an item, so it holds while rows come and go."""

    picked = Signal(object)

    def __init__(self, name: str, row_height: int) -> None:
        super().__init__()
        self.rows: list[T] = []
        self.selected: T | None = None
        self._rearranging = False
        self._model = _Model(self)
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self))
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerItem)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(10)
        self._row_height = row_height
        self.fit_rows()
        self.clicked.connect(self._pick)

    def paint_row(self, painter: QPainter, area: QRect, item: T) -> None:
        raise NotImplementedError

    def accessible_text(self, item: T) -> str:
        raise NotImplementedError

    def tooltip_text(self, item: T) -> str:
        return self.accessible_text(item)

    def can_select(self, item: T) -> bool:
        return True

    def set_context_menu(self, fill: Callable[[QMenu], None]) -> None:
        """On a right click or the menu key, select the row there and open the menu that `fill` makes."""

        def open_menu(position: QPoint) -> None:
            if (index := self.indexAt(position)).isValid():
                self._pick(index)
            popup_menu(self, fill, self.viewport().mapToGlobal(position))

        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(open_menu)

    def fit_rows(self) -> None:
        """Fit the height of the rows to the theme's magnification."""
        self.verticalHeader().setDefaultSectionSize(round(self._row_height * theme.magnification()))
        self.viewport().update()

    def set_rows(self, rows: list[T]) -> None:
        scroll = self.verticalScrollBar().value()
        self._rearranging = True
        self._model.beginResetModel()
        self.rows = rows
        self._model.endResetModel()
        self.updateGeometries()
        self.select(self.selected, reveal=False)
        self.verticalScrollBar().setValue(scroll)

    def extend_rows(self, rows: list[T]) -> None:
        """Do what `set_rows` does, but more cheaply when rows were only added at the end."""
        count = len(self.rows)
        if rows is not self.rows and rows[:count] != self.rows:
            self.set_rows(rows)
        elif len(rows) > count:
            self._model.beginInsertRows(_ROOT, count, len(rows) - 1)
            self.rows = rows
            self._model.endInsertRows()
            self.updateGeometries()

    def select(self, item: T | None, *, reveal: bool = True) -> None:
        """Select an item without emitting `picked`."""
        self.selected, self._rearranging = item, True
        self.setAutoScroll(reveal)
        if item is not None and item in self.rows:
            self.setCurrentIndex(self._model.index(self.rows.index(item)))
        self.setAutoScroll(True)
        self._rearranging = False
        self.viewport().update()

    def visible_rows(self) -> list[T]:
        last = self.rowAt(self.viewport().height() - 1)
        return self.rows[max(0, self.rowAt(0)) : last + 1 if last >= 0 else None][:200]

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        # Taking the focus makes Qt choose a current row by itself, which the person did not choose.
        if not self._rearranging and current.isValid() and previous.isValid():
            self._pick(current)
            onward = current.row() + (1 if current.row() > previous.row() or current.row() == 0 else -1)
            if not self.can_select(self.rows[current.row()]) and onward < len(self.rows):
                self.setCurrentIndex(self._model.index(onward))

    def _pick(self, index: Index) -> None:
        if self.can_select(item := self.rows[index.row()]) and item is not self.selected:
            self.selected = item
            self.viewport().update()
            self.picked.emit(item)
