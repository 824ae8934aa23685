"""One Qt application, one window and one Chromium serve most of these tests."""

import pytest
from PySide6.QtCore import qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from tests.support.driver import Driver
from webmcp_inspector.options import BrowserOptions
from webmcp_inspector.tasks import report_error, report_loop_error
from webmcp_inspector_ui.gui.app import prepare_application
from webmcp_inspector_ui.gui.loop import Loop

APPLICATION = QApplication([])
HARMLESS_QT_WARNINGS = ("This plugin does not support", "XDG_RUNTIME_DIR")


def pytest_asyncio_loop_factories():
    return {"qt": _loop}


def _loop():
    loop = Loop(APPLICATION)
    loop.set_exception_handler(report_loop_error)
    return loop


@pytest.fixture(scope="session", autouse=True)
def _application(_shared_home):
    """A warning from Qt fails the test."""

    def on_qt_message(kind, context, text):
        if not any(words in text for words in HARMLESS_QT_WARNINGS):
            report_error(AssertionError(text))

    qInstallMessageHandler(on_qt_message)
    prepare_application(APPLICATION)
    yield
    qInstallMessageHandler(None)


@pytest.fixture(scope="session")
async def _shared_driver(_application):
    driver = await Driver.launch("about:blank", BrowserOptions())
    yield driver
    await driver.close()


@pytest.fixture
async def app(_shared_driver, site):
    """The real window on a real Chromium. Afterwards the window must show what the engine knows."""
    await _shared_driver.begin_test(site)
    yield _shared_driver
    await _shared_driver.check_window_agrees()


@pytest.fixture
async def launch(site, home):
    """For tests that need a window and browser of their own."""
    drivers = []

    async def start(target="about:blank", **options):
        drivers.append(driver := await Driver.launch(target, BrowserOptions(**options)))
        driver.site = site
        return driver

    yield start
    for driver in drivers:
        await driver.close()
