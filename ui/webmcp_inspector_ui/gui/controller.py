"""Connects one window to its session."""

import asyncio
import math
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from webmcp_inspector.download import download_browser
from webmcp_inspector.errors import BadInput, CallDeclined, InspectorError, PageUnreachable, TargetGone
from webmcp_inspector.model import events as ev
from webmcp_inspector.options import BrowserOptions, HistoryMove
from webmcp_inspector.session.base import Session
from webmcp_inspector.session.consent import ConsentPrompt
from webmcp_inspector.session.live import LiveSession
from webmcp_inspector.session.recorded import RecordedSession
from webmcp_inspector.session.target import capture_path_of, is_lesson, is_walkthrough, resolve_url
from webmcp_inspector.storage.settings import SETTINGS, Settings
from webmcp_inspector.tasks import Debouncer, spawn
from webmcp_inspector.views.safe_text import one_line
from webmcp_inspector_ui.gui.selection import Selection

# Panels refresh this soon after an event.
_REFRESH_DELAY_S = 0.002
# After this many events in quick succession they wait for a pause instead, up to a limit.
_BURST_EVENTS = 40
_BURST_PAUSE_S, _BURST_LIMIT_S = 0.006, 0.25
# A refresh costs more the more rows there are, and nobody watches the rows of a capture while it is read.
_READING_LIMIT_S = 1.5
_MAX_RECENT = 20


