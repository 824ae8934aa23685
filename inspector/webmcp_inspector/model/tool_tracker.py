"""Follows the registrations in each document, and groups them into timeline entries."""

from webmcp_inspector.model import events as ev
from webmcp_inspector.model.pages import Document, RemovalReason, Tool, UnloadReason, tool_key
from webmcp_inspector.model.timeline import GROUPING_MS, Activity, Notice, Timeline, ToolChange, ToolChangeGroup

# A page that fails to register in a loop must not grow the list of problems without end.
_MAX_REJECTIONS = 200


class ToolTracker:
    """The reducer for tool events. `State` calls the method that is named after each event."""

    def __init__(self, timeline: Timeline) -> None:
        # Every registration so far, oldest first.
        self.history: list[Tool] = []
        self.toolchanges: list[ev.ToolChangeFired] = []
        self._timeline = timeline
        self._latest_groups: dict[str, ToolChangeGroup] = {}

    def drop_history(self, current: list[Tool]) -> None:
        self.history[:] = current
        self.toolchanges.clear()
        self._latest_groups.clear()
        for tool in current:
            tool.replaces = None

    def document_unloaded(self, document: Document, reason: UnloadReason, at: float) -> int:
        """Remove the document's tools, and return how many there were."""
        self._latest_groups.pop(document.frame, None)
        count = len(document.tools)
        for tool in document.tools.values():
            self._mark_removed(tool, at, reason)
        document.tools.clear()
        return count

    def added(self, document: Document, event: ev.ToolAdded) -> None:
        definition = event.name, event.description, event.schema, event.annotations, event.kind
        tool = Tool(document, *definition, event.stack, event.at, self._timeline.sequence)
        key = tool.key
        if listed := document.tools.get(key):
            self._mark_removed(listed, event.at, "replaced")
        previous = listed or document.removed_tools.pop(key, None)
        change = self._change(document, event, key, listed)
        change.after = document.tools[key] = tool
        change.registrations += 1
        self.history.append(tool)
        document.first_tools.setdefault(tool.kind, tool)
        if previous and event.at - (previous.removed_at or 0) <= GROUPING_MS:
            # The new details arrive a moment later. Until then the old ones are the best guess.
            tool.title, tool.password_fields = previous.title, previous.password_fields
            tool.replaces, previous.removal_reason = change.before, "replaced"

    def removed(self, document: Document, event: ev.ToolRemoved) -> None:
        key = tool_key(event.name, event.polyfill)
        if tool := document.tools.pop(key, None):
            self._mark_removed(tool, event.at, "unregistered")
            document.removed_tools[key] = tool
            self._change(document, event, key, tool).after = None

    def _mark_removed(self, tool: Tool, at: float, reason: RemovalReason) -> None:
        tool.removed_at, tool.removed_sequence, tool.removal_reason = at, self._timeline.sequence, reason

    def _change(
        self, document: Document, event: ev.ToolAdded | ev.ToolRemoved, key: str, before: Tool | None
    ) -> ToolChange:
        """Add the event to the document's latest group or to a new one, and return the tool's change there."""
        group = self._latest_groups.get(document.frame)
        if group is None or event.at - group.last_at > GROUPING_MS or not self._can_extend(group, key):
            group = self._latest_groups[document.frame] = ToolChangeGroup(event.at, document, event.at)
            self._timeline.add(group)
        group.last_at = event.at
        group.events.append(event)
        if (change := group.changes.get(key)) is None:
            change = group.changes[key] = ToolChange(event.name, before, None)
        return change

    def _can_extend(self, group: ToolChangeGroup, key: str) -> bool:
        """A change after a call or a navigation starts a new group, unless it completes a replacement."""
        if self._timeline[-1] is group:
            return True
        change = group.changes.get(key)
        recent = (each for each in self._timeline[:-50:-1] if not isinstance(each, Activity))
        return isinstance(next(recent, None), ToolChangeGroup) or (change is not None and change.after is None)

    def detailed(self, document: Document, event: ev.ToolDetailed) -> None:
        if tool := document.tools.get(tool_key(event.name, event.polyfill)):
            tool.title, tool.password_fields = event.title, event.password_fields
            tool.schema_too_deep = event.schema_too_deep
            if tool.schema is None:
                tool.schema = event.schema

    def exposed(self, document: Document, event: ev.ToolExposed) -> None:
        if tool := document.tools.get(event.tool):
            tool.exposed_to = event.origins

    def toolchange_fired(self, document: Document, event: ev.ToolChangeFired) -> None:
        # It also fires in frames that can only see the tool. Those have no group to count it in.
        group = self._latest_groups.get(document.frame)
        if group and group.toolchange_count < len(group.events) and event.at - group.last_at < 8 * GROUPING_MS:
            group.toolchange_count += event.count
            group.events.append(event)
        self.toolchanges.append(event)

    def rejected(self, document: Document, event: ev.RegistrationRejected) -> None:
        key = (event.tool, event.message)
        if key not in document.rejections and len(document.rejections) < _MAX_REJECTIONS:
            document.rejections[key] = event
            self._timeline.add(Notice(event.at, event, document))
