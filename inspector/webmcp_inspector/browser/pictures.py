"""Pictures of the page before and after a call. They are frames that the screencast has sent anyway."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from webmcp_inspector.browser.cdp import CommandError
from webmcp_inspector.browser.screencast import Screencast
from webmcp_inspector.model import events as ev
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.entries import span_of
from webmcp_inspector.model.log import Log
from webmcp_inspector.model.state import State
from webmcp_inspector.tasks import Until, spawn

# Of calls that come closer together than this, only the first is pictured.
_SPACING_MS = 200
_MAX_AWAITED = 20
_DRAWN_S = 0.15
_READ_EVERY_S = 1.0
_RUN_ON_S = 30


class Pictures:
    def __init__(self, log: Log, state: State, screencast: Screencast, ask: Callable[..., Awaitable[Any]]) -> None:
        self._log, self._state, self._screencast, self._ask = log, state, screencast, ask
        self._next_at = 0.0
        self._last = (state.part, "")
        self._text: str | None = ""
        self._reading: asyncio.Task[None] | None = None
        self._taking: dict[asyncio.Task[None], Call] = {}
        screencast.on_frame.append(self._frame_came)

    def take(self, call: Call, until: Until) -> None:
        if call.at >= self._next_at and len(self._taking) < _MAX_AWAITED:
            self._next_at = call.at + _SPACING_MS
            task = spawn(self._take(call, self._frame_of(call), self._text, until))
            self._taking[task] = call
            task.add_done_callback(self._taking.pop)

    async def finish(self) -> None:
        """Wait for the pictures of calls that have ended."""
        if due := [task for task, call in self._taking.items() if not call.is_open]:
            await asyncio.wait(due, timeout=4 * _DRAWN_S)

    async def now(self) -> tuple[str, str | None]:
        """The page as it is, and its text."""
        await asyncio.sleep(_DRAWN_S)
        return self._screencast.latest, await self._read_text()

    def stop(self) -> None:
        for task in (*self._taking, *filter(None, [self._reading])):
            task.cancel()

    def _frame_of(self, call: Call) -> str:
        session = self._screencast.session
        return self._screencast.latest if session and session.target == call.document.tab.id else ""

    async def _take(self, call: Call, before: str, text_before: str | None, until: Until) -> None:
        await asyncio.sleep(_DRAWN_S)
        text = await self._read_text()
        # The frame lies between two readings, so a secret in either may be in it.
        self._keep(call, "before", before, None if text is None or text_before is None else text_before + text)
        if call.is_open or call.verdict == "still_running":
            await until(lambda: not call.is_open, None)
            await until(lambda: call.verdict != "still_running", _RUN_ON_S)
            await asyncio.sleep(_DRAWN_S)
            text = await self._read_text()
        # Once something else was done, a picture would show that, and pass for this call's doing.
        ended, top = span_of(call, 0)[1], self._state.documents.get(call.document.tab.id)
        if top and max(top.touched_at, self._state.calls[-1].at if self._state.calls else 0) <= ended:
            self._keep(call, "after", self._frame_of(call), text)

    def _keep(self, call: Call, moment: ev.Moment, jpeg: str, text: str | None) -> None:
        if not jpeg or call.number not in self._state.numbered_calls:
            return
        is_new, self._last = self._last != (self._state.part, jpeg), (self._state.part, jpeg)
        self._log.weight += is_new * (len(jpeg) + len(text or ""))
        self._log.append(ev.Pictured(self._log.now(), call.number, moment, *((jpeg, text) if is_new else (None, ""))))

    def _frame_came(self, _: str) -> None:
        async def read_soon() -> None:
            await asyncio.sleep(_READ_EVERY_S)
            self._reading = None
            self._text = await self._read_text()

        if self._reading is None:
            self._reading = spawn(read_soon())

    async def _read_text(self) -> str | None:
        session = self._screencast.session
        top = self._state.documents.get(session.target) if session else None
        try:
            async with asyncio.timeout(1):
                texts = [
                    await self._ask(each.frame, "visibleText", True) for each in (top.with_descendants() if top else ())
                ]
        except (CommandError, TimeoutError):
            return None
        return None if None in texts else "\n".join(texts)
