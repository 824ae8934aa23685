"""Back, forward, reload, the address, and whether WebMCP works on this page."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QCompleter, QFrame, QLineEdit, QPushButton

from webmcp_inspector.browser.cdp import CommandError
from webmcp_inspector.browser.navigate import history_entry
from webmcp_inspector_ui.controller import Controller
from webmcp_inspector_ui.widgets.basics import Label, button, icon_button, printable, row, set_style


class Toolbar(QFrame):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._url: str | None = None
        self._seen: tuple[object, ...] = ()
        self.named: dict[str, QPushButton] = {}
        self.setObjectName("chrome")
        self.back = icon_button("arrow-left", "Back", lambda: controller.move("back"))
        self.forward = icon_button("arrow-right", "Forward", lambda: controller.move("forward"))
        self.reload = icon_button("refresh", "Reload", controller.reload)
        self.stop = icon_button("close", "Stop loading", lambda: controller.bench.session().post("Page.stopLoading"))
        self.address = QLineEdit(placeholderText="A URL such as localhost:3000, an HTML file, a folder or a capture")
        self.address.setAccessibleName("Address")
        self.address.returnPressed.connect(self._go)
        self._recent = QStringListModel(self)
        completer = QCompleter(self._recent, self.address, filterMode=Qt.MatchFlag.MatchContains)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.address.setCompleter(completer)
        self.support = Label(size=11, wrap=False)
        self.support.setObjectName("pill")
        self.support.setFixedHeight(20)
        self.buttons = row(
            self.back, self.forward, self.reload, self.stop, self.address, self.support, margins=(8, 7, 10, 7)
        )
        self.setLayout(self.buttons)

    def add_button(self, text: str, tip: str, act: Callable[[], Any]) -> None:
        self.named[text] = made = button(text, act)
        made.setToolTip(tip)
        self.buttons.insertWidget(self.buttons.count() - (len(self.named) > 1), made)

    def focus_address(self) -> None:
        self.address.setFocus()
        self.address.selectAll()

    def _go(self) -> None:
        if text := self.address.text().strip():
            self.address.setModified(False)
            self._controller.open(text)

    def refresh(self) -> None:
        controller, top = self._controller, self._controller.top
        url = top.url if top and top.url != "about:blank" else ""
        if url != self._url and not (self.address.hasFocus() and self.address.isModified()):
            self._url = url
            self.address.setText(printable(url, 4000))
            self.address.setCursorPosition(0)
        loading = bool(top and top.tab.loading and controller.bench.running)
        self.reload.setEnabled(not controller.bench.reader)
        self.stop.setVisible(loading)
        self.reload.setVisible(not loading)
        if self._recent.stringList() != controller.settings.recent_addresses:
            self._recent.setStringList(controller.settings.recent_addresses)
        text, tone = self._support()
        self.support.put_or_hide(text)
        set_style(self.support, "tone", tone)
        if (seen := (top, url, loading)) != self._seen:
            self._seen = seen
            controller.attempt(self._check_history())

    def _support(self) -> tuple[str, str]:
        top, product = self._controller.top, self._controller.state.product.partition(".")[0]
        if self._controller.bench.reader:
            return "Capture · nothing runs", "warn"
        if top and top.tab.loading:
            return "Loading…", ""
        if top is None or top.support is None or top.load_error or top.url == "about:blank":
            return product, ""
        if top.has_polyfill:
            return f"WebMCP polyfill · {product}", "warn"
        return (
            (f"WebMCP native · {product}", "good")
            if top.support == "native"
            else (f"No WebMCP here · {product}", "bad")
        )

    async def _check_history(self) -> None:
        live = self._controller.top and self._controller.bench.running
        for step, each in ((-1, self.back), (1, self.forward)):
            try:
                entry = await history_entry(self._controller.bench.session(), step) if live else None
            except CommandError:
                entry = None
            each.setEnabled(entry is not None)
