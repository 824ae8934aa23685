"""Headless Chromium's clipboard, which is its own and not the system's.

A hidden page of ours reads and writes it, so the inspected page gets no extra right and sees real
copy and paste events. The system clipboard reaches it only when the person pastes.
"""

import asyncio
import json
from typing import Any

from webmcp_inspector.browser.cdp import CommandError, Connection, Session

# A secure context that needs no network, and whose origin no web page shares.
_ORIGIN = "chrome://version"


class BrowserClipboard:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._session: Session | None = None
        self._lock = asyncio.Lock()

    async def read(self) -> str:
        return str(await self._evaluate("navigator.clipboard.readText()"))

    async def write(self, text: str) -> None:
        await self._evaluate(f"navigator.clipboard.writeText({json.dumps(text)})")

    async def _evaluate(self, expression: str) -> Any:
        async with self._lock:
            if self._session is None or self._session.closed:
                self._session = await self._open_page()
            params = {
                "expression": expression,
                "awaitPromise": True,
                "returnByValue": True,
                "userGesture": True,
            }
            reply = await self._session.send("Runtime.evaluate", params)
        if "exceptionDetails" in reply:
            raise CommandError(f"The browser's clipboard refused: {reply['result'].get('description')}")
        return reply["result"].get("value")

    async def _open_page(self) -> Session:
        send = self._connection.send
        target = await send("Target.createTarget", {"url": "about:blank", "hidden": True, "background": True})
        session = await self._connection.attach(target["targetId"])
        await session.send("Page.navigate", {"url": _ORIGIN})
        await session.send("Emulation.setFocusEmulationEnabled", {"enabled": True})
        grant = {"permission": {"name": "clipboard-read"}, "setting": "granted", "origin": _ORIGIN}
        await send("Browser.setPermission", grant)
        return session