class Controller(QObject):
    """What every panel of a window shares: the session, the selection, background tasks and the pace of refreshes."""

    refreshed = Signal()
    error_raised = Signal(str)
    # The person chose an address, or went back, forward or reloaded.
    address_opened = Signal(str)
    history_moved = Signal(str)
    # A short message for the status bar.
    status_message = Signal(str)
    # A capture, or a page while a capture is on show, opens in a window of its own.
    window_requested = Signal(object)
    # The target is a walkthrough's file or a lesson's folder.
    walkthrough_or_lesson_requested = Signal(object)

    def __init__(
        self, target: str | None, options: BrowserOptions, save_to: Path | None, consent_prompt: ConsentPrompt
    ) -> None:
        super().__init__()
        # Why there is no browser, or why the target could not be opened.
        self.failure: InspectorError | None = None
        # The session, if the window shows a capture.
        self.recorded: RecordedSession | None = None
        if not _is_walkthrough_or_lesson(target) and (path := capture_path_of(target)):
            try:
                self.recorded = RecordedSession(path, self.error_raised.emit)
            except BadInput as error:
                self.failure = error
        warn = self.error_raised.emit
        self.session: Session = self.recorded or LiveSession(options, warn, consent_prompt=consent_prompt)
        self.state, self.selection, self.settings = self.session.state, Selection(), SETTINGS.load()[0]
        self.starting = self.failure is None
        self.download_percent: int | None = None
        self._target, self._initial_options, self._save_to = target, options, save_to
        self._tasks: set[asyncio.Task[None]] = set()
        self._debouncers: list[Debouncer] = []
        self._new_events = 0
        limit = _READING_LIMIT_S if self.recorded else _BURST_LIMIT_S
        self._refresher = self.debouncer(self._refresh, _REFRESH_DELAY_S, limit)
        self._burst_ender = self.debouncer(lambda: setattr(self, "_new_events", 0), 2 * _BURST_LIMIT_S)
        self.selection.moment_changed.connect(self.schedule_refresh)
        self.session.log.subscribe(self._on_event)
        if self.starting:
            self.run_task(self._start(target))

    @property
    def live(self) -> LiveSession:
        """The session, for an action that needs a browser. Raises BadInput if the window shows a capture."""
        if not isinstance(self.session, LiveSession):
            raise BadInput("A capture has no page to act in. Type an address to open one.")
        return self.session

    @property
    def options(self) -> BrowserOptions:
        return self._initial_options if self.recorded else self.live.options

    # Refreshing

    def debouncer(self, callback: Callable[[], object], quiet_s: float, max_wait_s: float = math.inf) -> Debouncer:
        """Return a `Debouncer` that is cancelled when the window closes."""
        self._debouncers.append(debouncer := Debouncer(callback, quiet_s, max_wait_s))
        return debouncer

    def _on_event(self, event: ev.Event) -> None:
        if type(event) is ev.LimitReached:
            self.error_raised.emit(event.text)
        self._new_events += 1
        if self._new_events > _BURST_EVENTS:
            self._refresher.trigger(_BURST_PAUSE_S)
        else:
            self.schedule_refresh()

    def schedule_refresh(self) -> None:
        if not self._refresher.is_pending:
            self._refresher.trigger()

    def _refresh(self) -> None:
        self._burst_ender.trigger()
        self.refreshed.emit()

    # Acting

    def run_task(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[None]:
        """Run in the background. An error that the person can act on is shown to them."""

        async def guarded() -> None:
            try:
                await work
            except TargetGone:
                pass  # The panels already show that the page is gone.
            except CallDeclined as declined:
                self.status_message.emit(one_line(str(declined)))
            except InspectorError as error:
                self.error_raised.emit(str(error))
            finally:
                self.schedule_refresh()

        self._tasks.add(task := spawn(guarded()))
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: work.close())
        return task

    def action(self, function: Callable[..., object], *arguments: object, **options: object) -> Callable[[], None]:
        """Return a callback for a button or a menu item. It calls a plain or async function, and shows its errors."""

        def run() -> None:
            try:
                if asyncio.iscoroutine(result := function(*arguments, **options)):
                    self.run_task(result)
            except InspectorError as error:
                self.error_raised.emit(str(error))
            self.schedule_refresh()

        return run

    def change_settings(self, change: Callable[[Settings], None], *, quietly: bool = False) -> None:
        """Use `quietly` for a change that the person did not ask for. It never replaces an unreadable file."""
        change(self.settings)
        if not (quietly and SETTINGS.load()[1]):
            try:
                with SETTINGS.edit() as stored:
                    change(stored)
            except BadInput as error:
                self.error_raised.emit(str(error))

    async def _start(self, target: str | None, **option_changes: Any) -> None:
        self._target, self.starting, self.failure = target, True, None
        self.schedule_refresh()
        try:
            if self.recorded:
                await self.recorded.load()
                return
            try:
                self.live.start_capture(self._save_to)
            except BadInput as error:
                self.error_raised.emit(f"No capture is being written; File, Save can still write one. {error}")
            await self.live.start(**option_changes)
            if target and _is_walkthrough_or_lesson(target):
                self.walkthrough_or_lesson_requested.emit(Path(target).expanduser())
            else:
                await self._open(target)
        except InspectorError as error:
            self.failure = error
        finally:
            self.starting = False

    @property
    def _last_target(self) -> str | None:
        """What to open again after a restart: the target that failed, or else the latest page."""
        return self._target if self.failure else self.live.last_url or self._target

    def restart(self, **option_changes: Any) -> None:
        """Start a new browser on the same page. The timeline and the drafts stay."""
        if not self.starting and not self.recorded:
            self.starting = True
            self.run_task(self._start(self._last_target, **option_changes))

    async def download(self) -> None:
        def show_progress(percent: int | None) -> None:
            self.download_percent = percent
            self.schedule_refresh()

        show_progress(0)
        try:
            await download_browser(show_progress)
        finally:
            show_progress(None)
        self.restart()

    def open(self, target: str | None) -> None:
        """Open whatever the person typed, chose or dropped, here or in a new window."""
        self.selection.select_moment(None)
        if target and _is_walkthrough_or_lesson(target) and self.session.is_running:
            self.walkthrough_or_lesson_requested.emit(Path(target).expanduser())
        elif capture_path_of(target) or self.recorded or self.live.is_full:
            self.window_requested.emit(target)
        elif self.session.is_running:
            self.run_task(self._open(target))
        elif not self.starting:
            self.run_task(self._start(target))

    async def _open(self, target: str | None) -> None:
        self.failure = None
        try:
            self.address_opened.emit(resolve_url(target))
            await self.live.open(target, timeout=None)
        except PageUnreachable:
            # A failed load leaves a document that says so, and the page panel shows that.
            if not await self.session.until(lambda: self.session.top and self.session.top.load_error, 1):
                raise
        else:
            if target:
                self.change_settings(lambda settings: _remember(settings, target), quietly=True)

    def reload(self) -> None:
        if self.session.is_running and self.session.top:
            self.move("reload")
        elif not self.recorded:
            self.open(self._last_target)

    def move(self, direction: HistoryMove) -> None:
        self.history_moved.emit(direction)
        self.run_task(self.live.move(direction))

    def show_tab(self, tab: str) -> None:
        self.session.select_tab(tab)
        self.schedule_refresh()

    async def close(self) -> None:
        self.blockSignals(True)
        self.session.log.unsubscribe(self._on_event)
        for debouncer in self._debouncers:
            debouncer.cancel()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.session.close()


def _is_walkthrough_or_lesson(target: str | None) -> bool:
    return target is not None and (is_walkthrough(target) or is_lesson(target))


def _remember(settings: Settings, address: str) -> None:
    # A query or a user name can hold a secret.
    address = address.partition("?")[0].partition("#")[0]
    if "@" not in address:
        settings.recent_addresses = list(dict.fromkeys([address, *settings.recent_addresses]))[:_MAX_RECENT]
