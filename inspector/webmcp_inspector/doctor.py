"""Checks the set-up with a real call, and names the fix for whatever is wrong."""

import os
import subprocess
import sys
from collections.abc import AsyncIterator, Callable
from typing import Literal, NamedTuple

from webmcp_inspector.browser.launch.launcher import SANDBOX_FIX, is_root
from webmcp_inspector.errors import InspectorError
from webmcp_inspector.options import BrowserOptions
from webmcp_inspector.session.live import LiveSession
from webmcp_inspector.storage.settings import SETTINGS
from webmcp_inspector_resources import CHECK_PAGE

_OPEN_QT = "from PySide6.QtWidgets import QApplication; QApplication([])"
_QT_FIX = (
    "On Debian and Ubuntu, python3 packaging/dev.py run installs Qt's system libraries "
    "(libegl1, libxcb-cursor0, libxkbcommon-x11-0 and others)."
)


class Diagnostic(NamedTuple):
    """The result of one of the doctor's checks."""

    name: str
    status: Literal["ok", "warning", "failed"]
    message: str


async def examine(options: BrowserOptions, warn: Callable[[str], None]) -> AsyncIterator[Diagnostic]:
    """Yield the result of each check as it is made."""
    unreadable = SETTINGS.load()[1]
    yield Diagnostic("Settings", "warning" if unreadable else "ok", unreadable or str(SETTINGS.path))
    stage = "Browser"
    try:
        async with LiveSession(options, warn) as session:
            await session.start()
            executable, command_line = await session.describe_browser()
            yield Diagnostic(stage, "ok", f"{session.state.product} at {executable or options.attach}")
            for diagnostic in [] if options.attach else _safety(command_line, options):
                yield diagnostic
            stage = "WebMCP"
            yield await _real_call(session)
    except InspectorError as error:
        yield Diagnostic(stage, "failed", str(error))
    reason = window_error()
    yield Diagnostic("Window", "warning" if reason else "ok", reason or "Qt opens")


def _safety(command_line: str, options: BrowserOptions) -> list[Diagnostic]:
    def diagnostic(name: str, problem: str, otherwise: str) -> Diagnostic:
        return Diagnostic(name, "warning" if problem else "ok", problem or otherwise)

    as_root = "off, because Chromium has none for root. Run as an ordinary user."
    unsandboxed = as_root if is_root() else f"off, by a --no-sandbox flag. {SANDBOX_FIX}"
    open_port = "open, so any local program can control the browser. Remove that flag."
    is_quiet = "--disable-background-networking" in command_line
    return [
        diagnostic("Sandbox", unsandboxed if "--no-sandbox" in command_line else "", "on"),
        diagnostic("Profile", "", f"“{options.profile}”, kept between runs" if options.profile else "temporary"),
        diagnostic("Debugging port", open_port if "--remote-debugging-port" in command_line else "", "none"),
        diagnostic("Background networking", "" if is_quiet else "on. Check the launcher.", "off"),
    ]


async def _real_call(session: LiveSession) -> Diagnostic:
    await session.open(str(CHECK_PAGE))
    await session.ready()
    call = await session.call(await session.find_tool("echo", None, 5), {"check": 1}, "person")
    await session.finish(call, timeout=10)
    if session.options.attach and session.tab:
        await session.close_tab(session.tab)
    if call.output != {"check": 1} or call.activated_at is None:
        cause = call.error.message if call.error else call.reason or "no toolactivated event"
        return Diagnostic("WebMCP", "failed", f"A test call went wrong ({cause}). Use Chromium 156 or newer.")
    return Diagnostic("WebMCP", "ok", f"a tool was listed and called in {call.duration:.0f} ms")


def has_screen() -> bool:
    variables = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform != "linux" or any(os.environ.get(name) for name in variables)


def window_error() -> str | None:
    """Return why the window cannot open, or None. Qt aborts when it cannot, so it is tried in another process."""
    if not has_screen():
        return "There is no screen, so only the command line works. Set DISPLAY to use the window."
    trial = subprocess.run([sys.executable, "-c", _OPEN_QT], capture_output=True, text=True, errors="replace")
    if trial.returncode == 0:
        return None
    lines = trial.stderr.strip().splitlines() or ["no message"]
    return f"Qt cannot open a window: {lines[-1] if 'Error' in lines[-1] else lines[0]} {_QT_FIX}"
