"""The page panel: shows the current tab, and passes input to it."""

from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QProgressBar, QWidget

from webmcp_inspector.errors import InspectorError
from webmcp_inspector.model.events import load_value
from webmcp_inspector.session.viewport import Prompt, View, Viewport
from webmcp_inspector.views.results import image_bytes
from webmcp_inspector_ui.gui import theme
from webmcp_inspector_ui.gui.controller import Controller
from webmcp_inspector_ui.gui.viewport.keys import CURSORS
from webmcp_inspector_ui.gui.viewport.option_list import OptionList
from webmcp_inspector_ui.gui.viewport.page_view import PageView
from webmcp_inspector_ui.gui.viewport.placeholders import placeholder_for
from webmcp_inspector_ui.gui.viewport.prompts import DialogCard, show_prompt
from webmcp_inspector_ui.gui.viewport.tabs import TabStrip
from webmcp_inspector_ui.gui.widgets.basics import tooltip
from webmcp_inspector_ui.gui.widgets.images import ImageView, image_of
from webmcp_inspector_ui.gui.widgets.layouts import column, stack
from webmcp_inspector_ui.gui.widgets.messages import Placeholder
from webmcp_inspector_ui.gui.widgets.pickers import open_picker

DEVICES = {"phone": (390, 844), "tablet": (820, 1180)}
_ZOOMS = (0.5, 0.67, 0.75, 0.9, 1.0, 1.1, 1.25, 1.5, 2.0, 3.0)
_PICKER_KINDS = {"time": "local-time", "datetime-local": "local-date-time"}
_MAX_WAITING_PROMPTS = 3
# This long after a change of size the frame is checked, and requested again up to this many times.
_FRAME_CHECK_MS, _MAX_FRAME_RETRIES = 400, 5


