"""Opens the window, and owns shutdown."""

import asyncio
import gc
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from PySide6.QtCore import QLoggingCategory, QSocketNotifier
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from webmcp_inspector.browser.options import BrowserOptions
from webmcp_inspector.settings import load_settings
from webmcp_inspector_resources import ICON
from webmcp_inspector_ui.actions import install_actions
from webmcp_inspector_ui.controller import Controller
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


def show_window(target: str | None, options: BrowserOptions) -> Window:
    controller = Controller(replace(options, scale=QApplication.primaryScreen().devicePixelRatio()))
    window = Window(controller)
    install_actions(window)
    window.show()
    window.tools.filter.setFocus()
    if fault := load_settings()[1]:
        window.complain(fault)
    controller.attempt(controller.start(target))
    return window


def shorten_collections() -> None:
    """The log only grows, so a full pass of the garbage collector would stall for longer and longer."""
    gc.freeze()
    gc.set_threshold(20_000, 0, 1_000_000)
    gc.callbacks.append(lambda phase, info: gc.freeze() if phase == "stop" and info["generation"] else None)


@contextmanager
def _closing_on_signals(window: Window) -> Iterator[None]:
    """Python runs signal handlers only between its own instructions, so a signal must wake Qt's loop."""
    heard, rung = socket.socketpair()

    def close() -> None:
        heard.recv(64)
        window.close()
        window.closed.set()  # Even if a dialog keeps the window from closing.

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


async def _main(target: str | None, options: BrowserOptions) -> int:
    window = show_window(target, options)
    report_mishaps(window)
    shorten_collections()
    with _closing_on_signals(window):
        await window.closed.wait()
        await window.controller.close()
    return 0


def run_window(target: str | None, options: BrowserOptions) -> int:
    app = QApplication(["webmcp-inspector"])
    prepare_application(app)
    with asyncio.Runner(loop_factory=lambda: Loop(app)) as runner:
        return runner.run(_main(target, options))
