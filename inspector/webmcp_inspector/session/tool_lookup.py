"""Waiting for a tool that a person named, and explaining why there is none or more than one."""

from webmcp_inspector.errors import BadInput, BrowserError, PageCheckFailed, did_you_mean
from webmcp_inspector.model import Tool
from webmcp_inspector.model.lookup import matching_tools
from webmcp_inspector.session.base import Session
from webmcp_inspector.views.problems import problems

_MAX_NAMES = 20


async def wait_for_tool(session: Session, name: str, frame: str | None, timeout: float) -> Tool:
    """Only the current tab, the tab that opened it and their popups are searched."""

    def found() -> list[Tool]:
        return matching_tools(session.state, name, frame, session.family)

    def no_tool_can_appear() -> bool:
        return all(page is None or page.crashed or page.lacks_webmcp for page in (session.main_document, session.top))

    await session.until(lambda: found() or no_tool_can_appear(), timeout)
    if len(tools := found()) > 1:
        raise BadInput(_explain_ambiguous(tools, frame))
    if not tools:
        page = session.main_document
        error = BrowserError if page is None or page.lacks_webmcp else PageCheckFailed
        raise error(_explain_missing(session, name, frame))
    return tools[0]


def _explain_ambiguous(tools: list[Tool], frame: str | None) -> str:
    urls = [tool.document.url for tool in tools]
    alike = len(set(urls)) < len(urls)
    choices = "".join(f"\n  {f'#{number}  ' if alike and not frame else ''}{url}" for number, url in enumerate(urls, 1))
    by_number = ", or its number among all the frames that have the tool, as in --frame '#2'" if alike else ""
    advice = f"Choose one with --frame and part of its address{by_number}:{choices}"
    return f"{len(tools)} frames have a tool named {tools[0].name}. {advice}"


def _explain_missing(session: Session, name: str, frame: str | None) -> str:
    state, family = session.state, session.family
    if frame is not None and (elsewhere := matching_tools(state, name, None, family)):
        choices = "".join(f"\n  {tool.document.url}" for tool in elsewhere)
        return f"No frame with “{frame}” in its address has a tool named {name}. These frames do:{choices}"
    names = list(dict.fromkeys(tool.name for tool in state.tools() if tool.document.tab.family == family))
    lines = [f"The page has no tool named {name}.{did_you_mean(name, names)}"]
    if names:
        lines.append(f"It has: {', '.join(names[:_MAX_NAMES])}{', …' if len(names) > _MAX_NAMES else ''}")
    return "\n".join(lines + [problem.message for problem in problems(state)])
