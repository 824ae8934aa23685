"""`lint` and `diff`."""

import asyncio
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from webmcp_inspector.errors import BadInput, BrowserError
from webmcp_inspector.lint.config import FILE_NAME, find_config, load_config
from webmcp_inspector.lint.diff import changes_between
from webmcp_inspector.lint.linter import findings_of
from webmcp_inspector.model import wording
from webmcp_inspector.model.pages import Tool
from webmcp_inspector.model.problems import problems
from webmcp_inspector.report.documents import findings_json
from webmcp_inspector.target import recording_at
from webmcp_inspector_ui.cli import terminal
from webmcp_inspector_ui.cli.common import AsJson, BrowserFlags, Dialog, Recorded, lacks_webmcp, opened, run_async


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
        async with opened(target, flags, dialog) as bench:
            if watch and not bench.reader:
                await asyncio.sleep(watch)
                await bench.ready()
            findings = findings_of(bench.state, rules)
            if as_json:
                terminal.out_json(findings_json(findings))
            else:
                for each in findings:
                    message = terminal.one_line(f"{each.name}: {each.message}" if each.name else each.message, 600)
                    terminal.out(f"{each.severity:8}{message} [{each.rule}]\n{'':8}{each.why} {each.fix}")
            counts = Counter(finding.severity for finding in findings)
            summary = ", ".join(
                wording.count(number, severity.replace("info", "note")) for severity, number in counts.items()
            )
            terminal.note(f"{wording.count(len(bench.state.tools()), 'tool')}: {summary or 'no findings'}.")
            return 3 if lacks_webmcp(bench) else 1 if counts["error"] else 0

    return run_async(work())


def diff(
    flags: BrowserFlags, before: Recorded, after: Recorded, as_json: AsJson = False, dialog: Dialog = "dismiss"
) -> int:
    """Compare two tool surfaces, and mark what breaks an agent."""
    live = [target for target in (before, after) if not recording_at(target)]
    if flags.save and len(live) != 1:
        raise BadInput("--save records one live page, so exactly one of the two must be live.")

    async def tools_of(target: str) -> list[Tool]:
        async with opened(target, flags if target in live else BrowserFlags(), dialog) as bench:
            if lacks_webmcp(bench) or any(problem.code == "http-error" for problem in problems(bench.state)):
                raise BrowserError(" ".join(problem.message for problem in problems(bench.state)))
            return bench.state.tools()

    async def work() -> int:
        changes = changes_between(await tools_of(before), await tools_of(after))
        if as_json:
            terminal.out_json({"changes": [change._asdict() for change in changes]})
        else:
            for tool, path, breaking, message in changes:
                terminal.out(f"{'BREAKING' * breaking:10}{terminal.one_line(f'{tool} {path}', 300)}: {message}")
        count = sum(change.breaking for change in changes)
        terminal.note(f"{wording.count(len(changes), 'change')}, {count or 'none'} breaking.")
        return 1 if count else 0

    return run_async(work())
