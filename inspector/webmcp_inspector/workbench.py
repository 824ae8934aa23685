"""The one way to act on a page: open it, call its tools, cancel, and wait for what follows."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from webmcp_inspector.browser import navigate
from webmcp_inspector.browser.cdp import CommandError, Session
from webmcp_inspector.browser.chromium import Chromium
from webmcp_inspector.browser.options import BrowserOptions
from webmcp_inspector.calling import Caller
from webmcp_inspector.capture.masking import Masker
from webmcp_inspector.capture.reading import CaptureReader, is_capture
from webmcp_inspector.capture.writing import CaptureWriter, append_events
from webmcp_inspector.errors import BadInput, BrowserError, PageFellShort, PageUnreachable
from webmcp_inspector.model import events as ev
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.log import Log
from webmcp_inspector.model.lookup import explain_missing, matching_tools, only_choice
from webmcp_inspector.model.pages import Tool
from webmcp_inspector.model.problems import load_advice, webmcp_unavailable
from webmcp_inspector.model.state import State
from webmcp_inspector.target import Targets
from webmcp_inspector.tasks import Conditions, in_slices, spawn

# A page is ready once it has loaded and its tools have been still this long.
QUIET_S = 0.3
# One that never rests, or never finishes loading, is taken as it is after this long.
RESTLESS_S = 5.0
LOAD_TIMEOUT_S = 30.0
VERDICT_WAIT_S = 3.0
# Past either, the browser is stopped before it can fill the memory.
MAX_EVENTS = 2_000_000
MAX_WEIGHT = 1_000_000_000


class Workbench:
    def __init__(self, options: BrowserOptions) -> None:
        self.options = options
        self.log = Log()
        self.state = State()
        self.targets = Targets()
        self.masker = Masker(self.log, self.state)
        self.writer: CaptureWriter | None = None
        # The capture on show, in place of a browser.
        self.reader: CaptureReader | None = None
        self.full = False
        # The tab that addresses open in.
        self.tab: str | None = None
        self._browser: Chromium | None = None
        self._caller: Caller | None = None
        conditions = Conditions()
        self.until, self.wake = conditions.until, conditions.wake
        self.log.subscribe(self._on_event)

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        await self.close()

    @property
    def browser(self) -> Chromium:
        if self._browser is None or self.state.browser_gone:
            raise BrowserError("The browser is not running.")
        return self._browser

    @property
    def caller(self) -> Caller:
        if self._caller is None:
            raise BrowserError("The browser is not running.")
        return self._caller

    @property
    def running(self) -> bool:
        return self._browser is not None and not self.state.browser_gone

    async def start(self, prepare: Callable[[Chromium], None] | None = None) -> None:
        """Start a browser, in place of any earlier one. The log goes on."""
        if self.full:
            raise BrowserError(self.state.limits[-1])
        await self._stop_browser()
        if self.state.tabs:
            self.log.append(ev.BrowserGone(self.log.now()))
        browser = Chromium(self.options, self.log, self.state)
        if prepare:
            prepare(browser)
        try:
            await browser.start()
        except BaseException:
            await browser.close()
            raise
        self._browser, self._caller = browser, Caller(browser, self.log, self.state, self.until)
        self.tab = next(iter(self.state.tabs), None)

    async def close(self) -> None:
        self.targets.close()
        writer, self.writer = self.writer, None
        try:
            if writer and self._browser and self._browser.pictures:
                await self._browser.pictures.finish()
            await self._stop_browser()
        finally:
            if writer:
                await writer.close()
            if self.reader:
                self.reader.close()

    async def _stop_browser(self) -> None:
        browser, self._browser = self._browser, None
        if browser:
            await browser.close()

    # Captures

    def record_to(self, path: Path, on_fault: Callable[[str], None]) -> CaptureWriter:
        try:
            if path.is_file() and path.stat().st_size and not is_capture(path):
                raise BadInput(f"{path} exists and is not a capture, so it was left alone. Choose another name.")
            self.writer = CaptureWriter(path, self.log, self.masker, on_fault)
        except OSError as error:
            raise BadInput(f"The capture cannot be written to {path}: {error.strerror}.") from None
        return self.writer

    async def read_capture(self, path: Path) -> str:
        """Returns what could not be read, if anything."""
        self.reader = CaptureReader(path)
        await in_slices(self.reader.read_into(self.log))
        self.tab = next(iter(self.state.tabs), None)
        return self.reader.fault

    def add_note(self, call: Call | None, text: str) -> None:
        """An opened capture's file gets it at once."""
        note = ev.NoteAdded(self.log.now(), call.number if call else None, text)
        self.log.append(note)
        if self.reader and not self.reader.is_listing:
            try:
                append_events(self.reader.path, [replace(note, text=self.masker.text(text))])
            except OSError as error:
                raise BadInput(f"The note is not in {self.reader.path}: {error.strerror}. Save a copy.") from None

    async def _give_up(self) -> None:
        await self._stop_browser()
        limit = f"{MAX_EVENTS:,} events or {MAX_WEIGHT // 10**6:,} MB"
        self.log.append(ev.BrowserGone(self.log.now()))
        self.log.append(
            ev.LimitReached(self.log.now(), f"The log reached its limit of {limit}, so the browser was stopped.")
        )

    # Waiting

    def _on_event(self, event: ev.Event) -> None:
        kind = type(event)
        if type(event) is ev.TabClosed and event.tab == self.tab:
            others = [tab for tab in self.state.tabs if tab != event.tab]
            opener = self.state.tabs[event.tab].opener if event.tab in self.state.tabs else None
            self.tab = opener if opener in others else others[-1] if others else None
        self.state.apply(event)
        if browser := self._browser:
            if kind is ev.CallRequested or kind is ev.ToolInvoked:
                calls = self.state.calls
                if browser.pictures and calls and calls[-1].at == event.at:
                    browser.pictures.take(calls[-1], self.until)
            if not self.full and (len(self.log.events) > MAX_EVENTS or self.log.weight > MAX_WEIGHT):
                self.full = True
                browser.connection.close_all()
                spawn(self._give_up())
        self.wake()

    async def ready(self) -> None:
        """Wait until the page has loaded and its tools are still, and complete their details."""
        state = self.state

        def loading() -> bool:
            return any(tab.loading for tab in state.tabs.values())

        with suppress(TimeoutError):
            async with asyncio.timeout(None) as limit:
                loop = asyncio.get_running_loop()
                limit.reschedule(loop.time() + LOAD_TIMEOUT_S)
                await self.until(lambda: not loading(), None)
                limit.reschedule(loop.time() + RESTLESS_S)
                while loading() or (wait := QUIET_S - (self.log.now() - state.last_change_at) / 1000) > 0:
                    await (self.until(lambda: not loading(), None) if loading() else asyncio.sleep(wait))
        if state.browser_gone:
            raise BrowserError("The browser ended while the page was loading.")
        with suppress(TimeoutError):
            await asyncio.wait_for(self.browser.survey(), RESTLESS_S)
        if (top := state.documents.get(self.tab or "")) and top.load_error:
            raise PageUnreachable(f"Could not open {top.url}. {load_advice(top.load_error)}")

    # Tabs

    def session(self) -> Session:
        return self.browser.owner(self.tab or "").session

    async def open(self, target: str | None, timeout: float | None = LOAD_TIMEOUT_S) -> None:
        """Show the target, or with None the demo shop, in the current tab."""
        url = self.targets.url_of(target)
        if self.tab not in self.state.tabs:
            if self.options.attach and (joined := await self.browser.join_tab_at(url)):
                self.tab = joined
                return
            self.tab = await self.browser.new_tab()
        tab = self.state.tabs[self.tab]
        before = self.state.documents.get(tab.id)
        try:
            async with asyncio.timeout(timeout):
                await navigate.go_to(self.session(), url)
                # The reply can overtake the events of the commit.
                await self.until(lambda: self.state.documents.get(tab.id) is not before or not tab.loading, None)
        except TimeoutError:
            raise PageUnreachable(f"{url} did not answer within {timeout:g} s.") from None
        except CommandError as error:
            raise PageUnreachable(f"Could not open {url}. {error}") from None

    async def move(self, way: navigate.Move) -> bool:
        """Returns once the move has begun; False if there is nowhere to go."""
        version = self.state.surface_version
        if moved := await navigate.move(self.session(), way):
            await self.until(lambda: self.state.surface_version != version, QUIET_S)
        return moved

    async def new_tab(self) -> None:
        self.tab = await self.browser.new_tab()

    async def replace_crashed_tab(self) -> None:
        """With a blank one, in which a step can click and type."""
        if (tab := self.state.tabs.get(self.tab or "")) and tab.has_crashed:
            await self.new_tab()
            await self.close_tab(tab.id)
            await self.until(lambda: tab.id not in self.state.tabs, RESTLESS_S)

    async def close_tab(self, tab: str) -> None:
        await self.browser.close_tab(tab)

    async def accept_certificate(self) -> None:
        await self.browser.ask(self.tab or "", "acceptCertificate")

    def answer_dialog(self, tab: str, accept: bool, text: str | None = None) -> None:
        if (asking := self.state.tabs.get(tab)) and asking.dialog:
            answer = {"accept": accept, "promptText": asking.dialog.default if text is None else text}
            self.browser.owner(tab).session.post("Page.handleJavaScriptDialog", answer)

    async def highlight(self, tool: Tool) -> None:
        await self.browser.ask(tool.document.frame, "highlight", tool.name)

    # Calls

    async def find_tool(self, name: str, frame: str | None, timeout: float) -> Tool:
        """Wait for the one tool of this name, in a frame whose address contains `frame`."""
        state = self.state

        def hopeless() -> bool:
            top = state.documents.get(self.tab or "")
            return top is None or top.crashed or webmcp_unavailable(top)

        await self.until(lambda: matching_tools(state, name, frame) or hopeless(), timeout)
        if tools := matching_tools(state, name, frame):
            return only_choice(tools, frame)
        top = state.documents.get(self.tab or "")
        failure = BrowserError if top is None or webmcp_unavailable(top) else PageFellShort
        raise failure(explain_missing(state, name, frame))

    def call(self, tool: Tool, arguments: dict[str, Any]) -> Call:
        return self.caller.call(tool, arguments)

    def cancel(self, call: Call) -> None:
        self.caller.cancel(call)

    async def finish(self, call: Call, *, timeout: float, cancel_after_ms: float | None = None) -> None:
        """Wait until the call has its outcome, its page events and, after a cancel, its verdict."""

        async def ends_within(seconds: float) -> bool:
            return await self.until(lambda: not call.is_open, max(0.0, seconds - (self.log.now() - call.at) / 1000))

        if cancel_after_ms is not None and cancel_after_ms / 1000 < timeout:
            await ends_within(cancel_after_ms / 1000)
            self.cancel(call)
        if not await ends_within(timeout):
            await self.caller.enforce_timeout(call)
        if self.state.awaits_page_events(call):
            with suppress(BrowserError):  # In a burst the page holds its reports back for a moment.
                self.browser.owner(call.document.frame).worlds.post(call.document.frame, "flush")
            await self.until(lambda: not self.state.awaits_page_events(call), 0.5)
        await self.until(lambda: call.verdict != "still_running", VERDICT_WAIT_S)
