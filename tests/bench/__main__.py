"""Times the real window and the command line; docs/performance.md has the method."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile

from tests.bench import peer
from tests.bench.cases import CASES, LONG, WITH_PEER
from tests.support.screen import ensure_screen
from webmcp_inspector.storage.files import HOME_VARIABLE


def sample(name):
    """Each has a fresh process, browser and data folder."""
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", "tests.bench.cases", name]
        done = subprocess.run(command, stdout=subprocess.PIPE, env=os.environ | {HOME_VARIABLE: home}, check=True)
    figures = json.loads(done.stdout) | (peer.sample(*WITH_PEER[name]) if name in WITH_PEER else {})
    print(name, {key: round(value, 1) for key, value in figures.items()}, file=sys.stderr, flush=True)
    return figures


def measure(name, repeat):
    samples = [sample(name) for _ in range(1 if name in LONG else repeat)]
    medians = {key: round(statistics.median(each[key] for each in samples), 1) for key in samples[0]}
    return {"name": name, "ours_ms": None, "peer_ms": None, "stall_ms": None} | medians


def line_of(case):
    figures = {key: value for key, value in case.items() if key != "name" and value is not None}
    if case["peer_ms"]:
        figures["times_as_fast"] = round(case["peer_ms"] / case["ours_ms"], 1)
    return f"{case['name']:18}" + "  ".join(f"{key} {value:g}" for key, value in figures.items())


def main():
    parser = argparse.ArgumentParser(prog="dev.py bench", description=__doc__)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--only", action="append", choices=CASES, metavar="NAME", help=", ".join(CASES))
    parser.add_argument("--repeat", type=int, default=3, metavar="N", help="samples of each case; medians are shown")
    arguments = parser.parse_args()
    with ensure_screen():
        cases = [measure(name, max(1, arguments.repeat)) for name in arguments.only or CASES]
    print(json.dumps({"cases": cases}, indent=1) if arguments.json else "\n".join(map(line_of, cases)))


main()
