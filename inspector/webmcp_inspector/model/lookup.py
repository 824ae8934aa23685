"""Finding a tool by the name and frame that a person gave."""

from webmcp_inspector.errors import BadInput, did_you_mean
from webmcp_inspector.model.pages import Tool, slot_of
from webmcp_inspector.model.problems import problems
from webmcp_inspector.model.state import State

_MAX_NAMES = 20


def matching_tools(state: State, name: str, frame: str | None) -> list[Tool]:
    """At most one a frame: a native tool goes before a polyfill's of the same name.

    `frame` is part of a frame's address, or `#N` for the Nth frame that has the tool.
    """
    found = (d.tools.get(name) or d.tools.get(slot_of(name, True)) for d in state.documents_in_order())
    tools = [tool for tool in found if tool]
    if frame is None:
        return tools
    # A whole address wins, or a top frame's could never be told from the longer ones of its iframes.
    exact = [tool for tool in tools if tool.document.url == frame]
    numbered = [tool for number, tool in enumerate(tools, 1) if frame == f"#{number}"]
    return exact or numbered or [tool for tool in tools if frame in tool.document.url]


def name_for(tool: Tool) -> str:
    """What finds this tool. A polyfill's is NAME:polyfill where its frame has a native one of that name."""
    return tool.slot if tool.name in tool.document.tools else tool.name


def only_choice(tools: list[Tool], frame: str | None) -> Tool:
    if len(tools) == 1:
        return tools[0]
    urls = [tool.document.url for tool in tools]
    alike = len(set(urls)) < len(urls)
    choices = "".join(f"\n  {f'#{number}  ' if alike and not frame else ''}{url}" for number, url in enumerate(urls, 1))
    by_number = ", or its number among all the frames that have the tool, as in --frame '#2'" if alike else ""
    raise BadInput(
        f"{len(tools)} frames have a tool named {tools[0].name}. "
        f"Choose one with --frame and part of its address{by_number}:{choices}"
    )


def explain_missing(state: State, name: str, frame: str | None) -> str:
    if frame is not None and (elsewhere := matching_tools(state, name, None)):
        choices = "".join(f"\n  {tool.document.url}" for tool in elsewhere)
        return f"No frame with “{frame}” in its address has a tool named {name}. These frames do:{choices}"
    names = list(dict.fromkeys(tool.name for tool in state.tools()))
    lines = [f"The page has no tool named {name}.{did_you_mean(name, names)}"]
    if names:
        lines.append(f"It has: {', '.join(names[:_MAX_NAMES])}{', …' if len(names) > _MAX_NAMES else ''}")
    return "\n".join(lines + [problem.message for problem in problems(state)])


def successor(state: State, tool: Tool) -> Tool | None:
    """The tool itself; or, after a re-registration or a reload, the same tool in the same place."""
    if tool.removed_at is None:
        return tool
    same_frame = state.documents.get(tool.document.frame)
    places = [same_frame] if same_frame else list(state.documents_in_order())
    # The same name on another site is another tool.
    heirs = (each.tools.get(tool.slot) for each in places if each.place_key == tool.document.place_key)
    return next(filter(None, heirs), None)
