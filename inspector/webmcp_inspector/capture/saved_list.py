"""Reads a saved `list --json` as the events that would have led to it."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from webmcp_inspector import jsontext
from webmcp_inspector.errors import BadInput
from webmcp_inspector.model import events as ev


class _Frame(BaseModel):
    url: str
    origin: str = "null"
    tab: int = 1


class _Source(BaseModel):
    url: str
    line: int
    column: int


class _Tool(BaseModel):
    name: str
    title: str | None = None
    description: str | None = None
    inputSchema: Any = None
    annotations: dict[str, Any] | None = None
    kind: ev.ToolKind = "script"
    frame: _Frame | None = None
    source: _Source | None = None
    exposedTo: tuple[str, ...] = ()
    passwordFields: tuple[str, ...] = ()


class _Problem(BaseModel):
    code: str
    message: str


class _Listing(BaseModel):
    url: str = "about:blank"
    tools: list[_Tool]
    problems: list[_Problem] = []


def _read(data: bytes, path: Path) -> _Listing:
    try:
        document = jsontext.parse(data)
        if not jsontext.try_parse(jsontext.compact(document), jsontext.MAX_DEPTH + 5)[0]:
            raise BadInput("It is nested too deeply, or a number is too large.")
        return _Listing.model_validate(document)
    except BadInput as error:
        cause = str(error) if data.strip() else "It is empty."
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}." if first["loc"] else "It is not a JSON object."
    raise BadInput(f"{path} is neither an HTML file, a capture nor a saved list --json. {cause}")


def events_of_saved_list(data: bytes, path: Path) -> list[ev.Event]:
    listing = _read(data, path)
    origins = {tool.frame.url: tool.frame.origin for tool in listing.tools if tool.frame}
    events: list[ev.Event] = [
        ev.TabOpened(0, "top", None),
        ev.Navigated(0, "top", None, listing.url, origins.get(listing.url, "null"), "already there"),
        *(ev.ProblemListed(0, "top", problem.code, problem.message) for problem in listing.problems),
    ]
    # Frames that share an address are told apart only by a name that repeats.
    seen: dict[tuple[str, str, bool], int] = {}
    frames = {(listing.url, 0): "top"}
    for tool in listing.tools:
        url, polyfill = tool.frame.url if tool.frame else listing.url, tool.kind == "polyfill"
        repeat = seen[url, tool.name, polyfill] = seen.get((url, tool.name, polyfill), -1) + 1
        if (frame := frames.get((url, repeat))) is None:
            frame = frames[url, repeat] = str(len(frames))
            events.append(ev.Navigated(0, frame, "top", url, origins.get(url, "null"), "already there"))
        hints = {name: value for name, value in (tool.annotations or {}).items() if value}
        stack = (ev.Location(tool.source.url, tool.source.line, tool.source.column),) if tool.source else ()
        events += [
            ev.ToolAdded(0, frame, tool.name, tool.description or "", tool.inputSchema, hints, tool.kind, stack),
            ev.ToolDetailed(0, frame, tool.name, tool.title or "", polyfill, password_fields=tool.passwordFields),
            *([ev.ToolExposed(0, frame, tool.name, tool.exposedTo)] if tool.exposedTo else []),
        ]
    return events
