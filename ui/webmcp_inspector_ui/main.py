"""The entry point. It joins the two front ends, and loads Qt only to open the window."""

import atexit
import gc
import sys
from pathlib import Path

from webmcp_inspector.errors import BrowserError
from webmcp_inspector.options import BrowserOptions


def main() -> None:
    # Importing makes many objects and no garbage, so collecting meanwhile only delays the start.
    gc.disable()
    from webmcp_inspector_ui.cli.commands import run

    gc.enable()
    # This skips the interpreter's last collection, which would add a tenth of a second to every command.
    atexit.register(gc.freeze)
    run(sys.argv[1:], _run_window)


def _run_window(target: str | None, options: BrowserOptions, save_to: Path | None) -> None:
    gc.disable()  # The window enables it again, once it is on screen.
    try:
        from webmcp_inspector_ui.gui.app import run_window
    except ImportError as error:
        raise BrowserError(f"Qt cannot be loaded: {error}. Run webmcp-inspector doctor for the fix.") from None
    run_window(target, options, save_to)
