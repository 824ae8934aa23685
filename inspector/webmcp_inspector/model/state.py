"""Tabs, tools, calls and the timeline, derived from the log one event at a time."""

from collections.abc import Callable, Iterator
from typing import Any

from webmcp_inspector.model import events as ev
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.effects import EffectTracker
from webmcp_inspector.model.entries import AT_ONCE_MS, Change, Entry, Message, Notice, NoticeKind, Request, ToolChanges
from webmcp_inspector.model.pages import Document, Tab, Tool, slot_of
from webmcp_inspector.model.tracker import CallTracker

# A page that fails to register in a loop must not grow the list of problems without end.
_MAX_REJECTIONS = 200
REPLACED = "registered anew"
_REMOVALS = {"script": "its signal aborted", "form": "its form changed or left", "polyfill": "the page removed it"}
_UNSETTLING = frozenset((ev.ToolAdded, ev.ToolRemoved, ev.Navigated, ev.FrameRemoved, ev.TabOpened, ev.TabLoading))


class State:
    def __init__(self) -> None:
        self.product = ""
        self.probe = False
        self.browser_gone = False
        self.tabs: dict[str, Tab] = {}
        self.documents: dict[str, Document] = {}
        self.timeline: list[Entry] = []
        self.toolchanges: list[ev.ToolChangeFired] = []
        # Every registration that there has been, oldest first.
        self.history: list[Tool] = []
        # The limits that were reached, as told to the person.
        self.limits: list[str] = []
        # Counts up each time that the past is forgotten.
        self.part = 0
        # Counts up whenever tabs, documents, tools or problems change, so that views can skip work.
        self.surface_version = 0
        self.last_change_at = 0.0
        self._tabs_opened = 0
        self._latest_changes: dict[str, ToolChanges] = {}
        self._tracker = tracker = CallTracker(self.documents, self.timeline)
        effects = EffectTracker(self.documents, self.timeline)
        self.calls = tracker.calls
        self.numbered_calls, self.invocations = tracker.numbered, tracker.by_invocation
        self.handler_runs = tracker.runs
        self.open_calls = tracker.open.keys()
        self.awaits_page_events = tracker.awaits_page_events
        self._story_handlers: dict[type, Callable[[Any], None]] = {
            ev.CallsCounted: tracker.counted,
            ev.CallRequested: tracker.requested,
            ev.CallAccepted: tracker.accepted,
            ev.CallRefused: tracker.refused,
            ev.CallAbandoned: tracker.abandoned,
            ev.ToolInvoked: tracker.invoked,
            ev.ToolResponded: tracker.responded,
            ev.ToolActivatedFired: self._activated,
            ev.ToolCancelFired: self._cancel_fired,
            ev.FormSubmitted: tracker.form_submitted,
            ev.CancelRequested: tracker.cancel_requested,
            ev.CancelStalled: tracker.cancel_stalled,
            ev.ScriptStopped: tracker.script_stopped,
            ev.DocumentParsed: tracker.document_parsed,
            ev.HandlerStarted: tracker.handler_started,
            ev.HandlerAborted: tracker.handler_aborted,
            ev.HandlerSettled: tracker.handler_settled,
            ev.Pictured: tracker.pictured,
            ev.ConsoleLogged: effects.logged,
            ev.RequestStarted: effects.request_started,
            ev.RequestEnded: effects.request_ended,
            ev.PageTouched: self._touched,
            ev.NoteAdded: self._note_added,
            ev.LimitReached: self._limit_reached,
            ev.SecretEntered: lambda _: None,
            ev.PersonActed: lambda _: None,
        }
        self._browser_handlers: dict[type, Callable[[Any], None]] = {
            ev.BrowserStarted: self._browser_started,
            ev.BrowserGone: self._browser_gone,
            ev.TabOpened: self._tab_opened,
            ev.Navigated: self._navigated,
        }
        self._tab_handlers: dict[type, Callable[[Tab, Any], None]] = {
            ev.TabRetitled: lambda tab, event: setattr(tab, "title", event.title),
            ev.TabLoading: self._tab_loading,
            ev.TabClosed: self._tab_closed,
            ev.DialogOpened: self._dialog_opened,
            ev.DialogClosed: self._dialog_closed,
        }
        self._document_handlers: dict[type, Callable[[Document, Any], None]] = {
            ev.RouteChanged: self._route_changed,
            ev.FrameRemoved: self._frame_removed,
            ev.Crashed: self._crashed,
            ev.DocumentChecked: self._checked,
            ev.ToolAdded: self._tool_added,
            ev.ToolRemoved: self._tool_removed,
            ev.ToolDetailed: self._tool_detailed,
            ev.ToolExposed: self._tool_exposed,
            ev.ToolChangeFired: self._toolchange_fired,
            ev.RegistrationRejected: self._rejected,
            ev.ProblemListed: lambda document, event: document.listed_problems.append(event),
            ev.FormIssueFound: lambda document, event: document.form_issues.add(event.issue),
            ev.ApiRead: lambda document, event: document.api_reads.update({event.holder: event}),
        }

    def apply(self, event: Any) -> None:
        kind = type(event)
        if handle := self._story_handlers.get(kind):
            handle(event)
            return
        self.surface_version += 1
        if kind in _UNSETTLING:
            self.last_change_at = event.at
        if handle_in_document := self._document_handlers.get(kind):
            if document := self.documents.get(event.frame):
                handle_in_document(document, event)
        elif handle_in_tab := self._tab_handlers.get(kind):
            if tab := self.tabs.get(event.tab):
                handle_in_tab(tab, event)
        else:
            self._browser_handlers[kind](event)

    @property
    def calls_begun(self) -> int:
        return self._tracker.next_number

    def forget_past(self) -> None:
        """Keep only what still stands: tabs, documents, tools and open calls."""
        self.part += 1
        self._tracker.forget_ended()
        self.history[:] = self.tools()
        self.toolchanges.clear()
        self._latest_changes.clear()
        for document in self.documents.values():
            document.former_tools.clear()
        for tool in self.history:
            tool.replaces = None

    def documents_in_order(self) -> Iterator[Document]:
        for tab in self.tabs:
            if top := self.documents.get(tab):
                yield from top.with_descendants()

    def tools(self) -> list[Tool]:
        """By tab, then by frame, then by name."""
        return [document.tools[slot] for document in self.documents_in_order() for slot in sorted(document.tools)]

    def tools_at(self, moment: float) -> list[Tool]:
        """By frame, then by name."""
        tools = [tool for tool in self.history if tool.existed_at(moment)]
        order = {document: index for index, document in enumerate(dict.fromkeys(tool.document for tool in tools))}
        return sorted(tools, key=lambda tool: (order[tool.document], tool.slot))

    # Tabs and documents

    def _browser_started(self, event: ev.BrowserStarted) -> None:
        self.product, self.probe, self.browser_gone = event.product, event.probe, False

    def _browser_gone(self, event: ev.BrowserGone) -> None:
        self.browser_gone = True
        self._notice(event, "fault", "The browser ended")
        self._drop(list(self.documents.values()), "browser closed", event.at)
        self.tabs.clear()

    def _tab_opened(self, event: ev.TabOpened) -> None:
        self._tabs_opened += 1
        self.tabs[event.tab] = Tab(event.tab, self._tabs_opened, event.opener)

    def _tab_loading(self, tab: Tab, event: ev.TabLoading) -> None:
        tab.loading = event.loading
        if not event.loading and (top := self.documents.get(tab.id)) and top.loaded_at is None:
            top.loaded_at = event.at

    def _tab_closed(self, tab: Tab, event: ev.TabClosed) -> None:
        del self.tabs[tab.id]
        if top := self.documents.get(tab.id):
            self._notice(event, "tab", f"Closed tab {tab.number}", top.url, top)
            self._drop(top.with_descendants(), "tab closed", event.at)

    def _navigated(self, event: ev.Navigated) -> None:
        parent = self.documents.get(event.parent) if event.parent else None
        tab = parent.tab if parent else self.tabs.get(event.frame)
        if tab is None:
            return
        late = event.arrival in ("already there", "restored")
        document = Document(
            event.frame, tab, parent, event.url, event.origin, late, event.load_error, event.http_status
        )
        left = 0
        if old := self.documents.get(event.frame):
            left = self._drop(
                old.with_descendants(),
                "navigation",
                event.at,
                event.frame if event.arrival == "by page" else "",
            )
        if parent and old in parent.children:
            parent.children[parent.children.index(old)] = document
        elif parent:
            parent.children.append(document)
        self.documents[event.frame] = document
        if left or (parent is None and event.url != "about:blank"):
            verb = "Could not open" if event.load_error else "Iframe opened" if parent else "Opened"
            where = f" in tab {tab.number}" if len(self.tabs) > 1 else ""
            self._notice(
                event, "navigation", f"{verb} {event.url}{where}", event.load_error or _tools_left(left), document
            )

    def _route_changed(self, document: Document, event: ev.RouteChanged) -> None:
        if document.url != event.url and document.parent is None:
            self._notice(event, "navigation", f"Route {event.url}", "The document and its tools stay.", document)
        document.url = event.url
        document.stir(event.at)

    def _frame_removed(self, document: Document, event: ev.FrameRemoved) -> None:
        if document.parent:
            document.parent.children.remove(document)
        if left := self._drop(document.with_descendants(), "frame removed", event.at):
            self._notice(event, "navigation", f"Iframe removed: {document.url}", _tools_left(left), document)

    def _crashed(self, document: Document, event: ev.Crashed) -> None:
        left = self._drop(document.with_descendants(), "crash", event.at)
        document.children.clear()
        document.crashed = True
        self.documents[document.frame] = document
        if document.parent is None:
            document.tab.loading, document.tab.dialog = False, None
        self._notice(event, "fault", f"Crashed: {document.url}", _tools_left(left), document)

    def _drop(self, documents: list[Document], reason: str, at: float, may_answer: str = "") -> int:
        """Chromium sends no removals and no answers for a document that goes away. Returns the tools lost."""
        self._tracker.documents_left(documents, reason, at, may_answer)
        left = 0
        for document in documents:
            del self.documents[document.frame]
            self._latest_changes.pop(document.frame, None)
            left += len(document.tools)
            for tool in document.tools.values():
                tool.leave(at, reason)
            document.tools.clear()
        return left

    def _checked(self, document: Document, event: ev.DocumentChecked) -> None:
        document.support, document.probed, document.form_faults = (
            event.support,
            event.probed,
            event.form_faults,
        )

    def _dialog_opened(self, tab: Tab, event: ev.DialogOpened) -> None:
        tab.dialog = event
        self._tracker.note_in_tab(tab, event)
        text = f"{event.kind} dialog" + (f": {event.message}" if event.message else "")
        self._notice(event, "dialog", text, "", self.documents.get(tab.id))

    def _dialog_closed(self, tab: Tab, event: ev.DialogClosed) -> None:
        if tab.dialog:
            self._tracker.note_in_tab(tab, event)
            self._notice(event, "dialog", f"{tab.dialog.kind} {'accepted' if event.accepted else 'dismissed'}")
        tab.dialog = None

    # Tools

    def _tool_added(self, document: Document, event: ev.ToolAdded) -> None:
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
            listed.leave(event.at, REPLACED)
        former = listed or document.former_tools.pop(slot, None)
        change = self._change(document, event, slot, event.name, listed)
        change.after = document.tools[slot] = tool
        change.registrations += 1
        self.history.append(tool)
        document.first_tool = document.first_tool or tool
        if former and event.at - (former.removed_at or 0) <= AT_ONCE_MS:
            # These arrive a moment later; until then the old ones are the best guess.
            tool.title, tool.password_fields = former.title, former.password_fields
            tool.replaces, former.left_because = change.before, REPLACED

    def _tool_removed(self, document: Document, event: ev.ToolRemoved) -> None:
        slot = slot_of(event.name, event.polyfill)
        if tool := document.tools.pop(slot, None):
            tool.leave(event.at, _REMOVALS[tool.kind])
            document.former_tools[slot] = tool
            self._change(document, event, slot, event.name, tool).after = None

    def _change(self, document: Document, event: ev.Event, slot: str, name: str, before: Tool | None) -> Change:
        entry = self._latest_changes.get(document.frame)
        if entry is None or event.at - entry.last_at > AT_ONCE_MS or not self._only_changes_since(entry, slot):
            entry = self._latest_changes[document.frame] = ToolChanges(event.at, document, event.at)
            self.timeline.append(entry)
        entry.last_at = event.at
        entry.raw.append(event)
        if (change := entry.changes.get(slot)) is None:
            change = entry.changes[slot] = Change(name, before, None)
        return change

    def _only_changes_since(self, entry: ToolChanges, slot: str) -> bool:
        """A change that follows a call or a route gets a row after it, unless it completes a replacement."""
        if self.timeline[-1] is entry:
            return True
        begun = entry.changes.get(slot)
        rows = (row for row in self.timeline[:-50:-1] if not isinstance(row, Message | Request))
        return isinstance(next(rows, None), ToolChanges) or (begun is not None and begun.after is None)

    def _tool_detailed(self, document: Document, event: ev.ToolDetailed) -> None:
        if tool := document.tools.get(slot_of(event.name, event.polyfill)):
            tool.title, tool.password_fields = event.title, event.password_fields
            tool.schema_too_deep = event.schema_too_deep
            if tool.schema is None:
                tool.schema = event.schema

    def _tool_exposed(self, document: Document, event: ev.ToolExposed) -> None:
        if tool := document.tools.get(event.tool):
            tool.exposed_to = event.origins

    def _toolchange_fired(self, document: Document, event: ev.ToolChangeFired) -> None:
        # It also fires in frames that merely see the tool; those have no change of their own to mark.
        entry = self._latest_changes.get(document.frame)
        if entry and entry.fired < len(entry.raw) and event.at - entry.last_at < 8 * AT_ONCE_MS:
            entry.fired += event.count
            entry.raw.append(event)
        self.toolchanges.append(event)

    def _rejected(self, document: Document, event: ev.RegistrationRejected) -> None:
        key = (event.tool, event.message)
        if key not in document.rejections and len(document.rejections) < _MAX_REJECTIONS:
            document.rejections[key] = event
            where = f"\nAt {event.location}" if event.location else ""
            self._notice(
                event,
                "fault",
                f"Registration rejected: {event.tool}",
                f"{event.error}: {event.message}{where}",
                document,
            )

    # Page events that may fit no call

    def _activated(self, event: ev.ToolActivatedFired) -> None:
        self._note_unmatched(self._tracker.activated(event), event, f"toolactivated · {event.tool}")

    def _cancel_fired(self, event: ev.ToolCancelFired) -> None:
        self._note_unmatched(self._tracker.cancel_fired(event), event, f"toolcancel · {event.tool}")

    def _note_unmatched(self, call: Call | None, event: ev.Event, text: str) -> None:
        if call is None:
            detail = "Which call this belongs to cannot be known: that call began before the inspector joined."
            self._notice(event, "page event", text, detail)

    def _touched(self, event: ev.PageTouched) -> None:
        if document := self.documents.get(event.frame):
            document.stir(event.at)
            self.documents.get(document.tab.id, document).touched_at = event.at
            self._tracker.note_in_tab(document.tab, event)

    def _note_added(self, event: ev.NoteAdded) -> None:
        if event.call is None or (call := self._tracker.numbered.get(event.call)) is None:
            self._notice(event, "note", f"Note: {event.text}")
        else:
            call.notes, call.search_text = (*call.notes, event.text), None

    def _limit_reached(self, event: ev.LimitReached) -> None:
        self.limits.append(event.text)
        self._notice(event, "fault", event.text)

    def _notice(
        self, event: ev.Event, kind: NoticeKind, text: str, detail: str = "", document: Document | None = None
    ) -> None:
        self.timeline.append(Notice(event.at, kind, text, detail, document))


def _tools_left(count: int) -> str:
    return f"{count} tool{'' if count == 1 else 's'} left with the old document." if count else ""
