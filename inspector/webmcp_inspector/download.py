"""Downloading Playwright's Chromium."""

import asyncio
import re
import sys
from asyncio.subprocess import DEVNULL, PIPE, STDOUT
from collections.abc import Callable

from webmcp_inspector.errors import BrowserError


async def download_browser(on_progress: Callable[[int], None]) -> None:
    """Install the browser, and report how many percent are done."""
    command = (sys.executable, "-m", "playwright", "install", "--no-shell", "chromium")
    process = await asyncio.create_subprocess_exec(*command, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT)
    assert process.stdout
    errors = []
    try:
        async for raw in process.stdout:
            line = raw.decode(errors="replace").strip()
            if percent := re.search(r"(\d+)% of", line):
                on_progress(int(percent[1]))
            elif "Error" in line:
                errors.append(line)
        await process.wait()
    finally:
        if process.returncode is None:
            process.terminate()
    if process.returncode:
        advice = "Check your network, or install Chromium, Chrome or Edge 156 or newer yourself."
        raise BrowserError(f"The download failed. {errors[0] if errors else ''}\n{advice}")
