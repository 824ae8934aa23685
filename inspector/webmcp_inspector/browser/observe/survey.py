"""Asks a frame's `getTools()` and DOM for what the protocol leaves out."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

from webmcp_inspector import jsontext
from webmcp_inspector.browser.observe.reports import HINTS
from webmcp_inspector.errors import CommandError
from webmcp_inspector.model import Document, Log, State, events as ev
from webmcp_inspector.tasks import Debouncer, spawn

# One survey follows a run of changes, but a page that keeps changing still gets one.
_QUIET_S, _MAX_WAIT_S = 0.08, 2.0


class Surveyor:
    """Schedules and runs survey.js in each frame, and logs what it finds."""

    def __init__(self, call: Callable[..., Awaitable[Any]], log: Log, state: State) -> None:
        self._call = call
        self._log = log
        self._state = state
        self._scheduled: dict[str, Debouncer] = {}
        self._deep: set[str] = set()
        # The protocol replays only the tools of a session's root frame; in these frames we must ask.
        self._unlisted: dict[str, Document] = {}
        self.explain_block: Callable[[str], Awaitable[ev.Support]] | None = None

    def list_in_full(self, document: Document) -> None:
        self._unlisted[document.frame] = document
        self.schedule(document.frame)

    def schedule(self, frame: str) -> None:
        self._deep.add(frame)
        self.schedule_shallow(frame)

    def schedule_shallow(self, frame: str) -> None:
        """Schedule a survey without the search for shadow roots, which is too slow to follow every toolchange."""
        if frame not in self._scheduled:
            self._scheduled[frame] = Debouncer(lambda: self._on_quiet(frame), _QUIET_S, _MAX_WAIT_S)
        self._scheduled[frame].trigger()

    def _on_quiet(self, frame: str) -> None:
        del self._scheduled[frame]
        spawn(self.survey(frame, deep=frame in self._deep))
        self._deep.discard(frame)

    async def survey(self, frame: str, *, deep: bool = True) -> None:
        document = self._state.documents.get(frame)
        if document is None or document.crashed:
            return
        asked = dict(document.tools)
        everything = self._unlisted.get(frame) is document
        schemaless = [tool.name for tool in asked.values() if tool.schema is None]
        forms = [tool.name for tool in asked.values() if tool.is_form]
        try:
            answer = json.loads(await self._call(frame, "survey", schemaless, forms, everything, deep))
            support = answer["support"]
            if support == "permissions-policy" and document.parent and self.explain_block:
                support = await self.explain_block(frame)
        except CommandError:
            return  # The document went away meanwhile.
        if self._state.documents.get(frame) is not document:
            return
        if document.parent is None and (title := str(answer["title"])[:500]) and title != document.tab.title:
            self._log.append(ev.TabRetitled(self._log.now(), frame, title))
        if everything and not answer["whole"] and not document.listed_problems:
            message = f"Chromium does not list the tools that {document.url[:200]} had before we attached. Reload it."
            self._log.append(ev.ProblemListed(self._log.now(), frame, "unlisted", message))
        if everything and answer["whole"]:
            self._unlisted.pop(frame, None)
            self._add_unseen(document, answer["tools"])
            asked = dict(document.tools)
        # An answer about a registration that has since been replaced is stale; its toolchange asks again.
        self._add_details(document, [e for e in answer["tools"] if self._is_current(document, asked, e)])
        listed = {entry["name"] for entry in answer["tools"]}
        detailed = (tool for tool in asked.values() if tool.title or tool.password_fields)
        emptied = [tool for tool in detailed if tool.name not in listed and answer["whole"]]
        self._add_details(document, [{"name": t.name} for t in emptied if document.tools.get(t.name) is t])
        invalid_forms = tuple(ev.InvalidForm(*form) for form in answer["invalidForms"])
        if (support, answer["probed"], invalid_forms) != (document.support, document.probed, document.invalid_forms):
            self._log.append(ev.DocumentChecked(self._log.now(), frame, support, answer["probed"], invalid_forms))

    @staticmethod
    def _is_current(document: Document, asked: dict[str, Any], entry: dict[str, Any]) -> bool:
        return entry["name"] in asked and document.tools.get(entry["name"]) is asked[entry["name"]]

    def _add_unseen(self, document: Document, entries: list[dict[str, Any]]) -> None:
        for entry in entries:
            name = entry["name"]
            if name not in document.tools and name not in document.removed_tools:
                hints = {hint: True for hint in HINTS if entry["annotations"].get(hint)}
                kind: ev.ToolKind = "form" if entry["form"] else "script"
                schema = jsontext.try_parse(entry.get("schema") or "null")[1]
                now = self._log.now()
                self._log.append(ev.ToolAdded(now, document.frame, name, entry["description"], schema, hints, kind))

    def _add_details(self, document: Document, entries: list[dict[str, Any]]) -> None:
        for entry in entries:
            tool = document.tools[entry["name"]]
            title, passwords = entry.get("title", ""), tuple(entry.get("passwords", ()))
            readable, schema = jsontext.try_parse(entry.get("schema", "null")) if tool.schema is None else (True, None)
            too_deep = not readable or (tool.schema_too_deep and "schema" not in entry)
            known = (tool.title, tool.password_fields, tool.schema_too_deep)
            if schema is not None or (title, passwords, too_deep) != known:
                now = self._log.now()
                event = ev.ToolDetailed(now, document.frame, tool.name, title, False, schema, too_deep, passwords)
                self._log.append(event)
