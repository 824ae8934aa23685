"""Starts the Qt application, opens and closes its windows, and shuts it down."""

import asyncio
import gc
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLoggingCategory, QSocketNotifier
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from webmcp_inspector.options import BrowserOptions
from webmcp_inspector.storage.settings import SETTINGS
from webmcp_inspector.tasks import spawn
from webmcp_inspector_resources import ICON
from webmcp_inspector_ui.gui.actions import install_actions
from webmcp_inspector_ui.gui.consent_dialog import prompt_consent
from webmcp_inspector_ui.gui.controller import Controller
from webmcp_inspector_ui.gui.exception_hook import install_exception_hook
from webmcp_inspector_ui.gui.file_actions import offer_recovery, open_walkthrough_or_lesson
from webmcp_inspector_ui.gui.loop import Loop
from webmcp_inspector_ui.gui.theme import apply_theme
from webmcp_inspector_ui.gui.window import Window


def prepare_application(app: QApplication) -> None:
    # Page text in a script that no font covers would fill the terminal with these.
    QLoggingCategory.setFilterRules("qt.text.font.db=false")
    app.setApplicationName("WebMCP Inspector")
    app.setDesktopFileName("webmcp-inspector")
    app.setWindowIcon(QIcon(str(ICON)))
    app.setQuitOnLastWindowClosed(False)
    apply_theme(app, SETTINGS.load()[0].theme)
    app.styleHints().colorSchemeChanged.connect(lambda: apply_theme(app, SETTINGS.load()[0].theme))


class WindowManager:
    """Opens windows and waits for them to close. Each has a session of its own."""

    def __init__(self) -> None:
        self.windows: list[Window] = []
        self._closing_tasks: set[asyncio.Task[None]] = set()

    def open(self, target: str | None, options: BrowserOptions, save_to: Path | None = None) -> Window:
        scale = QApplication.primaryScreen().devicePixelRatio()
        options = replace(options, scale=scale, windowed=True, screenshots=True)
        controller = Controller(target, options, save_to, lambda request: prompt_consent(window, request))
        window: Window = Window(controller)
        install_actions(window)
        window.show()
        window.tools.filter.setFocus()
        if unreadable := SETTINGS.load()[1]:
            window.show_error(unreadable)
        if not self.windows:
            offer_recovery(window)
        self.windows.append(window)
        controller.window_requested.connect(lambda other: self.open(other, controller.options))
        open_file = partial(open_walkthrough_or_lesson, window)
        controller.walkthrough_or_lesson_requested.connect(lambda path: controller.run_task(open_file(path)))
        self._closing_tasks.add(spawn(self._close_when_closed(window)))
        return window

    async def _close_when_closed(self, window: Window) -> None:
        await window.closed.wait()
        try:
            await window.controller.close()
            if rescued := await window.walkthroughs.rescue():
                print(f"The unsaved walkthrough is kept as {rescued}.", file=sys.stderr)
        finally:
            self.windows.remove(window)
        if self.windows:
            await window.release_history()
        window.deleteLater()

    def close_all(self) -> None:
        for window in self.windows:
            window.closed.set()  # Even if a dialog would keep the window from closing.
            window.close()

    async def until_all_closed(self) -> None:
        while self._closing_tasks:
            done, _ = await asyncio.wait(self._closing_tasks)
            self._closing_tasks -= done


def tune_garbage_collector() -> None:
    """Collect only young objects. A full collection would scan the whole log, and stall for longer and longer."""
    gc.set_threshold(20_000, 0, 1_000_000)
    gc.enable()


@contextmanager
def _closing_on_signals(manager: WindowManager) -> Iterator[None]:
    """Close the windows on SIGINT or SIGTERM. A socket wakes Qt's loop, which would not let Python's handler run."""
    receiver, sender = socket.socketpair()

    def close() -> None:
        receiver.recv(64)
        manager.close_all()

    with receiver, sender:
        sender.setblocking(False)
        notifier = QSocketNotifier(receiver.fileno(), QSocketNotifier.Type.Read)
        notifier.activated.connect(close)
        previous = signal.set_wakeup_fd(sender.fileno())
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: None)
        try:
            yield
        finally:
            signal.set_wakeup_fd(previous)
            notifier.setEnabled(False)


async def _main(target: str | None, options: BrowserOptions, save_to: Path | None) -> None:
    manager = WindowManager()
    manager.open(target, options, save_to)
    install_exception_hook(manager.windows)
    tune_garbage_collector()
    with _closing_on_signals(manager):
        await manager.until_all_closed()


def run_window(target: str | None, options: BrowserOptions, save_to: Path | None) -> None:
    app = QApplication(["webmcp-inspector"])
    prepare_application(app)
    with asyncio.Runner(loop_factory=lambda: Loop(app)) as runner:
        runner.run(_main(target, options, save_to))
