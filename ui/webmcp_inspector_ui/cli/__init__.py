"""The command line. Qt is loaded only to open the window."""

import gc
import sys


def main() -> None:
    # Importing makes many objects and no garbage, so collecting meanwhile only delays the start.
    gc.disable()
    from webmcp_inspector_ui.cli.commands import run

    gc.freeze()
    gc.enable()
    try:
        run(sys.argv[1:])
    finally:
        gc.freeze()  # Nor is a last collection of any use.
