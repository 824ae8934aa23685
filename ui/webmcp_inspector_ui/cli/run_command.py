"""The command `run`."""

import asyncio
import re
import textwrap
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from webmcp_inspector.errors import BadInput
from webmcp_inspector.storage.files import write_output_file
from webmcp_inspector.views import wording
from webmcp_inspector.walkthrough.file.variables import NAME
from webmcp_inspector_ui.cli import terminal
from webmcp_inspector_ui.cli.options import BrowserFlags
from webmcp_inspector_ui.cli.sessions import run_async

if TYPE_CHECKING:
    from webmcp_inspector.walkthrough.file.document import Walkthrough
    from webmcp_inspector.walkthrough.play.step_report import StepReport
    from webmcp_inspector.walkthrough.play.suite import SuiteRunner, WalkthroughResult

_SIGNS = {"passed": "ok  ", "failed": "FAIL", "skipped": "skip"}


def run_walkthroughs(
    flags: BrowserFlags,
    walkthroughs: Annotated[list[Path], typer.Argument(help="YAML files, or folders of them.", show_default=False)],
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="Run on another host, or a local page.")
    ] = None,
    var: Annotated[list[str] | None, typer.Option(metavar="K=V", help="A variable; repeatable.")] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write JUnit XML.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write one HTML report.")] = None,
    captures: Annotated[Path | None, typer.Option(metavar="DIR", help="For the captures of failures.")] = None,
    workers: Annotated[int, typer.Option(metavar="N", min=1, help="How many run at once.")] = 1,
    shard: Annotated[str, typer.Option(metavar="I/N", help="Run the Ith of N shares.")] = "1/1",
    connect: Annotated[str | None, typer.Option(metavar="WS_URL", help="Use a remote Playwright server.")] = None,
) -> int:
    """Replay walkthroughs unattended."""
    # Loaded here, so that the other commands start sooner.
    from webmcp_inspector.report.html import Section, page_of
    from webmcp_inspector.walkthrough.export.junit import junit_xml
    from webmcp_inspector.walkthrough.file.document import Walkthrough
    from webmcp_inspector.walkthrough.play.suite import SuiteRunner

    paths = _files(walkthroughs)
    suite = [Walkthrough.open(path) for path in _shard(paths, shard)]
    taken = {path.resolve() for path in (*paths, Path(url or "."))}
    for report in filter(None, (junit, html, flags.save)):
        if report.resolve() in taken:
            raise BadInput(f"{report} would be overwritten: it is named twice.")
        taken.add(report.resolve())
    if flags.save and len(suite) > 1:
        raise BadInput("--save takes one walkthrough. The capture of each failure is kept anyway.")
    if workers > 1 and (flags.profile or flags.attach):
        raise BadInput("--profile and --attach name one browser, so they need --workers 1.")
    if connect and (flags.profile or flags.attach or flags.headed):
        raise BadInput("--connect starts no browser here: leave out --profile, --attach and --headed.")
    folder = captures or next((each.parent for each in (html, junit) if each), Path("webmcp-failures"))
    options = replace(flags.options(), connect=connect)
    runner = SuiteRunner(options, url, _variables(var or []), folder, flags.save, bool(html), terminal.note)
    for walkthrough in suite:
        runner.check(walkthrough)

    async def work() -> int:
        slots = asyncio.Semaphore(workers)
        results = await asyncio.gather(*(_run_one(runner, each, slots, labelled=workers > 1) for each in suite))
        counts = Counter(result.status for result in results)
        summary = ", ".join(f"{number} {status}" for status, number in sorted(counts.items())) or "none in this shard"
        terminal.out(title := f"{wording.count(len(results), 'walkthrough')}: {summary}")
        if junit:
            write_output_file(junit, junit_xml(results))
        if html:
            failures_first = sorted(results, key=lambda result: result.status != "failed")
            sections = [Section(each.walkthrough.title, each.state, each) for each in failures_first if each.state]
            write_output_file(html, page_of(title, sections))
        return max((result.error.exit_status for result in results if result.error), default=int(counts["failed"] > 0))

    return run_async(work())


async def _run_one(
    runner: "SuiteRunner", walkthrough: "Walkthrough", slots: asyncio.Semaphore, *, labelled: bool
) -> "WalkthroughResult":
    lines = walkthrough.lines()

    def print_report(report: "StepReport") -> None:
        label = f"{walkthrough.path}: " if labelled else "  "
        terminal.note(f"{label}{_SIGNS[report.status]} {terminal.shorten(report.numbered_title, 160)}")
        if report.status == "failed":
            terminal.note(textwrap.indent(f"{walkthrough.path}:{lines[report.index]}: {report.explanation}", " " * 7))

    async with slots:
        terminal.note(f"{walkthrough.title} ({walkthrough.path})")
        result = await runner.run(walkthrough, print_report)
    if result.error:
        terminal.note(str(result.error))
    skipped = sum(report.status == "skipped" for report in result.reports) if result.status == "passed" else 0
    remarks = [f"{result.seconds:.1f} s"]
    remarks += [f"{wording.count(skipped, 'step')} skipped"] if skipped else []
    remarks += [f"capture in {result.capture}"] if result.capture else []
    terminal.out(f"{result.status:8}{walkthrough.path} ({', '.join(remarks)})")
    return result


def _files(given: list[Path]) -> list[Path]:
    found: list[Path] = []
    for path in given:
        inside = sorted(each for each in path.rglob("[!.]*") if each.suffix.lower() in (".yaml", ".yml"))
        if path.is_dir() and not inside:
            raise BadInput(f"{path} holds no .yaml file.")
        found += inside or [path]
    return list(dict.fromkeys(found))


def _shard(paths: list[Path], shard: str) -> list[Path]:
    found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", shard)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise BadInput(f"--shard takes I/N, with I from 1 to N, not “{shard}”.")
    # Sorted, so that every machine makes the same shares.
    chosen = set(sorted(paths)[int(found[1]) - 1 :: int(found[2])])
    return [path for path in paths if path in chosen]


def _variables(pairs: list[str]) -> dict[str, str]:
    if not all(re.match(f"{NAME}=", pair) for pair in pairs):
        raise BadInput("--var takes NAME=VALUE, with a name of letters, digits, _ and -.")
    return dict(pair.split("=", 1) for pair in pairs)
