"""Files that ship with the inspector: page scripts, the demo shop, lessons, templates and icons."""

from pathlib import Path

FOLDER = Path(__file__).parent
DEMO = FOLDER / "demo"
LESSONS = FOLDER / "lessons"
CHECK_PAGE = FOLDER / "check" / "index.html"
ICON = FOLDER / "icons" / "webmcp-inspector.svg"


def page_script(*names: str, channel: str, url: str) -> str:
    """The named scripts in one private scope, in which CHANNEL is defined."""
    body = "\n".join((FOLDER / "scripts" / f"{name}.js").read_text(encoding="utf-8") for name in names)
    return f'(() => {{\n"use strict";\nconst CHANNEL = "{channel}";\n{body}\n}})();\n//# sourceURL={url}\n'
