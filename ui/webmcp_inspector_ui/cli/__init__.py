"""The command line. Qt is loaded only to open the window."""

import sys


def main() -> None:
    from webmcp_inspector_ui.cli.commands import run

    run(sys.argv[1:])
