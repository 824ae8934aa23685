"""Ends the calls that Chromium has dropped and will never answer."""

import asyncio
from contextlib import suppress

from webmcp_inspector.browser.cdp import CdpSession, Params
from webmcp_inspector.errors import CommandError
from webmcp_inspector.model import Call, Log, State, events as ev
from webmcp_inspector.tasks import spawn

# The answer to a call that navigated comes once the new document is parsed.
_ANSWER_GRACE_S = 0.25
_LONGEST_PARSE_S = 5.0
# A submit that navigates has begun to load within two of these intervals.
_POLL_S = 0.2


class LostCalls:
    """Watches navigations and form submits for calls that can no longer be answered, and ends them."""

    def __init__(self, cdp: CdpSession, log: Log, state: State) -> None:
        self._cdp, self._log, self._state = cdp, log, state
        # The request of each frame's navigation that is under way.
        self._requests: dict[str, str] = {}
        cdp.on(
            {
                "Page.frameStartedNavigating": self._started,
                "Page.frameStoppedLoading": lambda params: self._ended(self._requests.get(params["frameId"])),
                "Network.loadingFailed": lambda params: self._ended(params["requestId"]),
            }
        )

    def _started(self, params: Params) -> None:
        if params["navigationType"] not in ("sameDocument", "historySameDocument"):
            self._requests[params["frameId"]] = params["loaderId"]

    def _ended(self, request: str | None) -> None:
        self._requests = {frame: each for frame, each in self._requests.items() if each != request}

    def committed(self, frame: str) -> None:
        self._requests.pop(frame, None)
        self._end_navigating(frame, _LONGEST_PARSE_S)

    def parsed(self, frame: str) -> None:
        self._end_navigating(frame, _ANSWER_GRACE_S)

    def form_submitted(self, frame: str, tool: str) -> None:
        """Note a submit without `respondWith`. Only a new document in this frame can answer its call."""
        for call in self._state.open_calls:
            if call.is_form and call.submitted and (call.document.frame, call.name) == (frame, tool):
                spawn(self._end_unless_a_page_loads(call))

    def _end_navigating(self, frame: str, delay: float) -> None:
        calls = [call for call in self._state.open_calls if call.navigating and call.document.frame == frame]

        def end() -> None:
            if any(call.is_open for call in calls):
                self._log.append(ev.DocumentParsed(self._log.now(), frame))

        if calls:
            asyncio.get_running_loop().call_later(delay, end)

    async def _end_unless_a_page_loads(self, call: Call) -> None:
        """No page loads after method=dialog, a download, status 204, or a "Stay" at beforeunload."""
        idle_polls = 0
        with suppress(CommandError):
            while call.is_open and not call.navigating:
                if idle_polls == 2:
                    reason = "form submitted, but no page loaded"
                    self._log.append(ev.CallAbandoned(self._log.now(), call.number, reason))
                    return
                await asyncio.sleep(_POLL_S)
                await self._cdp.catch_up()
                is_busy = call.document.frame in self._requests or call.document.tab.dialog
                idle_polls = 0 if is_busy else idle_polls + 1
