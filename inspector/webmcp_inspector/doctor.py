"""Checks the set-up with a real call, and names the fix for whatever is wrong."""

import os
import subprocess
import sys
from collections.abc import AsyncIterator
from typing import Literal, NamedTuple

from webmcp_inspector.browser.launch import SANDBOX_FIX, is_root
from webmcp_inspector.browser.options import BrowserOptions
from webmcp_inspector.errors import InspectorError
from webmcp_inspector.settings import load_settings, settings_path
from webmcp_inspector.workbench import Workbench
from webmcp_inspector_resources import CHECK_PAGE

_OPEN_QT = "from PySide6.QtWidgets import QApplication; QApplication([])"
_QT_FIX = (
    "On Debian and Ubuntu, python3 packaging/dev.py run installs Qt's system libraries "
    "(libegl1, libxcb-cursor0, libxkbcommon-x11-0 and others)."
)


class Check(NamedTuple):
    name: str
    status: Literal["ok", "warning", "failed"]
    message: str


async def examine(options: BrowserOptions) -> AsyncIterator[Check]:
    fault = load_settings()[1]
    yield Check("Settings", "warning" if fault else "ok", fault or str(settings_path()))
    stage = "Browser"
    try:
        async with Workbench(options) as bench:
            yield Check(stage, "ok", f"{bench.state.product} at {bench.browser.executable or options.attach}")
            if not options.attach:
                for check in _safety(await bench.browser.command_line(), options):
                    yield check
            stage = "WebMCP"
            yield await _real_call(bench)
    except InspectorError as error:
        yield Check(stage, "failed", str(error))
    fault = window_fault()
    yield Check("Window", "warning" if fault else "ok", fault or "Qt opens")


def _safety(command_line: str, options: BrowserOptions) -> list[Check]:
    if "--no-sandbox" not in command_line:
        sandbox = Check("Sandbox", "ok", "on")
    elif is_root():
        sandbox = Check("Sandbox", "warning", "off, because Chromium has none for root. Run as an ordinary user.")
    else:
        sandbox = Check("Sandbox", "warning", f"off, by a --no-sandbox flag. {SANDBOX_FIX}")
    port_open = "--remote-debugging-port" in command_line
    port = "open, so any local program can control the browser. Remove that flag." if port_open else "none"
    quiet = "--disable-background-networking" in command_line
    return [
        sandbox,
        Check("Profile", "ok", f"“{options.profile}”, kept between runs" if options.profile else "temporary"),
        Check("Debugging port", "warning" if port_open else "ok", port),
        Check(
            "Background networking",
            "ok" if quiet else "warning",
            "off" if quiet else "on. Check the launcher.",
        ),
    ]


async def _real_call(bench: Workbench) -> Check:
    await bench.open(str(CHECK_PAGE))
    await bench.ready()
    call = bench.call(await bench.find_tool("echo", None, 5), {"check": 1})
    await bench.finish(call, timeout=10)
    if bench.options.attach and bench.tab:
        await bench.browser.close_tab(bench.tab)
    if call.output != {"check": 1} or call.activated_at is None:
        said = call.error.message if call.error else call.reason or "no toolactivated event"
        return Check("WebMCP", "failed", f"A test call went wrong ({said}). Use Chromium 156 or newer.")
    return Check("WebMCP", "ok", f"a tool was listed and called in {call.duration:.0f} ms")


def has_screen() -> bool:
    variables = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform != "linux" or any(os.environ.get(name) for name in variables)


def window_fault() -> str | None:
    """Why the window cannot open. Qt aborts the process when it cannot, so it is tried in another."""
    if not has_screen():
        return "There is no screen, so only the command line works. Set DISPLAY to use the window."
    trial = subprocess.run([sys.executable, "-c", _OPEN_QT], capture_output=True, text=True, errors="replace")
    if trial.returncode == 0:
        return None
    lines = trial.stderr.strip().splitlines() or ["no message"]
    return f"Qt cannot open a window: {lines[-1] if 'Error' in lines[-1] else lines[0]} {_QT_FIX}"
