"""Helpers for asyncio: background tasks that never fail unseen, long work in slices, and waiting on conditions."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")
# Waits for a condition, for up to so many seconds, and says whether it came true.
Until = Callable[[Callable[[], object], float | None], Awaitable[bool]]

_SLICE_S = 0.004
_running: set[asyncio.Task[Any]] = set()


def spawn(work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    task = asyncio.get_running_loop().create_task(work, name=getattr(work, "__qualname__", None))
    _running.add(task)
    task.add_done_callback(_finish)
    return task


def _finish(task: asyncio.Task[Any]) -> None:
    _running.discard(task)
    if not task.cancelled() and (error := task.exception()):
        task.get_loop().call_exception_handler({"message": f"{task.get_name()} failed", "exception": error})


async def in_slices(work: Iterable[object]) -> None:
    """Run a generator to its end, letting others have their turn every few milliseconds."""
    pause_at = time.perf_counter() + _SLICE_S
    for _ in work:
        if time.perf_counter() > pause_at:
            await asyncio.sleep(0)
            pause_at = time.perf_counter() + _SLICE_S


class Conditions:
    """Waiting without polling: whoever changes what they look at calls `wake`."""

    def __init__(self) -> None:
        self._waiters: list[asyncio.Future[None]] = []

    def wake(self) -> None:
        for waiter in self._waiters:
            if not waiter.done():
                waiter.set_result(None)
        self._waiters.clear()

    async def until(self, condition: Callable[[], object], timeout: float | None) -> bool:
        """False if the time ran out."""
        if condition():
            return True
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while not condition():
                    self._waiters.append(waiter := asyncio.get_running_loop().create_future())
                    await waiter
        return bool(condition())
