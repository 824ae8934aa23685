"""The real window, started as the program starts it, and the instruments that watch it."""

import asyncio
import resource
import time
from contextlib import asynccontextmanager

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication

from tests.support.driver import Driver
from tests.support.site import Site
from webmcp_inspector.options import BrowserOptions
from webmcp_inspector_ui.gui.app import prepare_application, tune_garbage_collector
from webmcp_inspector_ui.gui.loop import Loop


def now():
    """In the milliseconds of a page's Date.now()."""
    return time.time() * 1000


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def run_in_qt(work):
    application = QApplication([])
    prepare_application(application)
    with asyncio.Runner(loop_factory=lambda: Loop(application)) as runner:
        return runner.run(work)


@asynccontextmanager
async def window_on(target="about:blank"):
    with Site() as site:
        app = await Driver.launch(target, BrowserOptions())
        app.site = site
        tune_garbage_collector()
        try:
            yield app
        finally:
            await app.close()


class Stalls:
    """The longest gap in a 10 ms timer, as the peer is measured."""

    def __init__(self):
        self.longest, self._last = 0, now()
        self._timer = QTimer(timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start(10)

    def _tick(self):
        self.longest, self._last = max(self.longest, now() - self._last), now()

    async def after_half_a_second(self):
        await asyncio.sleep(0.5)
        self._timer.stop()
        return self.longest


class _PaintWatch(QObject):
    def __init__(self, ready):
        super().__init__()
        self._ready = ready
        self.done = asyncio.get_running_loop().create_future()

    def eventFilter(self, widget, event):
        if event.type() == QEvent.Type.Paint and self._ready():
            # This runs once the paint is over.
            asyncio.get_running_loop().call_soon(lambda: self.done.done() or self.done.set_result(now()))
        return False


def painted(widget, ready=lambda: True):
    """A future for the time at which the widget has next been painted while `ready()` holds."""
    watch = _PaintWatch(ready)
    widget.installEventFilter(watch)
    watch.done.add_done_callback(lambda _: widget.removeEventFilter(watch))
    return watch.done


def shown(app, widget, applied):
    """As `painted`, once the panels have been refreshed with everything applied."""
    refreshed = []
    app.controller.refreshed.connect(lambda: refreshed or not applied() or refreshed.append(True))
    return painted(widget, lambda: refreshed and not app.window.timeline.is_filtering)
