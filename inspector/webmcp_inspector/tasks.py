"""Helpers for asyncio: background tasks, long work in slices, waiting for conditions, and debouncing."""

import asyncio
import math
import sys
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")
# The signature of `ConditionWaiter.until`.
WaitUntil = Callable[[Callable[[], object], float | None], Awaitable[bool]]

_SLICE_S = 0.004
_running: set[asyncio.Task[Any]] = set()


def report_error(error: BaseException) -> None:
    """Pass an error that has no caller to `sys.excepthook`, where each front end installs its handler."""
    sys.excepthook(type(error), error, error.__traceback__)


def report_loop_error(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """An exception handler for the event loop that passes errors to `report_error`."""
    error = context.get("exception") or RuntimeError(context["message"])
    # When its driver dies, Playwright leaves a failed future behind. The session reports that loss itself.
    if not ("future" in context and "reading from the driver" in str(error)):
        report_error(error)


def spawn(work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    """Start a background task. It is kept alive until it ends, and its exception is reported."""
    task = asyncio.get_running_loop().create_task(work)
    _running.add(task)
    task.add_done_callback(_on_task_done)
    return task


def _on_task_done(task: asyncio.Task[Any]) -> None:
    _running.discard(task)
    if not task.cancelled() and (error := task.exception()):
        report_error(error)


async def run_in_slices(work: Iterable[object]) -> None:
    """Run a generator to its end, yielding to the event loop every few milliseconds."""
    pause_at = time.perf_counter() + _SLICE_S
    for _ in work:
        if time.perf_counter() > pause_at:
            await asyncio.sleep(0)
            pause_at = time.perf_counter() + _SLICE_S


class ConditionWaiter:
    """Waits for conditions without polling. Whoever changes what they read must call `wake`."""

    def __init__(self) -> None:
        self._waiters: list[asyncio.Future[None]] = []

    def wake(self) -> None:
        """Make every waiting task check its condition again, once the running callback has returned."""
        for waiter in self._waiters:
            if not waiter.done():
                waiter.set_result(None)
        self._waiters.clear()

    async def until(self, condition: Callable[[], object], timeout: float | None) -> bool:
        """Wait until the condition holds. Return False if `timeout` seconds pass first."""
        if condition():
            return True
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while not condition():
                    self._waiters.append(waiter := asyncio.get_running_loop().create_future())
                    await waiter
        return bool(condition())


class Debouncer:
    """Calls a function once after a run of triggers.

    The call comes once a whole period of `quiet_s` seconds has passed without a trigger, or at the first period's end
    after `max_wait_s`. It does not read the clock to judge a pause, since a busy event loop would look like one.
    """

    def __init__(self, callback: Callable[[], object], quiet_s: float, max_wait_s: float = math.inf) -> None:
        self._callback, self._quiet_s, self._max_wait_s = callback, quiet_s, max_wait_s
        self._timer: asyncio.TimerHandle | None = None
        self._next_period_s = 0.0

    @property
    def is_pending(self) -> bool:
        return self._timer is not None

    def trigger(self, quiet_s: float = 0) -> None:
        """Schedule the call, or postpone it. `quiet_s` overrides the usual period. This is cheap to call often."""
        self._next_period_s = quiet_s or self._quiet_s
        if self._timer is None:
            self._on_timer(time.perf_counter() + self._max_wait_s)

    def cancel(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None

    def _on_timer(self, deadline: float) -> None:
        period, self._next_period_s, self._timer = self._next_period_s, 0, None
        if period and time.perf_counter() < deadline:
            self._timer = asyncio.get_running_loop().call_later(period, self._on_timer, deadline)
        else:
            self._callback()
