"""The protocol's WebMCP domain, as events."""

import json

from webmcp_inspector.browser.cdp import Params
from webmcp_inspector.browser.reports import PROBE_URL
from webmcp_inspector.model import events as ev

_MAX_STACK = 12
_HINT_NAMES = {
    "readOnly": "readOnlyHint",
    "consequential": "consequentialHint",
    "untrustedContent": "untrustedContentHint",
}


def tool_added(at: float, tool: Params) -> ev.ToolAdded:
    node = tool.get("backendNodeId")
    hints = tool.get("annotations")
    return ev.ToolAdded(
        at,
        tool["frameId"],
        tool["name"],
        tool["description"],
        tool.get("inputSchema"),
        {_HINT_NAMES.get(key, key): value for key, value in hints.items() if value} if hints else {},
        "script" if node is None else "form",
        stack_of(tool.get("stackTrace")),
        node,
    )


def tool_responded(at: float, params: Params) -> ev.ToolResponded:
    exception = params.get("exception")
    return ev.ToolResponded(
        at,
        params["invocationId"],
        params["status"],
        params.get("output"),
        params.get("errorText", ""),
        thrown(exception) if exception else None,
    )


def stack_of(trace: Params | None) -> tuple[ev.Location, ...]:
    frames = trace["callFrames"][:_MAX_STACK] if trace else ()
    return tuple(
        ev.Location(frame["url"], frame["lineNumber"] + 1, frame["columnNumber"] + 1, frame["functionName"])
        for frame in frames
        if frame["url"] != PROBE_URL
    )


def thrown(remote: Params) -> ev.Thrown:
    text = text_of(remote)
    message, found, _ = text.partition("\n    at ")
    if remote.get("subtype") != "error" or not found:
        return ev.Thrown(text)
    return ev.Thrown(message, "\n".join(line for line in text.split("\n") if PROBE_URL not in line))


def text_of(remote: Params) -> str:
    """A JavaScript value, as the console would begin to show it."""
    if "value" in remote:
        return remote["value"] if isinstance(remote["value"], str) else json.dumps(remote["value"])
    if remote.get("subtype") != "error" and (preview := remote.get("preview")):
        is_array = remote.get("subtype") == "array"
        parts = [("" if is_array else f"{p['name']}: ") + p.get("value", p["type"]) for p in preview["properties"]]
        inside = ", ".join([*parts, "…"] if preview["overflow"] else parts)
        return f"[{inside}]" if is_array else f"{{{inside}}}"
    return str(remote.get("description", remote["type"]))
