"""The command palette: any menu item, by typing part of its name."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QDialog, QListWidget, QMainWindow, QMenu

from webmcp_inspector_ui.gui.widgets.basics import line_edit
from webmcp_inspector_ui.gui.widgets.layouts import column
from webmcp_inspector_ui.gui.widgets.messages import show_dialog


class Palette(QDialog):
    """A dialog that searches the window's menu items."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self.setWindowTitle("Commands")
        self.resize(480, 360)
        menus = window.menuBar().findChildren(QMenu)
        self._actions = {_label(menu, action): action for menu in menus for action in menu.actions() if action.text()}
        self.search, self.list = line_edit("Command", "Type a command"), QListWidget()
        self.list.setObjectName("field")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(column(self.search, self.list, margins=(10, 10, 10, 10), spacing=8))
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self.accept)
        self.list.itemClicked.connect(self.accept)
        self._filter("")

    def _filter(self, text: str) -> None:
        self.list.clear()
        words = text.lower().split()
        self.list.addItems([label for label in self._actions if all(word in label.lower() for word in words)])
        self.list.setCurrentRow(0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.list.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def chosen(self) -> QAction | None:
        return self._actions[item.text()] if (item := self.list.currentItem()) else None


def _label(menu: QMenu, action: QAction) -> str:
    keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    return f"{menu.title().replace('&', '')}: {action.text()}" + (f"  ({keys})" if keys else "")


async def open_palette(window: QMainWindow) -> None:
    palette = Palette(window)
    if await show_dialog(palette) and (action := palette.chosen()):
        action.trigger()
