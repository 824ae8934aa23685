"""The commands `list`, `call` and `export`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from webmcp_inspector import jsontext
from webmcp_inspector.errors import BadInput
from webmcp_inspector.model import Call, State
from webmcp_inspector.report.json_output import call_json, listing_json
from webmcp_inspector.session.target import capture_path_of
from webmcp_inspector.views import wording
from webmcp_inspector.views.problems import problems
from webmcp_inspector.views.remarks import remarks
from webmcp_inspector_ui.cli import terminal
from webmcp_inspector_ui.cli.options import AsJson, BrowserFlags, Dialog, Recorded, Target
from webmcp_inspector_ui.cli.sessions import any_session, lacks_webmcp, live_session, recorded_session, run_async


def list_tools(flags: BrowserFlags, target: Recorded, as_json: AsJson = False, dialog: Dialog = "dismiss") -> int:
    """List a page's tools, and why any are missing."""

    async def work() -> int:
        async with any_session(target, flags, dialog) as session:
            state, top = session.state, session.main_document
            if as_json:
                terminal.out_json(listing_json(state, top.url if top else target))
            else:
                _print_tools(state)
            unavailable = lacks_webmcp(session)
            if unavailable or not as_json:
                for problem in problems(state):
                    terminal.note(f"Problem: {problem.message}")
            return 3 if unavailable else 1 if top and top.crashed else 0

    return run_async(work())


def _print_tools(state: State) -> None:
    lines = []
    for document in state.documents_in_order():
        if document.tools:
            lines.append(wording.frame_label(document, name_tab=len(state.tabs) > 1))
        for tool in document.sorted_tools():
            lines.append(f"  {tool.name}" + "".join(f"  [{badge}]" for badge in wording.badges(tool)))
            lines.append(f"      {terminal.shorten(tool.description, 200)}")
    if lines:
        terminal.out("\n".join(lines))
    else:
        terminal.note("The page offers no tools." + ("" if state.probe else f" {wording.UNPROBED_NOTE}"))
    if any(tool.is_polyfill for tool in state.tools()):
        terminal.note(f"[polyfill] {wording.POLYFILL_NOTE}")


def call_tool(
    flags: BrowserFlags,
    target: Target,
    tool: Annotated[str, typer.Argument(help="The tool's name.", show_default=False)],
    input: Annotated[str, typer.Option(metavar="JSON|@FILE", help="A JSON object; @- reads standard input.")] = "{}",
    frame: Annotated[
        str | None, typer.Option(metavar="URL_PART", help="Which frame, if several have the tool.")
    ] = None,
    cancel_after: Annotated[float | None, typer.Option(metavar="MS", min=0, help="Cancel after this long.")] = None,
    timeout: Annotated[float, typer.Option(metavar="S", min=0.001, help="For the tool to appear, and to answer.")] = 30,
    as_json: AsJson = False,
    dialog: Dialog = "dismiss",
) -> int:
    """Call one tool and print its result."""
    arguments = _read_input(input)
    if capture_path_of(target):
        raise BadInput(f"{target} is not an HTML file, and a call needs a live page.")

    async def work() -> int:
        async with live_session(target, flags, dialog) as session:
            found = await session.find_tool(tool, frame, timeout)
            session.consent.allow(found.name)
            call = await session.call(found, arguments, "person")
            if call.tool and call.tool.needs_review and cancel_after is None:
                terminal.note(f"{tool} waits for a person to submit its form, for up to {timeout:g} s.")
            await session.finish(call, timeout=timeout, cancel_after_ms=cancel_after)
            if as_json:
                terminal.out_json(call_json(session.state, call))
            else:
                _print_call(call)
            cancelled_as_asked = call.outcome == "cancelled" and call.cancel_request is not None
            return 0 if call.outcome == "completed" or cancelled_as_asked else 1

    return run_async(work())


def _read_input(given: str) -> dict[str, Any]:
    name = given[1:] if given.startswith("@") else None
    try:
        if name is None:
            return jsontext.parse_input(given)
        return jsontext.parse_input(sys.stdin.buffer.read() if name == "-" else Path(name).expanduser().read_bytes())
    except OSError as error:
        raise BadInput(f"Cannot read {name}: {error.strerror}.") from None
    except BadInput as error:
        raise BadInput(f"{name or '--input'} is not usable. {error}") from None


def _print_call(call: Call) -> None:
    terminal.note(f"{call.name}: {wording.status(call)} ({wording.duration(call.duration or 0)})")
    if call.has_output:
        terminal.out_json(call.output)
    elif call.error:
        terminal.note(call.error.stack or call.error.message)
    for remark in remarks(call):
        terminal.note(str(remark))


def export(
    capture: Annotated[Path, typer.Argument(help="A capture.", show_default=False)],
    html: Annotated[Path, typer.Option(metavar="FILE", help="The page to write.", show_default=False)],
) -> int:
    """Write a capture as one self-contained HTML page."""
    from webmcp_inspector.report.html import export_page

    async def work() -> int:
        if html.exists() and capture.exists() and html.samefile(capture):
            raise BadInput(f"--html would overwrite the capture {capture}. Choose another name.")
        async with recorded_session(capture) as session:
            await export_page(session.redactor, html)
        terminal.note(f"Wrote {html}")
        return 0

    return run_async(work())
