"""The isolated world in each frame of one session: its reports, and questions put to it."""

import asyncio
import json
from collections.abc import Callable
from typing import Any

from webmcp_inspector.browser.cdp import CommandError, Params, Session, TargetGone
from webmcp_inspector.browser.reports import ReportReader
from webmcp_inspector.browser.survey import Surveyor
from webmcp_inspector.model.log import Log
from webmcp_inspector.model.state import State

BINDING = "reportToInspector"
_WATCH_FORM = "function () { inspector.watchForm(this); }"


class Worlds:
    def __init__(
        self, session: Session, name: str, log: Log, state: State, on_submit: Callable[[str, str], None]
    ) -> None:
        self._session = session
        self._name = name
        self._log = log
        self._state = state
        self._on_submit = on_submit
        self.forms_underway = 0
        self._readers: dict[int, ReportReader] = {}
        self._contexts: dict[str, int] = {}
        self.surveyor = Surveyor(self.call, log, state)
        session.on(
            {
                "Runtime.executionContextCreated": self._created,
                "Runtime.executionContextDestroyed": lambda params: self._forget(params["executionContextId"]),
                "Runtime.executionContextsCleared": lambda _: self.clear(),
                "Runtime.bindingCalled": self._reported,
            }
        )

    def install(self, script: str, binding: str = BINDING) -> None:
        self._session.post("Runtime.addBinding", {"name": binding, "executionContextName": self._name})
        self._session.post(
            "Page.addScriptToEvaluateOnNewDocument",
            {"source": script, "worldName": self._name, "runImmediately": True},
        )

    def frames(self) -> list[str]:
        return list(self._contexts)

    def frame_of(self, context: int) -> str | None:
        reader = self._readers.get(context)
        return reader.frame if reader else None

    def watch_tools(self, frame: str) -> None:
        """Let the world touch `document.modelContext`, unless that could harm the page: see observer.js."""
        document = self._state.documents.get(frame)
        if document and (document.tools or not document.is_blank):
            self.post(frame, "watchTools")
        self.surveyor.plan(frame)

    def post(self, frame: str, function: str, *arguments: Any) -> None:
        if frame in self._contexts:
            self._session.post("Runtime.evaluate", self.expression(frame, function, *arguments))

    async def call(self, frame: str, function: str, *arguments: Any) -> Any:
        """Run one of the page scripts' `inspector` functions."""
        reply = await self._session.send("Runtime.evaluate", self.expression(frame, function, *arguments))
        if details := reply.get("exceptionDetails"):
            raise CommandError(details.get("exception", {}).get("description", details["text"]))
        return reply["result"].get("value")

    def expression(self, frame: str, function: str, *arguments: Any) -> Params:
        if frame not in self._contexts:
            raise TargetGone
        source = f"inspector.{function}({', '.join(map(json.dumps, arguments))})"
        return {
            "expression": source,
            "contextId": self._contexts[frame],
            "returnByValue": True,
            "awaitPromise": True,
        }

    def watch_form(self, frame: str, node: int) -> None:
        """Hand it to the world, which cannot find one in a closed shadow root, nor one in an open root at once."""

        def resolved(reply: Params | CommandError) -> None:
            self.forms_underway -= 1
            if not isinstance(reply, CommandError):
                form = {"objectId": reply["object"]["objectId"]}
                self._session.post("Runtime.callFunctionOn", {**form, "functionDeclaration": _WATCH_FORM})
                self._session.post("Runtime.releaseObject", form)

        if context := self._contexts.get(frame):
            self.forms_underway += 1
            self._session.post("DOM.resolveNode", {"backendNodeId": node, "executionContextId": context}, resolved)

    async def survey_all(self) -> None:
        await asyncio.gather(*(self.surveyor.survey(frame) for frame in self.frames()))

    def clear(self) -> None:
        self._readers.clear()
        self._contexts.clear()

    def _created(self, params: Params) -> None:
        context = params["context"]
        if context["name"] == self._name:
            frame = context["auxData"]["frameId"]
            self._readers.pop(self._contexts.get(frame, -1), None)
            self._contexts[frame] = context["id"]
            self._readers[context["id"]] = ReportReader(
                frame, self._log.append, self.surveyor.plan_for_tools, self._on_submit
            )
            self.watch_tools(frame)

    def _forget(self, context: int) -> None:
        if reader := self._readers.pop(context, None):
            del self._contexts[reader.frame]

    def _reported(self, params: Params) -> None:
        if params["name"] == BINDING and (reader := self._readers.get(params["executionContextId"])):
            reader.read(params["payload"], self._log.now())
