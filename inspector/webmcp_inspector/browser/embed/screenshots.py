"""Screenshots of the page before and after a call. They are frames that the screencast has sent anyway."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from webmcp_inspector.browser.embed.screencast import Screencast
from webmcp_inspector.errors import CommandError
from webmcp_inspector.model import Call, Log, State, events as ev
from webmcp_inspector.tasks import WaitUntil, spawn

# Of calls that come closer together than this, only the first gets screenshots.
_MIN_SPACING_MS = 200
_MAX_CALLS_AT_ONCE = 20
# How long a page is given to paint a change.
_PAINT_S = 0.15
_READ_TEXT_EVERY_S = 1.0
# How long a handler that ignores its cancel is waited for.
_MAX_RUN_ON_S = 30


class CallScreenshots:
    """Logs two screenshots for each call, with the page's text so that the redactor can find a secret in them."""

    def __init__(
        self,
        log: Log,
        state: State,
        until: WaitUntil,
        screencast: Screencast,
        call_page_script: Callable[..., Awaitable[Any]],
    ) -> None:
        self._log, self._state, self._until = log, state, until
        self._screencast, self._call_page_script = screencast, call_page_script
        self._next_allowed_at = self._last_click_at = 0.0
        self._last_logged = (state.generation, "")
        self._text: str | None = ""
        self._reading: asyncio.Task[None] | None = None
        self._taking: dict[asyncio.Task[None], Call] = {}
        screencast.on_frame.append(self._on_frame)

    def on_event(self, event: ev.Event) -> None:
        """Must be called after the state has applied the event."""
        kind = type(event)
        if kind is ev.PageTouched:
            self._last_click_at = event.at
        elif (kind is ev.CallRequested or kind is ev.ToolInvoked) and event.at >= self._next_allowed_at:
            calls = self._state.calls
            if calls and calls[-1].at == event.at and len(self._taking) < _MAX_CALLS_AT_ONCE:
                self._next_allowed_at = event.at + _MIN_SPACING_MS
                task = spawn(self._take(calls[-1], self._latest_frame(calls[-1]), self._text))
                self._taking[task] = calls[-1]
                task.add_done_callback(self._taking.pop)

    async def finish(self) -> None:
        """Wait for the screenshots of the calls that have ended."""
        if due := [task for task, call in self._taking.items() if not call.is_open]:
            await asyncio.wait(due, timeout=4 * _PAINT_S)

    async def current(self) -> tuple[str, str | None]:
        """Return the page's latest frame, and its text."""
        await asyncio.sleep(_PAINT_S)
        return self._screencast.latest, await self._read_text()

    def stop(self) -> None:
        for task in (*self._taking, *filter(None, [self._reading])):
            task.cancel()

    def _latest_frame(self, call: Call) -> str:
        cdp = self._screencast.cdp
        return self._screencast.latest if cdp and cdp.target == call.document.tab.id else ""

    async def _take(self, call: Call, before: str, text_before: str | None) -> None:
        text = (await self.current())[1]
        # The frame lies between two readings of the text, so a secret in either may be in it.
        self._append(call, "before", before, None if text is None or text_before is None else text_before + text)
        if call.is_open or call.verdict == "still_running":
            await self._until(lambda: not call.is_open, None)
            await self._until(lambda: call.verdict != "still_running", _MAX_RUN_ON_S)
            text = (await self.current())[1]
        # After a click or another call, the screenshot would show that, and pass for this call's effect.
        last_action_at = max([self._last_click_at, *(latest.at for latest in self._state.calls[-1:])])
        if call.document.tab.id in self._state.documents and last_action_at <= call.last_activity_at:
            self._append(call, "after", self._latest_frame(call), text)

    def _append(self, call: Call, phase: ev.ScreenshotPhase, jpeg: str, text: str | None) -> None:
        if not jpeg or call.number not in self._state.calls_by_number:
            return
        if self._last_logged == (self._state.generation, jpeg):
            self._log.append(ev.ScreenshotTaken(self._log.now(), call.number, phase, None))
        else:
            self._last_logged = (self._state.generation, jpeg)
            self._log.count_payload(len(jpeg) + len(text or ""))
            self._log.append(ev.ScreenshotTaken(self._log.now(), call.number, phase, jpeg, text))

    def _on_frame(self, _: str) -> None:
        async def read_soon() -> None:
            await asyncio.sleep(_READ_TEXT_EVERY_S)
            self._reading = None
            self._text = await self._read_text()

        if self._reading is None:
            self._reading = spawn(read_soon())

    async def _read_text(self) -> str | None:
        """Return the visible text of every frame on show, or None if some of it cannot be read."""
        cdp = self._screencast.cdp
        top = self._state.documents.get(cdp.target) if cdp else None
        frames = [document.frame for document in top.with_descendants()] if top else []
        try:
            async with asyncio.timeout(1):
                texts = [await self._call_page_script(frame, "visibleText", True) for frame in frames]
        except (CommandError, TimeoutError):
            return None
        return None if None in texts else "\n".join(texts)
