"""Qt's keys, buttons and cursors in the browser's terms."""

import sys

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence

from webmcp_inspector.session.viewport import Key, Modifier

K, Shape, QtModifier = Qt.Key, Qt.CursorShape, Qt.KeyboardModifier
_IS_MAC = sys.platform == "darwin"

# Qt calls macOS's Command key Control.
_MODIFIERS = {
    QtModifier.AltModifier: Modifier.ALT,
    QtModifier.ShiftModifier: Modifier.SHIFT,
    QtModifier.ControlModifier: Modifier.META if _IS_MAC else Modifier.CONTROL,
    QtModifier.MetaModifier: Modifier.CONTROL if _IS_MAC else Modifier.META,
}
_NAMED: dict[int, tuple[str, int]] = {
    K.Key_Backspace: ("Backspace", 8), K.Key_Tab: ("Tab", 9), K.Key_Backtab: ("Tab", 9),
    K.Key_Return: ("Enter", 13), K.Key_Enter: ("Enter", 13), K.Key_Shift: ("Shift", 16),
    K.Key_Control: ("Meta", 91) if _IS_MAC else ("Control", 17),
    K.Key_Meta: ("Control", 17) if _IS_MAC else ("Meta", 91),
    K.Key_Alt: ("Alt", 18), K.Key_AltGr: ("AltGraph", 225), K.Key_CapsLock: ("CapsLock", 20),
    K.Key_Escape: ("Escape", 27), K.Key_PageUp: ("PageUp", 33), K.Key_PageDown: ("PageDown", 34),
    K.Key_End: ("End", 35), K.Key_Home: ("Home", 36), K.Key_Left: ("ArrowLeft", 37), K.Key_Up: ("ArrowUp", 38),
    K.Key_Right: ("ArrowRight", 39), K.Key_Down: ("ArrowDown", 40), K.Key_Insert: ("Insert", 45),
    K.Key_Delete: ("Delete", 46), K.Key_Menu: ("ContextMenu", 93),
    **{K.Key_F1 + index: (f"F{index + 1}", 112 + index) for index in range(12)},
}  # fmt: skip
_PUNCTUATION = {
    " ": ("Space", 32), "-": ("Minus", 189), "=": ("Equal", 187), "[": ("BracketLeft", 219),
    "]": ("BracketRight", 221), ";": ("Semicolon", 186), "'": ("Quote", 222), "`": ("Backquote", 192),
    "\\": ("Backslash", 220), ",": ("Comma", 188), ".": ("Period", 190), "/": ("Slash", 191),
}  # fmt: skip
# What a US keyboard has at each PC scan code. `code` names the place of a key, whatever the layout.
_US_ROWS = {2: "1234567890-=", 16: "QWERTYUIOP[]", 30: "ASDFGHJKL;'`", 43: "\\ZXCVBNM,./", 57: " "}
_US_KEYS = {first + offset: character for first, keys in _US_ROWS.items() for offset, character in enumerate(keys)}
_S = QKeySequence.StandardKey
_MAC_COMMANDS = {
    _S.Copy: "copy", _S.Cut: "cut", _S.Paste: "paste", _S.SelectAll: "selectAll", _S.Undo: "undo", _S.Redo: "redo",
    _S.MoveToStartOfLine: "moveToBeginningOfLine", _S.MoveToEndOfLine: "moveToEndOfLine",
}  # fmt: skip

BUTTONS = {
    Qt.MouseButton.LeftButton: ("left", 1),
    Qt.MouseButton.RightButton: ("right", 2),
    Qt.MouseButton.MiddleButton: ("middle", 4),
    Qt.MouseButton.BackButton: ("back", 8),
    Qt.MouseButton.ForwardButton: ("forward", 16),
}
CURSORS = {
    "pointer": Shape.PointingHandCursor, "text": Shape.IBeamCursor, "crosshair": Shape.CrossCursor,
    "cell": Shape.CrossCursor, "wait": Shape.WaitCursor, "progress": Shape.BusyCursor, "help": Shape.WhatsThisCursor,
    "move": Shape.SizeAllCursor, "all-scroll": Shape.SizeAllCursor, "grab": Shape.OpenHandCursor,
    "grabbing": Shape.ClosedHandCursor, "not-allowed": Shape.ForbiddenCursor, "no-drop": Shape.ForbiddenCursor,
    "col-resize": Shape.SplitHCursor, "row-resize": Shape.SplitVCursor, "none": Shape.BlankCursor,
    "copy": Shape.DragCopyCursor, "alias": Shape.DragLinkCursor,
    **dict.fromkeys(("e-resize", "w-resize", "ew-resize"), Shape.SizeHorCursor),
    **dict.fromkeys(("n-resize", "s-resize", "ns-resize"), Shape.SizeVerCursor),
    **dict.fromkeys(("ne-resize", "sw-resize", "nesw-resize"), Shape.SizeBDiagCursor),
    **dict.fromkeys(("nw-resize", "se-resize", "nwse-resize"), Shape.SizeFDiagCursor),
}  # fmt: skip


def modifiers_of(held: Qt.KeyboardModifier) -> int:
    return sum(bit for modifier, bit in _MODIFIERS.items() if held & modifier)


def key_of(event: QKeyEvent) -> Key:
    modifiers, text = modifiers_of(event.modifiers()), event.text()
    if text and text.isprintable() and modifiers & Modifier.CONTROL and modifiers & Modifier.ALT:
        modifiers &= ~(Modifier.CONTROL | Modifier.ALT)  # This is how Windows reports AltGr.
    shortcut = modifiers & (Modifier.CONTROL | Modifier.META) or (modifiers & Modifier.ALT and not _IS_MAC)
    if event.key() in _NAMED:
        name, virtual = _NAMED[event.key()]
        code = f"{name}Left" if name in ("Shift", "Control", "Alt", "Meta") else name
        text = "\r" if name == "Enter" and not shortcut else ""
    else:
        symbol = chr(event.key()) if 0 < event.key() < 0x110000 else ""
        text = text if text >= " " and text != "\x7f" else ""
        name = text or (symbol if modifiers & Modifier.SHIFT else symbol.lower()) or "Dead"
        place = _US_KEYS.get(event.nativeScanCode() - (8 if sys.platform == "linux" else 0), "") if not _IS_MAC else ""
        code = _code_of(place or symbol)[0]
        # Ctrl+С on a Russian layout is still copy, so a letter that is not Latin goes by its place.
        virtual = _code_of(symbol)[1] or _code_of(place)[1]
        text = "" if shortcut else text
    commands = tuple(command for keys, command in _MAC_COMMANDS.items() if _IS_MAC and event.matches(keys))
    keypad = bool(event.modifiers() & QtModifier.KeypadModifier) and not _IS_MAC
    return Key(name, code, virtual, text, modifiers, event.isAutoRepeat(), keypad, commands)


def _code_of(character: str) -> tuple[str, int]:
    if character.isascii() and character.isalnum():
        return f"{'Digit' if character.isdigit() else 'Key'}{character.upper()}", ord(character.upper())
    return _PUNCTUATION.get(character, ("", 0))
