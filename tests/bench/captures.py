"""Opening, filtering and scrolling large captures, and opening a large result."""

import asyncio
import statistics

from tests.bench.rig import Stalls, now, painted, peak_megabytes, shown, window_on
from tests.support.driver import Driver, click
from tests.support.logs import OPENING, added, page_call, write_capture
from tests.support.waiting import eventually
from webmcp_inspector.options import BrowserOptions
from webmcp_inspector.storage.files import data_folder
from webmcp_inspector_ui.gui.app import WindowManager, tune_garbage_collector


def events(count):
    yield from (*OPENING, *(added(1, f"tool_{n}") for n in range(20)))
    for n in range(count // 5):
        yield from page_call(
            10 + 7 * n, f"tool_{n % 20}", {"query": f"word{n}", "page": n}, {"ok": True, "items": [n, n + 1]}
        )


async def open_filter_scroll(count):
    path = write_capture(data_folder() / "large.jsonl", events(count))
    tune_garbage_collector()
    app = Driver((manager := WindowManager()).open(str(path), BrowserOptions()), manager)
    panel, began = app.window.timeline, now()
    await painted(app.window)
    viewport, stalls = panel.view.viewport(), Stalls()
    figures = {"ours_ms": await shown(app, viewport, lambda: not app.controller.starting) - began}
    figures["stall_ms"] = await stalls.after_half_a_second()
    times, stalls = [], Stalls()
    for text in ("word12", "tool_7", "word123", "true"):
        done, began = painted(viewport, lambda: not panel.is_filtering), now()
        panel.filters.search.setText(text)
        times.append(await done - began)
    figures["filter_stall_ms"] = await stalls.after_half_a_second()
    frames, scroll = [], panel.view.verticalScrollBar()
    for step in range(120):
        done, began = painted(viewport), now()
        scroll.setValue(step * 37)
        frames.append(await done - began)
    await app.close()
    return figures | {
        "slowest_filter_ms": max(times),
        "frames_per_s": 1000 / statistics.median(frames),
        "peak_mb": peak_megabytes(),
    }


async def large_result():
    async with window_on() as app:
        await app.open("tool('t', () => [...Array(250000)].map((_, i) => ({id: i, words: 'about row ' + i})))")
        await app.choose("t")
        result, arriving = app.window.details.result, Stalls()
        click(app.window.tool_panel.run_button)
        await eventually(lambda: result.tree.rows)
        figures = {"arrival_stall_ms": await arriving.after_half_a_second()}
        await asyncio.sleep(3)
        app.selection.select_row(await app.run("t", cancel_after_ms=0))
        await asyncio.sleep(4)
        result.tree.set_rows([])
        stalls, began = Stalls(), now()
        app.selection.select_row(app.calls[0])
        await eventually(lambda: result.tree.rows)
        result.search.setText("row 249999")
        figures["ours_ms"] = now() - began
        await eventually(lambda: len(result.tree.rows), 1)
        app.window.timeline.filters.search.setText("row 249999")
        await app.refreshed()
        return figures | {"stall_ms": await stalls.after_half_a_second()}
