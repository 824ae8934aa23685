"""The table of cases. Run as a module, it takes one sample of one case."""

import json
import sys
from functools import partial

from tests.bench import bursts, captures, commands, forms, page
from tests.bench.rig import run_in_qt

WITH_PEER = {f"{kind}-{n}": (kind, n) for kind in ("tools", "calls") for n in (1000, 5000)}
# These hold many runs each, so one sample is enough.
LONG = ("capture-1000000", "calls-100000", "steps-2000", "purchase-50")
CASES = {
    **{name: partial(bursts.burst, *size) for name, size in WITH_PEER.items()},
    "run-to-result": bursts.run_to_result,
    "form": forms.select_and_type,
    "page-click": page.click_to_paint,
    "page-animation": page.animation,
    "page-idle": page.idle,
    "capture-100000": partial(captures.open_filter_scroll, 100_000),
    "capture-1000000": partial(captures.open_filter_scroll, 1_000_000),
    "result-10mb": captures.large_result,
    "calls-100000": bursts.memory_after_many_calls,
    "start-up": commands.start_up,
    "list": commands.listing,
    "steps-200": partial(commands.many_steps, 200),
    "steps-2000": partial(commands.many_steps, 2000),
    "large-files": commands.large_files,
    "purchase-50": commands.purchases,
}

if __name__ == "__main__":
    print(json.dumps(run_in_qt(CASES[sys.argv[1]]())))
