"""The wrappers that libraries put around results and errors."""

import math
from typing import Any

from webmcp_inspector import jsontext

# Angular 22.0's Signal Forms report a failure as plain MCP text that starts with this.
_ANGULAR_FAILURE = "Form submission failed:"
_MAX_MESSAGE = 500
# An error envelope is small. Parsing a huge text to look for one would stall the window.
_MAX_INNER_JSON = 200_000


def texts_of(output: Any) -> list[str]:
    """The text blocks of an MCP result."""
    content = output.get("content") if isinstance(output, dict) else None
    if not isinstance(content, list):
        return []
    return [b["text"] for b in content if isinstance(b, dict) and isinstance(b.get("text"), str)]


def unwrap(output: Any, max_inner: float = math.inf) -> Any:
    """What an MCP result holds, or else the output itself."""
    if not isinstance(output, dict) or not isinstance(output.get("content"), list):
        return output
    if "structuredContent" in output:
        return output["structuredContent"]
    texts = texts_of(output)
    if len(texts) != 1 or len(output["content"]) != 1:
        return output
    if len(texts[0]) <= max_inner and texts[0].lstrip().startswith(("{", "[")):
        is_json, inner = jsontext.try_parse(texts[0])
        return inner if is_json else texts[0]
    return texts[0]


def returned_error(output: Any) -> str | None:
    """The message of a result that says it failed; None for any other result."""
    if not isinstance(output, dict):
        return None
    inner = unwrap(output, _MAX_INNER_JSON)
    if output.get("isError") is True:
        return _cut("\n".join(texts_of(output)) or _message(output))
    if isinstance(inner, str) and inner.startswith(_ANGULAR_FAILURE):
        return _cut(inner)
    if _says_failed(output):
        return _message(output)
    if inner is not output and isinstance(inner, dict) and _says_failed(inner):
        return _message(inner)
    return None


def _cut(message: str) -> str:
    return message if len(message) <= _MAX_MESSAGE else message[:_MAX_MESSAGE] + "…"


def _says_failed(value: dict[str, Any]) -> bool:
    is_flagged = value.get("isError") is True or value.get("ok") is False or value.get("success") is False
    # JSON turns an Error into an empty object.
    has_error = bool(value.get("error")) or value == {"error": {}}
    return is_flagged or has_error or value.get("status") in ("error", "refused")


def _message(value: dict[str, Any]) -> str:
    for key in ("error", "errors", "message", "reason"):
        detail = value.get(key)
        if isinstance(detail, dict) and isinstance(detail.get("message"), str):
            detail = detail["message"]
        if detail and detail is not True:
            return _cut(detail) if isinstance(detail, str) else jsontext.preview(detail, _MAX_MESSAGE)
    return jsontext.preview(value, _MAX_MESSAGE)