class PagePanel(QWidget):
    """The `ViewportHost` of a live session. For a capture it shows the selected call's screenshot."""

    _viewport: Viewport

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._document: object = None
        self._prompts: list[Prompt] = []
        self.zoom = 1.0
        self.device: str | None = None
        self.tabs, self.page_view, self.placeholder = TabStrip(controller), PageView(), Placeholder()
        self.option_list = OptionList(self.page_view)
        self._progress = QProgressBar(textVisible=False)
        self.placeholder.extra.addWidget(self._progress)
        self.screenshot = ImageView("The page, as the capture has it")
        self._pages = stack(self.placeholder, self.page_view, self.screenshot)
        self.dialog = DialogCard(controller, self._pages)
        self.setLayout(column(self.tabs, self._pages))
        self.setMinimumSize(240, 120)
        self._resize_timer = QTimer(self, singleShot=True, interval=15)
        self._resize_timer.timeout.connect(self.refresh)
        self.page_view.geometry_changed.connect(lambda: self._resize_timer.isActive() or self._resize_timer.start())
        self._frame_timer = QTimer(self, singleShot=True, interval=_FRAME_CHECK_MS)
        self._frame_timer.timeout.connect(self._check_frame)
        self._frame_retries = 0
        self.page_view.density = controller.options.scale
        if controller.recorded:
            controller.selection.row_changed.connect(self._show_screenshot)
        else:
            self._viewport = controller.live.embed(self)
            self.page_view.pasting.connect(lambda: self._viewport.prepare_paste(QGuiApplication.clipboard().text()))

    def _show_screenshot(self) -> None:
        call = self._controller.selection.call
        jpeg = load_value(call.screenshots[-1][1]) if call and call.screenshots else None
        self.screenshot.set_image(image_of(image_bytes(jpeg) if jpeg else None))
        self.refresh()

    def take_focus(self) -> None:
        (self.dialog.yes if self.dialog.isVisible() else self.page_view).setFocus()

    def step_zoom(self, step: int) -> None:
        """Zoom in with 1, or out with -1. With 0, return to the actual size."""
        self.zoom = _ZOOMS[min(max(_ZOOMS.index(self.zoom) + step, 0), len(_ZOOMS) - 1)] if step else 1.0
        self._controller.schedule_refresh()

    def unzoom(self) -> None:
        self.zoom = 1.0
        self.refresh()

    def set_device(self, device: str | None) -> None:
        self.device = device
        self._controller.schedule_refresh()

    def current_view(self) -> View:
        room, dark = self._pages.size(), theme.tokens() is theme.DARK
        if self.device:
            width, height = DEVICES[self.device]
            scale = min(self.zoom, room.width() / width)
            return View(width, min(height, round(room.height() / scale)), scale, True, dark)
        return View(round(room.width() / self.zoom), round(room.height() / self.zoom), self.zoom, False, dark)

    def refresh(self) -> None:
        controller, top = self._controller, self._controller.session.top
        self.tabs.refresh()
        if message := placeholder_for(controller):
            self.placeholder.show_message(*message)
        self._progress.setVisible(controller.download_percent is not None)
        self._progress.setValue(controller.download_percent or 0)
        substitute = self.placeholder if self.screenshot.image.isNull() else self.screenshot
        self._pages.setCurrentWidget(substitute if message else self.page_view)
        if controller.recorded:
            return
        if top is not self._document:
            self._document = top
            self.option_list.hide()
        had_focus = self.dialog.isAncestorOf(QApplication.focusWidget() or self)
        self.dialog.show_page_dialog(top.tab.dialog if top else None, take_focus=self.page_view.hasFocus())
        if had_focus and self.dialog.isHidden():
            self.page_view.setFocus()
        page_view, is_visible = self.page_view, self.page_view.isVisible() and not self.window().isMinimized()
        if self._viewport.show(None if message else controller.session.tab, visible=is_visible):
            page_view.view, self._frame_retries = self.current_view(), 0
            self._frame_timer.start()
        if page_view.input is not self._viewport.input:
            page_view.input = self._viewport.input
            page_view.forget_frame()

    def _check_frame(self) -> None:
        """Request the frame again if it has the wrong size. One can be lost when a resize meets a navigation."""
        if not (self._viewport.is_streaming and (top := self._controller.session.top)):
            return
        view, shown = self.page_view.view, self.page_view.image.size().toSizeF() / self.page_view.density
        misfit = max(abs(shown.width() - view.width * view.scale), abs(shown.height() - view.height * view.scale))
        if top.tab.loading:
            self._frame_timer.start()
        elif misfit > 2 and self._frame_retries < _MAX_FRAME_RETRIES:
            self._frame_retries += 1
            self._viewport.request_frame()
            self._frame_timer.start()

    # Called by the viewport

    def show_frame(self, jpeg_base64: str) -> None:
        self.page_view.show_frame(jpeg_base64)

    def on_page_message(self, frame: str, message: dict[str, Any]) -> None:
        document = self._controller.state.documents.get(frame)
        if document is None or document.tab.id != self._controller.session.tab:
            return
        if message["kind"] == "hover":
            self.page_view.setCursor(CURSORS.get(message["cursor"], Qt.CursorShape.ArrowCursor))
            self.page_view.setToolTip(tooltip(message["title"]))
        elif self.page_view.has_recent_gesture:
            is_copy = message["kind"] == "copied"
            self._controller.run_task(self._copy() if is_copy else self._show_at_box(frame, message))

    async def _show_at_box(self, frame: str, message: dict[str, Any]) -> None:
        left, top = await self._viewport.frame_offset(frame)
        x, y, width, height = (min(max(number, -1e5), 1e5) for number in message["box"])
        box = self.page_view.from_page(left + x, top + y, width, height).toRect()

        def pick(choice: Any) -> None:
            self._controller.run_task(self._viewport.pick(frame, choice))

        if message["kind"] == "focus":
            self.page_view.focus_box = box
        elif "options" in message:
            self.option_list.offer(box, message, pick)
        elif not QApplication.activePopupWidget() and not QApplication.activeModalWidget():
            kind = _PICKER_KINDS.get(message["type"], message["type"])
            corner = self.page_view.mapToGlobal(box.bottomLeft())
            open_picker(self, corner, kind, message["value"], pick, tuple(message["limits"]))

    async def _copy(self) -> None:
        text = await self._viewport.read_clipboard()
        if text and text != QGuiApplication.clipboard().text():
            QGuiApplication.clipboard().setText(text)

    def on_prompt(self, prompt: Prompt) -> None:
        """Queue a prompt. If too many are waiting it is declined, so that a page cannot bury the window in them."""
        if len(self._prompts) >= _MAX_WAITING_PROMPTS:
            self._controller.run_task(prompt.answer(None))
            self._controller.error_raised.emit("The page asked for too many downloads or logins. Some were declined.")
            return
        self._prompts.append(prompt)
        if len(self._prompts) == 1:
            self._controller.run_task(self._show_prompts())

    async def _show_prompts(self) -> None:
        try:
            await show_prompt(self, self._prompts[0])
        except InspectorError as error:
            self._controller.error_raised.emit(str(error))
        del self._prompts[0]
        if self._prompts:
            self._controller.run_task(self._show_prompts())
