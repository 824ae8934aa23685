"""What every command that starts a browser shares: its options, its session and its event loop."""

import asyncio
import functools
import inspect
import signal
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from webmcp_inspector.errors import BadInput
from webmcp_inspector.model import events as ev
from webmcp_inspector.options import BrowserOptions
from webmcp_inspector.session.base import Session
from webmcp_inspector.session.live import LiveSession
from webmcp_inspector.session.recorded import RecordedSession
from webmcp_inspector.session.target import capture_path_of, resolve_url
from webmcp_inspector.storage.settings import SETTINGS
from webmcp_inspector.tasks import report_loop_error
from webmcp_inspector_ui.cli import terminal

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
    """The command-line options that choose and configure the browser."""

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
        settings, unreadable = SETTINGS.load()
        if unreadable:
            terminal.note(unreadable)
        return BrowserOptions(
            executable=self.browser or settings.browser,
            args=tuple(self.browser_arg or ()),
            profile=self.profile,
            headed=self.headed,
            attach=self.attach,
            probe=settings.probe and not self.no_probe,
            screenshots=self.save is not None,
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
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell starts a background job with it ignored.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    with asyncio.Runner() as runner:
        runner.get_loop().set_exception_handler(report_loop_error)
        return runner.run(work)


@asynccontextmanager
async def recorded_session(path: Path) -> AsyncIterator[Session]:
    """Yield a session that has read the whole capture."""
    async with RecordedSession(path, terminal.note) as session:
        await session.load()
        yield session
    _note_limits(session)


@asynccontextmanager
async def live_session(target: str, flags: BrowserFlags, dialog: DialogAnswer) -> AsyncIterator[LiveSession]:
    """Yield a session whose page is ready."""

    def answer(event: ev.Event) -> None:
        if isinstance(event, ev.DialogOpened):
            session.answer_dialog(event.tab, dialog == "accept")
            message = terminal.shorten(event.message, 200)
            terminal.note(f"{dialog.capitalize()}ed the page's {event.kind} dialog (--dialog {dialog}): {message}")

    async with LiveSession(flags.options(), terminal.note) as session:
        session.log.subscribe(answer)
        url = resolve_url(target)
        if flags.save:
            session.start_capture(flags.save)
        await session.start()
        await session.open(url)
        await session.ready()
        yield session
    _note_limits(session)
    if session.capture_error:
        raise BadInput(f"{flags.save} lacks the latest events.")


def any_session(target: str, flags: BrowserFlags, dialog: DialogAnswer) -> AbstractAsyncContextManager[Session]:
    if (path := capture_path_of(target)) is None:
        return live_session(target, flags, dialog)
    if flags.save:
        raise BadInput(f"{path} is a file already, so there is nothing for --save to record.")
    return recorded_session(path)


def _note_limits(session: Session) -> None:
    for message in session.state.limit_messages:
        terminal.note(message)


def lacks_webmcp(session: Session) -> bool:
    page = session.main_document
    return isinstance(session, LiveSession) and (page is None or (page.lacks_webmcp and not session.state.tools()))
