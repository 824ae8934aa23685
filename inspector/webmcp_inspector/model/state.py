"""Tabs, tools, calls and the timeline, derived from the log one event at a time."""

from collections.abc import Callable, Iterator
from typing import Any

from webmcp_inspector.model import events as ev
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.effects import EffectTracker
from webmcp_inspector.model.entries import Entry, Notice, NoticeKind
from webmcp_inspector.model.pages import Document, Tab, Tool
from webmcp_inspector.model.registry import Registry
from webmcp_inspector.model.tracker import CallTracker

_UNSETTLING = frozenset((ev.ToolAdded, ev.ToolRemoved, ev.Navigated, ev.FrameRemoved, ev.TabOpened, ev.TabLoading))


class State:
    def __init__(self) -> None:
        self.product = ""
        self.probe = False
        self.browser_gone = False
        self.tabs: dict[str, Tab] = {}
        self.documents: dict[str, Document] = {}
        self.timeline: list[Entry] = []
        # The limits that were reached, as told to the person.
        self.limits: list[str] = []
        # Counts up each time that the past is forgotten.
        self.part = 0
        # Counts up whenever tabs, documents, tools or problems change, so that views can skip work.
        self.surface_version = 0
        self.last_change_at = 0.0
        self._tabs_opened = 0
        self._registry = registry = Registry(self.timeline)
        self.history, self.toolchanges = registry.history, registry.toolchanges
        self._tracker = tracker = CallTracker(self.documents, self.timeline)
        effects = EffectTracker(self.documents, self.timeline, self._surface_changed)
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
            ev.ToolAdded: registry.added,
            ev.ToolRemoved: registry.removed,
            ev.ToolDetailed: registry.detailed,
            ev.ToolExposed: registry.exposed,
            ev.ToolChangeFired: registry.toolchange_fired,
            ev.RegistrationRejected: registry.rejected,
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

    def _surface_changed(self) -> None:
        self.surface_version += 1

    @property
    def calls_begun(self) -> int:
        return self._tracker.next_number

    def forget_past(self) -> None:
        """Keep only what still stands: tabs, documents, tools and open calls."""
        self.part += 1
        self._tracker.forget_ended()
        self._registry.forget_all_but(self.tools())
        for document in self.documents.values():
            document.former_tools.clear()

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
        document.crashed = document.tab.has_crashed = True
        self.documents[document.frame] = document
        if document.parent is None:
            document.tab.loading, document.tab.dialog = False, None
        self._notice(event, "fault", f"Crashed: {document.url}", _tools_left(left), document)

    def _drop(self, documents: list[Document], reason: str, at: float, may_answer: str = "") -> int:
        """Chromium sends no removals and no answers for a document that goes away. Returns the tools lost."""
        self._tracker.documents_left(documents, reason, at, may_answer)
        for document in documents:
            del self.documents[document.frame]
        return sum(self._registry.document_left(document, reason, at) for document in documents)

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
