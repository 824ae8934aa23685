"""Whole commands, from start to end."""

import json
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

import psutil

from tests.bench.rig import now
from tests.support.command import inspector
from tests.support.logs import OPENING, added, page_call, write_capture
from tests.support.schemas import OWN
from webmcp_inspector.browser.launch.find import installed_browsers
from webmcp_inspector.session.readiness import QUIET_S
from webmcp_inspector.session.server import FolderServer
from webmcp_inspector.storage.files import data_folder
from webmcp_inspector_resources import DEMO

BARE = """
import sys
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=sys.argv[1])
    browser.new_page().goto(sys.argv[2])
    browser.close()
"""


def timed(work, *arguments, **options):
    began = now()
    work(*arguments, **options)
    return now() - began


async def start_up():
    began = now()
    with subprocess.Popen([sys.executable, "-m", "tests.bench.launched"], stdout=subprocess.PIPE) as process:
        times = json.loads(process.stdout.readline())
        time.sleep(2)
        memory = psutil.Process(process.pid).memory_info().rss / 2**20
        process.terminate()
    return {"ours_ms": times["listed"] - began, "window_ms": times["painted"] - began, "memory_mb": memory}


async def listing():
    url = FolderServer(DEMO).url
    bare = timed(subprocess.run, [sys.executable, "-c", BARE, installed_browsers()[0], url], check=True)
    return {"ours_ms": timed(inspector, "list", url), "bare_ms": bare, "goal_ms": 1.3 * bare + QUIET_S * 1000}


async def purchases():
    example = Path(__file__).parents[2] / "examples" / "buy-a-tent.yaml"
    for number in range(50):
        (data_folder() / f"{number}.yaml").write_bytes(example.read_bytes())
    done = subprocess.run(
        [sys.executable, "-m", "webmcp_inspector_ui", "run", ".", "--workers=2"],
        cwd=data_folder(),
        capture_output=True,
        text=True,
    )
    seconds = [float(each) for each in re.findall(r"^passed .*\(([\d.]+) s", done.stdout, re.MULTILINE)]
    return {"ours_ms": statistics.median(seconds) * 1000, "passed_of_50": len(seconds)}


async def many_steps(count):
    def run(steps):
        lines = "".join(
            f"- call: search_products\n  input: {{query: word{n}}}\n  expect: {{output: {{products: []}}}}\n"
            for n in range(steps)
        )
        (path := data_folder() / "steps.yaml").write_text(f"version: 1\nurl: 'demo:'\nsteps:\n{lines}")
        return timed(inspector, "run", path)

    one, many = run(1), run(count)
    return {"ours_ms": (many - one) / (count - 1), "start_up_ms": one}


async def large_files():
    """1,000 tools and 10,000 calls."""
    schemas = list(OWN.values())

    def capture(name, shift):
        tools = [added(1, f"tool_{n}", schemas[(n + shift) % len(schemas)], f"Does thing {n}.") for n in range(1000)]
        calls = (
            event for n in range(10_000) for event in page_call(10 + 7 * n, f"tool_{n % 1000}", {"q": n}, {"n": n})
        )
        return write_capture(data_folder() / name, [*OPENING, *tools, *calls])

    one, other = capture("one.jsonl", 0), capture("other.jsonl", 1)
    return {
        "ours_ms": timed(inspector, "list", one),
        "lint_ms": timed(inspector, "lint", one),
        "diff_ms": timed(inspector, "diff", one, other, status=1),
        "export_ms": timed(inspector, "export", one, "--html", data_folder() / "one.html"),
    }
