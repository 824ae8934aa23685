"""Masks the secrets in events, so that they can be written to a file."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from webmcp_inspector import jsontext
from webmcp_inspector.model import Call, Log, State, Tool, events as ev
from webmcp_inspector.redaction.scrubber import Scrubber
from webmcp_inspector.redaction.secrets import MASK, is_secret_name, secrets_of_call, with_replaced

T = TypeVar("T")
_BATCH = 250


class Redactor(Scrubber):
    """Masks the events of a log. A secret that is found anywhere in the log is masked everywhere in it."""

    def __init__(self, log: Log, state: State) -> None:
        super().__init__()
        self._log, self._state = log, state
        self._events_scanned = 0
        # How many readings of the log are under way.
        self.active_readers = 0
        self._busy = asyncio.Lock()
        self._has_passwords: dict[Tool, bool] = {}
        text, prose, location = self.text, self._prose, self._location
        # Ids, names and kinds are left alone: the state is derived from them.
        self._rules: dict[type, dict[str, Callable[[Any], Any]]] = {
            ev.TabRetitled: {"title": text},
            ev.Navigated: {"url": text},
            ev.RouteChanged: {"url": text},
            ev.DocumentChecked: {"form_faults": lambda all: tuple(f._replace(markup=text(f.markup)) for f in all)},
            ev.DialogOpened: {"message": text, "default": text, "url": text},
            ev.DialogClosed: {"answer": lambda _: ""},
            ev.ToolAdded: {"description": prose, "schema": self.schema, "stack": lambda all: tuple(map(location, all))},
            ev.ToolDetailed: {"title": prose, "schema": self.schema},
            ev.HandlerSettled: {"preview": text},
            ev.RegistrationRejected: {"message": text, "location": location},
            ev.ApiRead: {"location": location},
            ev.ConsoleLogged: {"text": text, "location": location},
            ev.RequestStarted: {"url": text},
            ev.NoteAdded: {"text": text},
        }
        self._special: dict[type, Callable[[Any], ev.Event | None]] = {
            ev.CallRequested: self._requested,
            ev.ToolInvoked: self._invoked,
            ev.ToolResponded: self._responded,
            ev.ScreenshotTaken: self._screenshot_taken,
            ev.SecretEntered: self._entered,
            ev.PersonActed: lambda _: None,
        }

    async def catch_up(self) -> int:
        """Scan the rest of the log for secrets, and return the number of events that have been scanned."""
        start, end = self._events_scanned, len(self._log.events)
        async for _ in self.batches(start, end, len):
            pass
        self._events_scanned = max(self._events_scanned, end)
        return end

    async def batches(self, start: int, end: int, finish: Callable[[list[ev.Event]], T]) -> AsyncIterator[T]:
        """Mask these events in batches, so that the window stays responsive. Yield `finish(batch)` for each."""

        def work(events: Sequence[ev.Event]) -> T:
            return finish(self.masked(events))

        self.active_readers += 1
        try:
            for first in range(start, end, _BATCH):
                events = self._log.events[first : min(end, first + _BATCH)]
                large = any(type(event) is ev.ToolResponded and event.size > ev.EXACT_SIZE for event in events)
                async with self._busy:
                    done = await asyncio.to_thread(work, events) if large else work(events)
                yield done
                await asyncio.sleep(0)
        finally:
            self.active_readers -= 1

    def masked(self, events: Sequence[ev.Event]) -> list[ev.Event]:
        return [masked for masked in map(self._masked, events) if masked]

    def reset_position(self) -> None:
        """Scan from the start again, after a rollover. The secrets stay known."""
        self._events_scanned = 0
        self._has_passwords.clear()

    async def masked_state(self) -> State:
        state = State()
        async for events in self.batches(0, await self.catch_up(), list):
            for event in events:
                state.apply(event)
        return state

    def input(self, value: Any, tool: Tool | None) -> Any:
        if tool and self._declares_passwords(tool):
            secrets = secrets_of_call(value, tool)
            for secret in secrets.values():
                self.known.add(secret)
            value = with_replaced(value, dict.fromkeys(secrets, MASK))
        return self.value(value)

    def _declares_passwords(self, tool: Tool) -> bool:
        if tool not in self._has_passwords:
            schema = jsontext.compact(tool.schema)
            self._has_passwords[tool] = '"password"' in schema or '"writeOnly"' in schema
        return self._has_passwords[tool] or bool(tool.password_fields)

    def _masked(self, event: ev.Event) -> ev.Event | None:
        if special := self._special.get(type(event)):
            return special(event)
        for name, rule in self._rules.get(type(event), {}).items():
            if (value := getattr(event, name)) and (masked := rule(value)) != value:
                event = replace(event, **{name: masked})
        return event

    def _prose(self, text: str) -> str:
        return self.text(text, prose=True)

    def _location(self, location: ev.Location) -> ev.Location:
        return location if (url := self.text(location.url)) == location.url else location._replace(url=url)

    def _requested(self, event: ev.CallRequested) -> ev.Event:
        return replace(event, input=self.input(event.input, _tool_of(self._state.calls_by_number.get(event.call))))

    def _invoked(self, event: ev.ToolInvoked) -> ev.Event:
        tool = _tool_of(self._state.calls_by_invocation.get(event.invocation))
        if not (self.may_hold_secret(event.input_text) or (tool and self._declares_passwords(tool))):
            return event
        is_json, value = jsontext.try_parse(event.input_text)
        if not is_json:
            return replace(event, input_text=self.text(event.input_text))
        masked = self.input(value, tool)
        return event if masked == value else replace(event, input_text=jsontext.compact(masked))

    def _responded(self, event: ev.ToolResponded) -> ev.Event:
        output = self.value(ev.load_value(event.output), large=event.size > ev.EXACT_SIZE)
        if output is event.output and not (event.error_text or event.thrown):
            return event
        thrown = event.thrown and ev.ErrorDetails(*(part and self.text(part) for part in event.thrown))  # type: ignore[arg-type]
        return replace(event, output=output, error_text=self.text(event.error_text), thrown=thrown)

    def _screenshot_taken(self, event: ev.ScreenshotTaken) -> ev.Event:
        return replace(event, jpeg=self.screenshot(ev.load_value(event.jpeg), event.text))

    def screenshot(self, jpeg: Any, text: str | None) -> Any:
        shows_secret = bool(self.known.values) if text is None else self.known.occurs_in(text)
        return "" if shows_secret else jpeg

    def _entered(self, event: ev.SecretEntered) -> None:
        if any(map(is_secret_name, event.names)):
            self.known.add(event.value)


def _tool_of(call: Call | None) -> Tool | None:
    return call.tool if call else None
