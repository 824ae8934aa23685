"""Colours, fonts and icons. Painted widgets read `tokens()`; the rest get a palette and one style sheet."""

import json
from dataclasses import asdict, dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from webmcp_inspector_resources import FOLDER

Tone = Literal["neutral", "info", "good", "warn", "bad", "change"]


@dataclass(frozen=True)
class Tokens:
    """The named colours of one theme."""

    surface: str
    chrome: str
    border: str
    line: str
    text: str
    muted: str
    accent: str
    accent_fill: str
    selection: str
    neutral: str
    neutral_soft: str
    info: str
    info_soft: str
    good: str
    good_soft: str
    warn: str
    warn_soft: str
    bad: str
    bad_soft: str
    change: str
    change_soft: str

    def ink(self, tone: Tone) -> QColor:
        return QColor(getattr(self, tone))

    def fill(self, tone: Tone) -> QColor:
        return QColor(getattr(self, f"{tone}_soft"))


LIGHT = Tokens(
    surface="#ffffff", chrome="#f5f6f8", border="#d3d8e0", line="#e9ebf0", text="#1b2130", muted="#626d83",
    accent="#2a5bdb", accent_fill="#2f5fe3", selection="#e8eefe",
    neutral="#525c70", neutral_soft="#eceef2", info="#2450c4", info_soft="#dfe8fd",
    good="#17733b", good_soft="#def4e5", warn="#875400", warn_soft="#fdefd0",
    bad="#b8261d", bad_soft="#fde3e0", change="#6a3fe0", change_soft="#ece5fe",
)  # fmt: skip
DARK = Tokens(
    surface="#191c23", chrome="#21252e", border="#3a4150", line="#292e39", text="#e5e8ef", muted="#98a2b6",
    accent="#85a6ff", accent_fill="#3565e8", selection="#242f4c",
    neutral="#b3bbcb", neutral_soft="#2f3542", info="#9db8ff", info_soft="#263760",
    good="#72d597", good_soft="#1b3a29", warn="#f2c165", warn_soft="#41341a",
    bad="#ff958c", bad_soft="#4a2524", change="#b9a0ff", change_soft="#352b5a",
)  # fmt: skip
# One grey that reads on both themes, so that icons need no redrawing.
_ICON_COLOUR = "#78839a"

_current = LIGHT
_magnification = 1.0


def tokens() -> Tokens:
    return _current


def magnification() -> float:
    return _magnification


def magnify(factor: float) -> None:
    global _magnification
    _magnification = factor


def apply_theme(app: QApplication, choice: str) -> None:
    global _current
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    _current = t = DARK if choice == "dark" or (choice == "system" and system_is_dark) else LIGHT
    role, palette = QPalette.ColorRole, QPalette(QColor(t.chrome), QColor(t.surface))
    for colour, roles in {
        t.surface: (role.Window, role.Base, role.Button),
        t.chrome: (role.AlternateBase, role.ToolTipBase),
        t.text: (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        t.muted: (role.PlaceholderText,),
        t.accent: (role.Link,),
        t.accent_fill: (role.Highlight, role.Accent),
        "#fff": (role.HighlightedText,),
    }.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(t.muted))
    if not app.styleSheet():
        app.setStyle("Fusion")
        app.setFont(font())
    app.setPalette(palette)
    sheet = Template((FOLDER / "theme.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(sheet.substitute(asdict(t), icons=(FOLDER / "icons").as_posix()))


@cache
def font(size: int = 13, *, mono: bool = False, bold: bool = False) -> QFont:
    kind = QFontDatabase.SystemFont.FixedFont if mono else QFontDatabase.SystemFont.GeneralFont
    chosen = QFont(QFontDatabase.systemFont(kind))
    preferred = ("Cascadia Mono", "Consolas", "Menlo", "DejaVu Sans Mono") if mono else ("Inter",)
    if installed := [family for family in preferred if QFontDatabase.hasFamily(family)]:
        chosen.setFamily(installed[0])
    chosen.setPixelSize(size)
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return chosen


@cache
def _codicons() -> tuple[str, dict[str, str]]:
    # Importing qtawesome would load all its fonts at start-up; only this one is used.
    package = find_spec("qtawesome")
    assert package and package.origin
    fonts = Path(package.origin).parent / "fonts"
    font_id = QFontDatabase.addApplicationFont(str(next(fonts.glob("codicon*.ttf"))))
    return QFontDatabase.applicationFontFamilies(font_id)[0], json.loads(next(fonts.glob("codicon*.json")).read_bytes())


@cache
def icon(name: str, colour: str = _ICON_COLOUR) -> QIcon:
    family, codes = _codicons()
    result = QIcon()
    for size in (16, 32):
        pixmap, glyphs = QPixmap(size, size), QFont(family)
        pixmap.fill(Qt.GlobalColor.transparent)
        glyphs.setPixelSize(size)
        with QPainter(pixmap) as painter:
            painter.setFont(glyphs)
            painter.setPen(QColor(colour))
            painter.drawText(pixmap.rect(), Qt.AlignmentFlag.AlignCenter, chr(int(codes[name], 16)))
        result.addPixmap(pixmap)
    return result
