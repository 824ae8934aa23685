"""Finding a tool by the name and frame that a person gave."""

from webmcp_inspector.model.pages import Tool, tool_key
from webmcp_inspector.model.state import State


def matching_tools(state: State, name: str, frame: str | None = None, family: str | None = None) -> list[Tool]:
    """Return the tools of this name, at most one for each frame. A native tool hides a polyfill's.

    `frame` is part of a frame's address, or `#N` for the Nth frame that has the tool.
    `family` limits the search to one tab and its popups.
    """
    found = (d.tools.get(name) or d.tools.get(tool_key(name, True)) for d in state.documents_in_order(family))
    tools = [tool for tool in found if tool]
    if frame is None:
        return tools
    # A whole address wins, or a top frame's could never be told from the longer ones of its iframes.
    exact = [tool for tool in tools if tool.document.url == frame]
    numbered = [tool for number, tool in enumerate(tools, 1) if frame == f"#{number}"]
    return exact or numbered or [tool for tool in tools if frame in tool.document.url]


def lookup_name(tool: Tool) -> str:
    """Return the name that finds this tool: NAME:polyfill for a polyfill's that a native tool hides."""
    return tool.key if tool.name in tool.document.tools else tool.name


def current_registration(state: State, tool: Tool) -> Tool | None:
    """Return the tool if it is still registered, or else its successor after a re-registration or a reload."""
    if tool.removed_at is None:
        return tool
    same_frame = state.documents.get(tool.document.frame)
    documents = [same_frame] if same_frame else list(state.documents_in_order())
    # The same name on another site is another tool.
    candidates = (each.tools.get(tool.key) for each in documents if each.frame_key == tool.document.frame_key)
    return next(filter(None, candidates), None)
