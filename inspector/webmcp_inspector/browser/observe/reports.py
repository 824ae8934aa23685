"""Turns what the page scripts report into events. The probe's part is untrusted and is checked in full."""

import re
from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, StrictBool, StrictInt, TypeAdapter

from webmcp_inspector import jsontext
from webmcp_inspector.model import events as ev

OBSERVER_URL = "webmcp-inspector://observer.js"
PROBE_URL = "webmcp-inspector://probe.js"
POLYFILL_INVOCATION = "polyfill-"
HINTS = ("readOnlyHint", "consequentialHint", "untrustedContentHint", "debugging", "autosubmit")
_STACK_LINE = re.compile(r"^ +at (?:async )?(?:(\S[^()\n]{0,200}) \()?([^\s()]{1,2000}):(\d{1,9}):(\d{1,9})\)?$", re.M)


class _PolyfillTool(BaseModel):
    name: str
    title: str = ""
    description: str
    schema_text: str | None = Field(None, alias="schema")
    annotations: dict[str, Any] = {}


_PROBE_REPORT: TypeAdapter[tuple[Any, ...]] = TypeAdapter(
    Annotated[
        tuple[Literal["started"], StrictInt, str]
        | tuple[Literal["settled"], StrictInt, StrictBool, str, str | None, StrictBool]
        | tuple[Literal["aborted"], StrictInt]
        | tuple[Literal["rejected"], str, str, str, str]
        | tuple[Literal["exposed"], str, list[str]]
        | tuple[Literal["read"], Literal["document", "navigator"], str]
        | tuple[Literal["polyfill-tools"], list[_PolyfillTool]]
        | tuple[Literal["polyfill-toolchange"]]
        | tuple[Literal["polyfill-result"], StrictInt, Literal["Completed", "Canceled", "Error"], str],
        Field(union_mode="left_to_right"),
    ]
)


def page_location(stack: str) -> ev.Location | None:
    """Return the first frame of a stack trace that is in the page's own code."""
    for function, url, line, column in _STACK_LINE.findall(stack[:4000]):
        if url != PROBE_URL:
            return ev.Location(url, int(line), int(column), function)
    return None


class ReportReader:
    """Reads the reports of one frame's isolated world."""

    def __init__(
        self,
        frame: str,
        emit: Callable[[ev.Event], None],
        on_toolchange: Callable[[str], None],
        on_submit: Callable[[str, str], None],
    ) -> None:
        self.frame = frame
        self._emit = emit
        self._on_toolchange, self._on_submit = on_toolchange, on_submit
        # Log time minus page time. The quickest delivery so far is the best estimate, on any pair of clocks.
        self._offset = float("inf")
        self._latest = 0.0
        self._polyfill_tools: dict[str, _PolyfillTool] = {}

    def read(self, payload: str, now: float) -> None:
        sent_at, reports = jsontext.decode(payload)[0]
        self._offset = offset = min(self._offset, now - sent_at)
        frame, emit = self.frame, self._emit
        for kind, page_time, *details in reports:
            # The page's clock is coarse, and the order of its reports must survive a sort by time.
            self._latest = at = max(self._latest + 1e-4, page_time + offset)
            if kind == "probe":
                self._read_probe(at, details[0])
            elif kind == "toolactivated":
                emit(ev.ToolActivatedFired(at, frame, details[0]))
            elif kind == "toolcancel":
                emit(ev.ToolCancelFired(at, frame, details[0]))
            elif kind == "toolchange":
                emit(ev.ToolChangeFired(at, frame, details[0]))
                self._on_toolchange(frame)
            elif kind == "answered":
                self._on_toolchange(frame)
            elif kind == "touched":
                emit(ev.PageTouched(at, frame))
            elif kind == "acted":
                emit(ev.PersonActed(at, frame, *details))
            elif kind == "secret":
                emit(ev.SecretEntered(at, tuple(details[0]), details[1]))
            elif kind == "submit":
                emit(ev.FormSubmitted(at, frame, *details))
            elif kind == "submit-proceeds":
                self._on_submit(frame, details[0])

    def _read_probe(self, at: float, text: str) -> None:
        try:
            kind, *details = _PROBE_REPORT.validator.validate_python(jsontext.decode(text)[0])
        except (ValueError, RecursionError):
            return
        frame, emit = self.frame, self._emit
        match kind:
            case "started":
                emit(ev.HandlerStarted(at, frame, *details))
            case "settled":
                emit(ev.HandlerSettled(at, frame, *details))
            case "aborted":
                emit(ev.HandlerAborted(at, frame, *details))
            case "rejected":
                name, error, message, stack = details
                emit(ev.RegistrationRejected(at, frame, name, error, message, page_location(stack)))
            case "exposed":
                emit(ev.ToolExposed(at, frame, details[0], tuple(details[1])))
            case "read":
                emit(ev.ApiRead(at, frame, details[0], page_location(details[1])))
            case "polyfill-toolchange":
                emit(ev.ToolChangeFired(at, frame, 1))
            case "polyfill-tools":
                self._compare_polyfill_tools(at, {tool.name: tool for tool in details[0]})
            case "polyfill-result":
                self._polyfill_result(at, *details)

    def _compare_polyfill_tools(self, at: float, tools: dict[str, _PolyfillTool]) -> None:
        before, self._polyfill_tools = self._polyfill_tools, tools
        for name, tool in before.items():
            if tools.get(name) != tool:
                self._emit(ev.ToolRemoved(at, self.frame, name, polyfill=True))
        for name, tool in tools.items():
            if before.get(name) != tool:
                schema = jsontext.try_parse(tool.schema_text or "null")[1]
                hints = {hint: True for hint in HINTS if tool.annotations.get(hint) is True}
                self._emit(ev.ToolAdded(at, self.frame, name, tool.description, schema, hints, "polyfill"))
                self._emit(ev.ToolDetailed(at, self.frame, name, tool.title, polyfill=True))

    def _polyfill_result(self, at: float, call: int, status: str, text: str) -> None:
        # The frame is part of the id, so a page can answer only calls to its own polyfill.
        invocation = polyfill_invocation(self.frame, call)
        if status == "Completed":
            is_json, value = jsontext.try_parse(text)
            self._emit(ev.ToolResponded(at, invocation, status, value if is_json else text, size=len(text)))
        else:
            self._emit(ev.ToolResponded(at, invocation, status, error_text=text))


def polyfill_invocation(frame: str, call: int) -> str:
    return f"{POLYFILL_INVOCATION}{frame}-{call}"
