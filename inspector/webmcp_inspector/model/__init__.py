"""Events, the log, and the state that follows from them. Other packages import the central types from here."""

from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.log import Log
from webmcp_inspector.model.pages import Document, Tab, Tool
from webmcp_inspector.model.state import State
from webmcp_inspector.model.timeline import ConsoleMessage, Entry, NetworkRequest, Notice, ToolChangeGroup

__all__ = ["Call", "Document", "Log", "State", "Tab", "Tool"]
__all__ += ["ConsoleMessage", "Entry", "NetworkRequest", "Notice", "ToolChangeGroup"]
