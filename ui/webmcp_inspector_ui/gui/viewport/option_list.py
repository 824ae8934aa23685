"""The list of a <select> or a datalist, drawn over the page."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, QObject, QRect, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from webmcp_inspector.views.safe_text import one_line
from webmcp_inspector_ui.gui import theme

K = Qt.Key
_MAX_ROWS = 12
_MOVES = (K.Key_Up, K.Key_Down, K.Key_PageUp, K.Key_PageDown)


class OptionList(QListWidget):
    """A popup list of choices. The page keeps the focus, so that typing can go on under a datalist."""

    def __init__(self, page_view: QWidget) -> None:
        super().__init__(page_view)
        self._page_view = page_view
        self._choices: list[Any] = []
        self._on_pick: Callable[[Any], None] = lambda _: None
        self._takes_all_keys = False
        self._swallowed: set[int] = set()
        self.setObjectName("popup")
        self.setAccessibleName("Choices")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemClicked.connect(self._pick)
        self.hide()
        page_view.installEventFilter(self)

    def offer(self, box: QRect, message: dict[str, Any], on_pick: Callable[[Any], None]) -> None:
        self.clear()
        self._choices, self._on_pick, self._takes_all_keys = [], on_pick, message["type"] == "select"
        group = ""
        for index, option in enumerate(message["options"]):
            if option.get("hidden"):
                continue
            if option.get("group", "") != group and (group := option["group"]):
                self._add(group, None, enabled=False).setFont(theme.font(bold=True))
            item = self._add(option["label"], option.get("value", index), enabled=not option.get("disabled"))
            if index == message.get("chosen"):
                self.setCurrentItem(item)
        self.setVisible(bool(self._choices))
        self._place(box)
        self.scrollTo(self.currentIndex())

    def _add(self, label: str, choice: Any, *, enabled: bool) -> QListWidgetItem:
        item = QListWidgetItem(one_line(label), self)
        if not enabled:
            item.setFlags(Qt.ItemFlag.NoItemFlags)
        self._choices.append(choice)
        return item

    def _place(self, box: QRect) -> None:
        room = self._page_view.rect()
        width = min(max(box.width(), self.sizeHintForColumn(0) + 30, 140), room.width())
        height = min(self.count(), _MAX_ROWS) * self.sizeHintForRow(0) + 4
        below, above = room.bottom() - box.bottom(), box.top()
        height = min(height, max(below, above, 60))
        top = box.bottom() + 1 if height <= below else max(0, box.top() - height)
        self.setGeometry(max(0, min(box.left(), room.right() - width)), top, width, height)

    def _pick(self, item: QListWidgetItem | None) -> None:
        if item and item.flags() & Qt.ItemFlag.ItemIsEnabled:
            self.hide()
            self._on_pick(self._choices[self.row(item)])

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if watched is not self._page_view:
            return super().eventFilter(watched, event)
        if isinstance(event, QKeyEvent) and kind == QEvent.Type.KeyRelease and event.key() in self._swallowed:
            self._swallowed.discard(event.key())
            return True
        if self.isHidden():
            return False
        if kind in (QEvent.Type.MouseButtonPress, QEvent.Type.Wheel, QEvent.Type.FocusOut, QEvent.Type.Resize):
            self.hide()
            # As in a browser, the click that closes a select does nothing else.
            return self._takes_all_keys and kind == QEvent.Type.MouseButtonPress
        if isinstance(event, QKeyEvent) and kind == QEvent.Type.KeyPress and self._take_key(event):
            self._swallowed.add(event.key())
            return True
        return False

    def _take_key(self, event: QKeyEvent) -> bool:
        key = event.key()
        if key in (K.Key_Return, K.Key_Enter, K.Key_Tab, K.Key_Escape):
            item = None if key == K.Key_Escape else self.currentItem()
            self.hide()
            self._pick(item)
            return key == K.Key_Escape or (item is not None and key != K.Key_Tab)
        if key in _MOVES or self._takes_all_keys:
            self.keyPressEvent(event)
            return True
        return False
