"""Turns what a person does into steps."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from webmcp_inspector.errors import BadInput
from webmcp_inspector.model import Call, Document, State, Tool, events as ev
from webmcp_inspector.model.lookup import lookup_name, matching_tools
from webmcp_inspector.redaction.secrets import is_secret_name
from webmcp_inspector.session.live import LiveSession
from webmcp_inspector.session.target import resolve_url
from webmcp_inspector.walkthrough.file.addresses import origin_of
from webmcp_inspector.walkthrough.file.document import StepBlock, Walkthrough
from webmcp_inspector.walkthrough.file.variables import unused_name
from webmcp_inspector.walkthrough.record.variable_extractor import VariableExtractor

_MAX_NAMES = 12


class Recorder:
    """Listens to a session's log, and appends a step to the walkthrough for each thing that the person does."""

    def __init__(
        self,
        session: LiveSession,
        walkthrough: Walkthrough,
        extractor: VariableExtractor,
        blocks: dict[Call, StepBlock],
    ) -> None:
        """For each call, `blocks` gets the step that checks it."""
        self._paused = False
        self._session, self._walkthrough, self._extractor, self._blocks = session, walkthrough, extractor, blocks
        self._start_origin = origin_of(resolve_url(walkthrough.header.url)) if walkthrough.header.url else ""
        self._names = self._tool_names() if walkthrough.blocks else set()
        # Calls whose end has not been written, and the ids of those that other steps came after.
        self._open: dict[Call, str | None] = {}
        self._awaiting_verdict: list[Call] = []
        self._typing: tuple[StepBlock, ev.PersonActed] | None = None
        self._dialog_kind = ""
        session.record_person_actions()
        session.log.subscribe(self._on_event)
        self.record_tool_changes()

    def stop(self) -> None:
        self._session.log.unsubscribe(self._on_event)
        self.end_typing()
        self._detach_open_calls()
        self.record_tool_changes()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Record nothing meanwhile, as during a drill."""
        self._paused = True
        try:
            yield
        finally:
            self._paused = False

    def add(self, raw: dict[str, Any]) -> StepBlock:
        self.end_typing()
        self.record_tool_changes()
        self._detach_open_calls()
        return self._walkthrough.append(raw)

    def record_goto(self, url: str) -> None:
        address = url.removeprefix(self._start_origin) or "/" if origin_of(url) == self._start_origin else url
        self.add({"goto": self._extractor.text(address)})

    def record_tool_changes(self) -> None:
        """Add an expect_tools step if the tools have changed. This runs after a pause, and before each step."""
        names, loading = self._tool_names(), self._session.state.is_loading
        if names != self._names and None not in self._open.values() and not loading and not self._paused:
            added, removed = sorted(names - self._names)[:_MAX_NAMES], sorted(self._names - names)[:_MAX_NAMES]
            self._names = names
            self.end_typing()
            changes = {key: names for key, names in (("present", added), ("absent", removed)) if names}
            self._walkthrough.append({"expect_tools": changes})

    def _tool_names(self) -> set[str]:
        return {tool.name for tool in self._session.state.tools()}

    def _on_event(self, event: ev.Event) -> None:
        if self._open or self._awaiting_verdict:
            self._record_endings()
        try:
            if not self._paused:
                self._record(event)
        except BadInput as error:
            self._session.warn(f"That was not recorded. {error}")

    def _record(self, event: ev.Event) -> None:
        calls = self._session.state.calls_by_number
        match event:
            case ev.CallRequested():
                self._called(calls[event.call])
            case ev.CancelRequested(cause="asked") if (call := calls[event.call]) in self._open:
                if name := self._open[call]:
                    self.add({"cancel": name})
                else:
                    self._set(call, "cancel_after_ms", value=round(event.at - call.at))
            case ev.PersonActed() if not self._is_form_filling_itself():
                self._acted(event)
            case ev.BrowserGone():
                self._names = set()  # A restart of the browser is not a change for a replay to expect.
            case ev.DialogOpened():
                self._dialog_kind = event.kind
            case ev.DialogClosed():
                typed = event.accepted and self._dialog_kind == "prompt"
                text = {"text": self._extractor.text(event.answer)} if typed else {}
                self.add({"dialog": "accept" if event.accepted else "dismiss", **text})

    def _is_form_filling_itself(self) -> bool:
        return any(call.is_form and call.activated_at is None for call in self._session.state.open_calls)

    # Calls

    def _called(self, call: Call) -> None:
        raw: dict[str, Any] = tool_keys(self._session.state, call.tool, "call") if call.tool else {"call": call.name}
        if call.sent_input:
            raw["input"] = self._extractor.input(call.sent_input, call.tool)
        self._blocks[call] = self.add(raw)
        self._open[call] = None

    def _set(self, call: Call, *path: str, value: Any) -> None:
        if (block := self._blocks.get(call)) in self._walkthrough.blocks and block:
            self._walkthrough.set(block, *path, value=value)

    def _detach_open_calls(self) -> None:
        for call, name in self._open.items():
            if name is None and "cancel_after_ms" not in self._blocks[call].raw:
                taken = {block.raw.get("id") for block in self._walkthrough.blocks}
                name = self._open[call] = unused_name(re.sub(r"\W", "_", call.name), taken)
                self._set(call, "id", value=name)
                self._set(call, "wait", value=False)

    def _record_endings(self) -> None:
        for call in [call for call in self._open if not call.is_open]:
            if name := self._open.pop(call):
                self.end_typing()
                self._detach_open_calls()
                self._blocks[call] = self._walkthrough.append({"await": name})
            elif (took := (call.duration or 0) / 1000) > self._walkthrough.header.timeout / 2:
                self._set(call, "timeout", value=round(2 * took) + 1)
            if call.outcome != "completed":
                self._set(call, "expect", value={"outcome": call.outcome})
                if call.outcome == "cancelled":
                    self._awaiting_verdict.append(call)
        for call in [call for call in self._awaiting_verdict if call.verdict == "stopped" or call.settled]:
            self._awaiting_verdict.remove(call)
            # A handler that ignores a cancel has a bug, which a test should not go on to expect.
            if call.verdict == "stopped":
                self._set(call, "expect", "cancel", value="stopped")

    # The page

    def _acted(self, event: ev.PersonActed) -> None:
        state = self._session.state
        locator, document = dict(event.locator), state.documents.get(event.frame)
        locator = {key: self._extractor.text(part) if isinstance(part, str) else part for key, part in locator.items()}
        if locator and document and (document.parent or document.tab.opener):
            locator["frame"] = _frame_name(document)
        if event.action == "fill":
            block, earlier = self._typing or (None, None)
            if block is None or earlier is None or (earlier.frame, earlier.locator) != (event.frame, event.locator):
                block = self.add({"fill": locator, "value": "…"})
            self._typing = block, event
        elif event.action == "select":
            self.add({"select": locator, "option": self._extractor.input(event.value or "", None)})
        elif event.action == "press":
            self.add({"press": event.value, **({"on": locator} if locator else {})})
        else:
            self.add({"click": locator})

    def record_typing(self) -> None:
        """Write down what has been typed so far. A secret is known only when it is whole."""
        if self._typing and not any(map(is_secret_name, self._typing[1].names)):
            self._write_typing(*self._typing)

    def end_typing(self) -> None:
        typing, self._typing = self._typing, None
        if typing:
            self._write_typing(*typing)

    def _write_typing(self, block: StepBlock, event: ev.PersonActed) -> None:
        secret = next(filter(is_secret_name, event.names), None)
        typed = event.value
        value = self._extractor.secret(secret, typed) if secret and typed else self._extractor.text(typed)
        if block in self._walkthrough.blocks and block.raw.get("value") != value:
            self._walkthrough.set(block, "value", value=value)


def _frame_name(document: Document) -> str:
    """Return the part of a frame's address that identifies it on any host."""
    path = urlsplit(document.url).path
    return path if len(path) > 1 else document.host


def tool_keys(state: State, tool: Tool, key: str) -> dict[str, str]:
    """Return the keys by which a step names the tool. They include a frame if several have the name."""
    name, part, family = lookup_name(tool), _frame_name(tool.document), tool.document.tab.family
    if len(tools := matching_tools(state, name, None, family)) < 2 or tool not in tools:
        return {key: name}
    is_unique = matching_tools(state, name, part, family) == [tool]
    return {key: name, "frame": part if is_unique else f"#{tools.index(tool) + 1}"}
