"""Opens the window, and owns shutdown."""

import asyncio
import gc
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QLoggingCategory, QSocketNotifier
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from webmcp_inspector.browser.options import BrowserOptions
from webmcp_inspector.settings import load_settings
from webmcp_inspector.tasks import spawn
from webmcp_inspector_resources import ICON
from webmcp_inspector_ui.actions import install_actions
from webmcp_inspector_ui.controller import Controller
from webmcp_inspector_ui.files import offer_recovery, open_guide
from webmcp_inspector_ui.loop import Loop
from webmcp_inspector_ui.mishaps import report_mishaps
from webmcp_inspector_ui.theme import apply_theme
from webmcp_inspector_ui.window import Window


def prepare_application(app: QApplication) -> None:
    # Page text in a script that no font covers would fill the terminal with these.
    QLoggingCategory.setFilterRules("qt.text.font.db=false")
    app.setApplicationName("WebMCP Inspector")
    app.setDesktopFileName("webmcp-inspector")
    app.setWindowIcon(QIcon(str(ICON)))
    app.setQuitOnLastWindowClosed(False)
    apply_theme(app, load_settings()[0].theme)
    app.styleHints().colorSchemeChanged.connect(lambda: apply_theme(app, load_settings()[0].theme))


class Desk:
    """The open windows. Each has its own log, and its own browser or capture."""

    def __init__(self) -> None:
        self.windows: list[Window] = []
        self._closings: set[asyncio.Task[None]] = set()

    def open(self, target: str | None, options: BrowserOptions, save_to: Path | None = None) -> Window:
        scale = QApplication.primaryScreen().devicePixelRatio()
        controller = Controller(replace(options, scale=scale, windowed=True, pictures=True), save_to)
        window = Window(controller)
        install_actions(window)
        window.show()
        window.tools.filter.setFocus()
        if fault := load_settings()[1]:
            window.complain(fault)
        if not self.windows:
            offer_recovery(window)
        self.windows.append(window)
        controller.window_wanted.connect(lambda other: self.open(other, controller.bench.options))
        controller.guide_wanted.connect(lambda path: controller.attempt(open_guide(window, path)))
        controller.attempt(controller.start(target))
        self._closings.add(spawn(self._close_when_closed(window)))
        return window

    async def _close_when_closed(self, window: Window) -> None:
        await window.closed.wait()
        try:
            await window.controller.close()
            if rescued := await window.walkthroughs.rescue():
                print(f"The unsaved walkthrough is kept as {rescued}.", file=sys.stderr)
        finally:
            self.windows.remove(window)
            window.deleteLater()

    def close_all(self) -> None:
        for window in self.windows:
            window.closed.set()  # Even if a dialog would keep the window from closing.
            window.close()

    async def until_all_closed(self) -> None:
        while self._closings:
            done, _ = await asyncio.wait(self._closings)
            self._closings -= done


def shorten_collections() -> None:
    """The log only grows, so a full pass of the garbage collector would stall for longer and longer."""
    gc.freeze()
    gc.set_threshold(20_000, 0, 1_000_000)
    gc.callbacks.append(lambda phase, info: gc.freeze() if phase == "stop" and info["generation"] else None)


@contextmanager
def _closing_on_signals(desk: Desk) -> Iterator[None]:
    """Python runs signal handlers only between its own instructions, so a signal must wake Qt's loop."""
    heard, rung = socket.socketpair()

    def close() -> None:
        heard.recv(64)
        desk.close_all()

    with heard, rung:
        rung.setblocking(False)
        notifier = QSocketNotifier(heard.fileno(), QSocketNotifier.Type.Read)
        notifier.activated.connect(close)
        previous = signal.set_wakeup_fd(rung.fileno())
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: None)
        try:
            yield
        finally:
            signal.set_wakeup_fd(previous)
            notifier.setEnabled(False)


async def _main(target: str | None, options: BrowserOptions, save_to: Path | None) -> int:
    desk = Desk()
    desk.open(target, options, save_to)
    report_mishaps(desk.windows)
    shorten_collections()
    with _closing_on_signals(desk):
        await desk.until_all_closed()
    return 0


def run_window(target: str | None, options: BrowserOptions, save_to: Path | None) -> int:
    app = QApplication(["webmcp-inspector"])
    prepare_application(app)
    with asyncio.Runner(loop_factory=lambda: Loop(app)) as runner:
        return runner.run(_main(target, options, save_to))
