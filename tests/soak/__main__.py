"""Keeps the real window on a page that never rests, and checks its counts, its memory and that it answers."""

import argparse
import asyncio
import json
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

import psutil

from tests.bench.rig import Stalls, run_in_qt, window_on
from tests.support.screen import ensure_screen
from tests.support.waiting import eventually
from webmcp_inspector.model import events as ev
from webmcp_inspector.storage.files import HOME_VARIABLE

SAMPLES = 20
LONGEST_STALL_MS = 250
COUNTED = {ev.ToolAdded: "registrations", ev.ToolResponded: "calls", ev.ConsoleLogged: "lines", ev.Navigated: "pages"}


async def soak(minutes):
    async with window_on() as app:
        seen, told, memory, stalls = Counter(), [], [], []

        def count(event):
            if type(event) is ev.ConsoleLogged and event.level == "info":
                told.append(json.loads(event.text))
            elif kind := COUNTED.get(type(event)):
                seen[kind] += 1

        app.session.log.subscribe(count)
        app.controller.open(str(Path(__file__).with_name("flood.html")))
        for _ in range(SAMPLES):
            watch = Stalls()
            await asyncio.sleep(minutes * 60 / SAMPLES - 0.5)
            stalls.append(round(await watch.after_half_a_second()))
            memory.append(psutil.Process().memory_info().rss >> 20)
            print(
                f"{seen['calls']:,} calls, {memory[-1]} MB, longest stall {stalls[-1]} ms", file=sys.stderr, flush=True
            )
        await app.page.evaluate("sessionStorage.stop = 1")
        await eventually(lambda: told)
        checks = {
            "counts match the page's": dict(seen) == told[0] and app.state.next_call_number == told[0]["calls"],
            "every call ended": not app.state.open_calls,
            "memory levels off": max(memory[SAMPLES * 3 // 4 :]) <= 1.1 * max(memory[: SAMPLES * 3 // 4]),
            "the window answers": max(stalls) <= LONGEST_STALL_MS,
        }
        return {"checks": checks, "page": told[0], "inspector": seen, "memory_mb": memory, "stall_ms": stalls}


parser = argparse.ArgumentParser(prog="dev.py soak", description=__doc__)
parser.add_argument("--minutes", type=float, default=10, help="memory needs about six to level off")
with tempfile.TemporaryDirectory() as os.environ[HOME_VARIABLE], ensure_screen():
    report = run_in_qt(soak(parser.parse_args().minutes))
print(json.dumps(report))
sys.exit(not all(report["checks"].values()))
