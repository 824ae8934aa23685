"""Tabs, tools, calls and the timeline, derived from the log one event at a time."""

from collections.abc import Callable, Iterator
from typing import Any

from webmcp_inspector.model import events as ev
from webmcp_inspector.model.call_tracker import CallTracker
from webmcp_inspector.model.pages import Document, ScriptError, Tab, Tool, UnloadReason
from webmcp_inspector.model.timeline import ConsoleMessage, NetworkRequest, Notice, Timeline
from webmcp_inspector.model.tool_tracker import ToolTracker

# A page is not ready while these keep coming.
_DELAY_READINESS = frozenset((ev.ToolAdded, ev.ToolRemoved, ev.Navigated, ev.FrameRemoved, ev.TabOpened, ev.TabLoading))


class State:
    """Everything that is known about a browser: the result of applying its log's events in order.

    Only `apply` and `drop_history` change it. The same events give the same state, live or from a capture.
    An event about a tab, frame or call that is not known is ignored.
    """

    def __init__(self) -> None:
        self.product = ""
        self.probe = False
        self.browser_gone = False
        self.tabs: dict[str, Tab] = {}
        # The current document of each frame.
        self.documents: dict[str, Document] = {}
        self.timeline = Timeline()
        self.limit_messages: list[str] = []
        # Increases each time the history is dropped. Indexes into the lists here do not outlast that.
        self.generation = 0
        # Increases whenever tabs, documents, tools or problems change, so that views can skip work.
        self.structure_version = 0
        self.last_change_at = 0.0
        self._last_tab_number = 0
        self._pending_requests: dict[str, NetworkRequest] = {}
        self._tools = tools = ToolTracker(self.timeline)
        self._calls = calls = CallTracker(self.documents, self.timeline)
        self.tool_history, self.toolchanges = tools.history, tools.toolchanges
        self.calls, self.open_calls = calls.calls, calls.open.keys()
        self.calls_by_number, self.calls_by_invocation = calls.by_number, calls.by_invocation
        self.handler_runs, self.awaits_page_events = calls.handler_runs, calls.awaits_page_events
        # The events of this first table leave `structure_version` alone.
        self._activity_reducers: dict[type, Callable[[Any], None]] = {
            ev.CallsCounted: calls.counted,
            ev.CallRequested: calls.requested,
            ev.CallAccepted: calls.accepted,
            ev.CallRefused: calls.refused,
            ev.CallWithdrawn: calls.withdrawn,
            ev.CallAbandoned: calls.abandoned,
            ev.ToolInvoked: calls.invoked,
            ev.ToolResponded: calls.responded,
            ev.ToolActivatedFired: calls.activated,
            ev.ToolCancelFired: calls.cancel_fired,
            ev.FormSubmitted: calls.form_submitted,
            ev.CancelRequested: calls.cancel_requested,
            ev.CancelStalled: calls.cancel_stalled,
            ev.ScriptStopped: calls.script_stopped,
            ev.DocumentParsed: calls.document_parsed,
            ev.HandlerStarted: calls.handler_started,
            ev.HandlerAborted: calls.handler_aborted,
            ev.HandlerSettled: calls.handler_settled,
            ev.ScreenshotTaken: calls.screenshot_taken,
            ev.NoteAdded: calls.note_added,
            ev.ConsoleLogged: self._console_logged,
            ev.RequestStarted: self._request_started,
            ev.RequestEnded: self._request_ended,
            ev.PageTouched: self._page_touched,
            ev.LimitReached: self._limit_reached,
            **dict.fromkeys((ev.ConsentAnswered, ev.SecretEntered, ev.PersonActed), lambda _: None),
        }
        self._browser_reducers: dict[type, Callable[[Any], None]] = {
            ev.BrowserStarted: self._browser_started,
            ev.BrowserGone: self._browser_gone,
            ev.TabOpened: self._tab_opened,
            ev.Navigated: self._navigated,
        }
        self._tab_reducers: dict[type, Callable[[Tab, Any], None]] = {
            ev.TabRetitled: lambda tab, event: setattr(tab, "title", event.title),
            ev.TabLoading: self._tab_loading,
            ev.TabClosed: self._tab_closed,
            ev.DialogOpened: self._dialog_opened,
            ev.DialogClosed: self._dialog_closed,
        }
        self._document_reducers: dict[type, Callable[[Document, Any], None]] = {
            ev.RouteChanged: self._route_changed,
            ev.FrameRemoved: self._frame_removed,
            ev.Crashed: self._crashed,
            ev.DocumentChecked: self._document_checked,
            ev.ToolAdded: tools.added,
            ev.ToolRemoved: tools.removed,
            ev.ToolDetailed: tools.detailed,
            ev.ToolExposed: tools.exposed,
            ev.ToolChangeFired: tools.toolchange_fired,
            ev.RegistrationRejected: tools.rejected,
            ev.ProblemListed: lambda document, event: document.listed_problems.append(event),
            ev.FormIssueFound: lambda document, event: document.form_issues.add(event.issue),
            ev.ApiRead: lambda document, event: document.api_reads.update({event.holder: event}),
        }

    def apply(self, event: Any) -> None:
        kind = type(event)
        self.timeline.sequence += 1
        if reduce := self._activity_reducers.get(kind):
            reduce(event)
            return
        self.structure_version += 1
        if kind in _DELAY_READINESS:
            self.last_change_at = event.at
        if reduce_document := self._document_reducers.get(kind):
            if document := self.documents.get(event.frame):
                reduce_document(document, event)
        elif reduce_tab := self._tab_reducers.get(kind):
            if tab := self.tabs.get(event.tab):
                reduce_tab(tab, event)
        else:
            self._browser_reducers[kind](event)

    def drop_history(self) -> None:
        """Keep only what is current: tabs, documents, tools and open calls."""
        self.generation += 1
        self._calls.drop_history()
        self._tools.drop_history(self.tools())
        for document in self.documents.values():
            document.removed_tools.clear()

    @property
    def next_call_number(self) -> int:
        return self._calls.next_number

    @property
    def is_loading(self) -> bool:
        return any(tab.loading for tab in self.tabs.values())

    def documents_in_order(self, family: str | None = None) -> Iterator[Document]:
        """Yield the documents by tab, then in tree order. `family` limits them to one tab and its popups."""
        for tab in self.tabs.values():
            if family in (None, tab.family) and (top := self.documents.get(tab.id)):
                yield from top.with_descendants()

    def tools(self) -> list[Tool]:
        """Return the registered tools by tab, then by frame, then by name."""
        return [tool for document in self.documents_in_order() for tool in document.sorted_tools()]

    def tools_at(self, moment: float) -> list[Tool]:
        """Return the tools that were registered at a past time, by frame and then by name."""
        tools = [tool for tool in self.tool_history if tool.existed_at(moment)]
        order = {document: index for index, document in enumerate(dict.fromkeys(tool.document for tool in tools))}
        return sorted(tools, key=lambda tool: (order[tool.document], tool.key))

    # Tabs and documents

    def _browser_started(self, event: ev.BrowserStarted) -> None:
        self.product, self.probe, self.browser_gone = event.product, event.probe, False

    def _browser_gone(self, event: ev.BrowserGone) -> None:
        self.browser_gone = True
        self.timeline.add(Notice(event.at, event))
        self._unload(list(self.documents.values()), "browser closed", event.at)
        self.tabs.clear()

    def _tab_opened(self, event: ev.TabOpened) -> None:
        self._last_tab_number = event.number or self._last_tab_number + 1
        opener = self.tabs.get(event.opener or "")
        family = opener.family if opener else event.opener or event.tab
        self.tabs[event.tab] = Tab(event.tab, self._last_tab_number, event.opener, family)

    def _tab_loading(self, tab: Tab, event: ev.TabLoading) -> None:
        tab.loading = event.loading
        if not event.loading and (top := self.documents.get(tab.id)) and top.loaded_at is None:
            top.loaded_at = event.at

    def _tab_closed(self, tab: Tab, event: ev.TabClosed) -> None:
        del self.tabs[tab.id]
        if top := self.documents.get(tab.id):
            self.timeline.add(Notice(event.at, event, top))
            self._unload(top.with_descendants(), "tab closed", event.at)

    def _navigated(self, event: ev.Navigated) -> None:
        parent = self.documents.get(event.parent) if event.parent else None
        tab = parent.tab if parent else self.tabs.get(event.frame)
        if tab is None:
            return
        late = event.arrival in ("already there", "restored")
        load = event.load_error, event.http_status
        document = Document(event.frame, tab, parent, event.url, event.origin, late, *load)
        lost = 0
        if old := self.documents.get(event.frame):
            navigated_frame = event.frame if event.arrival == "by page" else ""
            lost = self._unload(old.with_descendants(), "navigation", event.at, navigated_frame)
        if parent and old in parent.children:
            parent.children[parent.children.index(old)] = document
        elif parent:
            parent.children.append(document)
        self.documents[event.frame] = document
        if lost or (parent is None and event.url != "about:blank"):
            self.timeline.add(Notice(event.at, event, document, lost, among_tabs=len(self.tabs) > 1))

    def _route_changed(self, document: Document, event: ev.RouteChanged) -> None:
        if document.url != event.url and document.parent is None:
            self.timeline.add(Notice(event.at, event, document))
        document.url = event.url
        document.note_interaction(event.at)

    def _frame_removed(self, document: Document, event: ev.FrameRemoved) -> None:
        if document.parent and document in document.parent.children:
            document.parent.children.remove(document)
        if lost := self._unload(document.with_descendants(), "frame removed", event.at):
            self.timeline.add(Notice(event.at, event, document, lost))

    def _crashed(self, document: Document, event: ev.Crashed) -> None:
        lost = self._unload(document.with_descendants(), "crash", event.at)
        document.children.clear()
        document.crashed = True
        self.documents[document.frame] = document
        if document.parent is None:
            document.tab.loading, document.tab.dialog = False, None
        self.timeline.add(Notice(event.at, event, document, lost))

    def _unload(self, documents: list[Document], reason: UnloadReason, at: float, navigated_frame: str = "") -> int:
        """Remove documents, and return how many tools they had. Chromium sends no removals or answers for them."""
        self._calls.documents_unloaded(documents, reason, at, navigated_frame)
        for document in documents:
            self.documents.pop(document.frame, None)
        return sum(self._tools.document_unloaded(document, reason, at) for document in documents)

    def _document_checked(self, document: Document, event: ev.DocumentChecked) -> None:
        document.support, document.probed, document.invalid_forms = event.support, event.probed, event.form_faults

    def _dialog_opened(self, tab: Tab, event: ev.DialogOpened) -> None:
        tab.dialog = event
        self._calls.add_to_open_calls(tab, event)
        self.timeline.add(Notice(event.at, event, self.documents.get(tab.id)))

    def _dialog_closed(self, tab: Tab, event: ev.DialogClosed) -> None:
        if tab.dialog:
            self._calls.add_to_open_calls(tab, event)
            self.timeline.add(Notice(event.at, event, dialog=tab.dialog))
        tab.dialog = None

    # Activity in the page

    def _console_logged(self, event: ev.ConsoleLogged) -> None:
        if document := self.documents.get(event.frame):
            self.timeline.add(ConsoleMessage(event.at, document, event))
            if event.level == "uncaught":
                self._script_failed(document, event)

    def _request_started(self, event: ev.RequestStarted) -> None:
        if document := self.documents.get(event.frame):
            request = self._pending_requests[event.request] = NetworkRequest(event.at, document, event)
            self.timeline.add(request)

    def _request_ended(self, event: ev.RequestEnded) -> None:
        if request := self._pending_requests.pop(event.request, None):
            request.ended = event
            if request.started.is_script and (event.status >= 400 or event.error not in ("", "cancelled")):
                self._script_failed(request.document, (request.started, event))

    def _script_failed(self, document: Document, error: ScriptError) -> None:
        if document.script_error is None:
            document.script_error = error
            self.structure_version += 1

    def _page_touched(self, event: ev.PageTouched) -> None:
        if document := self.documents.get(event.frame):
            document.note_interaction(event.at)
            self._calls.add_to_open_calls(document.tab, event)

    def _limit_reached(self, event: ev.LimitReached) -> None:
        self.limit_messages.append(event.text)
        self.timeline.add(Notice(event.at, event))
