"""Headless Chromium's clipboard, which is its own and not the system's.

A hidden page of ours reads and writes it, so the inspected page gets no extra right and sees real
copy and paste events. The system clipboard reaches it only when the person pastes.
"""

import asyncio
import json
from typing import Any

from webmcp_inspector.browser.cdp import CdpSession, Connection
from webmcp_inspector.errors import CommandError

# A secure context that needs no network, and whose origin no web page shares.
_ORIGIN = "chrome://version"


class BrowserClipboard:
    """Reads and writes the browser's clipboard through a hidden page."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._cdp: CdpSession | None = None
        self._lock = asyncio.Lock()

    async def read(self) -> str:
        return str(await self._evaluate("navigator.clipboard.readText()"))

    async def write(self, text: str) -> None:
        await self._evaluate(f"navigator.clipboard.writeText({json.dumps(text)})")

    async def _evaluate(self, expression: str) -> Any:
        async with self._lock:
            if self._cdp is None or self._cdp.closed:
                self._cdp = await self._open_page()
            params = {"expression": expression, "awaitPromise": True, "returnByValue": True, "userGesture": True}
            reply = await self._cdp.send("Runtime.evaluate", params)
        if "exceptionDetails" in reply:
            raise CommandError(f"The browser's clipboard refused: {reply['result'].get('description')}")
        return reply["result"].get("value")

    async def _open_page(self) -> CdpSession:
        send = self._connection.send
        target = await send("Target.createTarget", {"url": "about:blank", "hidden": True, "background": True})
        cdp = await self._connection.attach(target["targetId"])
        await cdp.send("Page.navigate", {"url": _ORIGIN})
        await cdp.send("Emulation.setFocusEmulationEnabled", {"enabled": True})
        grant = {"permission": {"name": "clipboard-read"}, "setting": "granted", "origin": _ORIGIN}
        await send("Browser.setPermission", grant)
        return cdp
