"""How a call and its cancel reach the page, for each kind of tool."""

import asyncio
import json
from contextlib import suppress

from webmcp_inspector.browser.cdp import Params
from webmcp_inspector.browser.chromium import Chromium
from webmcp_inspector.browser.observe.reports import polyfill_invocation
from webmcp_inspector.errors import CommandError, TargetGone
from webmcp_inspector.model import Call, Log, State, events as ev
from webmcp_inspector.model.call_tracker import FORM_INVOKED_AGAIN
from webmcp_inspector.tasks import WaitUntil, spawn

# A page that does not take a command in this time is running a script that does not yield.
STUCK_AFTER_S = 1.0


class Transport:
    """Sends calls and cancels through the protocol's WebMCP domain. This is all that a script tool needs."""

    def __init__(self, browser: Chromium, log: Log, state: State, until: WaitUntil) -> None:
        self._browser, self._log, self._state, self._until = browser, log, state, until
        # The calls that wait to be sent. Cancelling one of them withdraws it.
        self._queued: dict[Call, asyncio.Task[None]] = {}

    def send(self, call: Call) -> None:
        def on_reply(reply: Params | CommandError) -> None:
            if isinstance(reply, TargetGone):
                spawn(self._abandon_unless_ended(call))
            elif isinstance(reply, CommandError):
                self._log.append(ev.CallRefused(self._log.now(), call.number, str(reply)))
            else:
                self._log.append(ev.CallAccepted(self._log.now(), call.number, reply["invocationId"]))

        params = {"frameId": call.document.frame, "toolName": call.name, "input": call.sent_input}
        try:
            self._browser.owner(call.document.frame).cdp.post("WebMCP.invokeTool", params, on_reply)
        except TargetGone as gone:
            on_reply(gone)

    def cancel(self, call: Call, cause: ev.CancelCause) -> None:
        if not call.is_open or call.cancel_request:
            return
        self._log.append(ev.CancelRequested(self._log.now(), call.number, cause))
        if sending := self._queued.pop(call, None):
            sending.cancel()
            self._log.append(ev.CallWithdrawn(self._log.now(), call.number))
        else:
            spawn(self._deliver_cancel(call))

    async def _deliver_cancel(self, call: Call) -> None:
        stall_watch = spawn(self._report_stall(call))
        try:
            # A cancel needs the browser's id of the call. Once the page has navigated, the browser takes none.
            await self._until(lambda: not call.is_open or (call.invocation and not call.navigating), None)
            if call.is_open:
                await self._send_cancel(call)
        except CommandError:
            stall_watch.cancel()
            await self._abandon_unless_ended(call)
        finally:
            stall_watch.cancel()

    async def _send_cancel(self, call: Call) -> None:
        cdp = self._browser.owner(call.document.frame).cdp
        await cdp.send("WebMCP.cancelInvocation", {"invocationId": call.invocation})

    async def _report_stall(self, call: Call) -> None:
        """Log that the cancel does not get through, unless a dialog explains that."""
        while True:
            await self._until(lambda: not call.document.tab.dialog, None)
            if await self._until(lambda: not call.is_open or call.navigating, STUCK_AFTER_S):
                return
            if not call.document.tab.dialog:
                self._log.append(ev.CancelStalled(self._log.now(), call.number))
                return

    async def _abandon_unless_ended(self, call: Call) -> None:
        """A command has failed. The event that says why, such as a navigation or a crash, usually follows at once."""
        if not await self._until(lambda: not call.is_open or call.navigating, STUCK_AFTER_S):
            self._log.append(ev.CallAbandoned(self._log.now(), call.number, "the browser no longer knows the call"))


class FormTransport(Transport):
    """A form serves one call at a time.

    Chromium forgets a form's pending call when the form is invoked again, and cancelling that forgotten call crashes
    the renderer. So a new call first cancels the earlier ones, and is queued until they have ended.
    """

    def send(self, call: Call) -> None:
        same_form = (each for each in self._state.open_calls if each.document is call.document and each.is_form)
        earlier = [other for other in same_form if other.name == call.name and other is not call]
        for other in earlier:
            self.cancel(other, FORM_INVOKED_AGAIN)
        if any(other.is_open for other in earlier) or self._browser.has_pending_forms(call.document.frame):
            self._queued[call] = spawn(self._send_after(earlier, call))
        else:
            super().send(call)

    async def _send_after(self, earlier: list[Call], call: Call) -> None:
        await self._until(lambda: not call.is_open or not any(other.is_open for other in earlier), None)
        # The observer would miss the submit of a form that it has not been handed yet.
        if self._browser.has_pending_forms(call.document.frame):
            with suppress(CommandError):
                await self._browser.owner(call.document.frame).cdp.catch_up()
        del self._queued[call]
        if call.is_open and not call.navigating:
            super().send(call)

    async def _send_cancel(self, call: Call) -> None:
        # The page may have invoked the form again, which ends this call. The first round trip lets a busy page
        # handle that, and the second delivers its events.
        for _ in range(2):
            await self._browser.owner(call.document.frame).cdp.catch_up()
        if call.is_open:
            await super()._send_cancel(call)


class PolyfillTransport(Transport):
    """The browser does not know a polyfill's tools, so the probe calls them in the page's own world."""

    def send(self, call: Call) -> None:
        self._queued[call] = spawn(self._send_to_probe(call))

    async def _send_to_probe(self, call: Call) -> None:
        del self._queued[call]
        frame, text = call.document.frame, json.dumps(call.sent_input)
        self._log.append(ev.CallAccepted(self._log.now(), call.number, polyfill_invocation(frame, call.number)))
        try:
            await self._browser.call_page_script(frame, "tellProbe", "call", call.number, call.name, text)
        except CommandError:
            await self._abandon_unless_ended(call)

    async def _send_cancel(self, call: Call) -> None:
        await self._browser.call_page_script(call.document.frame, "tellProbe", "cancel", call.number)


TRANSPORTS: dict[ev.ToolKind, type[Transport]] = {
    "script": Transport,
    "form": FormTransport,
    "polyfill": PolyfillTransport,
}
