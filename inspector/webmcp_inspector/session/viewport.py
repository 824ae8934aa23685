"""The embedded page: what a window needs to show a headless tab and to pass input to it."""

import json
from contextlib import suppress
from typing import Any, Protocol

from webmcp_inspector.browser.cdp import CdpSession, Params
from webmcp_inspector.browser.chromium import Chromium
from webmcp_inspector.browser.embed import prompts
from webmcp_inspector.browser.embed.clipboard import BrowserClipboard
from webmcp_inspector.browser.embed.input import Key, Modifier, PageInput
from webmcp_inspector.browser.embed.prompts import DownloadPrompt, FilePrompt, LoginPrompt, Prompt
from webmcp_inspector.browser.embed.screencast import View, apply_view
from webmcp_inspector.browser.observe.observer import Observer
from webmcp_inspector.errors import TargetGone
from webmcp_inspector.model import State
from webmcp_inspector_resources import page_script

# A front end takes these types from here, since it may not import the browser package.
__all__ = ["DownloadPrompt", "FilePrompt", "Key", "LoginPrompt", "Modifier", "PageInput", "Prompt", "View", "Viewport"]

_BINDING = "tellViewport"


class ViewportHost(Protocol):
    """The window's side of a `Viewport`."""

    def current_view(self) -> View: ...

    def show_frame(self, jpeg_base64: str) -> None: ...

    def on_page_message(self, frame: str, message: dict[str, Any]) -> None:
        """Receives what viewport.js reports: the cursor, the focus, a copy, and lists and pickers to draw."""

    def on_prompt(self, prompt: Prompt) -> None: ...


class Viewport:
    """Streams one tab's frames to a host, and takes its input. It outlasts restarts of the browser."""

    _browser: Chromium
    _clipboard: BrowserClipboard

    def __init__(self, state: State, host: ViewportHost) -> None:
        self._state, self._host = state, host
        self._is_embedded = False
        self._applied: tuple[CdpSession, View] | None = None
        self._input: PageInput | None = None

    def connect(self, browser: Chromium) -> None:
        """Hook into a browser that is about to start."""

        def on_start() -> None:
            self._clipboard = BrowserClipboard(browser.connection)
            if not browser.options.attach:
                prompts.forward_downloads(browser.context, self._host.on_prompt)

        self._browser, self._is_embedded, self._input = browser, browser.options.embedded, None
        browser.on_start.append(on_start)
        if self._is_embedded:
            browser.on_observer.append(self._on_observer)
            browser.screencast.on_frame.append(self._host.show_frame)

    def _on_observer(self, observer: Observer) -> None:
        def on_binding(params: Params) -> None:
            if params["name"] == _BINDING and (frame := observer.worlds.frame_of(params["executionContextId"])):
                self._host.on_page_message(frame, json.loads(params["payload"]))

        observer.cdp.on({"Runtime.bindingCalled": on_binding})
        observer.worlds.install(page_script("viewport", channel="", url="webmcp-inspector://viewport.js"), _BINDING)
        observer.on_login = self._host.on_prompt
        prompts.forward_file_choosers(observer.cdp, self._host.on_prompt)
        if observer.cdp.target == observer.tab:  # A new tab has the right size before its page begins.
            apply_view(observer.cdp, self._host.current_view())

    @property
    def input(self) -> PageInput | None:
        """Takes mouse and key events for the tab on show. Each tab gets a new one."""
        return self._input

    @property
    def is_streaming(self) -> bool:
        return self._is_embedded and self._browser.screencast.cdp is not None

    def show(self, tab: str | None, *, visible: bool) -> bool:
        """Switch to a tab, and apply the host's current view. Return True if a new frame is due."""
        if not self._is_embedded:
            return False
        cdp = None
        with suppress(TargetGone):
            cdp = self._browser.owner(tab or "").cdp
        if cdp is not (self._input and self._input.cdp):
            self._input = PageInput(cdp) if cdp else None
        changed = False
        if cdp and (applied := (cdp, self._host.current_view())) != self._applied:
            self._applied, changed = applied, True
            apply_view(*applied)
        if (streamed := cdp if visible else None) is not self._browser.screencast.cdp:
            self._browser.screencast.follow(streamed)
            changed = True
        return changed

    def request_frame(self) -> None:
        """Apply the view again and restart the stream, which makes even a still page send a frame."""
        if self._applied:
            apply_view(*self._applied)
            self._browser.screencast.follow(self._applied[0])

    async def read_clipboard(self) -> str:
        return await self._clipboard.read()

    def prepare_paste(self, text: str) -> None:
        """Put the text on the browser's clipboard, and hold later input until it is there."""
        if self._input:
            self._input.hold_until(lambda: self._clipboard.write(text))

    async def pick(self, frame: str, choice: Any) -> None:
        """Give the page the person's choice in a list or a picker that the host drew."""
        await self._browser.call_page_script(frame, "pick", choice)

    async def frame_offset(self, frame: str) -> tuple[float, float]:
        """Return where a frame's viewport begins in its tab's, in CSS pixels."""
        x = y = 0.0
        document = self._state.documents.get(frame)
        while document and document.parent:
            cdp = self._browser.owner(document.parent.frame).cdp
            owner = await cdp.send("DOM.getFrameOwner", {"frameId": document.frame})
            box = await cdp.send("DOM.getBoxModel", {"backendNodeId": owner["backendNodeId"]})
            x, y = x + box["model"]["content"][0], y + box["model"]["content"][1]
            # A box is measured from the root frame of its CDP session.
            document = self._state.documents.get(cdp.target)
        return x, y
