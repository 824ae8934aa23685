"""The table of commands, and how an error ends one."""

import os
import sys
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from webmcp_inspector.doctor import examine, has_screen
from webmcp_inspector.download import download_browser
from webmcp_inspector.errors import BrowserError, InspectorError
from webmcp_inspector.options import BrowserOptions
from webmcp_inspector_ui.cli import terminal
from webmcp_inspector_ui.cli.lint_commands import diff, lint
from webmcp_inspector_ui.cli.options import BrowserFlags, as_command
from webmcp_inspector_ui.cli.run_command import run_walkthroughs
from webmcp_inspector_ui.cli.sessions import run_async
from webmcp_inspector_ui.cli.tool_commands import call_tool, export, list_tools
from webmcp_inspector_ui.error_log import log_error, log_path, logged_errors

PROGRAM = "webmcp-inspector"


# Opens the window on a target, with a path for its capture, and returns once it has closed.
WindowRunner = Callable[[str | None, BrowserOptions, Path | None], None]


def open_window(
    context: typer.Context,
    flags: BrowserFlags,
    target: Annotated[
        str | None,
        typer.Argument(help="A URL, an HTML file, a folder, a capture, a walkthrough or a lesson.", show_default=False),
    ] = None,
) -> int:
    """Open the window (the default command); with no target, on the demo shop."""
    if not has_screen():
        raise BrowserError("There is no screen for the window. Set DISPLAY, or use a command such as list.")
    run_window: WindowRunner = context.obj
    run_window(target, flags.options(), flags.save)
    return 0


def doctor(
    flags: BrowserFlags,
    download: Annotated[bool, typer.Option("--download", help="First download Playwright's Chromium.")] = False,
) -> int:
    """Check the set-up with a real call."""

    async def work() -> int:
        if download:
            await download_browser(lambda percent: terminal.note(f"Downloading Chromium: {percent}%"))
        failed = False
        async for check in examine(flags.options(), terminal.note):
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


def run(arguments: list[str], run_window: WindowRunner) -> None:
    """Run one command, and exit with its status."""
    sys.excepthook = lambda kind, error, trace: _report_internal_error(error)
    terminal.use_utf8()
    if arguments == ["--version"]:
        terminal.out(f"{PROGRAM} {version(PROGRAM)}")
        return
    app = typer.Typer(
        help=f"See, call and cancel a page's WebMCP tools. “{PROGRAM} TARGET” is short for “{PROGRAM} open TARGET”.",
        add_completion=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, command in COMMANDS.items():
        app.command(name)(as_command(command))  # type: ignore[arg-type]
    if not arguments or arguments[0] not in (*COMMANDS, "-h", "--help"):
        arguments = ["open", *arguments]
    try:
        # Calling `app` itself would replace our exception hook with its own.
        typer.main.get_command(app)(arguments, prog_name=PROGRAM, obj=run_window)
    except InspectorError as error:
        terminal.note(str(error))
        sys.exit(error.exit_status)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except Exception as error:
        _report_internal_error(error)
    finally:
        # After an internal error, also one in a background task, no result can be trusted.
        if logged_errors:
            sys.exit(3)


def _report_internal_error(error: BaseException) -> None:
    if log_error(error):
        terminal.note(f"Internal error in the inspector: {error!r}. The details are in {log_path()}.")
