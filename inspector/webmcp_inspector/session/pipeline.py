"""The path of every call that the inspector makes: its stages, then the transport for its kind of tool."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from webmcp_inspector import jsontext
from webmcp_inspector.browser.chromium import Chromium
from webmcp_inspector.errors import CommandError, PageCheckFailed
from webmcp_inspector.model import Call, Log, State, Tool, events as ev
from webmcp_inspector.session.transports import STUCK_AFTER_S, TRANSPORTS, Transport
from webmcp_inspector.tasks import WaitUntil, spawn

# How long `finish` waits for the page's reports of a call, and for a cancelled handler to settle.
_PAGE_EVENTS_WAIT_S = 0.5
_VERDICT_WAIT_S = 3.0


@dataclass
class CallRequest:
    """A call on its way through the stages. It becomes a `Call`, on the timeline, only if they all let it pass."""

    tool: Tool
    input: dict[str, Any]
    caller: ev.Caller


class Stage:
    """A hook around every call that the inspector makes. A stage logs an event for each decision that it takes."""

    async def before_send(self, request: CallRequest) -> None:
        """May wait, change `request.input`, or raise CallDeclined."""

    async def after_end(self, call: Call) -> None:
        """Runs once the call has its outcome. Whoever awaits the call gets its result only afterwards."""


class CallPipeline:
    """Sends, cancels and awaits the calls to one browser."""

    def __init__(self, stages: Sequence[Stage], browser: Chromium, log: Log, state: State, until: WaitUntil) -> None:
        self._stages, self._browser, self._log, self._state, self._until = stages, browser, log, state, until
        self._transports = {kind: transport(browser, log, state, until) for kind, transport in TRANSPORTS.items()}
        self._open: list[Call] = []
        self._after_end_tasks: dict[Call, asyncio.Task[None]] = {}

    async def call(self, request: CallRequest) -> Call:
        """Run the stages and send the call. If a stage declines, or this task is cancelled, nothing is sent."""
        tool, document = request.tool, request.tool.document
        jsontext.check_sendable(request.input)
        request.input = jsontext.clone(request.input)
        for stage in self._stages:
            await stage.before_send(request)
        jsontext.check_sendable(request.input)
        if self._state.documents.get(document.frame) is not document or document.crashed:
            raise PageCheckFailed(f"{tool.name} is gone: its page was unloaded.")
        now, number, frame = self._log.now(), self._state.next_call_number, document.frame
        event = ev.CallRequested(now, number, frame, tool.name, request.input, tool.is_polyfill, request.caller)
        self._log.append(event)
        call = self._state.calls_by_number[number]
        self._open.append(call)
        self._transports[tool.kind].send(call)
        return call

    def on_event(self) -> None:
        """Start the stages' `after_end` for the calls that the latest event has ended."""
        if self._open:
            for call in [call for call in self._open if not call.is_open]:
                self._open.remove(call)
                self._after_end_tasks[call] = spawn(self._run_after_stages(call))

    async def _run_after_stages(self, call: Call) -> None:
        try:
            for stage in reversed(self._stages):
                await stage.after_end(call)
        finally:
            del self._after_end_tasks[call]

    def cancel(self, call: Call, cause: ev.CancelCause = "asked") -> None:
        """Cancel any open call, also one that the page made."""
        self._transport_of(call).cancel(call, cause)

    def _transport_of(self, call: Call) -> Transport:
        return self._transports[call.tool.kind if call.tool else "script"]

    async def finish(self, call: Call, timeout: float, cancel_after_ms: float | None) -> None:
        """Wait until all is known about the call. Both limits count from its start."""

        async def ends_within(seconds: float) -> bool:
            return await self._until(lambda: not call.is_open, max(0.0, seconds - (self._log.now() - call.at) / 1000))

        if cancel_after_ms is not None and cancel_after_ms / 1000 < timeout:
            await ends_within(cancel_after_ms / 1000)
            self.cancel(call)
        if not await ends_within(timeout):
            await self._time_out(call)
        if self._state.awaits_page_events(call):
            with suppress(CommandError):  # In a burst the page holds its reports back for a moment.
                self._browser.owner(call.document.frame).worlds.post(call.document.frame, "flush")
            await self._until(lambda: not self._state.awaits_page_events(call), _PAGE_EVENTS_WAIT_S)
        await self._until(lambda: call.verdict != "still_running", _VERDICT_WAIT_S)
        if task := self._after_end_tasks.get(call):
            await asyncio.wait([task])

    async def _time_out(self, call: Call) -> None:
        """Cancel the call, and make sure that it ends even if the page is stuck."""
        self.cancel(call, "timeout")
        await self._until(lambda: not call.is_open or call.cancel_stalled, 2 * STUCK_AFTER_S)
        if call.is_open:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.stop_script(call.document.frame), 3 * STUCK_AFTER_S)
        if not await self._until(lambda: not call.is_open, STUCK_AFTER_S):
            self._log.append(ev.CallAbandoned(self._log.now(), call.number, "the page does not respond"))

    async def stop_script(self, frame: str) -> bool:
        """Terminate the script that keeps this frame busy. Return False if there is none."""
        document = self._state.documents.get(frame)
        if document is None or document.crashed or document.tab.dialog:
            return False
        with suppress(CommandError):
            cdp = self._browser.owner(frame).cdp
            # Sent to an idle page, the command would terminate whichever script runs next.
            try:
                await asyncio.wait_for(cdp.catch_up(), STUCK_AFTER_S / 2)
            except TimeoutError:
                self._log.append(ev.ScriptStopped(self._log.now(), frame))
                await cdp.send("Runtime.terminateExecution")
                return True
        return False
