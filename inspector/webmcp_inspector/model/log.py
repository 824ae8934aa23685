"""The one append-only log."""

import time
from collections.abc import Callable

from webmcp_inspector.model.events import Event

Listener = Callable[[Event], None]


class Log:
    def __init__(self) -> None:
        self.events: list[Event] = []
        # Characters of schemas, inputs, results, console lines and pictures.
        self.weight = 0
        # An opened capture's time stands still.
        self.stopped_at: float | None = None
        self._began = time.perf_counter()
        self._listeners: tuple[Listener, ...] = ()

    def now(self) -> float:
        return (time.perf_counter() - self._began) * 1000 if self.stopped_at is None else self.stopped_at

    def append(self, event: Event) -> None:
        self.events.append(event)
        for listener in self._listeners:
            listener(event)

    def subscribe(self, listener: Listener) -> None:
        self._listeners += (listener,)

    def unsubscribe(self, listener: Listener) -> None:
        self._listeners = tuple(other for other in self._listeners if other != listener)
