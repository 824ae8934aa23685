"""The toolbar: history buttons, the address, and whether WebMCP works on this page."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QCompleter, QFrame, QPushButton

from webmcp_inspector.views.safe_text import printable
from webmcp_inspector_ui.gui.controller import Controller
from webmcp_inspector_ui.gui.widgets.basics import Label, button, icon_button, line_edit, set_style
from webmcp_inspector_ui.gui.widgets.layouts import row


class Toolbar(QFrame):
    """The row of controls at the top of the window."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._url: str | None = None
        self._seen: tuple[object, ...] = ()
        self.named_buttons: dict[str, QPushButton] = {}
        self.setObjectName("chrome")
        self.back = icon_button("arrow-left", "Back", lambda: controller.move("back"))
        self.forward = icon_button("arrow-right", "Forward", lambda: controller.move("forward"))
        self.reload = icon_button("refresh", "Reload", controller.reload)
        self.stop = icon_button("close", "Stop loading", lambda: controller.live.stop_loading())
        self.address = line_edit("Address", "A URL such as localhost:3000, an HTML file, a folder or a capture")
        self.address.returnPressed.connect(self._go)
        self._recent = QStringListModel(self)
        completer = QCompleter(self._recent, self.address, filterMode=Qt.MatchFlag.MatchContains)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.address.setCompleter(completer)
        self.support = Label(size=11, wrap=False)
        self.support.setObjectName("pill")
        self.support.setFixedHeight(20)
        history = self.back, self.forward, self.reload, self.stop
        self.buttons = row(*history, self.address, self.support, margins=(8, 7, 10, 7))
        self.setLayout(self.buttons)

    def add_button(self, text: str, tooltip_text: str, callback: Callable[[], Any]) -> None:
        self.named_buttons[text] = widget = button(text, callback)
        widget.setToolTip(tooltip_text)
        self.buttons.insertWidget(self.buttons.count() - (len(self.named_buttons) > 1), widget)

    def focus_address(self) -> None:
        self.address.setFocus()
        self.address.selectAll()

    def _go(self) -> None:
        if text := self.address.text().strip():
            self.address.setModified(False)
            self._controller.open(text)

    def refresh(self) -> None:
        controller, top = self._controller, self._controller.session.top
        url = top.url if top and top.url != "about:blank" else ""
        if url != self._url and not (self.address.hasFocus() and self.address.isModified()):
            self._url = url
            self.address.setText(printable(url, 4000))
            self.address.setCursorPosition(0)
        loading = bool(top and top.tab.loading and controller.session.is_running)
        self.reload.setEnabled(not controller.recorded)
        self.stop.setVisible(loading)
        self.reload.setVisible(not loading)
        if self._recent.stringList() != controller.settings.recent_addresses:
            self._recent.setStringList(controller.settings.recent_addresses)
        text, tone = self._support()
        self.support.set_text_or_hide(text)
        set_style(self.support, "tone", tone)
        if (seen := (top, url, loading)) != self._seen:
            self._seen = seen
            controller.run_task(self._check_history())

    def _support(self) -> tuple[str, str]:
        top, product = self._controller.session.top, self._controller.state.product.partition(".")[0]
        if self._controller.recorded:
            return "Capture · nothing runs", "warn"
        if top and top.tab.loading:
            return "Loading…", ""
        if top is None or top.support is None or top.load_error or top.url == "about:blank":
            return product, ""
        if top.has_polyfill:
            return f"WebMCP polyfill · {product}", "warn"
        if top.support == "native":
            return f"WebMCP native · {product}", "good"
        return f"No WebMCP here · {product}", "bad"

    async def _check_history(self) -> None:
        controller = self._controller
        self.back.setEnabled(controller.session.is_running and await controller.live.can_move("back"))
        self.forward.setEnabled(controller.session.is_running and await controller.live.can_move("forward"))
