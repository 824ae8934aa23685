"""A session with a browser: opening pages, calling tools, and waiting for what follows."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Final

from webmcp_inspector.browser import navigation
from webmcp_inspector.browser.cdp import CdpSession
from webmcp_inspector.browser.chromium import Chromium
from webmcp_inspector.browser.debug.sources import source_at
from webmcp_inspector.browser.page_actions import PageActions
from webmcp_inspector.capture.rolling import RollingWriter
from webmcp_inspector.capture.writer import CaptureWriter
from webmcp_inspector.errors import BadInput, BrowserError, CommandError, PageUnreachable
from webmcp_inspector.model import Call, Log, Tool, events as ev
from webmcp_inspector.options import BrowserOptions, HistoryMove
from webmcp_inspector.session.base import Session
from webmcp_inspector.session.consent import Consent, ConsentPrompt
from webmcp_inspector.session.pipeline import CallPipeline, CallRequest, Stage
from webmcp_inspector.session.readiness import LOAD_TIMEOUT_S, MAX_SETTLE_S, QUIET_S, wait_until_quiet
from webmcp_inspector.session.target import resolve_url
from webmcp_inspector.session.tool_lookup import wait_for_tool
from webmcp_inspector.session.viewport import Viewport, ViewportHost
from webmcp_inspector.tasks import spawn
from webmcp_inspector.views.problems import load_advice

# Past either limit the browser is stopped, before the log can fill the memory.
MAX_EVENTS = 2_000_000
MAX_PAYLOAD = 1_000_000_000
_CLOSE_ATTEMPTS = 5
_FREQUENT_EVENTS = frozenset((ev.HandlerStarted, ev.HandlerSettled, ev.ToolActivatedFired, ev.ToolAdded))


class LiveSession(Session):
    """One browser at a time, and one log across its restarts. Call `start` to launch the browser.

    `consent_prompt` asks the person before a consequential call. `stages` are added to the pipeline after consent.
    """

    def __init__(
        self,
        options: BrowserOptions,
        warn: Callable[[str], None],
        *,
        consent_prompt: ConsentPrompt | None = None,
        stages: Sequence[Stage] = (),
    ) -> None:
        super().__init__(Log(), warn)
        self.consent: Final = Consent(self.log, consent_prompt, warn)
        self._stages = [self.consent, *stages]
        self._options = options
        self._chromium: Chromium | None = None
        self._calls: CallPipeline | None = None
        self._viewport: Viewport | None = None
        self._writer: CaptureWriter | None = None
        self._last_url: str | None = None
        self._is_full = False

    # The browser

    @property
    def options(self) -> BrowserOptions:
        return self._options

    @property
    def is_running(self) -> bool:
        return self._chromium is not None and not self.state.browser_gone

    @property
    def is_full(self) -> bool:
        """True once the log has reached its limit. No browser can be started after that."""
        return self._is_full

    @property
    def _browser(self) -> Chromium:
        if self._chromium is None or self.state.browser_gone:
            raise BrowserError("The browser is not running.")
        return self._chromium

    async def start(self, **option_changes: Any) -> None:
        """Launch or attach to a browser, in place of any earlier one."""
        if self._is_full:
            raise BrowserError(self.state.limit_messages[-1])
        self._options = replace(self._options, **option_changes)
        await self._stop_browser()
        if self.state.tabs:
            self.log.append(ev.BrowserGone(self.log.now()))
        browser = Chromium(self._options, self.log, self.state, self.until)
        if self._viewport:
            self._viewport.connect(browser)
        try:
            await browser.start()
        except BaseException:
            await browser.close()
            raise
        self._chromium = browser
        self._calls = CallPipeline(self._stages, browser, self.log, self.state, self.until)
        self.select_tab(next(iter(self.state.tabs), None))

    async def close(self) -> None:
        try:
            if self._writer:
                await self.finish_screenshots()
            await self._stop_browser()
        finally:
            if self._writer:
                await self._writer.close()

    def embed(self, host: ViewportHost) -> Viewport:
        """Show the page in the host's window. This must be called before `start`."""
        self._viewport = Viewport(self.state, host)
        return self._viewport

    async def describe_browser(self) -> tuple[str | None, str]:
        """Return the browser's executable, if we launched it, and its command line."""
        return self._browser.executable, (await self._browser.connection.send("SystemInfo.getInfo"))["commandLine"]

    async def _stop_browser(self) -> None:
        browser, self._chromium = self._chromium, None
        if browser:
            await browser.close()

    def _on_event(self, event: ev.Event) -> None:
        super()._on_event(event)
        # Most of a burst is the page's reports, which need nothing more than an occasional check of the limits.
        if type(event) in _FREQUENT_EVENTS and self.state.timeline.sequence % 64:
            return
        if self._calls:
            self._calls.on_event()
        if type(event) is ev.Navigated or type(event) is ev.RouteChanged:
            tab = self.state.tabs.get(event.frame)
            # A popup comes to the front with its first document.
            is_new_popup = tab and tab.opener and type(event) is ev.Navigated and event.arrival == "already there"
            self.select_tab(event.frame if is_new_popup else self._tab)
        if browser := self._chromium:
            if browser.screenshots:
                browser.screenshots.on_event(event)
            if (len(self.log.events) > MAX_EVENTS or self.log.payload_size > MAX_PAYLOAD) and not self._is_full:
                self._is_full = True
                browser.connection.close_all()
                spawn(self._stop_at_limit())

    async def _stop_at_limit(self) -> None:
        await self._stop_browser()
        limit = f"{MAX_EVENTS:,} events or {MAX_PAYLOAD // 10**6:,} MB"
        message = f"The log reached its limit of {limit}, so the browser was stopped."
        self.log.append(ev.BrowserGone(self.log.now()))
        self.log.append(ev.LimitReached(self.log.now(), message))

    # The capture

    def start_capture(self, path: Path | None) -> None:
        """Write events to a file as they happen. With None it is an automatic capture, which rolls over when full."""
        if self._writer is None:
            try:
                if path:
                    self._writer = CaptureWriter(path, self.log, self.redactor, self.warn)
                else:
                    self._writer = RollingWriter(self.log, self.state, self.redactor, self.warn, self.drop_history)
            except OSError as error:
                where = path or error.filename
                raise BadInput(f"The capture cannot be written to {where}: {error.strerror}.") from None

    @property
    def capture_error(self) -> str:
        """Why the capture lacks the latest events, or "" if it has them."""
        return self._writer.error if self._writer else ""

    def clear_timeline(self) -> None:
        """Roll over to a new automatic capture, as soon as the current one has every event."""
        if not isinstance(self._writer, RollingWriter) or self._writer.error:
            raise BadInput("Only a timeline whose rows are kept in an automatic capture can be cleared.")
        self._writer.request_rollover()

    async def finish_screenshots(self) -> None:
        """Wait for the screenshots of the calls that have ended."""
        if self._chromium and self._chromium.screenshots:
            await self._chromium.screenshots.finish()

    async def screenshot(self) -> str:
        """Return the page as a JPEG in base64, or "" if there is none or it may show a secret."""
        if not (self.is_running and self._browser.screenshots):
            return ""
        jpeg, text = await self._browser.screenshots.current()
        await self.redactor.catch_up()
        return str(self.redactor.screenshot(jpeg, text))

    # Tabs and navigation

    @property
    def last_url(self) -> str | None:
        """The latest page that the current tab loaded. It outlasts the browser, so that a restart can reopen it."""
        return self._last_url

    def select_tab(self, tab: str | None) -> None:
        super().select_tab(tab)
        if (top := self.top) and not top.load_error and top.url.startswith(("http", "file")):
            self._last_url = top.url

    def _cdp(self, frame: str | None = None) -> CdpSession:
        return self._browser.owner(frame or self._tab or "").cdp

    async def open(self, target: str | None, timeout: float | None = LOAD_TIMEOUT_S) -> None:
        """Open the target, or with None the demo shop, in the current tab. Returns once its document has committed."""
        url = resolve_url(target)
        if self._tab not in self.state.tabs:
            if self._options.attach and (joined := await self._browser.join_tab_at(url)):
                self.select_tab(joined)
                return
            await self.new_tab()
        tab, before = self.state.tabs[self._tab or ""], self.top
        await self._wait_for_calls_in_transit()
        try:
            async with asyncio.timeout(timeout):
                error = await navigation.go_to(self._cdp(), url)
                # The reply can overtake the events of the commit.
                documents = self.state.documents
                await self.until(lambda: error or documents.get(tab.id) is not before or not tab.loading, None)
        except TimeoutError:
            raise PageUnreachable(f"{url} did not answer within {timeout:g} s.") from None
        except CommandError as refusal:
            raise PageUnreachable(f"Could not open {url}. {refusal}") from None
        if error:
            raise PageUnreachable(f"Could not open {url}. {load_advice(error)}")

    async def ready(self) -> None:
        """Wait until the page has loaded and its tools have stopped changing, and complete their details."""
        await wait_until_quiet(self)
        if self.state.browser_gone:
            raise BrowserError("The browser ended while the page was loading.")
        with suppress(TimeoutError):
            await asyncio.wait_for(self._browser.survey(), MAX_SETTLE_S)
        if (page := self.main_document) and page.load_error:
            raise PageUnreachable(f"Could not open {page.url}. {load_advice(page.load_error)}")

    async def move(self, direction: HistoryMove) -> bool:
        """Go back or forward, or reload. Returns once that has begun, or False if there is nowhere to go."""
        await self._wait_for_calls_in_transit()
        version = self.state.structure_version
        if moved := await navigation.move(self._cdp(), direction):
            await self.until(lambda: self.state.structure_version != version, QUIET_S)
        return moved

    async def _wait_for_calls_in_transit(self) -> None:
        """Chromium can crash the renderer if a navigation overtakes a call that is on its way to the page."""
        await self.until(lambda: all(call.has_started for call in self.state.open_calls), QUIET_S)

    async def can_move(self, direction: HistoryMove) -> bool:
        with suppress(BrowserError):
            return await navigation.history_entry(self._cdp(), direction) is not None
        return False

    def stop_loading(self) -> None:
        self._cdp().post("Page.stopLoading")

    async def new_tab(self) -> None:
        self.select_tab(await self._browser.new_tab())

    async def close_tab(self, tab: str) -> None:
        # Chromium forgets the request if a navigation commits just then.
        for _ in range(_CLOSE_ATTEMPTS):
            with suppress(CommandError):
                await self._browser.connection.send("Target.closeTarget", {"targetId": tab})
            if await self.until(lambda: tab not in self.state.tabs, 1):
                break

    async def wait_for_popups(self) -> None:
        """Wait until every popup that the page has opened so far is a tab of the session."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._browser.wait_for_new_tabs(), MAX_SETTLE_S)

    async def replace_crashed_tab(self) -> None:
        """If the current tab has ever crashed, replace it with a blank one. Playwright cannot act in it again."""
        if (tab := self._tab) and self._browser.has_crashed(tab):
            await self.new_tab()
            await self.close_tab(tab)

    # The page

    def page_actions(self, timeout: float) -> PageActions:
        """Return a way to click, type and read in the current tab and its family, for `timeout` seconds from now."""
        return PageActions(self._browser, self.state, self._tab, self.family, timeout)

    def record_person_actions(self) -> None:
        """From now on, log the person's clicks and typing as `PersonActed` events."""
        self._browser.record_person_actions()

    def answer_dialog(self, tab: str, accept: bool, text: str | None = None) -> None:
        if (asking := self.state.tabs.get(tab)) and asking.dialog:
            answer = {"accept": accept, "promptText": asking.dialog.default if text is None else text}
            self._cdp(tab).post("Page.handleJavaScriptDialog", answer)

    async def accept_certificate(self) -> None:
        await self._browser.call_page_script(self._tab or "", "acceptCertificate")

    async def highlight(self, tool: Tool) -> None:
        await self._browser.call_page_script(tool.document.frame, "highlight", tool.name)

    async def source_at(self, frame: str, location: ev.Location) -> str:
        """Return the text of the script at this location."""
        return await source_at(self._browser, frame, location)

    # Calls

    @property
    def _pipeline(self) -> CallPipeline:
        if self._calls is None:
            raise BrowserError("The browser is not running.")
        return self._calls

    async def find_tool(self, name: str, frame: str | None, timeout: float) -> Tool:
        """Wait for the one tool of this name, in a frame whose address contains `frame`."""
        return await wait_for_tool(self, name, frame, timeout)

    async def call(self, tool: Tool, arguments: dict[str, Any], caller: ev.Caller) -> Call:
        """Pass a call through the pipeline, and return it while it is still open. See `CallPipeline.call`."""
        return await self._pipeline.call(CallRequest(tool, arguments, caller))

    def cancel(self, call: Call) -> None:
        self._pipeline.cancel(call)

    async def finish(self, call: Call, *, timeout: float, cancel_after_ms: float | None = None) -> None:
        """Wait until the call has ended, the page has reported on it, and any cancel has its verdict."""
        await self._pipeline.finish(call, timeout, cancel_after_ms)

    async def stop_script(self, frame: str) -> bool:
        """Terminate the script that keeps this frame busy. Return False if there is none."""
        return await self._pipeline.stop_script(frame)
