"""One Qt application, one window and one Chromium serve the whole suite; each test gets a fresh tab and origin."""

import os
import sys

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import pytest
from hypothesis import HealthCheck, settings
from PySide6.QtCore import qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from tests.support.driver import Driver
from tests.support.site import Site
from webmcp_inspector.browser.options import BrowserOptions
from webmcp_inspector.folders import HOME_VARIABLE
from webmcp_inspector_ui.app import prepare_application
from webmcp_inspector_ui.loop import Loop

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


APPLICATION = QApplication([])
HARMLESS_QT_WARNINGS = ("This plugin does not support", "XDG_RUNTIME_DIR")
unexpected = []


def pytest_asyncio_loop_factories():
    return {"qt": _loop}


def _loop():
    loop = Loop(APPLICATION)
    loop.set_exception_handler(lambda _, context: unexpected.append(context.get("exception") or context))
    return loop


@pytest.fixture(scope="session", autouse=True)
def _application(tmp_path_factory):
    def on_qt_message(kind, context, text):
        if not any(words in text for words in HARMLESS_QT_WARNINGS):
            unexpected.append(text)

    os.environ[HOME_VARIABLE] = str(tmp_path_factory.mktemp("home"))
    qInstallMessageHandler(on_qt_message)
    sys.excepthook = lambda kind, error, trace: unexpected.append(error)
    prepare_application(APPLICATION)
    yield
    qInstallMessageHandler(None)


@pytest.fixture(autouse=True)
def _nothing_unexpected():
    """An exception in a slot or a task, or a warning from Qt, fails the test."""
    yield
    found, unexpected[:] = unexpected[:], []
    if found:
        raise found[0] if isinstance(found[0], BaseException) else AssertionError(found)


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv(HOME_VARIABLE, str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def site():
    with Site() as served:
        yield served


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
