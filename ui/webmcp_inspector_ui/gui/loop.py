"""asyncio on Qt's event loop."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextvars import Context
from typing import Any, TypeVar

import qasync
from PySide6.QtWidgets import QApplication

T = TypeVar("T")

# After running callbacks for this long, the loop lets Qt paint and take input.
_SLICE_S = 0.006


class Loop(qasync.QEventLoop):  # type: ignore[misc]
    """qasync starts a Qt timer for every callback, which is most of the cost of a burst of browser events.

    This loop runs ready callbacks from a queue, one time slice at a time. The queue is asyncio's own `_ready`,
    which Playwright checks to know that one message has been handled before it reads the next.
    """

    _ready: deque[asyncio.Handle]

    def __init__(self, app: QApplication) -> None:
        self._drain_scheduled = False
        super().__init__(app)

    def call_soon(self, callback: Callable[..., Any], *args: Any, context: Context | None = None) -> asyncio.Handle:
        handle = asyncio.Handle(callback, args, self, context)
        self._ready.append(handle)
        if not self._drain_scheduled:
            self._drain_scheduled = True
            self.call_later(0, self._drain)
        return handle

    def run_until_complete(self, work: Awaitable[T]) -> T:
        """qasync's version goes on to process events with no loop running, which breaks any task that they wake."""
        future = asyncio.ensure_future(work, loop=self)
        future.add_done_callback(lambda _: self.stop())
        self.run_forever()
        return future.result()

    def _drain(self) -> None:
        ready, deadline = self._ready, time.perf_counter() + _SLICE_S
        try:
            while ready and time.perf_counter() < deadline:
                if not (handle := ready.popleft()).cancelled():
                    handle._run()
        finally:
            self._drain_scheduled = bool(ready)
            if ready:
                self.call_later(0, self._drain)
