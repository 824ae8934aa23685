"""A sequence of arrows as SVG and as Mermaid."""

import re
import textwrap
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from webmcp_inspector.report.sequence import PARTIES, Arrow
from webmcp_inspector.views import wording
from webmcp_inspector.views.safe_text import one_line

TOP, ROW = 56, 44
_WIDTH, _BARE_WIDTH = 980, 650
_LEFT, _GAP, _SENTENCES = 105, 160, 620


class Colours(NamedTuple):
    """The palette of a diagram. The defaults suit print."""

    paper: str = "#ffffff"
    text: str = "#1b2130"
    muted: str = "#626d83"
    line: str = "#d3d8e0"
    accent: str = "#2a5bdb"
    soft: str = "#e8eefe"
    font: str = "Inter, Helvetica, Arial, sans-serif"


_PRINT_COLOURS = Colours()


def svg_of(
    arrows: list[Arrow], colours: Colours = _PRINT_COLOURS, current: int | None = None, *, sentences: bool = True
) -> str:
    """Return the diagram. With `current`, that arrow stands out, and those after it are not drawn yet."""
    width, height = _WIDTH if sentences else _BARE_WIDTH, TOP + ROW * len(arrows) + 8
    size = {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}
    root = Element("svg", size | {"xmlns": "http://www.w3.org/2000/svg", "font-family": colours.font})

    def add(tag: str, text: str | None = None, **attributes: object) -> None:
        SubElement(root, tag, {name.replace("_", "-"): str(value) for name, value in attributes.items()}).text = text

    add("rect", width=width, height=height, fill=colours.paper)
    if current is not None:
        add("rect", y=TOP + ROW * current, width=width, height=ROW, rx=6, fill=colours.soft)
    places = {party: _LEFT + _GAP * index for index, party in enumerate(PARTIES)}
    for party, x in places.items():
        add("path", d=f"M{x} 40V{height}", stroke=colours.line, stroke_width=2)
        add("rect", x=x - 46, y=8, width=92, height=32, rx=8, fill=colours.soft)
        add("text", party, x=x, y=29, text_anchor="middle", font_size=15, font_weight=600, fill=colours.text)
    for index, arrow in enumerate(arrows if current is None else arrows[: current + 1]):
        start, end, y = places[arrow.sender], places[arrow.receiver], TOP + ROW * index + 30
        back, ink = (-1 if end > start else 1), colours.accent if index == current else colours.text
        dashes = {"stroke_dasharray": "5 4"} if arrow.lost else {}
        add("path", d=f"M{start} {y}H{end + 8 * back}", stroke=ink, stroke_width=1.6, **dashes)
        if arrow.lost:
            add("path", d=f"M{end + 5 * back} {y - 5}l{10 * back} 10m0 -10l{-10 * back} 10", stroke=ink, stroke_width=2)
        else:
            add("path", d=f"M{end} {y}l{11 * back} -5v10z", fill=ink)
        label = one_line(arrow.label, 24)
        add("text", label, x=(start + end) / 2, y=y - 8, text_anchor="middle", font_size=13, fill=ink)
        add("text", wording.duration(arrow.at), x=8, y=y + 4, font_size=12, fill=colours.muted)
        lines = textwrap.wrap(one_line(arrow.sentence, 300), 50, max_lines=3, placeholder="…")
        for number, line in enumerate(lines if sentences else ()):
            add("text", line, x=_SENTENCES, y=y - 4 + 14 * number - 7 * (len(lines) - 1), font_size=13, fill=ink)
    return tostring(root, encoding="unicode") + "\n"


def mermaid_of(arrows: list[Arrow]) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[^\w .,'()-]", lambda found: f"#{ord(found[0])};", one_line(text, 300))

    lines = ["sequenceDiagram", *(f"    {'actor' if each == 'Person' else 'participant'} {each}" for each in PARTIES)]
    for arrow in arrows:
        lines.append(f"    {arrow.sender}{'--x' if arrow.lost else '->>'}{arrow.receiver}: {escaped(arrow.label)}")
        lines.append(f"    Note over {PARTIES[0]},{PARTIES[-1]}: {escaped(arrow.sentence)}")
    return "\n".join(lines) + "\n"
