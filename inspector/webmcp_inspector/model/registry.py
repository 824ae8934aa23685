"""Follows the registrations in each document, and groups them into rows of changes."""

from webmcp_inspector.model import events as ev
from webmcp_inspector.model.entries import AT_ONCE_MS, Change, Entry, Message, Notice, Request, ToolChanges
from webmcp_inspector.model.pages import Document, Tool, slot_of

# A page that fails to register in a loop must not grow the list of problems without end.
_MAX_REJECTIONS = 200
_REPLACED = "registered anew"
_REMOVALS = {"script": "its signal aborted", "form": "its form changed or left", "polyfill": "the page removed it"}


class Registry:
    def __init__(self, timeline: list[Entry]) -> None:
        # Every registration that there has been, oldest first.
        self.history: list[Tool] = []
        self.toolchanges: list[ev.ToolChangeFired] = []
        self._timeline = timeline
        self._latest_changes: dict[str, ToolChanges] = {}

    def forget_all_but(self, standing: list[Tool]) -> None:
        self.history[:] = standing
        self.toolchanges.clear()
        self._latest_changes.clear()
        for tool in standing:
            tool.replaces = None

    def document_left(self, document: Document, reason: str, at: float) -> int:
        """Returns how many tools left with it."""
        self._latest_changes.pop(document.frame, None)
        count = len(document.tools)
        for tool in document.tools.values():
            tool.leave(at, reason)
        document.tools.clear()
        return count

    def added(self, document: Document, event: ev.ToolAdded) -> None:
        slot = slot_of(event.name, event.kind == "polyfill")
        tool = Tool(
            document,
            event.name,
            event.description,
            event.schema,
            event.annotations,
            event.kind,
            event.stack,
            event.node,
            event.at,
        )
        document.has_polyfill |= event.kind == "polyfill"
        if listed := document.tools.get(slot):
            listed.leave(event.at, _REPLACED)
        former = listed or document.former_tools.pop(slot, None)
        change = self._change(document, event, slot, event.name, listed)
        change.after = document.tools[slot] = tool
        change.registrations += 1
        self.history.append(tool)
        document.first_tool = document.first_tool or tool
        if former and event.at - (former.removed_at or 0) <= AT_ONCE_MS:
            # These arrive a moment later; until then the old ones are the best guess.
            tool.title, tool.password_fields = former.title, former.password_fields
            tool.replaces, former.left_because = change.before, _REPLACED

    def removed(self, document: Document, event: ev.ToolRemoved) -> None:
        slot = slot_of(event.name, event.polyfill)
        if tool := document.tools.pop(slot, None):
            tool.leave(event.at, _REMOVALS[tool.kind])
            document.former_tools[slot] = tool
            self._change(document, event, slot, event.name, tool).after = None

    def _change(self, document: Document, event: ev.Event, slot: str, name: str, before: Tool | None) -> Change:
        entry = self._latest_changes.get(document.frame)
        if entry is None or event.at - entry.last_at > AT_ONCE_MS or not self._only_changes_since(entry, slot):
            entry = self._latest_changes[document.frame] = ToolChanges(event.at, document, event.at)
            self._timeline.append(entry)
        entry.last_at = event.at
        entry.raw.append(event)
        if (change := entry.changes.get(slot)) is None:
            change = entry.changes[slot] = Change(name, before, None)
        return change

    def _only_changes_since(self, entry: ToolChanges, slot: str) -> bool:
        """A change that follows a call or a route gets a row after it, unless it completes a replacement."""
        if self._timeline[-1] is entry:
            return True
        begun = entry.changes.get(slot)
        rows = (row for row in self._timeline[:-50:-1] if not isinstance(row, Message | Request))
        return isinstance(next(rows, None), ToolChanges) or (begun is not None and begun.after is None)

    def detailed(self, document: Document, event: ev.ToolDetailed) -> None:
        if tool := document.tools.get(slot_of(event.name, event.polyfill)):
            tool.title, tool.password_fields = event.title, event.password_fields
            tool.schema_too_deep = event.schema_too_deep
            if tool.schema is None:
                tool.schema = event.schema

    def exposed(self, document: Document, event: ev.ToolExposed) -> None:
        if tool := document.tools.get(event.tool):
            tool.exposed_to = event.origins

    def toolchange_fired(self, document: Document, event: ev.ToolChangeFired) -> None:
        # It also fires in frames that merely see the tool; those have no change of their own to mark.
        entry = self._latest_changes.get(document.frame)
        if entry and entry.fired < len(entry.raw) and event.at - entry.last_at < 8 * AT_ONCE_MS:
            entry.fired += event.count
            entry.raw.append(event)
        self.toolchanges.append(event)

    def rejected(self, document: Document, event: ev.RegistrationRejected) -> None:
        key = (event.tool, event.message)
        if key not in document.rejections and len(document.rejections) < _MAX_REJECTIONS:
            document.rejections[key] = event
            where = f"\nAt {event.location}" if event.location else ""
            text, detail = f"Registration rejected: {event.tool}", f"{event.error}: {event.message}{where}"
            self._timeline.append(Notice(event.at, "fault", text, detail, document))
