"""A bug of ours is reported as such, with status 3. It never passes, and is never blamed on the person's file."""

import stat
import subprocess
import sys

import pytest

from tests.support.logs import OPENING, added, page_call, write_capture

BROKEN_REDUCER = "from webmcp_inspector.model.call_tracker import CallTracker; CallTracker.activated = lambda *_: [][0]"
BROKEN_TASK = """
from webmcp_inspector.browser.chromium import Chromium
async def broken(self): [][0]
Chromium._watch_driver = broken"""


def run_broken(fault, *arguments):
    script = f"{fault}\nfrom webmcp_inspector_ui.main import main; main()"
    return subprocess.run(
        [sys.executable, "-c", script, *map(str, arguments)], capture_output=True, text=True, timeout=100
    )


@pytest.mark.parametrize("command", ["list", "lint"])
def test_an_exception_in_a_reducer_is_not_a_damaged_line(home, tmp_path, command):
    events = [*OPENING, added(1, "t"), *page_call(2, "t", {}, 1), *page_call(9, "t", {}, 1)]
    done = run_broken(BROKEN_REDUCER, command, write_capture(tmp_path / "c.jsonl", events))
    assert (done.returncode, done.stderr.count("Internal error in the inspector: IndexError")) == (3, 1)
    assert "could not be read" not in done.stderr
    assert (home / "errors.log").read_text().count("IndexError: list index") == 1
    assert stat.S_IMODE((home / "errors.log").stat().st_mode) == 0o600


def test_an_exception_in_a_background_task_fails_a_command_that_otherwise_worked(home, site):
    done = run_broken(BROKEN_TASK, "call", site.page("tool('t', () => 'fine')"), "t")
    assert (done.returncode, done.stdout.strip()) == (3, '"fine"')
    assert str(home / "errors.log") in done.stderr
