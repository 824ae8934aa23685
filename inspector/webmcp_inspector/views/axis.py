"""The time axis: which moments are on show, and where each lies. Free of Qt."""

import math
from bisect import bisect_right
from typing import NamedTuple

Span = tuple[float, float]

_BREAK_WIDTH = 16
_LEAST_IDLE_MS = 4000
_LEAST_SPAN_MS = 10
_TICK_SPACING = 70


class Stretch(NamedTuple):
    """A span of time that is on show, and the x at which it begins."""

    start: float
    end: float
    left: float
    right: float


class Axis:
    """Maps times to x positions. Idle time between bursts is cut out, so that short calls minutes apart still show."""

    def __init__(self, spans: list[Span], left: float, right: float) -> None:
        bursts = _bursts(spans or [(0, 1000)])
        gap = min(_BREAK_WIDTH, (right - left) / (2 * len(bursts)))
        room = max(1.0, right - left - gap * (len(bursts) - 1))
        busy = sum(end - start for start, end in bursts)
        # Every burst gets some room, however short it is beside the others.
        least = max(_LEAST_SPAN_MS, busy / (4 * len(bursts)))
        bursts = [(start, max(end, start + least)) for start, end in bursts]
        self.pixels_per_ms = room / sum(end - start for start, end in bursts)
        self.stretches: list[Stretch] = []
        for start, end in bursts:
            self.stretches.append(Stretch(start, end, left, left + (end - start) * self.pixels_per_ms))
            left = self.stretches[-1].right + gap
        self._starts = [stretch.start for stretch in self.stretches]

    def x(self, time: float) -> float:
        stretch = self.stretches[max(0, bisect_right(self._starts, time) - 1)]
        return min(max(stretch.left + (time - stretch.start) * self.pixels_per_ms, -1e5), 1e5)

    def time(self, x: float) -> float:
        stretch = next((each for each in self.stretches if x <= each.right), self.stretches[-1])
        return stretch.start + (x - stretch.left) / self.pixels_per_ms

    def span(self) -> Span:
        return self.stretches[0].start, self.stretches[-1].end

    def ticks(self) -> list[tuple[float, str]]:
        rough = _TICK_SPACING / self.pixels_per_ms
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        decimals = max(0, 3 - math.floor(math.log10(step)))
        ticks: list[tuple[float, str]] = []
        for stretch in self.stretches:
            rounded = [n * step for n in range(math.ceil(stretch.start / step), math.floor(stretch.end / step) + 1)]
            for time in rounded or [stretch.start]:
                if not ticks or self.x(time) - ticks[-1][0] >= _TICK_SPACING - 12:
                    ticks.append((self.x(time), f"{time / 1000:.{decimals}f} s"))
        return ticks


def _bursts(spans: list[Span]) -> list[Span]:
    longest = max(end - start for start, end in spans)
    bursts: list[Span] = []
    for start, end in sorted(spans):
        if bursts and start - bursts[-1][1] <= max(min(_LEAST_IDLE_MS, 50 * longest + 100), longest):
            bursts[-1] = (bursts[-1][0], max(end, bursts[-1][1]))
        else:
            bursts.append((start, end))
    return bursts
