"""Turns what a person does into steps."""

import re
from typing import Any
from urllib.parse import urlsplit

from webmcp_inspector.model import events as ev
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.lookup import matching_tools, name_for
from webmcp_inspector.model.pages import Document, Tool
from webmcp_inspector.model.state import State
from webmcp_inspector.schema.secrets import is_secret_name
from webmcp_inspector.walkthrough.addresses import origin_of
from webmcp_inspector.walkthrough.document import Item, Walkthrough
from webmcp_inspector.walkthrough.keeping import Keeper
from webmcp_inspector.walkthrough.variables import unused_name
from webmcp_inspector.workbench import Workbench

_MAX_NAMES = 12


class Recorder:
    def __init__(self, bench: Workbench, walkthrough: Walkthrough, keeper: Keeper, items: dict[Call, Item]) -> None:
        """`items` gets the step that judges each call."""
        self.paused = False
        self._bench, self._walkthrough, self._keeper, self._items = bench, walkthrough, keeper, items
        self._home = origin_of(bench.targets.url_of(walkthrough.header.url)) if walkthrough.header.url else ""
        self._names = self._tool_names() if walkthrough.items else set()
        # Calls whose end has not been written, and the ids of those that other steps came after.
        self._open: dict[Call, str | None] = {}
        self._unjudged: list[Call] = []
        self._typing: tuple[Item, ev.PersonActed] | None = None
        self._kind_of_dialog = ""
        bench.browser.watch_person()
        bench.log.subscribe(self._on_event)
        self.note_tools()

    def stop(self) -> None:
        self._bench.log.unsubscribe(self._on_event)
        self.end_typing()
        self._detach_open_calls()
        self.note_tools()

    def add(self, raw: dict[str, Any]) -> Item:
        self.end_typing()
        self.note_tools()
        self._detach_open_calls()
        return self._walkthrough.append(raw)

    def went_to(self, url: str) -> None:
        address = url.removeprefix(self._home) or "/" if origin_of(url) == self._home else url
        self.add({"goto": self._keeper.text(address)})

    def note_tools(self) -> None:
        """Called once the tools have been still, and before each step."""
        names = self._tool_names()
        loading = any(tab.loading for tab in self._bench.state.tabs.values())
        if names != self._names and None not in self._open.values() and not loading and not self.paused:
            came, went = sorted(names - self._names)[:_MAX_NAMES], sorted(self._names - names)[:_MAX_NAMES]
            self._names = names
            self.end_typing()
            self._walkthrough.append({"expect_tools": {k: v for k, v in (("present", came), ("absent", went)) if v}})

    def _tool_names(self) -> set[str]:
        return {tool.name for document in self._bench.state.documents.values() for tool in document.tools.values()}

    def _on_event(self, event: ev.Event) -> None:
        if self._open or self._unjudged:
            self._note_endings()
        if self.paused:
            return
        match event:
            case ev.CallRequested():
                self._called(self._bench.state.numbered_calls[event.call])
            case ev.CancelRequested(cause="asked") if (
                call := self._bench.state.numbered_calls[event.call]
            ) in self._open:
                if name := self._open[call]:
                    self.add({"cancel": name})
                else:
                    self._set(call, "cancel_after_ms", value=round(event.at - call.at))
            case ev.PersonActed() if not self._is_form_filling_itself():
                self._acted(event)
            case ev.DialogOpened():
                self._kind_of_dialog = event.kind
            case ev.DialogClosed():
                typed = event.accepted and self._kind_of_dialog == "prompt"
                text = {"text": self._keeper.text(event.answer)} if typed else {}
                self.add({"dialog": "accept" if event.accepted else "dismiss", **text})

    def _is_form_filling_itself(self) -> bool:
        return any(call.is_form and call.activated_at is None for call in self._bench.state.open_calls)

    # Calls

    def _called(self, call: Call) -> None:
        raw: dict[str, Any] = tool_keys(self._bench.state, call.tool, "call") if call.tool else {"call": call.name}
        if call.sent:
            raw["input"] = self._keeper.input(call.sent, call.tool)
        self._items[call] = self.add(raw)
        self._open[call] = None

    def _set(self, call: Call, *path: str, value: Any) -> None:
        if (item := self._items.get(call)) in self._walkthrough.items and item:
            self._walkthrough.set(item, *path, value=value)

    def _detach_open_calls(self) -> None:
        for call, name in self._open.items():
            if name is None and "cancel_after_ms" not in self._items[call].raw:
                taken = {item.raw.get("id") for item in self._walkthrough.items}
                name = self._open[call] = unused_name(re.sub(r"\W", "_", call.name), taken)
                self._set(call, "id", value=name)
                self._set(call, "wait", value=False)

    def _note_endings(self) -> None:
        for call in [call for call in self._open if not call.is_open]:
            if name := self._open.pop(call):
                self.end_typing()
                self._detach_open_calls()
                self._items[call] = self._walkthrough.append({"await": name})
            elif (took := (call.duration or 0) / 1000) > self._walkthrough.header.timeout / 2:
                self._set(call, "timeout", value=round(2 * took) + 1)
            if call.outcome != "completed":
                self._set(call, "expect", value={"outcome": call.outcome})
                self._unjudged += [call] * (call.outcome == "cancelled")
        for call in [call for call in self._unjudged if call.verdict == "stopped" or call.settled]:
            self._unjudged.remove(call)
            # That a handler ignores a cancel is a fault, and not what a test should go on demanding.
            if call.verdict == "stopped":
                self._set(call, "expect", "cancel", value="stopped")

    # The page

    def _acted(self, event: ev.PersonActed) -> None:
        state = self._bench.state
        locator, document = dict(event.locator), state.documents.get(event.frame)
        locator = {key: self._keeper.text(part) if isinstance(part, str) else part for key, part in locator.items()}
        if locator and document and (document.parent or document.tab.opener):
            locator["frame"] = _part_of(document)
        if event.action == "fill":
            item, earlier = self._typing or (None, None)
            if item is None or earlier is None or (earlier.frame, earlier.locator) != (event.frame, event.locator):
                item = self.add({"fill": locator, "value": "…"})
            self._typing = item, event
        elif event.action == "select":
            self.add({"select": locator, "option": self._keeper.input(event.value or "", None)})
        elif event.action == "press":
            self.add({"press": event.value, **({"on": locator} if locator else {})})
        else:
            self.add({"click": locator})

    def show_typing(self) -> None:
        """Write down what has been typed so far. A secret is known only when it is whole."""
        if self._typing and not any(map(is_secret_name, self._typing[1].names)):
            self._write_typing(*self._typing)

    def end_typing(self) -> None:
        typing, self._typing = self._typing, None
        if typing:
            self._write_typing(*typing)

    def _write_typing(self, item: Item, event: ev.PersonActed) -> None:
        secret = next(filter(is_secret_name, event.names), None)
        value = self._keeper.secret(secret, event.value) if secret and event.value else self._keeper.text(event.value)
        if item in self._walkthrough.items and item.raw.get("value") != value:
            self._walkthrough.set(item, "value", value=value)


def _part_of(document: Document) -> str:
    """What names a frame on any host."""
    path = urlsplit(document.url).path
    return path if len(path) > 1 else document.host


def tool_keys(state: State, tool: Tool, key: str) -> dict[str, str]:
    """How a step names the tool: with a frame, if several have one of this name."""
    name, part = name_for(tool), _part_of(tool.document)
    if len(tools := matching_tools(state, name, None)) < 2 or tool not in tools:
        return {key: name}
    return {key: name, "frame": part if matching_tools(state, name, part) == [tool] else f"#{tools.index(tool) + 1}"}
