"""Starting and cancelling calls, without ever sending the cancel that crashes the renderer."""

import asyncio
import json
from contextlib import suppress
from typing import Any

from webmcp_inspector.browser.cdp import CommandError, Params, TargetGone
from webmcp_inspector.browser.chromium import Chromium
from webmcp_inspector.browser.reports import polyfill_invocation
from webmcp_inspector.errors import PageFellShort
from webmcp_inspector.model import events as ev
from webmcp_inspector.model import jsontext
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.log import Log
from webmcp_inspector.model.pages import Tool
from webmcp_inspector.model.state import State
from webmcp_inspector.tasks import Until, spawn

# A page that does not take a command in this time is running a script that does not yield.
STUCK_AFTER_S = 1.0


class Caller:
    def __init__(self, browser: Chromium, log: Log, state: State, until: Until) -> None:
        self._browser = browser
        self._log = log
        self._state = state
        self._until = until
        self._not_yet_sent: set[Call] = set()

    def call(self, tool: Tool, arguments: dict[str, Any]) -> Call:
        jsontext.check_sendable(arguments)
        document = tool.document
        if self._state.documents.get(document.frame) is not document or document.crashed:
            raise PageFellShort(f"{tool.name} is gone: its page was left.")
        earlier = self._pending_on_form(tool) if tool.kind == "form" else []
        number, polyfill = self._state.calls_begun, tool.kind == "polyfill"
        self._log.append(
            ev.CallRequested(self._log.now(), number, document.frame, tool.name, jsontext.clone(arguments), polyfill)
        )
        call = self._state.calls[-1]
        if polyfill:
            spawn(self._call_polyfill(call))
        elif tool.kind == "form":
            self._not_yet_sent.add(call)
            for other in earlier:
                self.cancel(other, "form invoked again")
            spawn(self._invoke_form(earlier, call))
        else:
            self._invoke(call)
        return call

    def cancel(self, call: Call, cause: ev.CancelCause = "asked") -> None:
        if call.is_open and call.cancel_request is None:
            self._log.append(ev.CancelRequested(self._log.now(), call.number, cause))
            spawn(self._cancel(call))

    async def stop_script(self, frame: str) -> bool:
        """End the script that keeps this frame busy. False if there is none."""
        document = self._state.documents.get(frame)
        if document is None or document.crashed or document.tab.dialog:
            return False
        with suppress(CommandError):
            session = self._browser.owner(frame).session
            # Sent to an idle page, the command would end whichever script runs next.
            try:
                await asyncio.wait_for(session.catch_up(), STUCK_AFTER_S / 2)
            except TimeoutError:
                self._log.append(ev.ScriptStopped(self._log.now(), frame))
                await session.send("Runtime.terminateExecution")
                return True
        return False

    async def enforce_timeout(self, call: Call) -> None:
        """Cancel the call for lack of time, and make sure that it ends."""
        self.cancel(call, "timeout")
        await self._until(lambda: not call.is_open or call.stalled, 2 * STUCK_AFTER_S)
        if call.is_open:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.stop_script(call.document.frame), 3 * STUCK_AFTER_S)
        if not await self._until(lambda: not call.is_open, STUCK_AFTER_S):
            self._abandon(call, "the page does not respond")

    def _pending_on_form(self, tool: Tool) -> list[Call]:
        return [call for call in self._state.open_calls if call.document is tool.document and call.name == tool.name]

    async def _invoke_form(self, earlier: list[Call], call: Call) -> None:
        await self._until(lambda: not call.is_open or not any(other.is_open for other in earlier), None)
        with suppress(CommandError):
            # The submit of a form that has only just come would go unseen.
            if (observer := self._browser.owner(call.document.frame)).worlds.forms_underway:
                await observer.session.catch_up()
        self._not_yet_sent.discard(call)
        if call.is_open and not call.navigating:
            self._invoke(call)

    def _invoke(self, call: Call) -> None:
        def on_reply(reply: Params | CommandError) -> None:
            if isinstance(reply, TargetGone):
                spawn(self._abandon_unless_explained(call))
            elif isinstance(reply, CommandError):
                self._log.append(ev.CallRefused(self._log.now(), call.number, str(reply)))
            else:
                self._log.append(ev.CallAccepted(self._log.now(), call.number, reply["invocationId"]))

        frame = call.document.frame
        try:
            session = self._browser.owner(frame).session
        except TargetGone as gone:
            on_reply(gone)
        else:
            session.post("WebMCP.invokeTool", {"frameId": frame, "toolName": call.name, "input": call.sent}, on_reply)

    async def _call_polyfill(self, call: Call) -> None:
        frame = call.document.frame
        self._log.append(ev.CallAccepted(self._log.now(), call.number, polyfill_invocation(frame, call.number)))
        try:
            await self._browser.ask(frame, "tellProbe", "call", call.number, call.name, json.dumps(call.sent))
        except CommandError:
            await self._abandon_unless_explained(call)

    async def _cancel(self, call: Call) -> None:
        stall_watch = spawn(self._report_stall(call))
        try:
            await self._until(lambda: not call.is_open or call.invocation, None)
            if call.navigating:
                await self._until(lambda: not call.is_open, None)
            # An open form call is the form's latest: the tracker ends one that was displaced.
            if call.is_open:
                await self._send_cancel(call)
        except CommandError:
            stall_watch.cancel()
            await self._abandon_unless_explained(call)
        finally:
            stall_watch.cancel()

    async def _send_cancel(self, call: Call) -> None:
        frame = call.document.frame
        if call.tool and call.tool.kind == "polyfill":
            await self._browser.ask(frame, "tellProbe", "cancel", call.number)
            return
        session = self._browser.owner(frame).session
        if call.is_form:
            # Hear out the page first: it may have invoked the form again in events still on their way.
            await session.catch_up()
        if call.is_open:
            await session.send("WebMCP.cancelInvocation", {"invocationId": call.invocation})

    async def _report_stall(self, call: Call) -> None:
        while True:
            await self._until(lambda: not call.document.tab.dialog and call not in self._not_yet_sent, None)
            if await self._until(lambda: not call.is_open or call.navigating, STUCK_AFTER_S):
                return
            if not call.document.tab.dialog:
                self._log.append(ev.CancelStalled(self._log.now(), call.number))
                return

    async def _abandon_unless_explained(self, call: Call) -> None:
        """The event that says why, such as a navigation or a crash, is usually just behind."""
        if not await self._until(lambda: not call.is_open or call.navigating, STUCK_AFTER_S):
            self._abandon(call, "the browser no longer knows the call")

    def _abandon(self, call: Call, reason: str) -> None:
        self._log.append(ev.CallAbandoned(self._log.now(), call.number, reason))
