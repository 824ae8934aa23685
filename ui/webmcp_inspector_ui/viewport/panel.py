"""The page panel: keeps the picture, the input and the pickers on the current tab."""

from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QProgressBar, QStackedWidget, QWidget

from webmcp_inspector.browser.cdp import Session, TargetGone
from webmcp_inspector.browser.chromium import Chromium
from webmcp_inspector.browser.embedding import Embedding, Request
from webmcp_inspector.browser.input import PageInput
from webmcp_inspector.browser.screencast import View, apply_view
from webmcp_inspector.errors import InspectorError
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.envelopes import image_bytes
from webmcp_inspector.model.events import loaded
from webmcp_inspector_ui import theme
from webmcp_inspector_ui.controller import Controller
from webmcp_inspector_ui.viewport.keys import CURSORS
from webmcp_inspector_ui.viewport.option_list import OptionList
from webmcp_inspector_ui.viewport.prompts import DialogCard, serve_request
from webmcp_inspector_ui.viewport.states import instead_of_page
from webmcp_inspector_ui.viewport.surface import Surface
from webmcp_inspector_ui.viewport.tabs import TabStrip
from webmcp_inspector_ui.widgets.basics import column, tooltip
from webmcp_inspector_ui.widgets.images import ImageView, image_of
from webmcp_inspector_ui.widgets.messages import Placeholder
from webmcp_inspector_ui.widgets.pickers import open_picker

DEVICES = {"phone": (390, 844), "tablet": (820, 1180)}
_ZOOMS = (0.5, 0.67, 0.75, 0.9, 1.0, 1.1, 1.25, 1.5, 2.0, 3.0)
_PICKER_KINDS = {"time": "local-time", "datetime-local": "local-date-time"}
_MAX_WAITING_REQUESTS = 3
_CHECK_MS, _MAX_MENDS = 400, 5


