"""Watches one target, a tab or an out-of-process iframe, and logs what happens in its frames."""

from collections.abc import Callable
from dataclasses import dataclass, field

from webmcp_inspector.browser.cdp import CdpSession, Params
from webmcp_inspector.browser.embed.prompts import LoginPrompt
from webmcp_inspector.browser.observe import webmcp
from webmcp_inspector.browser.observe.lost_calls import LostCalls
from webmcp_inspector.browser.observe.worlds import IsolatedWorlds
from webmcp_inspector.errors import CommandError
from webmcp_inspector.model import Log, State, events as ev
from webmcp_inspector.tasks import spawn

_POLICY_HEADERS = ("permissions-policy", "feature-policy")


@dataclass
class ObserverContext:
    """What the observers of one browser have in common."""

    log: Log
    state: State
    world: str
    observer_script: str
    # This is set where Playwright does not inject the probe for us.
    probe_script: str | None
    headless: bool
    # A frame belongs to the observer in whose session its document last committed.
    owners: dict[str, "Observer"] = field(default_factory=dict)
    # The frames whose page has asked to navigate. The new document may commit in another session.
    page_navigates: set[str] = field(default_factory=set)
    # Whether a frame's document came with a Permissions-Policy header on tools, if its response was seen.
    has_policy: dict[str, bool] = field(default_factory=dict)
    crashed_tabs: set[str] = field(default_factory=set)


