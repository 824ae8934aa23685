"""The text of a script that a frame has run. The browser looks the address up, and fetches nothing."""

from contextlib import suppress

from webmcp_inspector.browser.cdp import CommandError, Params
from webmcp_inspector.browser.chromium import Chromium
from webmcp_inspector.model.events import Location


async def source_at(browser: Chromium, frame: str, at: Location) -> str:
    session = browser.owner(frame).session
    with suppress(CommandError):
        reply = await session.send("Page.getResourceContent", {"frameId": frame, "url": at.url})
        if reply["content"] and not reply["base64Encoded"]:
            return str(reply["content"])
    return await _from_debugger(browser, session.target, frame, at)


async def _from_debugger(browser: Chromium, target: str, frame: str, at: Location) -> str:
    """It still has what the page's cache has let go of, and code that was never a file."""
    scripts: list[Params] = []
    session = await browser.connection.attach(target)
    session.on({"Debugger.scriptParsed": scripts.append, "Debugger.paused": lambda _: session.post("Debugger.resume")})
    try:
        await session.send("Debugger.enable")
        for script in reversed(scripts):
            is_there = script["url"] == at.url and script.get("executionContextAuxData", {}).get("frameId") == frame
            start, end = ((script[f"{edge}Line"], script[f"{edge}Column"]) for edge in ("start", "end"))
            if is_there and at.url and start <= (at.line - 1, at.column - 1) <= end:
                reply = await session.send("Debugger.getScriptSource", {"scriptId": script["scriptId"]})
                return str("\n" * start[0] + " " * start[1] + reply["scriptSource"])
    finally:
        await browser.connection.try_send("Target.detachFromTarget", {"sessionId": session.id})
    raise CommandError("The browser holds no such script.")
