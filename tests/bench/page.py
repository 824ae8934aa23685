"""The embedded page, full of text, at 1000 × 800."""

import asyncio
import statistics
import time
from contextlib import asynccontextmanager

from PySide6.QtCore import QPoint

from tests.bench.rig import now, painted, window_on
from tests.support.driver import click
from tests.support.waiting import eventually

TEXT = f"<p>{'The quick brown fox jumps over the lazy dog. ' * 400}"
BOX = "<div id=box style='position: fixed; inset: 0; width: 100px; height: 100px; background: black'></div>"


@asynccontextmanager
async def showing(script):
    async with window_on() as app:
        app.window.resize(1900, 1190)
        app.window.page.setFixedSize(1000, 800)
        await app.open(script, TEXT + BOX)
        surface = app.window.page.page_view
        await eventually(lambda: surface.image.size().toTuple(), (1000, 800))
        await asyncio.sleep(1.5)
        yield surface


async def click_to_paint():
    async with showing("let n = 0; onclick = () => box.style.background = ++n % 2 ? 'white' : 'black'") as surface:
        times = []
        for number in range(1, 31):
            done = painted(surface, lambda n=number: (surface.image.pixelColor(20, 20).lightness() > 128) == n % 2)
            began = now()
            click(surface, QPoint(50, 50))
            times.append(await done - began)
            await asyncio.sleep(0.11)
        return {"ours_ms": statistics.median(times)}


async def animation():
    async with showing("box.animate({translate: '900px'}, {duration: 2000, iterations: Infinity})") as surface:
        frames = set()
        painted(surface, lambda: frames.add(surface.image.cacheKey()))
        await asyncio.sleep(4)
        return {"ours_ms": 4000 / len(frames), "frames_per_s": len(frames) / 4}


async def idle():
    async with showing(""):
        began = time.process_time()
        await asyncio.sleep(5)
        used = time.process_time() - began
        return {"ours_ms": used * 1000, "percent_of_a_core": used / 5 * 100}
