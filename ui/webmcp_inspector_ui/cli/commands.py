"""The table of commands, and how an error ends one."""

import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from webmcp_inspector.browser.find import download_browser
from webmcp_inspector.doctor import examine, has_screen
from webmcp_inspector.errors import BrowserError, InspectorError
from webmcp_inspector_ui.cli import terminal
from webmcp_inspector_ui.cli.common import BrowserFlags, as_command, report_fault, run_async
from webmcp_inspector_ui.cli.inspecting import call_tool, export, list_tools
from webmcp_inspector_ui.cli.reviewing import diff, lint
from webmcp_inspector_ui.cli.running import run_walkthroughs

PROGRAM = "webmcp-inspector"


def open_window(
    flags: BrowserFlags,
    target: Annotated[
        str | None,
        typer.Argument(help="A URL, an HTML file, a folder, a capture, a walkthrough or a lesson.", show_default=False),
    ] = None,
) -> int:
    """Open the window (the default command); with no target, on the demo shop."""
    if not has_screen():
        raise BrowserError("There is no screen for the window. Set DISPLAY, or use a command such as list.")
    try:
        from webmcp_inspector_ui.app import run_window
    except ImportError as error:
        raise BrowserError(f"Qt cannot be loaded: {error}. Run {PROGRAM} doctor for the fix.") from None
    return run_window(target, flags.options(), flags.save)


def doctor(
    flags: BrowserFlags,
    download: Annotated[bool, typer.Option("--download", help="First download Playwright's Chromium.")] = False,
) -> int:
    """Check the set-up with a real call."""

    async def work() -> int:
        if download:
            await download_browser(lambda percent: terminal.note(f"Downloading Chromium: {percent}%"))
        failed = False
        async for check in examine(flags.options()):
            terminal.out(f"{check.status:8}{check.name}: {check.message}")
            failed |= check.status == "failed"
        return 3 if failed else 0

    return run_async(work())


COMMANDS = {
    "open": open_window,
    "list": list_tools,
    "call": call_tool,
    "lint": lint,
    "diff": diff,
    "run": run_walkthroughs,
    "export": export,
    "doctor": doctor,
}


def run(arguments: list[str]) -> None:
    terminal.use_utf8()
    if arguments == ["--version"]:
        terminal.out(f"{PROGRAM} {version(PROGRAM)}")
        return
    app = typer.Typer(
        help=f"See, call and cancel a page's WebMCP tools. “{PROGRAM} TARGET” is short for “{PROGRAM} open TARGET”.",
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, command in COMMANDS.items():
        app.command(name)(as_command(command))  # type: ignore[arg-type]
    if not arguments or arguments[0] not in (*COMMANDS, "-h", "--help"):
        arguments = ["open", *arguments]
    try:
        app(arguments, prog_name=PROGRAM)
    except InspectorError as error:
        terminal.note(str(error))
        sys.exit(error.exit_status)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except Exception as error:
        report_fault(error)
        sys.exit(3)
