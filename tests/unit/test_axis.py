from hypothesis import given, strategies as st

from webmcp_inspector.views.axis import Axis

spans = st.lists(
    st.tuples(st.floats(0, 1e7), st.floats(0, 1e5)).map(lambda p: (p[0], p[0] + p[1])), min_size=1, max_size=20
)


@given(spans)
def test_every_moment_lies_on_the_axis_in_order(spans):
    axis = Axis(spans, 100, 600)
    places = [axis.x(time) for time in sorted(time for span in spans for time in span)]
    assert places == sorted(places)
    assert 99.9 <= places[0] <= places[-1] <= 600.1
    assert axis.ticks()


def test_short_calls_minutes_apart_each_have_a_visible_length():
    calls = [(minute * 60_000, minute * 60_000 + 3) for minute in range(5)]
    axis = Axis(calls, 0, 500)
    assert all(axis.x(end) - axis.x(start) > 15 for start, end in calls)
