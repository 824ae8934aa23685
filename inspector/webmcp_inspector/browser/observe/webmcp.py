"""The protocol's WebMCP domain, as events."""

import json
import re
from typing import Any

from webmcp_inspector import jsontext
from webmcp_inspector.browser.cdp import Params
from webmcp_inspector.browser.observe.reports import PROBE_URL
from webmcp_inspector.model import events as ev

_MAX_STACK = 12
_BEYOND_LATIN_1 = re.compile("[^\x00-\xff]")
_HINT_NAMES = {
    "readOnly": "readOnlyHint",
    "consequential": "consequentialHint",
    "untrustedContent": "untrustedContentHint",
}


def tool_added(at: float, tool: Params) -> ev.ToolAdded:
    node, stack = tool.get("backendNodeId"), stack_of(tool.get("stackTrace"))
    hints = {_HINT_NAMES.get(key, key): value for key, value in (tool.get("annotations") or {}).items() if value}
    definition = tool["name"], tool["description"], tool.get("inputSchema"), hints
    return ev.ToolAdded(at, tool["frameId"], *definition, "script" if node is None else "form", stack, node)


def tool_responded(at: float, params: Params, message_size: int) -> ev.ToolResponded:
    exception, output = params.get("exception"), params.get("output")
    if isinstance(output, str):
        size, output = len(output), _parsed_if_missed(output)
    else:
        size = message_size if message_size > ev.EXACT_SIZE else len(jsontext.compact(output))
    error = thrown(exception) if exception else None
    is_unexplained = params["status"] == "Error" and error is None
    text = params.get("errorText") or ("The browser gave no reason." if is_unexplained else "")
    return ev.ToolResponded(at, params["invocationId"], params["status"], output, text, error, size)


def _parsed_if_missed(text: str) -> Any:
    """Chromium leaves a result unparsed if all of it is Latin-1 and some is not ASCII, as in {"city": "Zürich"}."""
    if text.isascii() or not text.startswith(("{", "[")) or _BEYOND_LATIN_1.search(text):
        return text
    is_json, value = jsontext.try_parse(text)
    return value if is_json else text


def stack_of(trace: Params | None) -> tuple[ev.Location, ...]:
    frames = trace["callFrames"][:_MAX_STACK] if trace else ()
    own = (frame for frame in frames if frame["url"] != PROBE_URL)
    return tuple(ev.Location(f["url"], f["lineNumber"] + 1, f["columnNumber"] + 1, f["functionName"]) for f in own)


def thrown(remote: Params) -> ev.ErrorDetails:
    text = text_of(remote)
    message, found, _ = text.partition("\n    at ")
    if remote.get("subtype") != "error" or not found:
        return ev.ErrorDetails(text)
    return ev.ErrorDetails(message, "\n".join(line for line in text.split("\n") if PROBE_URL not in line))


def text_of(remote: Params) -> str:
    """Return a JavaScript value as the console would show it before it is expanded."""
    if "value" in remote:
        return remote["value"] if isinstance(remote["value"], str) else json.dumps(remote["value"])
    if remote.get("subtype") != "error" and (preview := remote.get("preview")):
        is_array = remote.get("subtype") == "array"
        parts = [("" if is_array else f"{p['name']}: ") + _member_text(p) for p in preview["properties"]]
        inside = ", ".join([*parts, "…"] if preview["overflow"] else parts)
        return f"[{inside}]" if is_array else f"{{{inside}}}"
    return str(remote.get("description", remote["type"]))


def _member_text(member: Params) -> str:
    return jsontext.compact(member["value"]) if member["type"] == "string" else str(member.get("value", member["type"]))
