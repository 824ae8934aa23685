"""doctor, finding a browser, and leaving nothing behind."""

import os
import signal
import subprocess
from pathlib import Path

import psutil
import pytest

from tests.support.command import COMMAND, inspector
from tests.support.waiting import eventually
from webmcp_inspector.browser.launch import launcher
from webmcp_inspector.browser.launch.find import installed_browsers
from webmcp_inspector.errors import BrowserError, NoBrowser
from webmcp_inspector.options import BrowserOptions
from webmcp_inspector.session.live import LiveSession


def program(path, script):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


def test_doctor_makes_a_real_call_and_checks_the_defaults():
    report = inspector("doctor").stdout
    for line in (
        "WebMCP: a tool was listed and called",
        "Profile: temporary",
        "Debugging port: none",
        "networking: off",
    ):
        assert line in report


def test_doctor_names_the_fix_for_a_browser_without_webmcp():
    assert "156 or newer" in inspector("doctor", "--browser-arg=--disable-features=WebMCP", status=3).stdout


def test_the_setting_chooses_the_browser(home):
    (home / "settings.json").write_text('{"browser": "/from/settings"}')
    assert "/from/settings" in inspector("doctor", status=3).stdout


async def test_a_sandbox_that_cannot_start_is_explained_and_never_dropped(tmp_path, monkeypatch):
    monkeypatch.setattr(launcher, "is_root", lambda: False)
    failing = program(tmp_path / "browser", f'echo "$@" >> {tmp_path}/starts; echo "No usable sandbox!" >&2; exit 1')
    with pytest.raises(BrowserError, match="chromium-sandbox"):
        await LiveSession(BrowserOptions(executable=failing), print).start()
    assert "--no-sandbox" not in (tmp_path / "starts").read_text()


async def test_an_installed_browser_without_webmcp_is_passed_over(tmp_path, monkeypatch):
    real = installed_browsers()[0]
    lacking = program(tmp_path / "old", f'exec {real} $(echo "$@" | sed s/WebMCP/Nothing/g)')
    monkeypatch.setattr(launcher, "KNOWN_GOOD_VERSION", 10_000)
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    monkeypatch.setattr(launcher, "installed_browsers", lambda: [lacking, real])
    async with LiveSession(BrowserOptions(), print) as session:
        await session.start()
        assert (await session.describe_browser())[0] == real
    monkeypatch.setattr(launcher, "installed_browsers", list)
    with pytest.raises(NoBrowser, match="doctor --download"):
        await LiveSession(BrowserOptions(), print).start()


@pytest.mark.parametrize(
    ("command", "how"),
    [("open", signal.SIGINT), ("open", signal.SIGTERM), ("open", signal.SIGKILL), ("call", signal.SIGINT)],
)
async def test_no_browser_or_profile_is_left_behind(site, home, command, how):
    url = site.page("tool('t', never); fetch('/ready')")
    arguments = [*COMMAND, command, url, *(["t"] if command == "call" else [])]
    with subprocess.Popen(arguments, start_new_session=True, stderr=subprocess.PIPE, text=True) as process:
        try:
            await eventually(lambda: "/ready" in site.requests)
            family = psutil.Process(process.pid).children(recursive=True)
            words = " ".join(family[1].cmdline()).split()
            profile = Path(next(word for word in words if word.startswith("--user-data-dir")).partition("=")[2])
            # A terminal sends Ctrl+C to the whole group.
            (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
            await eventually(lambda: process.poll() is not None)
            await eventually(lambda: [each for each in family if is_alive(each)], [])
        finally:
            process.kill()
        assert "Traceback" not in process.stderr.read()
    assert not profile.exists()


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
