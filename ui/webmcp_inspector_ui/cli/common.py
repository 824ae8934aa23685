"""What every command that starts a browser shares: its options, its workbench and its way to end."""

import asyncio
import functools
import inspect
import signal
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from webmcp_inspector.browser.cdp import is_driver_noise
from webmcp_inspector.browser.options import BrowserOptions
from webmcp_inspector.errors import BadInput
from webmcp_inspector.model import events as ev
from webmcp_inspector.model.problems import webmcp_unavailable
from webmcp_inspector.settings import load_settings
from webmcp_inspector.target import recording_at
from webmcp_inspector.workbench import Workbench
from webmcp_inspector_ui.cli import terminal
from webmcp_inspector_ui.error_log import log_error, log_path

DialogAnswer = Literal["accept", "dismiss"]
Target = Annotated[str, typer.Argument(help="A URL, an HTML file or a folder.", show_default=False)]
Recorded = Annotated[
    str, typer.Argument(help="A URL, an HTML file, a folder, a capture or a saved list --json.", show_default=False)
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Dialog = Annotated[DialogAnswer, typer.Option(help="How to answer alert, confirm, prompt and beforeunload.")]


def _option(*names: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, rich_help_panel="Browser", show_default=False)


@dataclass
class BrowserFlags:
    browser: Annotated[str | None, _option(help="Chromium, Chrome or Edge.", metavar="PATH")] = None
    browser_arg: Annotated[list[str] | None, _option(help="A flag for the browser; repeatable.", metavar="ARG")] = None
    profile: Annotated[str | None, _option(help="Keep logins under this name.", metavar="NAME")] = None
    headed: Annotated[bool, _option("--headed", help="Show a real browser window.")] = False
    attach: Annotated[str | None, _option(help="Join a running browser.", metavar="CDP_URL")] = None
    no_probe: Annotated[bool, _option("--no-probe", help="Put no script into the page's own world.")] = False
    save: Annotated[Path | None, _option(help="Write a capture as things happen.", metavar="CAPTURE")] = None

    def options(self) -> BrowserOptions:
        if self.attach and (self.browser or self.browser_arg or self.profile or self.headed):
            raise BadInput("--attach starts no browser: leave out --browser, --browser-arg, --profile and --headed.")
        settings, fault = load_settings()
        if fault:
            terminal.note(fault)
        return BrowserOptions(
            executable=self.browser or settings.browser,
            args=tuple(self.browser_arg or ()),
            profile=self.profile,
            headed=self.headed,
            attach=self.attach,
            probe=settings.probe and not self.no_probe,
            pictures=self.save is not None,
        )


def as_command(command: Callable[..., int]) -> Callable[..., None]:
    """Replace a `flags` parameter by the browser's options, and exit with what the command returns."""
    own = dict(inspect.signature(command).parameters)
    shared = dict(inspect.signature(BrowserFlags).parameters) if own.pop("flags", None) else {}

    @functools.wraps(command)
    def wrapper(**values: Any) -> None:
        flags = {"flags": BrowserFlags(**{name: values.pop(name) for name in shared})} if shared else {}
        raise typer.Exit(command(**flags, **values))

    parameters = [*own.values(), *shared.values()]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper


def run_async(work: Coroutine[Any, Any, int]) -> int:
    # asyncio turns Ctrl+C into a cancel that unwinds and closes the browser; a plain kill gets the same.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    with asyncio.Runner() as runner:
        runner.get_loop().set_exception_handler(_on_background_error)
        return runner.run(work)


def _on_background_error(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    if not is_driver_noise(context):
        report_fault(context.get("exception") or RuntimeError(context["message"]))


def report_fault(error: BaseException) -> None:
    log_error(error)
    terminal.note(f"The inspector met a fault of its own: {error!r}. The details are in {log_path()}.")


@asynccontextmanager
async def opened(target: str, flags: BrowserFlags, dialog: DialogAnswer) -> AsyncIterator[Workbench]:
    """A workbench with the target loaded and still, or with its capture read."""
    bench = Workbench(flags.options())

    def answer(event: ev.Event) -> None:
        if isinstance(event, ev.DialogOpened):
            bench.answer_dialog(event.tab, dialog == "accept")
            said = terminal.one_line(event.message, 200)
            terminal.note(f"{dialog.capitalize()}ed the page's {event.kind} dialog (--dialog {dialog}): {said}")

    writer = None
    try:
        if recording := recording_at(target):
            if fault := await bench.read_capture(recording):
                terminal.note(fault)
            if flags.save:
                raise BadInput(f"{recording} is a file already, so there is nothing for --save to record.")
        else:
            bench.log.subscribe(answer)
            url = bench.targets.url_of(target)
            if flags.save:
                writer = bench.record_to(flags.save, terminal.note)
            await bench.start()
            await bench.open(url)
            await bench.ready()
        yield bench
    finally:
        await bench.close()
    for limit in bench.state.limits:
        terminal.note(limit)
    if writer and writer.fault:
        raise BadInput(f"{writer.path} lacks the latest events.")


def lacks_webmcp(bench: Workbench) -> bool:
    top = bench.state.documents.get(bench.tab or "")
    return not bench.reader and (top is None or (webmcp_unavailable(top) and not bench.state.tools()))
