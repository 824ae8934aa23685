"""The text of a script that a frame has run. The browser looks the address up, and fetches nothing."""

from contextlib import suppress

from webmcp_inspector.browser.cdp import Params
from webmcp_inspector.browser.chromium import Chromium
from webmcp_inspector.errors import CommandError
from webmcp_inspector.model.events import Location


async def source_at(browser: Chromium, frame: str, at: Location) -> str:
    cdp = browser.owner(frame).cdp
    with suppress(CommandError):
        reply = await cdp.send("Page.getResourceContent", {"frameId": frame, "url": at.url})
        if reply["content"] and not reply["base64Encoded"]:
            return str(reply["content"])
    return await _from_debugger(browser, cdp.target, frame, at)


async def _from_debugger(browser: Chromium, target: str, frame: str, at: Location) -> str:
    """Ask the debugger, which still has scripts that left the page's cache, and code that was never a file."""
    scripts: list[Params] = []
    cdp = await browser.connection.attach(target)
    cdp.on({"Debugger.scriptParsed": scripts.append, "Debugger.paused": lambda _: cdp.post("Debugger.resume")})
    try:
        await cdp.send("Debugger.enable")
        for script in reversed(scripts):
            is_there = script["url"] == at.url and script.get("executionContextAuxData", {}).get("frameId") == frame
            start, end = ((script[f"{edge}Line"], script[f"{edge}Column"]) for edge in ("start", "end"))
            if is_there and at.url and start <= (at.line - 1, at.column - 1) <= end:
                reply = await cdp.send("Debugger.getScriptSource", {"scriptId": script["scriptId"]})
                return str("\n" * start[0] + " " * start[1] + reply["scriptSource"])
    finally:
        with suppress(CommandError):
            await browser.connection.send("Target.detachFromTarget", {"sessionId": cdp.id})
    raise CommandError("The browser holds no such script.")
