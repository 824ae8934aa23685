"""Presentation mode: large type, and only what an audience needs."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from webmcp_inspector_ui.gui import theme
from webmcp_inspector_ui.gui.widgets.rows import RowList
from webmcp_inspector_ui.gui.window import Window

_MAGNIFICATION = 1.3
_STYLE = "QWidget { font-size: 17px; } QPlainTextEdit { font-size: 14px; } QTabBar::tab { padding-top: 4px; }"


def is_presenting() -> bool:
    return theme.magnification() != 1


def toggle_presentation(window: Window) -> None:
    on = not is_presenting()
    theme.magnify(_MAGNIFICATION if on else 1.0)
    size = window.size()
    extras = (window.statusBar(), window.timeline.bar, window.tools.filter, window.tool_panel.will_send)
    for widget in (
        *extras,
        window.tool_panel.inputs_button,
        window.tool_panel.drills_button,
        window.details.result.size_note,
    ):
        widget.setVisible(not on)
    window.setStyleSheet(_STYLE if on else "")
    for rows in QApplication.allWidgets():
        if isinstance(rows, RowList):
            rows.fit_rows()
    window.sidebar.setTabVisible(window.sidebar.indexOf(window.walkthroughs), not on)
    window.tools.list.set_rows([])
    window.tools.refresh(force=True)
    window.timeline.ruler.updateGeometry()
    # While the layout settles it may ask for more room than it ends up needing.
    QTimer.singleShot(100, window, lambda: window.isMaximized() or window.isFullScreen() or window.resize(size))
