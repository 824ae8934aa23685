"""The isolated worlds in which our scripts run, unseen by the page."""

import asyncio
import json
from collections.abc import Callable
from typing import Any

from webmcp_inspector.browser.cdp import CdpSession, Params
from webmcp_inspector.browser.observe.reports import ReportReader
from webmcp_inspector.browser.observe.survey import Surveyor
from webmcp_inspector.errors import CommandError, TargetGone
from webmcp_inspector.model import Log, State

BINDING = "reportToInspector"
_WATCH_FORM = "function () { inspector.watchForm(this); }"


class IsolatedWorlds:
    """Installs our scripts in each frame's isolated world, reads their reports, and calls their functions."""

    def __init__(
        self, cdp: CdpSession, name: str, log: Log, state: State, on_submit: Callable[[str, str], None]
    ) -> None:
        self._cdp = cdp
        self._name = name
        self._log = log
        self._state = state
        self._on_submit = on_submit
        self.pending_forms = 0
        self._readers: dict[int, ReportReader] = {}
        self._contexts: dict[str, int] = {}
        self.surveyor = Surveyor(self.call, log, state)
        cdp.on(
            {
                "Runtime.executionContextCreated": self._created,
                "Runtime.executionContextDestroyed": lambda params: self._forget(params["executionContextId"]),
                "Runtime.executionContextsCleared": lambda _: self.clear(),
                "Runtime.bindingCalled": self._reported,
            }
        )

    def install(self, script: str, binding: str = BINDING) -> None:
        self._cdp.post("Runtime.addBinding", {"name": binding, "executionContextName": self._name})
        params = {"source": script, "worldName": self._name, "runImmediately": True}
        self._cdp.post("Page.addScriptToEvaluateOnNewDocument", params)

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
        self.surveyor.schedule(frame)

    def post(self, frame: str, function: str, *arguments: Any) -> None:
        if frame in self._contexts:
            self._cdp.post("Runtime.evaluate", self.expression(frame, function, *arguments))

    async def call(self, frame: str, function: str, *arguments: Any) -> Any:
        """Run one of the page scripts' `inspector` functions."""
        reply = await self._cdp.send("Runtime.evaluate", self.expression(frame, function, *arguments))
        if details := reply.get("exceptionDetails"):
            raise CommandError(details.get("exception", {}).get("description", details["text"]))
        return reply["result"].get("value")

    def expression(self, frame: str, function: str, *arguments: Any) -> Params:
        if frame not in self._contexts:
            raise TargetGone
        source = f"inspector.{function}({', '.join(map(json.dumps, arguments))})"
        return {"expression": source, "contextId": self._contexts[frame], "returnByValue": True, "awaitPromise": True}

    def watch_form(self, frame: str, node: int) -> None:
        """Pass a tool form to the observer script, which cannot find forms in shadow roots by itself in time."""

        def resolved(reply: Params | CommandError) -> None:
            self.pending_forms -= 1
            if not isinstance(reply, CommandError):
                form = {"objectId": reply["object"]["objectId"]}
                self._cdp.post("Runtime.callFunctionOn", {**form, "functionDeclaration": _WATCH_FORM})
                self._cdp.post("Runtime.releaseObject", form)

        if context := self._contexts.get(frame):
            self.pending_forms += 1
            self._cdp.post("DOM.resolveNode", {"backendNodeId": node, "executionContextId": context}, resolved)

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
            reader = ReportReader(frame, self._log.append, self.surveyor.schedule_shallow, self._on_submit)
            self._readers[context["id"]] = reader
            self.watch_tools(frame)

    def _forget(self, context: int) -> None:
        if reader := self._readers.pop(context, None):
            del self._contexts[reader.frame]

    def _reported(self, params: Params) -> None:
        if params["name"] == BINDING and (reader := self._readers.get(params["executionContextId"])):
            reader.read(params["payload"], self._log.now())
