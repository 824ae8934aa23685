"""DevTools protocol sessions of our own, carried as text through Playwright's browser session.

Playwright's per-page sessions come too late for a cross-site iframe's first scripts, may reorder a reply
and the events after it, and copy every value recursively in Python. These do none of that.
"""

import asyncio
import inspect
import itertools
import json
import math
from collections import deque
from collections.abc import Callable
from typing import Any

from playwright.async_api import CDPSession

from webmcp_inspector import jsontext
from webmcp_inspector.errors import CommandError, TargetGone
from webmcp_inspector.tasks import report_error, spawn

Params = dict[str, Any]
Handler = Callable[[Params], object]

# A longer message is parsed on another thread, and the events behind it wait their turn.
_LARGE = 1_000_000


OnReply = Callable[[Params | CommandError], None]


class CdpSession:
    """A protocol session with one target: a tab, or an iframe in a process of its own."""

    def __init__(self, connection: "Connection", session_id: str, target: str) -> None:
        self.id = session_id
        self.target = target
        self.closed = False
        # The length, in characters, of the message that is being handled.
        self.message_size = 0
        self._connection = connection
        self._ids = itertools.count(1)
        self._pending_replies: dict[int, OnReply] = {}
        self._handlers: dict[str, tuple[Handler, ...]] = {}

    def on(self, handlers: dict[str, Handler]) -> None:
        for method, handler in handlers.items():
            self._handlers[method] = (*self._handlers.get(method, ()), handler)

    def post(self, method: str, params: Params | None = None, on_reply: OnReply | None = None) -> None:
        """Send in order, without waiting. `on_reply` runs before any event that follows the reply."""
        number = next(self._ids)
        text = json.dumps({"id": number, "method": method, "params": params or {}}, allow_nan=False)
        if on_reply:
            self._pending_replies[number] = on_reply
        spawn(self._deliver(number, text))

    async def send(self, method: str, params: Params | None = None) -> Params:
        future: asyncio.Future[Params | CommandError] = asyncio.get_running_loop().create_future()
        self.post(method, params, lambda reply: None if future.done() else future.set_result(reply))
        reply = await future
        if isinstance(reply, CommandError):
            raise reply
        return reply

    async def catch_up(self) -> None:
        """Wait until the page is free to answer, and all its earlier events have been handled."""
        await self.send("Runtime.getIsolateId")

    def fail_pending(self) -> None:
        """Fail the commands that await a reply, since a crashed or closed target sends none."""
        awaiting, self._pending_replies = self._pending_replies, {}
        for on_reply in awaiting.values():
            on_reply(TargetGone())

    def receive(self, message: Params, size: int) -> None:
        self.message_size = size
        if method := message.get("method"):
            for handler in self._handlers.get(method, ()):
                handler(message["params"])
        elif on_reply := self._pending_replies.pop(message.get("id", 0), None):
            error = message.get("error")
            on_reply(CommandError(error["message"]) if error else message["result"])

    async def _deliver(self, number: int, text: str) -> None:
        try:
            await self._connection.send("Target.sendMessageToTarget", {"sessionId": self.id, "message": text})
        except CommandError:
            if on_reply := self._pending_replies.pop(number, None):
                on_reply(TargetGone())


class Connection:
    """The browser-level session, through which every `CdpSession` sends and receives."""

    def __init__(self, root: CDPSession) -> None:
        self._root = root
        self._cdp_sessions: dict[str, CdpSession] = {}
        self._backlog: deque[tuple[Handler, Params]] = deque()
        self.on("Target.receivedMessageFromTarget", self._route)
        self.on("Target.detachedFromTarget", lambda params: self._close(params["sessionId"]))

    def on(self, method: str, handler: Handler) -> None:
        def listener(params: Params) -> None:
            if not self._backlog and len(params.get("message", "")) <= _LARGE:
                _dispatch(handler, params)
                return
            if not self._backlog:
                spawn(self._work_off_backlog())
            self._backlog.append((handler, params))

        # Playwright works out a listener's signature again for each event, which is half its cost per event.
        listener.__signature__ = inspect.signature(listener)  # type: ignore[attr-defined]
        self._root.on(method, listener)

    async def send(self, method: str, params: Params | None = None) -> Params:
        try:
            return await self._root.send(method, params)
        except Exception as error:  # When its driver dies, Playwright raises a bare Exception.
            raise CommandError(str(error)) from None

    async def attach(self, target: str) -> CdpSession:
        reply = await self.send("Target.attachToTarget", {"targetId": target, "flatten": False})
        cdp = self._cdp_sessions[reply["sessionId"]] = CdpSession(self, reply["sessionId"], target)
        return cdp

    def close_all(self) -> None:
        for session_id in list(self._cdp_sessions):
            self._close(session_id)

    async def _work_off_backlog(self) -> None:
        while self._backlog:
            handler, params = self._backlog[0]
            if len(text := params.get("message", "")) > _LARGE:
                params["parsed"] = (await asyncio.to_thread(jsontext.try_parse, text, math.inf))[1]
            _dispatch(handler, params)
            await asyncio.sleep(0)
            self._backlog.popleft()

    def _route(self, params: Params) -> None:
        if cdp := self._cdp_sessions.get(params["sessionId"]):
            cdp.receive(params.get("parsed") or jsontext.decode(params["message"])[0], len(params["message"]))

    def _close(self, session_id: str) -> None:
        if cdp := self._cdp_sessions.pop(session_id, None):
            cdp.closed = True
            cdp.fail_pending()


def _dispatch(handler: Handler, params: Params) -> None:
    """Report the handler's exception here. Playwright would raise it from some later, unrelated command."""
    try:
        handler(params)
    except Exception as error:
        report_error(error)