class Observer:
    """Translates the protocol events of one target into the log's events."""

    def __init__(self, cdp: CdpSession, shared: ObserverContext, tab: str) -> None:
        self.cdp = cdp
        self.tab = tab
        self._lost_calls = LostCalls(cdp, shared.log, shared.state)
        self.worlds = IsolatedWorlds(cdp, shared.world, shared.log, shared.state, self._lost_calls.form_submitted)
        self.worlds.surveyor.explain_block = self._explain_block
        # Nobody sees a headless browser's own login prompt, so unless the window asks, it is declined.
        self.on_login: Callable[[LoginPrompt], object] = lambda prompt: spawn(prompt.answer(None))
        self._shared = shared
        self._log = shared.log
        self._emit = shared.log.append
        self._page_navigates = shared.page_navigates
        self._load_errors: dict[str, str] = {}
        self._statuses: dict[str, int] = {}
        self._held_tools: list[Params] | None = None
        cdp.on(
            {
                "WebMCP.toolsAdded": self._tools_added,
                "WebMCP.toolsRemoved": self._tools_removed,
                "WebMCP.toolInvoked": self._tool_invoked,
                "WebMCP.toolResponded": self._tool_responded,
                "Page.frameAttached": self._frame_attached,
                "Page.frameDetached": self._frame_detached,
                "Page.frameRequestedNavigation": self._navigation_requested,
                "Page.frameStartedNavigating": self._navigation_started,
                "Page.frameNavigated": self._navigated,
                "Page.navigatedWithinDocument": self._route_changed,
                "Page.lifecycleEvent": self._lifecycle,
                "Page.frameStartedLoading": lambda params: self._loading(params, True),
                "Page.frameStoppedLoading": lambda params: self._loading(params, False),
                "Page.javascriptDialogOpening": self._dialog_opened,
                "Page.javascriptDialogClosed": self._dialog_closed,
                "Network.responseReceived": self._response,
                "Network.loadingFailed": self._request_failed,
                "Fetch.authRequired": lambda params: self.on_login(LoginPrompt(cdp, params)),
                "Fetch.requestPaused": lambda p: cdp.post("Fetch.continueRequest", {"requestId": p["requestId"]}),
                "Audits.issueAdded": self._issue,
                "Inspector.targetCrashed": self._crashed,
            }
        )
        cdp.on(dict.fromkeys(("WebMCP.toolsAdded", "WebMCP.toolInvoked", "WebMCP.toolResponded"), self._count_payload))

    def _count_payload(self, _: Params) -> None:
        self._log.count_payload(self.cdp.message_size)

    def start(self, *, running: bool) -> None:
        """Send everything without waiting: a target that is held answers only once it is released."""
        post = self.cdp.post
        post("Page.enable")
        if running:
            post("Page.getFrameTree", None, lambda reply: self._add_frame_tree(reply, "already there"))
        post("Page.setLifecycleEventsEnabled", {"enabled": True})
        post("Runtime.enable")
        self.worlds.install(self._shared.observer_script)
        if probe := self._shared.probe_script:
            post("Page.addScriptToEvaluateOnNewDocument", {"source": probe})
        post("WebMCP.enable")
        post("Audits.enable")
        post("Network.enable", {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 1})
        if self._shared.headless:
            post("Fetch.enable", {"handleAuthRequests": True, "patterns": [{"resourceType": "Document"}]})
        hold_iframes = {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": False}
        post("Target.setAutoAttach", {**hold_iframes, "filter": [{"type": "iframe"}]})

    def _owns(self, frame: str) -> bool:
        return self._shared.owners.get(frame) is self and frame in self._shared.state.documents

    # Tools and calls

    def _tools_added(self, params: Params) -> None:
        if self._held_tools is not None:
            self._held_tools += params["tools"]
            return
        now = self._log.now()
        for tool in params["tools"]:
            if self._owns(frame := tool["frameId"]):
                self._emit(webmcp.tool_added(now, tool))
                document = self._shared.state.documents[frame]
                if document.is_blank and len(document.tools) == 1:
                    self.worlds.watch_tools(frame)
                if node := tool.get("backendNodeId"):
                    self.worlds.watch_form(frame, node)

    def _release_tools(self) -> None:
        if (held := self._held_tools) is not None:
            self._held_tools = None
            self._tools_added({"tools": held})

    def _tools_removed(self, params: Params) -> None:
        self._release_tools()
        for tool in params["tools"]:
            if self._owns(tool["frameId"]):
                self._emit(ev.ToolRemoved(self._log.now(), tool["frameId"], tool["name"]))

    def _tool_invoked(self, params: Params) -> None:
        if self._owns(frame := params["frameId"]):
            now = self._log.now()
            self._emit(ev.ToolInvoked(now, params["invocationId"], frame, params["toolName"], params["input"]))

    def _tool_responded(self, params: Params) -> None:
        self._emit(webmcp.tool_responded(self._log.now(), params, self.cdp.message_size))
        if handle := params.get("exception", {}).get("objectId"):
            self.cdp.post("Runtime.releaseObject", {"objectId": handle})

    def _issue(self, params: Params) -> None:
        # A form that fails to become a tool fires no toolchange, so this is the cue to look.
        details = params["issue"]["details"].get("genericIssueDetails", {})
        if details.get("errorType", "").startswith("FormModelContext"):
            issue = details["errorType"].removeprefix("FormModelContext")
            self._emit(ev.FormIssueFound(self._log.now(), details.get("frameId", self.cdp.target), issue))
            for frame in self.worlds.frames():
                self.worlds.surveyor.schedule(frame)

    async def _explain_block(self, frame: str) -> ev.Support:
        reply = await self.cdp.send("Page.getPermissionsPolicyState", {"frameId": frame})
        locator: Params = next((each.get("locator", {}) for each in reply["states"] if each["feature"] == "tools"), {})
        if locator.get("blockReason") != "Header":
            return "iframe-allow"
        # Chromium blames the parent's header for a sandboxed iframe, even if there is no such header.
        is_misattributed = locator["frameId"] != frame and self._shared.has_policy.get(locator["frameId"]) is False
        return "iframe-allow" if is_misattributed else "permissions-policy"

    # Frames

    def _add_frame_tree(self, reply: Params | CommandError, arrival: ev.Arrival) -> None:
        pending = [] if isinstance(reply, CommandError) else [reply["frameTree"]]
        while pending:
            tree = pending.pop()
            pending += reversed(tree.get("childFrames", ()))
            frame = tree["frame"]
            if not self._owns(frame["id"]):
                self._commit(frame, arrival)
                document = self._shared.state.documents.get(frame["id"])
                if document and frame["id"] != self.cdp.target:
                    self.worlds.surveyor.list_in_full(document)

    def _commit(self, frame: Params, arrival: ev.Arrival) -> None:
        loader, unreachable = frame.get("loaderId", ""), frame.get("unreachableUrl")
        url = unreachable or frame["url"] + frame.get("urlFragment", "")
        error = self._load_errors.pop(loader, "net::ERR_FAILED") if unreachable else ""
        origin = frame.get("securityOrigin", "://")
        parent = self._shared.state.documents.get(frame.get("parentId", ""))
        if origin == "://":
            origin = parent.origin if parent and url.startswith("about:") else "null"
        self._shared.owners[frame["id"]] = self
        status, url, parent_id = self._statuses.pop(loader, 0), url or "about:blank", frame.get("parentId")
        self._emit(ev.Navigated(self._log.now(), frame["id"], parent_id, url, origin, arrival, error, status))

    def _frame_attached(self, params: Params) -> None:
        # A new frame has a blank document at once, and scripts can register tools in it.
        if params["frameId"] not in self._shared.state.documents:
            self._commit({"id": params["frameId"], "parentId": params["parentFrameId"], "url": ""}, "by browser")

    def _frame_detached(self, params: Params) -> None:
        # On a swap the frame lives on in another process, whose session reports its new document.
        if params["reason"] == "remove":
            self._shared.owners.pop(params["frameId"], None)
            self._shared.has_policy.pop(params["frameId"], None)
            self._emit(ev.FrameRemoved(self._log.now(), params["frameId"]))

    def _navigation_requested(self, params: Params) -> None:
        if params["disposition"] == "currentTab":
            self._page_navigates.add(params["frameId"])

    def _navigation_started(self, params: Params) -> None:
        # A page from the back/forward cache announces its tools before its navigation commits.
        if params["frameId"] == self.tab and params["navigationType"] == "historyDifferentDocument":
            self._held_tools = self._held_tools or []

    def _navigated(self, params: Params) -> None:
        frame = params["frame"]["id"]
        by_page = frame in self._page_navigates
        self._page_navigates.discard(frame)
        if params["type"] == "BackForwardCacheRestore":
            self._commit(params["frame"], "restored")
            self._held_tools = None
            self.cdp.post("WebMCP.enable")
            self.cdp.post("Page.getFrameTree", None, lambda reply: self._add_frame_tree(reply, "restored"))
            return
        if frame == self.tab:
            self._release_tools()
        self._commit(params["frame"], "by page" if by_page else "by browser")
        # If the world is still there, the new document reuses the blank one's window.
        self.worlds.watch_tools(frame)
        self._lost_calls.committed(frame)

    def _route_changed(self, params: Params) -> None:
        self._page_navigates.discard(params["frameId"])
        self._emit(ev.RouteChanged(self._log.now(), params["frameId"], params["url"]))

    def _lifecycle(self, params: Params) -> None:
        if params["name"] == "DOMContentLoaded":
            self._lost_calls.parsed(params["frameId"])
        if params["name"] in ("DOMContentLoaded", "load"):
            self.worlds.surveyor.schedule(params["frameId"])

    def _loading(self, params: Params, loading: bool) -> None:
        if params["frameId"] == self.tab:
            if not loading:
                self._release_tools()
            self._emit(ev.TabLoading(self._log.now(), self.tab, loading))

    def _response(self, params: Params) -> None:
        if params["type"] == "Document":
            self._statuses[params["loaderId"]] = params["response"]["status"]
            policies = (text for name, text in params["response"]["headers"].items() if name.lower() in _POLICY_HEADERS)
            self._shared.has_policy[params["frameId"]] = any("tools" in text for text in policies)

    def _request_failed(self, params: Params) -> None:
        if params["type"] == "Document" and not params.get("canceled"):
            self._load_errors[params["requestId"]] = params["errorText"]

    def _dialog_opened(self, params: Params) -> None:
        now, default = self._log.now(), params.get("defaultPrompt", "")
        self._emit(ev.DialogOpened(now, self.tab, params["type"], params["message"], default, params["url"]))

    def _dialog_closed(self, params: Params) -> None:
        self._emit(ev.DialogClosed(self._log.now(), self.tab, params["result"], params.get("userInput", "")))

    def _crashed(self, _: Params) -> None:
        self.worlds.clear()
        self._shared.crashed_tabs.add(self.tab)
        self._emit(ev.Crashed(self._log.now(), self.cdp.target))
        self.cdp.fail_pending()
