"""Mouse and keyboard input for a tab, in the order in which the person gave it."""

from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple

from webmcp_inspector.browser.cdp import CdpSession, Params
from webmcp_inspector.errors import CommandError
from webmcp_inspector.tasks import spawn

_MOUSE = "Input.dispatchMouseEvent"


class Modifier(IntEnum):
    """The protocol's bits for modifier keys."""

    ALT = 1
    CONTROL = 2
    META = 4
    SHIFT = 8


class Key(NamedTuple):
    """A key event in the protocol's terms."""

    key: str
    code: str
    virtual_code: int
    text: str
    modifiers: int
    repeat: bool = False
    keypad: bool = False
    # macOS leaves editing shortcuts to its menus, so there they are named.
    commands: tuple[str, ...] = ()


class PageInput:
    """Sends input events to a tab. Mouse moves are merged while the page is busy."""

    def __init__(self, cdp: CdpSession) -> None:
        self.cdp = cdp
        self._moving = False
        self._next_move: Params | None = None
        self._paused = False
        self._held: deque[tuple[str, Params]] = deque()

    def mouse(self, kind: str, x: float, y: float, modifiers: int, **details: object) -> None:
        params: Params = {"type": kind, "x": x, "y": y, "modifiers": modifiers, **details}
        if kind not in ("mouseMoved", "mouseWheel"):
            self._send(_MOUSE, params)
        elif not self._moving and not self._paused:
            self._send_move(params)
        else:
            # Moves come faster than a page takes them. Only the last matters, and wheel turns add up.
            waiting = self._next_move
            if waiting and waiting["type"] != kind:
                self._flush_move()
            elif waiting and kind == "mouseWheel":
                params |= {axis: params[axis] + waiting[axis] for axis in ("deltaX", "deltaY")}
            self._next_move = params

    def key(self, key: Key, *, down: bool) -> None:
        kind = "keyUp" if not down else "keyDown" if key.text else "rawKeyDown"
        params: Params = {"type": kind, "key": key.key, "code": key.code, "windowsVirtualKeyCode": key.virtual_code}
        params |= {"modifiers": key.modifiers, "autoRepeat": key.repeat, "isKeypad": key.keypad}
        self._send("Input.dispatchKeyEvent", params | ({"text": key.text, "commands": key.commands} if down else {}))

    def insert_text(self, text: str) -> None:
        self._send("Input.insertText", {"text": text})

    def compose(self, text: str) -> None:
        end = len(text.encode("utf-16-le", "replace")) // 2
        self._send("Input.imeSetComposition", {"text": text, "selectionStart": end, "selectionEnd": end})

    def hold_until(self, work: Callable[[], Awaitable[None]]) -> None:
        """Hold later input until this is done, as a paste must wait for the clipboard."""

        async def run() -> None:
            with suppress(CommandError):
                await work()
            self._paused = False
            while self._held:
                self.cdp.post(*self._held.popleft())
            self._flush_move()

        if not self._paused:
            self._paused = True
            spawn(run())

    def _send(self, method: str, params: Params) -> None:
        self._flush_move()
        if self._paused:
            self._held.append((method, params))
        else:
            self.cdp.post(method, params)

    def _flush_move(self) -> None:
        if move := self._next_move:
            self._next_move = None
            self._send(_MOUSE, move)

    def _send_move(self, params: Params) -> None:
        def on_reply(_: object) -> None:
            self._moving = False
            if not self._paused and (move := self._next_move):
                self._next_move = None
                self._send_move(move)

        self._moving = True
        self.cdp.post(_MOUSE, params, on_reply)
