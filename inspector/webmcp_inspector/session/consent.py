"""The stage that keeps a consequential tool from being called without the person's consent."""

from collections.abc import Awaitable, Callable
from typing import Literal

from webmcp_inspector.errors import BadInput, CallDeclined
from webmcp_inspector.model import Log, Tool, events as ev
from webmcp_inspector.session.pipeline import CallRequest, Stage
from webmcp_inspector.storage.settings import SETTINGS

ConsentAnswer = Literal["no", "once", "always"]
ConsentPrompt = Callable[[CallRequest], Awaitable[ConsentAnswer]]

# These callers need no prompt: the person already chose the tool, by writing a step or starting a drill.
_CALLERS_WITH_CONSENT = ("walkthrough", "lesson", "drill")


def can_remember_consent(tool: Tool) -> bool:
    """False for an opaque origin. They all have the same name, so consent for one would hold for every other."""
    return tool.document.origin not in ("null", "file://")


def forget_consents() -> None:
    with SETTINGS.edit() as settings:
        settings.confirmed_tools.clear()


class Consent(Stage):
    """Asks before a consequential call, unless consent was given before. Without a prompt, it declines."""

    def __init__(self, log: Log, prompt: ConsentPrompt | None, warn: Callable[[str], None]) -> None:
        self._log, self._prompt, self._warn = log, prompt, warn
        self._allowed: set[str] = set()

    def allow(self, tool_name: str) -> None:
        """Give consent for the rest of the session, as naming the tool on the command line does."""
        self._allowed.add(tool_name)

    async def before_send(self, request: CallRequest) -> None:
        tool = request.tool
        if not tool.consequential or request.caller in _CALLERS_WITH_CONSENT or self._is_allowed(tool):
            return
        answer = await self._prompt(request) if self._prompt else "no"
        frame, granted = tool.document.frame, answer != "no"
        self._log.append(ev.ConsentAnswered(self._log.now(), frame, tool.name, request.caller, granted))
        if not granted:
            raise CallDeclined(f"{tool.name} is marked as consequential, and was not called without consent.")
        if answer == "always" and can_remember_consent(tool):
            try:
                with SETTINGS.edit() as settings:
                    settings.confirmed_tools.setdefault(tool.document.origin, []).append(tool.name)
            except BadInput as error:
                self._warn(str(error))

    def _is_allowed(self, tool: Tool) -> bool:
        return tool.name in (*self._allowed, *SETTINGS.load()[0].confirmed_tools.get(tool.document.origin, ()))
