"""One Qt application, one window and one Chromium serve the whole suite; each test gets a fresh tab and origin."""

import asyncio
import os

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import pytest
from hypothesis import HealthCheck, settings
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


def pytest_asyncio_loop_factories():
    return {"qt": lambda: Loop(QApplication.instance() or QApplication([]))}


@pytest.fixture(scope="session", autouse=True)
def _application(qapp, tmp_path_factory):
    os.environ[HOME_VARIABLE] = str(tmp_path_factory.mktemp("home"))
    prepare_application(qapp)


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
async def loop_errors():
    errors = []
    asyncio.get_running_loop().set_exception_handler(lambda _, context: errors.append(context))
    return errors


def _raise_loop_errors(errors):
    if errors:
        first = errors[0]
        errors.clear()
        raise first.get("exception") or AssertionError(first)


@pytest.fixture(scope="session")
async def _shared_driver(_application, loop_errors):
    driver = await Driver.launch("about:blank", BrowserOptions())
    yield driver
    await driver.close()


@pytest.fixture
async def app(_shared_driver, site, loop_errors):
    """The real window on a real Chromium. Afterwards the window must show what the engine knows."""
    await _shared_driver.begin_test(site)
    yield _shared_driver
    await _shared_driver.check_window_agrees()
    _raise_loop_errors(loop_errors)


@pytest.fixture
async def launch(site, loop_errors, home):
    """For tests that need a window and browser of their own."""
    drivers = []

    async def start(target="about:blank", **options):
        drivers.append(driver := await Driver.launch(target, BrowserOptions(**options)))
        driver.site = site
        return driver

    yield start
    for driver in drivers:
        await driver.close()
    _raise_loop_errors(loop_errors)
