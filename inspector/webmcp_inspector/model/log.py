"""The event log, from which all state is derived."""

import time
from collections.abc import Callable, Iterable, Sequence

from webmcp_inspector.model.events import Event
from webmcp_inspector.tasks import report_error

Listener = Callable[[Event], None]


class Log:
    """The events of one session in the order of their arrival, and the clock that timestamps them.

    Listeners are called for each new event, in the order in which they subscribed. An exception in one is reported,
    and reaches neither the other listeners nor the code that appended the event.
    """

    def __init__(self) -> None:
        self._events: list[Event] = []
        self._payload_size = 0
        self._started = time.perf_counter()
        self._listeners: tuple[Listener, ...] = ()

    @property
    def events(self) -> Sequence[Event]:
        return self._events

    @property
    def payload_size(self) -> int:
        """The characters of schemas, inputs, results, console lines and screenshots that the log holds."""
        return self._payload_size

    def now(self) -> float:
        """Return the milliseconds since the log began."""
        return (time.perf_counter() - self._started) * 1000

    def append(self, event: Event) -> None:
        self._events.append(event)
        for listener in self._listeners:
            try:
                listener(event)
            except Exception as error:
                report_error(error)

    def count_payload(self, characters: int) -> None:
        self._payload_size += characters

    def roll_over(self, snapshot: Iterable[Event]) -> list[Event]:
        """Replace the events with a snapshot of the current state, and return them. No listener is called."""
        earlier, self._events, self._payload_size = self._events, list(snapshot), 0
        return earlier

    def subscribe(self, listener: Listener) -> None:
        self._listeners += (listener,)

    def unsubscribe(self, listener: Listener) -> None:
        self._listeners = tuple(other for other in self._listeners if other != listener)


class RecordedLog(Log):
    """The log of a capture. Its clock stands still at its latest event."""

    _latest = 0.0

    def now(self) -> float:
        return self._latest

    def append(self, event: Event) -> None:
        self._latest = max(self._latest, event.at)
        super().append(event)
