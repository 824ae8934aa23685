"""The widget that shows the page and takes its input."""

import time
from typing import Any

from PySide6.QtCore import QEvent, QPointF, QRect, Qt, Signal
from PySide6.QtGui import QGuiApplication, QInputMethodEvent, QKeyEvent, QKeySequence, QMouseEvent, QWheelEvent

from webmcp_inspector.session.viewport import PageInput
from webmcp_inspector_ui.gui.viewport.frame_view import FrameView
from webmcp_inspector_ui.gui.viewport.keys import BUTTONS, key_of, modifiers_of

LEAVE_KEY = Qt.Key.Key_F6
_PIXELS_PER_NOTCH = 100
_MULTI_CLICK_DISTANCE = 5
# For this long after a click or a key, a browser lets a page open pickers and use the clipboard.
_GESTURE_S = 5


class PageView(FrameView):
    """Shows the page's frames, and passes mouse and key events on to the page."""

    geometry_changed = Signal()
    pasting = Signal()
    focus_changed = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self.input: PageInput | None = None
        self.focus_box = QRect()
        self._last_gesture = float("-inf")
        self._last_press: tuple[Qt.MouseButton, QPointF, float] | None = None
        self._clicks = 0
        self._composing = False
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setAccessibleName("The page. F6 leaves it.")

    @property
    def has_recent_gesture(self) -> bool:
        return time.monotonic() - self._last_gesture < _GESTURE_S

    def event(self, event: QEvent) -> bool:
        kind = event.type()
        if isinstance(event, QKeyEvent) and event.key() != LEAVE_KEY:
            # Every key is the page's: Tab, and those that are the app's shortcuts elsewhere.
            if kind != QEvent.Type.ShortcutOverride:
                self._key(event)
            event.accept()
            return True
        if kind in (QEvent.Type.Resize, QEvent.Type.Show, QEvent.Type.Hide):
            self.geometry_changed.emit()
        elif kind in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self.focus_changed.emit(kind == QEvent.Type.FocusIn)
        elif kind == QEvent.Type.Leave and self.input:
            self.input.mouse("mouseMoved", -1, -1, 0)
        return super().event(event)

    def _key(self, event: QKeyEvent) -> None:
        down = event.type() == QEvent.Type.KeyPress
        if self.input is None or (event.isAutoRepeat() and not down):
            return
        self._last_gesture = time.monotonic()
        if down and event.matches(QKeySequence.StandardKey.Paste):
            self.pasting.emit()
        key = key_of(event)
        if len(key.text.encode("utf-16-le", "replace")) <= 2:
            self.input.key(key, down=down)
        elif down:
            self.input.insert_text(key.text)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        if self.input:
            if event.commitString():
                self.input.insert_text(event.commitString())
            if event.preeditString() or (self._composing and not event.commitString()):
                self.input.compose(event.preeditString())
            self._composing = bool(event.preeditString())

    def inputMethodQuery(self, query: Qt.InputMethodQuery) -> Any:
        if query == Qt.InputMethodQuery.ImCursorRectangle:
            return self.focus_box
        return super().inputMethodQuery(query)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        now, last = time.monotonic(), self._last_press
        again = (
            last is not None
            and last[0] == event.button()
            and (last[1] - event.position()).manhattanLength() <= _MULTI_CLICK_DISTANCE
            and now - last[2] <= QGuiApplication.styleHints().mouseDoubleClickInterval() / 1000
        )
        self._clicks = self._clicks % 3 + 1 if again else 1
        self._last_press, self._last_gesture = (event.button(), event.position(), now), now
        self._mouse("mousePressed", event, event.button(), self._clicks)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._mouse("mouseReleased", event, event.button(), self._clicks)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        held = next((button for button in BUTTONS if event.buttons() & button), Qt.MouseButton.NoButton)
        self._mouse("mouseMoved", event, held, 0)

    def _mouse(self, kind: str, event: QMouseEvent, button: Qt.MouseButton, clicks: int) -> None:
        if self.input:
            at, name = self.to_page(event.position()), BUTTONS.get(button, ("none", 0))[0]
            held = sum(bit for each, (_, bit) in BUTTONS.items() if event.buttons() & each)
            modifiers = modifiers_of(event.modifiers())
            self.input.mouse(kind, at.x(), at.y(), modifiers, button=name, buttons=held, clickCount=clicks)

    def wheelEvent(self, event: QWheelEvent) -> None:
        # A trackpad gives pixels. X11's are not to be trusted, says Qt, but its angles are as fine.
        exact = not event.pixelDelta().isNull() and QGuiApplication.platformName() != "xcb"
        delta = QPointF(event.pixelDelta()) if exact else QPointF(event.angleDelta()) * _PIXELS_PER_NOTCH / 120
        if self.input and not delta.isNull():
            at = self.to_page(event.position())
            modifiers = modifiers_of(event.modifiers())
            self.input.mouse("mouseWheel", at.x(), at.y(), modifiers, deltaX=-delta.x(), deltaY=-delta.y())
