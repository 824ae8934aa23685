"""The fixtures that need no Qt. One Chromium serves most tests; each test gets a new tab and origin."""

import asyncio
import os
import sys

import pytest
from hypothesis import HealthCheck, settings
from playwright.async_api import async_playwright

from tests.support.screen import virtual_screen
from tests.support.session_driver import SessionDriver
from tests.support.site import Site
from tests.support.waiting import eventually
from webmcp_inspector.browser.launch.find import installed_browsers
from webmcp_inspector.browser.launch.launcher import browser_flags, is_root
from webmcp_inspector.options import BrowserOptions
from webmcp_inspector.session.live import LiveSession
from webmcp_inspector.storage.files import HOME_VARIABLE
from webmcp_inspector.tasks import report_loop_error

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_asyncio_loop_factories():
    return {"asyncio": _loop}


def _loop():
    loop = asyncio.new_event_loop()
    loop.set_exception_handler(report_loop_error)
    return loop


@pytest.fixture(scope="session", autouse=True)
def _shared_home(tmp_path_factory):
    os.environ[HOME_VARIABLE] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def _reported():
    reported = []
    sys.excepthook = lambda kind, error, trace: reported.append(error)
    return reported


@pytest.fixture(autouse=True)
def internal_errors(_reported):
    """The exceptions of tasks, listeners and slots. Any that a test leaves in the list fails it."""
    yield _reported
    found, _reported[:] = _reported[:], []
    if found:
        raise found[0]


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
async def _shared_session(_shared_home):
    async with LiveSession(BrowserOptions(), pytest.fail) as session:
        await session.start()
        yield SessionDriver(session)


@pytest.fixture
async def live(_shared_session, site):
    """A live session on a real Chromium, without a window."""
    await _shared_session.begin_test(site)
    return _shared_session


@pytest.fixture
async def start_session(site, home):
    """For tests that need a session and a browser of their own."""
    sessions = []

    async def start(target=None, *, warn=pytest.fail, consent_prompt=None, stages=(), **options):
        sessions.append(LiveSession(BrowserOptions(**options), warn, consent_prompt=consent_prompt, stages=stages))
        await sessions[-1].start()
        driver = SessionDriver(sessions[-1])
        driver.site = site
        if target:
            await driver.session.open(target)
        return driver

    yield start
    for session in sessions:
        await session.close()


@pytest.fixture
def screen(monkeypatch):
    with virtual_screen() as display:
        monkeypatch.setenv("DISPLAY", display)
        yield


@pytest.fixture
async def theirs(tmp_path):
    """Somebody's running browser, with its back/forward cache on: its address and its context."""
    async with async_playwright() as playwright:
        context = await playwright.chromium.launch_persistent_context(
            tmp_path / "theirs",
            executable_path=installed_browsers()[0],
            args=[*browser_flags(BrowserOptions()), "--remote-debugging-port=0"],
            ignore_default_args=["--disable-back-forward-cache"],
            chromium_sandbox=not is_root(),
        )
        port = await eventually(lambda: (tmp_path / "theirs" / "DevToolsActivePort").read_text().split("\n")[0])
        yield f"http://127.0.0.1:{port}", context
        await context.close()
