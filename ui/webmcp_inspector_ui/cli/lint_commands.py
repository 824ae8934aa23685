"""The commands `lint` and `diff`."""

import asyncio
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from webmcp_inspector.errors import BadInput, BrowserError
from webmcp_inspector.lint.config import FILE_NAME, find_config, load_config
from webmcp_inspector.lint.diff import changes_between
from webmcp_inspector.lint.linter import findings_of
from webmcp_inspector.model import Tool
from webmcp_inspector.report.json_output import findings_json
from webmcp_inspector.session.live import LiveSession
from webmcp_inspector.session.target import capture_path_of
from webmcp_inspector.views import wording
from webmcp_inspector.views.problems import problems
from webmcp_inspector_ui.cli import terminal
from webmcp_inspector_ui.cli.options import AsJson, BrowserFlags, Dialog, Recorded
from webmcp_inspector_ui.cli.sessions import any_session, lacks_webmcp, run_async


def lint(
    flags: BrowserFlags,
    target: Recorded,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help=f"In place of the nearest {FILE_NAME}.")] = None,
    watch: Annotated[float, typer.Option(metavar="S", min=0, help="Watch longer, for churn and late tools.")] = 0,
    as_json: AsJson = False,
    dialog: Dialog = "dismiss",
) -> int:
    """Find what would trip an agent. No tool is called."""
    rules = load_config(config or find_config(target))

    async def work() -> int:
        async with any_session(target, flags, dialog) as session:
            if watch and isinstance(session, LiveSession):
                await asyncio.sleep(watch)
                await session.ready()
            findings = findings_of(session.state, rules)
            if as_json:
                terminal.out_json(findings_json(findings))
            else:
                for each in findings:
                    message = terminal.shorten(f"{each.name}: {each.message}" if each.name else each.message, 600)
                    terminal.out(f"{each.severity:8}{message} [{each.rule}]\n{'':8}{each.why} {each.fix}")
            counts = Counter(finding.severity for finding in findings)
            summary = ", ".join(wording.count(n, severity.replace("info", "note")) for severity, n in counts.items())
            terminal.note(f"{wording.count(len(session.state.tools()), 'tool')}: {summary or 'no findings'}.")
            return 3 if lacks_webmcp(session) else 1 if counts["error"] else 0

    return run_async(work())


def diff(
    flags: BrowserFlags, before: Recorded, after: Recorded, as_json: AsJson = False, dialog: Dialog = "dismiss"
) -> int:
    """Compare the tools of two pages or captures, and mark what breaks an agent."""
    live = [target for target in (before, after) if not capture_path_of(target)]
    if flags.save and len(live) != 1:
        raise BadInput("--save records one live page, so exactly one of the two must be live.")

    async def tools_of(target: str) -> list[Tool]:
        async with any_session(target, flags if target in live else BrowserFlags(), dialog) as session:
            if lacks_webmcp(session) or any(problem.code == "http-error" for problem in problems(session.state)):
                raise BrowserError(" ".join(problem.message for problem in problems(session.state)))
            return session.state.tools()

    async def work() -> int:
        changes = changes_between(await tools_of(before), await tools_of(after))
        if as_json:
            terminal.out_json({"changes": [change._asdict() for change in changes]})
        else:
            for tool, path, breaking, message in changes:
                label = "BREAKING" if breaking else ""
                terminal.out(f"{label:10}{terminal.shorten(f'{tool} {path}', 300)}: {message}")
        count = sum(change.breaking for change in changes)
        terminal.note(f"{wording.count(len(changes), 'change')}, {count or 'none'} breaking.")
        return 1 if count else 0

    return run_async(work())
