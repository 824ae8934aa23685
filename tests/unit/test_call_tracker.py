"""The tracker, fed by hand with the orders of events that Chromium is known to send."""

import pytest

from tests.support.logs import OPENING, added
from webmcp_inspector.model import events as ev
from webmcp_inspector.model.state import State


def sent(number, name="t"):
    return [
        ev.CallRequested(10, number, "top", name, {"n": number}, caller="walkthrough"),
        ev.CallAccepted(11, number, f"id{number}"),
        ev.ToolInvoked(12, f"id{number}", "top", name, f'{{"n":{number}}}'),
    ]


def started(number):
    return [*sent(number), ev.HandlerStarted(13, "top", number, "t"), ev.ToolActivatedFired(14, "top", "t")]


def answer(number, status="Completed", output=1, text=""):
    return ev.ToolResponded(50, f"id{number}", status, output if status == "Completed" else None, text)


def settled(at, run=0, with_abort_reason=False):
    return ev.HandlerSettled(at, "top", run, with_abort_reason, "number", "1", with_abort_reason)


def navigated(arrival, frame="top", parent=None):
    return ev.Navigated(30, frame, parent, "https://shop.test/next", "https://shop.test", arrival)


def state_after(*events):
    state = State()
    for event in (*OPENING, added(1, "t"), added(1, "f", kind="form"), *events):
        state.apply(event)
    return state


def endings(*events):
    state = state_after(*events)
    assert list(state.open_calls) == [call for call in state.calls if call.is_open]
    return [(call.outcome, call.reason) for call in state.calls]


ASKED, TIMED_OUT = ev.CancelRequested(20, 0, "asked"), ev.CancelRequested(20, 0, "timeout")
ENDINGS = {
    "no answer yet": ([], None, None),
    "a result": ([answer(0)], "completed", None),
    "a result that reports an error": ([answer(0, output={"error": "No"})], "returned_error", None),
    "an exception": ([answer(0, "Error", text="Broken")], "failed", None),
    "a cancel": ([ASKED, answer(0, "Canceled")], "cancelled", None),
    "a result that overtakes a cancel": ([ASKED, answer(0)], "completed", None),
    "a timeout": ([TIMED_OUT, answer(0, "Canceled")], "timed_out", None),
    "a timeout that nothing answers": ([TIMED_OUT, ev.CallAbandoned(30, 0, "stuck")], "timed_out", "stuck"),
    "a stopped script": ([ASKED, ev.ScriptStopped(30, "top"), answer(0, "Error")], "cancelled", "script stopped"),
    "a second answer": ([answer(0), answer(0, "Error", text="Late")], "completed", None),
    "an abandonment after the answer": ([answer(0), ev.CallAbandoned(60, 0, "stuck")], "completed", None),
    "the person's navigation": ([navigated("by browser")], "interrupted", "navigation"),
    "its own navigation, so far": ([navigated("by page")], None, None),
    "its own navigation, answered": (
        [navigated("by page"), answer(0), ev.DocumentParsed(60, "top")],
        "completed",
        None,
    ),
    "its own navigation, unanswered": (
        [navigated("by page"), ev.DocumentParsed(60, "top")],
        "interrupted",
        "navigation",
    ),
    "an answer from the back/forward cache": ([navigated("by browser"), answer(0)], "completed", None),
    "an iframe's navigation": ([navigated("by browser", "inner", "top")], None, None),
    "the removal of its tool": ([ev.ToolRemoved(30, "top", "t")], None, None),
    "a crash": ([ev.Crashed(30, "top")], "interrupted", "crash"),
    "a closed tab": ([ev.TabClosed(30, "top")], "interrupted", "tab closed"),
    "a dead browser": ([ev.BrowserGone(30)], "interrupted", "browser closed"),
}


@pytest.mark.parametrize("name", ENDINGS)
def test_how_a_call_ends(name):
    events, *expected = ENDINGS[name]
    assert endings(*started(0), *events) == [tuple(expected)]


@pytest.mark.parametrize(
    ("after", "verdict"),
    [
        ([], "still_running"),
        ([settled(120)], "stopped"),
        ([settled(400)], "ran_on"),
        ([settled(400, with_abort_reason=True)], "stopped"),
        ([navigated("by browser")], "unknown"),
    ],
)
def test_the_verdict_on_a_cancelled_handler(after, verdict):
    (call,) = state_after(*started(0), ASKED, ev.HandlerAborted(49, "top", 0), answer(0, "Canceled"), *after).calls
    assert call.verdict == verdict


def test_without_the_probe_there_is_no_verdict():
    assert state_after(*sent(0), ASKED, answer(0, "Canceled")).calls[0].verdict == "unknown"


def test_every_call_has_its_caller():
    ours, theirs = state_after(*sent(0), ev.ToolInvoked(20, "other", "top", "t", '{"by":"page"}')).calls
    assert [(call.caller, call.input) for call in (ours, theirs)] == [
        ("walkthrough", {"n": 0}),
        ("page", {"by": "page"}),
    ]


def test_toolcancel_goes_to_the_calls_in_the_order_of_their_cancels():
    cancels = [answer(2, "Canceled"), answer(0, "Canceled"), *(ev.ToolCancelFired(at, "top", "t") for at in (51, 52))]
    calls = state_after(*started(0), *started(1), *started(2), *cancels).calls
    assert [call.cancel_fired_at for call in calls] == [52, None, 51]


def test_a_page_event_that_fits_no_call_is_shown_and_casts_doubt_on_the_others():
    state = state_after(*sent(0), ev.ToolCancelFired(20, "top", "t"))
    assert (state.calls[0].events_uncertain, state.calls[0].cancel_fired_at) == (True, None)
    assert type(state.timeline[-1].event) is ev.ToolCancelFired


@pytest.mark.parametrize(
    ("then", "first"),
    [
        ([], ("interrupted", "form invoked again")),
        ([answer(1, "Error", text="No such parameter")], (None, None)),
        ([answer(1, "Error", text="Form validation failed: a")], ("interrupted", "form invoked again")),
    ],
)
def test_a_form_serves_the_latest_call_that_it_accepted(then, first):
    assert endings(*sent(0, "f"), ev.ToolActivatedFired(13, "top", "f"), *sent(1, "f"), *then)[0] == first


def test_a_call_that_never_reached_the_browser():
    requested = sent(0)[0]
    assert endings(requested, ASKED, ev.CallWithdrawn(21, 0)) == [("cancelled", None)]
    assert endings(requested, ev.CallRefused(11, 0, "Tool not found")) == [("failed", None)]
