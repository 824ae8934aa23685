"""The event loop of a command, and the session that it works in."""

import asyncio
import signal
from collections.abc import AsyncIterator, Coroutine
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import Any

from webmcp_inspector.errors import BadInput
from webmcp_inspector.model import events as ev
from webmcp_inspector.session.base import Session
from webmcp_inspector.session.live import LiveSession
from webmcp_inspector.session.recorded import RecordedSession
from webmcp_inspector.session.target import capture_path_of, resolve_url
from webmcp_inspector.tasks import report_loop_error
from webmcp_inspector_ui.cli import terminal
from webmcp_inspector_ui.cli.options import BrowserFlags, DialogAnswer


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
