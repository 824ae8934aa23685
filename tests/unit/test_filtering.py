"""The rows that pass a filter, however the work is cut up."""

import random

import pytest

from tests.support.logs import OPENING, added, page_call, reopened, session_with, write_capture
from webmcp_inspector.views.incremental_filter import IncrementalFilter
from webmcp_inspector.views.rows import Filter


def filtered(state, text):
    list((incremental := IncrementalFilter(state, Filter(text=text), set(), {})).catch_up())
    return incremental.rows


async def test_words_are_found_anywhere_in_a_large_result_live_and_in_a_capture(tmp_path):
    rows = [{"word": f"Row{n}"} for n in range(5000)]
    events = [added(1, "t"), *page_call(10, "t", {"q": "asked"}, rows), *page_call(20, "t", {}, "small")]
    capture = await reopened(write_capture(tmp_path / "c.jsonl", [*OPENING, *events]))
    for state in (session_with(*events).state, capture.state):
        for text in ("row4999", "asked ROW0", 'row199"},{"word":"row200'):
            assert filtered(state, text) == state.calls[:1], text
        for text in ("row5000", "row1 small", '"type"'):
            assert filtered(state, text) == [], text
    await capture.close()


@pytest.mark.parametrize("seed", range(5))
def test_filtering_while_events_arrive_ends_as_filtering_afterwards(seed):
    chance, session = random.Random(seed), session_with(added(1, "t"))
    incremental = IncrementalFilter(session.state, Filter(text="red"), set(), {})
    work, late = incremental.catch_up(), []
    for n in range(1500):
        *begun, answer = page_call(10 + n, "t", {}, chance.choice(["red", "blue"]))
        late.insert(chance.randint(0, len(late)), answer)
        for event in [*begun, *(late.pop() for _ in range(len(late) * (chance.random() < 0.01 or n == 1499)))]:
            session.log.append(event)
        if chance.random() < 0.1 and next(work, "done"):
            work = incremental.catch_up()
    list(work), list(incremental.catch_up())
    assert incremental.rows == [call for call in session.state.calls if call.output == "red"]
