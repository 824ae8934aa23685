"""The HTML report: one self-contained page, with no scripts and nothing to load."""

import asyncio
import base64
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from webmcp_inspector import jsontext
from webmcp_inspector.model import Call, ConsoleMessage, Notice, State, ToolChangeGroup, events as ev
from webmcp_inspector.redaction.redactor import Redactor
from webmcp_inspector.storage.files import write_output_file
from webmcp_inspector.views import wording
from webmcp_inspector.views.axis import Axis
from webmcp_inspector.views.effects import effects_of
from webmcp_inspector.views.lifecycle import milestones
from webmcp_inspector.views.notices import notice_text
from webmcp_inspector.views.problems import problems
from webmcp_inspector.views.remarks import remarks
from webmcp_inspector.views.results import image_bytes, images_of, readable
from webmcp_inspector.views.rows import Churn, Filter, Row, fold_into, span_of
from webmcp_inspector.views.tool_changes import change_lines
from webmcp_inspector_resources import FOLDER

MAX_ROWS = 10_000
MAX_VALUE = 50_000
_CHART_WIDTH = 460


class Section(NamedTuple):
    """One part of a report: a masked state, and the result of the walkthrough that led to it, if any."""

    title: str
    state: State
    result: Any = None


def page_of(title: str, sections: Sequence[Section]) -> str:
    return _environment().get_template("report.html").render(title=title, sections=map(_section, sections))


async def export_page(redactor: Redactor, path: Path) -> None:
    state = await redactor.masked_state()
    documents = (entry.document for entry in state.timeline if entry.document)
    title = next((document.tab.title or document.url for document in documents), "An empty capture")[:200]
    write_output_file(path, await asyncio.to_thread(page_of, title, [Section(title, state)]))


@cache
def _environment() -> Environment:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.loader = FileSystemLoader(FOLDER / "templates")
    environment.filters["json"] = lambda value: jsontext.preview(value, MAX_VALUE, indent=2)
    environment.globals.update(wording=wording, remarks=remarks)
    return environment


def _section(section: Section) -> dict[str, Any]:
    state = section.state
    rows: list[Row] = []
    fold_into(rows, Filter().apply(state.timeline), set())
    end = max((span_of(entry, 0)[1] for entry in state.timeline), default=0)
    axis = Axis([span_of(entry, end) for entry in rows[:MAX_ROWS]], 8, _CHART_WIDTH - 8)
    quiet = [entry for entry in state.timeline if not isinstance(entry, Call | ToolChangeGroup | Notice)]
    return {
        **section._asdict(),
        "rows": (_row(state, entry, axis, end) for entry in rows[:MAX_ROWS]),
        "left_out": max(0, len(rows) - MAX_ROWS) + max(0, len(quiet) - MAX_ROWS),
        "ticks": [(100 * x / _CHART_WIDTH, text) for x, text in axis.ticks() if x < _CHART_WIDTH - 40],
        "quiet": [f"{entry.at / 1000:8.2f}  {wording.title(entry)}" for entry in quiet[:MAX_ROWS]],
        "errors": sum(isinstance(entry, ConsoleMessage) and entry.event.level == "uncaught" for entry in quiet),
        "tools": state.tools()[:MAX_ROWS],
        "problems": problems(state),
    }


def _row(state: State, entry: Row, axis: Axis, now: float) -> dict[str, Any]:
    def x(time: float) -> float:
        return round(100 * axis.x(time) / _CHART_WIDTH, 2)

    def bar(kind: str, start: float, end: float) -> tuple[str, float, float]:
        return kind, x(start), round(max(0, x(end) - x(start)), 2)

    start, last = span_of(entry, now)
    row = {"at": entry.at, "title": wording.title(entry)[:500], "call": None, "lines": []}
    if not isinstance(entry, Call):
        parts = entry.groups[:20] if isinstance(entry, Churn) else [entry] if isinstance(entry, ToolChangeGroup) else []
        lines = [line for part in parts for line in change_lines(part)]
        detail = notice_text(entry) if isinstance(entry, Notice) else lines
        return row | {"lines": detail, "marks": [bar("change" if parts else "notice", start, last)]}
    end = last if entry.ended_at is None else entry.ended_at
    marks = [bar("bar", start, end)]
    marks += [bar("ran-on", end, last)] if entry.verdict in ("ran_on", "still_running") else []
    marks += [bar("waiting", since, until or end) for since, until in entry.waits_for_person()]
    moments = {"activated": entry.activated_at, "cancel": entry.cancel_fired_at}
    marks += [bar(kind, at, at) for kind, at in moments.items() if at]
    output = entry.output
    return row | {
        "call": entry,
        "marks": marks,
        "output": output,
        "readable": readable(output),
        "images": list(map(_address, images_of(output))),
        "steps": milestones(state, entry),
        "effects": effects_of(state.timeline, entry)[0],
        "screenshots": [(moment, _address(image_bytes(ev.load_value(jpeg)))) for moment, jpeg in entry.screenshots],
    }


def _address(image: tuple[str, bytes] | None) -> str:
    return f"data:{image[0]};base64,{base64.b64encode(image[1]).decode()}" if image else ""
