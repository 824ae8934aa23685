"""The window's hold on the workbench: starting it, reporting its errors, and pacing the panels' refreshes."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from webmcp_inspector.browser.cdp import TargetGone
from webmcp_inspector.browser.chromium import Chromium
from webmcp_inspector.browser.find import download_browser
from webmcp_inspector.browser.navigate import Move
from webmcp_inspector.browser.options import BrowserOptions
from webmcp_inspector.capture.rolling import RollingWriter
from webmcp_inspector.errors import BadInput, InspectorError, PageUnreachable
from webmcp_inspector.model import events as ev
from webmcp_inspector.model.pages import Document
from webmcp_inspector.settings import Settings, changing_settings, load_settings
from webmcp_inspector.target import is_lesson, is_walkthrough, recording_at
from webmcp_inspector.tasks import spawn
from webmcp_inspector.workbench import Workbench

# Panels refresh once events pause for a tick, and during a burst at this slower pace.
_TICK_MS = 2
_BURST_TICK_MS = 6
_BURST_EVENTS = 40
_BURST_REFRESH_S = 0.25
# A refresh costs more the more rows there are, and nobody follows those of a capture as it is read.
_READING_REFRESH_S = 1.5
_MAX_RECENT = 20


class Controller(QObject):
    refreshed = Signal()
    complained = Signal(str)
    # The person chose an address, or went back, forward or reloaded.
    went_to = Signal(str)
    moved = Signal(str)
    # A passing remark for the status bar.
    told = Signal(str)
    # A capture, or a page while a capture is on show, opens in a window of its own.
    window_wanted = Signal(object)
    # The target is a walkthrough's file or a lesson's folder.
    guide_wanted = Signal(object)

    def __init__(self, options: BrowserOptions, save_to: Path | None = None) -> None:
        super().__init__()
        self.bench = Workbench(options)
        self.state = self.bench.state
        self.settings = load_settings()[0]
        self.starting = True
        # Why there is no browser, or why the target could not be opened.
        self.failure: InspectorError | None = None
        self.download_percent: int | None = None
        self.on_browser: list[Callable[[Chromium], None]] = []
        # The past moment whose tools are listed.
        self.moment: float | None = None
        self._save_to = save_to
        self._target: str | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._events_at_tick = self._events_at_refresh = 0
        self._waiting_since: float | None = None
        self._tick = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._tick.timeout.connect(self._on_tick)
        self.bench.log.subscribe(self._on_event)

    @property
    def top(self) -> Document | None:
        """The current tab's own document."""
        return self.state.documents.get(self.bench.tab or "")

    # Refreshing

    def _on_event(self, event: ev.Event) -> None:
        # A popup comes to the front with its first document.
        if type(event) is ev.Navigated and event.arrival == "already there":
            tab = self.state.tabs.get(event.frame)
            self.bench.tab = tab.id if tab and tab.opener else self.bench.tab
        elif type(event) is ev.LimitReached:
            self.complained.emit(event.text)
        if self._waiting_since is None:
            self.plan_refresh()

    def plan_refresh(self) -> None:
        if self._waiting_since is None:
            self._waiting_since = time.perf_counter()
            self._events_at_tick = len(self.bench.log.events)
            self._tick.start(_TICK_MS)

    def _on_tick(self) -> None:
        count, now = len(self.bench.log.events), time.perf_counter()
        in_burst = count - self._events_at_refresh > _BURST_EVENTS
        patience = _READING_REFRESH_S if self.bench.reader else _BURST_REFRESH_S
        if in_burst and count > self._events_at_tick and now - (self._waiting_since or 0) < patience:
            self._events_at_tick = count
            self._tick.start(_BURST_TICK_MS)
            return
        self._waiting_since, self._events_at_refresh = None, count
        if (top := self.top) and not top.load_error and top.url.startswith(("http", "file")):
            self._target = top.url
        self.refreshed.emit()

    # Acting

    def attempt(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[None]:
        """Run in the background. An error that the person can act on is shown to them."""

        async def guarded() -> None:
            try:
                await work
            except TargetGone:
                pass  # The panels already show why.
            except InspectorError as error:
                self.complained.emit(str(error))
            finally:
                self.plan_refresh()

        self._tasks.add(task := spawn(guarded()))
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: work.close())
        return task

    def change_settings(self, change: Callable[[Settings], None], *, quietly: bool = False) -> None:
        """With `quietly`, the person did not ask for the change, so it is not worth replacing an unreadable file."""
        change(self.settings)
        if quietly and load_settings()[1]:
            return
        try:
            with changing_settings() as stored:
                change(stored)
        except OSError as error:
            self.complained.emit(f"The settings could not be saved: {error.strerror}.")

    async def start(self, target: str | None) -> None:
        self._target, self.starting, self.failure = target, True, None
        self.plan_refresh()
        try:
            guide = target if target and (is_walkthrough(target) or is_lesson(target)) else None
            if not guide and (path := recording_at(target)):
                if fault := await self.bench.read_capture(path):
                    self.complained.emit(fault)
                return
            self._begin_capture()
            await self.bench.start(self._prepare)
            if guide:
                self.guide_wanted.emit(Path(guide).expanduser())
            else:
                await self._open(target)
        except InspectorError as error:
            self.failure = error
        finally:
            self.starting = False

    def _begin_capture(self) -> None:
        if self.bench.writer:
            return
        try:
            if self._save_to:
                self.bench.record_to(self._save_to, self.complained.emit)
            else:
                self.bench.writer = RollingWriter(self.bench.log, self.state, self.bench.masker, self.complained.emit)
        except (BadInput, OSError) as error:
            self.complained.emit(f"No capture is being written; File, Save can still write one. {error}")

    def clear_timeline(self) -> None:
        if isinstance(writer := self.bench.writer, RollingWriter) and not writer.fault:
            writer.clear_wanted = True
        else:
            self.complained.emit("Only a timeline whose rows are kept in an automatic capture can be cleared.")

    def _prepare(self, browser: Chromium) -> None:
        for prepare in self.on_browser:
            prepare(browser)

    def restart(self, **changes: Any) -> None:
        """Start a browser afresh on the same page. The timeline and drafts stay."""
        if not self.starting and not self.bench.reader:
            self.starting = True
            self.bench.options = replace(self.bench.options, **changes)
            self.attempt(self.start(self._target))

    def download(self) -> None:
        def progress(percent: int) -> None:
            self.download_percent = percent
            self.plan_refresh()

        async def work() -> None:
            progress(0)
            try:
                await download_browser(progress)
            finally:
                self.download_percent = None
            self.restart()

        self.attempt(work())

    def open(self, target: str | None) -> None:
        self.moment = None
        if target and (is_walkthrough(target) or is_lesson(target)) and self.bench.running:
            self.guide_wanted.emit(Path(target).expanduser())
        elif recording_at(target) or self.bench.reader or self.bench.full:
            self.window_wanted.emit(target)
        elif self.bench.running:
            self.attempt(self._open(target))
        elif not self.starting:
            self.attempt(self.start(target))

    async def _open(self, target: str | None) -> None:
        self.failure = None
        try:
            self.went_to.emit(self.bench.targets.url_of(target))
            await self.bench.open(target, timeout=None)
        except PageUnreachable:
            # A failed load leaves a document that says so, and the page panel shows that.
            if not await self.bench.until(lambda: self.top and self.top.load_error, 1):
                raise
        else:
            if target:
                self.change_settings(lambda settings: _remember(settings, target), quietly=True)

    def reload(self) -> None:
        if self.bench.running and self.top:
            self.move("reload")
        elif not self.bench.reader:
            self.open(self._target)

    def move(self, way: Move) -> None:
        self.moved.emit(way)
        self.attempt(self.bench.move(way))

    def show_moment(self, moment: float | None) -> None:
        self.moment = moment
        self.plan_refresh()

    def show_tab(self, tab: str) -> None:
        self.bench.tab = tab
        self.plan_refresh()

    async def close(self) -> None:
        self.bench.log.unsubscribe(self._on_event)
        self._waiting_since = 0
        self._tick.stop()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.bench.close()


def _remember(settings: Settings, address: str) -> None:
    # A query or a user name can hold a secret.
    address = address.partition("?")[0].partition("#")[0]
    if "@" not in address:
        settings.recent_addresses = list(dict.fromkeys([address, *settings.recent_addresses]))[:_MAX_RECENT]