class PagePanel(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._embedding: Embedding | None = None
        self._applied: tuple[Session, View] | None = None
        self._document: object = None
        self._requests: list[Request] = []
        self.zoom = 1.0
        self.device: str | None = None
        self.tabs, self.surface, self.placeholder = TabStrip(controller), Surface(), Placeholder()
        self.options = OptionList(self.surface)
        self._progress = QProgressBar(textVisible=False)
        self.placeholder.extra.addWidget(self._progress)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.placeholder)
        self._pages.addWidget(self.surface)
        self.still = ImageView("The page, as the capture has it")
        self._pages.addWidget(self.still)
        self.dialog = DialogCard(controller, self._pages)
        self.setLayout(column(self.tabs, self._pages))
        self.setMinimumSize(240, 120)
        self._reshape = QTimer(self, singleShot=True, interval=15)
        self._reshape.timeout.connect(self.refresh)
        self.surface.reshaped.connect(lambda: self._reshape.isActive() or self._reshape.start())
        self._check = QTimer(self, singleShot=True, interval=_CHECK_MS)
        self._check.timeout.connect(self._mend_picture)
        self._mends = 0
        self.surface.pasting.connect(self._paste)
        controller.on_browser.append(self._embed)

    def _embed(self, browser: Chromium) -> None:
        self._embedding = Embedding(browser, self._controller.state, self)
        self.surface.density = browser.options.scale
        # A new tab has the panel's size before its page begins.
        if browser.options.embedded:
            browser.on_observer.append(
                lambda o: apply_view(o.session, self._view()) if o.session.target == o.tab else None
            )

    def show_still(self, call: Call | None) -> None:
        """In a capture, the call's latest picture stands in for the page."""
        self.still.put(image_of(image_bytes(loaded(call.pictures[-1][1])) if call and call.pictures else None))
        self.refresh()

    def take_focus(self) -> None:
        (self.dialog.yes if self.dialog.isVisible() else self.surface).setFocus()

    def step_zoom(self, step: int) -> None:
        """0 resets it."""
        self.zoom = _ZOOMS[min(max(_ZOOMS.index(self.zoom) + step, 0), len(_ZOOMS) - 1)] if step else 1.0
        self._controller.plan_refresh()

    def unzoom(self) -> None:
        self.zoom = 1.0
        self.refresh()

    def set_device(self, device: str | None) -> None:
        self.device = device
        self._controller.plan_refresh()

    def _view(self) -> View:
        room, dark = self._pages.size(), theme.tokens() is theme.DARK
        if self.device:
            width, height = DEVICES[self.device]
            scale = min(self.zoom, room.width() / width)
            return View(width, min(height, round(room.height() / scale)), scale, True, dark)
        return View(round(room.width() / self.zoom), round(room.height() / self.zoom), self.zoom, False, dark)

    def refresh(self) -> None:
        controller, top = self._controller, self._controller.top
        self.tabs.refresh()
        if message := instead_of_page(controller):
            self.placeholder.say(*message)
        self._progress.setVisible(controller.download_percent is not None)
        self._progress.setValue(controller.download_percent or 0)
        self._pages.setCurrentWidget(
            self.surface if not message else self.placeholder if self.still.image.isNull() else self.still
        )
        if controller.bench.reader:
            return
        if top is not self._document:
            self._document = top
            self.options.hide()
        had_focus = self.dialog.isAncestorOf(QApplication.focusWidget() or self)
        self.dialog.show_dialog(top.tab.dialog if top else None, take_focus=self.surface.hasFocus())
        if had_focus and self.dialog.isHidden():
            self.surface.setFocus()
        try:
            self._follow(None if message else controller.bench.session())
        except TargetGone:
            self._follow(None)

    def _follow(self, session: Session | None) -> None:
        if self._embedding is None or self._embedding.screencast is None:
            return
        surface, screencast = self.surface, self._embedding.screencast
        if session is not (surface.input and surface.input.session):
            surface.input = PageInput(session) if session else None
            surface.forget_frame()
        if session and (applied := (session, self._view())) != self._applied:
            self._applied, surface.view = applied, applied[1]
            apply_view(*applied)
            self._mends = 0
            self._check.start()
        wanted = session if surface.isVisible() and not self.window().isMinimized() else None
        if wanted is not screencast.session:
            screencast.follow(wanted)
            self._mends = 0
            self._check.start()

    def _mend_picture(self) -> None:
        """A frame can be lost when a resize meets a navigation, and a still page sends no other."""
        screencast, top = self._embedding and self._embedding.screencast, self._controller.top
        if not (screencast and top and self._applied and screencast.session is self._applied[0]):
            return
        view, shown = self._applied[1], self.surface.image.size().toSizeF() / self.surface.density
        misfit = max(abs(shown.width() - view.width * view.scale), abs(shown.height() - view.height * view.scale))
        if top.tab.loading:
            self._check.start()
        elif misfit > 2 and self._mends < _MAX_MENDS:
            self._mends += 1
            apply_view(*self._applied)
            screencast.follow(screencast.session)
            self._check.start()

    # The browser's side

    def show_frame(self, jpeg_base64: str) -> None:
        self.surface.show_frame(jpeg_base64)

    def hear_page(self, frame: str, message: dict[str, Any]) -> None:
        document = self._controller.state.documents.get(frame)
        if document is None or document.tab.id != self._controller.bench.tab:
            return
        if message["kind"] == "hover":
            self.surface.setCursor(CURSORS.get(message["cursor"], Qt.CursorShape.ArrowCursor))
            self.surface.setToolTip(tooltip(message["title"]))
        elif self.surface.just_used:
            self._controller.attempt(self._copy() if message["kind"] == "copied" else self._show_at_box(frame, message))

    async def _show_at_box(self, frame: str, message: dict[str, Any]) -> None:
        assert self._embedding
        left, top = await self._embedding.frame_corner(frame)
        x, y, width, height = (min(max(number, -1e5), 1e5) for number in message["box"])
        box = self.surface.from_page(left + x, top + y, width, height).toRect()

        def pick(choice: Any) -> None:
            self._controller.attempt(self._controller.bench.browser.ask(frame, "pick", choice))

        if message["kind"] == "focus":
            self.surface.focus_box = box
        elif "options" in message:
            self.options.offer(box, message, pick)
        elif not QApplication.activePopupWidget() and not QApplication.activeModalWidget():
            kind, corner = (
                _PICKER_KINDS.get(message["type"], message["type"]),
                self.surface.mapToGlobal(box.bottomLeft()),
            )
            open_picker(self, corner, kind, message["value"], pick, tuple(message["limits"]))

    async def _copy(self) -> None:
        text = await self._embedding.clipboard.read() if self._embedding else ""
        if text and text != QGuiApplication.clipboard().text():
            QGuiApplication.clipboard().setText(text)

    def _paste(self) -> None:
        if (embedding := self._embedding) and self.surface.input:
            text = QGuiApplication.clipboard().text()
            self.surface.input.after(lambda: embedding.clipboard.write(text))

    def ask_person(self, request: Request) -> None:
        """One at a time. A page that asks again and again is declined, so that it cannot bury the window."""
        if len(self._requests) >= _MAX_WAITING_REQUESTS:
            self._controller.attempt(request.decline())
            self._controller.complained.emit(
                "The page asked for several downloads or logins at once; the rest were declined."
            )
            return
        self._requests.append(request)
        if len(self._requests) == 1:
            self._controller.attempt(self._serve_requests())

    async def _serve_requests(self) -> None:
        try:
            await serve_request(self, self._requests[0])
        except InspectorError as error:
            self._controller.complained.emit(str(error))
        del self._requests[0]
        if self._requests:
            self._controller.attempt(self._serve_requests())
