"""What live and recorded sessions have in common."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Final, Self

from webmcp_inspector.capture.writer import save_capture
from webmcp_inspector.model import Call, Document, Log, State, events as ev
from webmcp_inspector.redaction.redactor import Redactor
from webmcp_inspector.tasks import ConditionWaiter


class Session:
    """A log, the state that follows from it, and a current tab. This is all that a front end sees of the engine.

    A `LiveSession` has a browser and can act. A `RecordedSession` reads a capture. Front ends subscribe to `log`,
    read `state`, and change things only through a session's methods.
    """

    def __init__(self, log: Log, warn: Callable[[str], None]) -> None:
        """`warn` shows the person a problem that does not end the session, such as a capture that cannot be written."""
        self.log: Final = log
        self.state: Final = State()
        self.redactor: Final = Redactor(log, self.state)
        self.warn: Final = warn
        waiter = ConditionWaiter()
        # `until` checks its condition again after each event, and after each call of `wake`.
        self.until: Final = waiter.until
        self.wake: Final = waiter.wake
        self._tab: str | None = None
        log.subscribe(self._on_event)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Release the browser or the file. The log and the state can still be read."""

    @property
    def is_running(self) -> bool:
        """True if there is a browser to act in."""
        return False

    @property
    def tab(self) -> str | None:
        """The id of the current tab: the one on show, in which addresses open."""
        return self._tab

    @property
    def top(self) -> Document | None:
        """The top document of the current tab."""
        return self.state.documents.get(self._tab or "")

    @property
    def family(self) -> str | None:
        """The `Tab.family` of the current tab. Steps and tool lookups stay within it."""
        tab = self.state.tabs.get(self._tab or "")
        return tab.family if tab else None

    @property
    def main_document(self) -> Document | None:
        """The top document of the page that was opened, even while one of its popups is the current tab."""
        return self.state.documents.get(self.family or "") or self.top

    def select_tab(self, tab: str | None) -> None:
        self._tab = tab

    def add_note(self, call: Call | None, text: str) -> None:
        """Attach a note to a call, or with None to the timeline."""
        self.log.append(ev.NoteAdded(self.log.now(), call.number if call else None, text))

    async def save_capture(self, path: Path) -> None:
        """Write the whole log to a file, with its secrets masked."""
        await save_capture(self.redactor, path)

    def drop_history(self, snapshot: list[ev.Event]) -> Iterator[None]:
        """Begin the log again from a snapshot. Returns the work of freeing the old events, to be run in slices."""
        history = (self.state.timeline.copy(), self.state.tool_history.copy(), self.log.roll_over(snapshot))
        self.state.drop_history()
        self.redactor.reset_position()
        return _free(history)

    def _on_event(self, event: ev.Event) -> None:
        self.wake()
        if type(event) is ev.TabClosed and (closed := self.state.tabs.get(event.tab)) and closed.id == self._tab:
            others = [tab for tab in self.state.tabs if tab != closed.id]
            self._tab = closed.opener if closed.opener in others else others[-1] if others else None
        self.state.apply(event)


def _free(lists: tuple[list[Any], ...]) -> Iterator[None]:
    """Freeing a long history all at once would stall the window."""
    for each in lists:
        while each:
            del each[-2000:]
            yield
