"""The rows that pass a filter, however the work is cut up."""

import random

import pytest

from tests.support.logs import OPENING, added, bench_with, page_call, reopened, write_capture
from webmcp_inspector.model.filtering import Filter
from webmcp_inspector.model.sifting import Sifter


def sifted(state, text):
    list((sifter := Sifter(state, Filter(text=text), set())).catch_up())
    return sifter.rows


async def test_words_are_found_anywhere_in_a_large_result_live_and_in_a_capture(tmp_path):
    rows = [{"word": f"Row{n}"} for n in range(5000)]
    events = [added(1, "t"), *page_call(10, "t", {"q": "asked"}, rows), *page_call(20, "t", {}, "small")]
    capture = await reopened(write_capture(tmp_path / "c.jsonl", [*OPENING, *events]))
    for state in (bench_with(*events).state, capture.state):
        for text in ("row4999", "asked ROW0", 'row199"},{"word":"row200'):
            assert sifted(state, text) == state.calls[:1], text
        for text in ("row5000", "row1 small", '"type"'):
            assert sifted(state, text) == [], text
    await capture.close()


@pytest.mark.parametrize("seed", range(5))
def test_sifting_while_events_arrive_ends_as_sifting_afterwards(seed):
    chance, bench = random.Random(seed), bench_with(added(1, "t"))
    sifter = Sifter(bench.state, Filter(text="red"), set())
    work, late = sifter.catch_up(), []
    for n in range(1500):
        *begun, answer = page_call(10 + n, "t", {}, chance.choice(["red", "blue"]))
        late.insert(chance.randint(0, len(late)), answer)
        for event in [*begun, *(late.pop() for _ in range(len(late) * (chance.random() < 0.01 or n == 1499)))]:
            bench.log.append(event)
        if chance.random() < 0.1 and next(work, "done"):
            work = sifter.catch_up()
    list(work), list(sifter.catch_up())
    assert sifter.rows == [call for call in bench.state.calls if call.output == "red"]
