"""The JSON that `list`, `call` and `lint` print."""

from typing import Any

from webmcp_inspector.lint.rules import Finding
from webmcp_inspector.model import Call, State, Tool
from webmcp_inspector.views.effects import effects_of
from webmcp_inspector.views.lifecycle import milestones
from webmcp_inspector.views.problems import problems
from webmcp_inspector.views.remarks import remarks
from webmcp_inspector.views.wording import POLYFILL_NOTE, title

_ALWAYS_STATED = dict.fromkeys(("readOnlyHint", "consequentialHint", "untrustedContentHint", "debugging"), False)


def listing_json(state: State, url: str) -> dict[str, Any]:
    found = [{"code": problem.code, "message": problem.message} for problem in problems(state)]
    return {"url": url, "tools": [tool_json(tool) for tool in state.tools()], "problems": found}


def tool_json(tool: Tool) -> dict[str, Any]:
    source = tool.stack[0] if tool.stack else None
    return {
        "name": tool.name,
        **tool.definition(),
        "annotations": _ALWAYS_STATED | tool.annotations,
        "kind": tool.kind,
        "frame": {"url": tool.document.url, "origin": tool.document.origin, "tab": tool.document.tab.number},
        "source": source and {"url": source.url, "line": source.line, "column": source.column},
        "exposedTo": list(tool.exposed_to),
        "passwordFields": list(tool.password_fields),
        "note": POLYFILL_NOTE if tool.is_polyfill else None,
    }


def call_json(state: State, call: Call) -> dict[str, Any]:
    settled = call.settled
    return {
        "tool": call.name,
        "input": call.input,
        "outcome": call.outcome,
        "output": call.output,
        "error": call.error and call.error._asdict(),
        "reason": call.reason,
        "durationMs": _ms(call.duration),
        "cancel": call.verdict and {"verdict": call.verdict, "afterMs": _ms(call.settled_after_abort)},
        "events": [{"type": each.type, "atMs": _ms(each.at), "text": each.text} for each in milestones(state, call)],
        "handler": settled and {"threw": settled.threw, "type": settled.value_type, "value": settled.preview},
        "notes": [str(remark) for remark in remarks(call)],
        "effects": [{"when": when, "text": title(entry)} for entry, when in effects_of(state.timeline, call)[0]],
    }


def _ms(value: float | None) -> float | None:
    return None if value is None else round(value, 1)


def findings_json(findings: list[Finding]) -> dict[str, Any]:
    keys = ("rule", "severity", "tool", "message", "why", "fix")
    return {"findings": [dict(zip(keys, finding, strict=False)) for finding in findings]}
