"""Tools and calls, from the page's loop to the painted window."""

import asyncio
import statistics

from tests.bench.peer import PAGE
from tests.bench.rig import Stalls, now, painted, peak_megabytes, shown, window_on
from tests.support.driver import click
from tests.support.waiting import eventually


async def burst(kind, n):
    async with window_on() as app:
        await app.visit(app.site.raw(PAGE))
        await app.js(f"prepare('{kind}')")
        await asyncio.sleep(1.5)  # The peer gets the same rest.
        state, window = app.state, app.window

        def all_calls():
            last = state.calls[-1] if len(state.calls) == n and not state.open_calls else None
            return last and last.activated_at and last.settled

        if kind == "tools":
            done = shown(app, window.tools.list.viewport(), lambda: window.tools.count == n)
        else:
            done = shown(app, window.timeline.view.viewport(), all_calls)
        stalls = Stalls()
        began = await app.js(f"start('{kind}', {n})")
        return {"ours_ms": await done - began, "stall_ms": await stalls.after_half_a_second()}


async def run_to_result():
    async with window_on() as app:
        await app.open("let n = 0; tool('t', () => ({call: ++n}))")
        await app.choose("t")
        result, times = app.window.details.result, []
        for number in range(1, 41):
            await asyncio.sleep(0.25)
            done = painted(result.tree.viewport(), lambda n=number: f"call: {n}" in result.text())
            began = now()
            click(app.window.tool_panel.run_button)
            times.append(await done - began)
        return {"ours_ms": statistics.median(times)}


async def memory_after_many_calls():
    async with window_on() as app:
        await app.visit(app.site.raw(PAGE))
        await app.js("prepare('calls')")
        stalls, began = Stalls(), now()
        for number in range(1, 21):
            await app.js("start('calls', 5000)")
            await eventually(lambda n=number: len(app.state.calls) == 5000 * n and not app.state.open_calls)
        figures = {"ours_ms": now() - began}
        await asyncio.sleep(2)
        return figures | {"stall_ms": await stalls.after_half_a_second(), "peak_mb": peak_megabytes()}
