"""What holds for the state after any order of events."""

import dataclasses
import json
import random

import pytest

from webmcp_inspector.capture.format import encode_event, event_validator
from webmcp_inspector.model import events as ev
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.pages import Document, Tab, Tool
from webmcp_inspector.model.snapshot import can_snapshot, snapshot_events
from webmcp_inspector.model.state import State
from webmcp_inspector.views.problems import problems

# These fields describe history, which a rollover is meant to drop.
HISTORY = {
    Tab: {"opener"},
    Document: {"removed_tools", "first_tools"},
    Tool: {"added_sequence", "removed_sequence", "replaces", "removal_reason"},
    Call: {"sequence", "cancel_sequence", "related_events"},
}


def random_events(chance, state, at):
    """Return a few events that a browser could send next."""
    unique, name = f"x{at}", chance.choice("abc")
    if not state.documents or chance.random() < 0.04:
        opener = chance.choice([None, *state.tabs])
        return [
            ev.TabOpened(at, unique, opener),
            ev.Navigated(at, unique, None, "https://a.test/", "https://a.test", "already there"),
        ]
    document = chance.choice(list(state.documents.values()))
    frame, tab, number = document.frame, document.tab.id, state.next_call_number
    parent, arrival = document.parent and document.parent.frame, chance.choice(["by page", "by browser"])
    location, kind = ev.Location("https://a.test/a.js", 1, 2), chance.choice(["script", "script", "form", "polyfill"])
    choices = [
        [
            ev.Navigated(at, frame, parent, f"https://b.test/{at}", "https://b.test", arrival, "", 200),
            ev.DocumentParsed(at, frame),
        ],
        [ev.FrameRemoved(at, frame) if parent else ev.TabClosed(at, tab)],
        [ev.Crashed(at, frame)],
    ]
    if document.crashed or chance.random() < 0.08:
        return chance.choice(choices)
    run = [ev.HandlerStarted(at, frame, at, name), ev.ToolActivatedFired(at, frame, name)]
    choices = [
        *[[ev.ToolAdded(at, frame, name, f"About {at}", {"title": unique}, {"readOnlyHint": True}, kind, (location,))]]
        * 3,
        [ev.ToolRemoved(at, frame, name, kind == "polyfill")],
        [ev.ToolDetailed(at, frame, name, unique, False, None, True, ("word",))],
        [ev.ToolExposed(at, frame, name, ("https://friend.test",))],
        [ev.RegistrationRejected(at, frame, name, "InvalidStateError", unique, location)],
        [ev.Navigated(at, unique, frame, "https://c.test/", "https://c.test", "by browser")],
        [ev.RouteChanged(at, frame, f"https://a.test/#{at}")],
        [ev.DocumentChecked(at, frame, "native", True, (ev.InvalidForm("invalid-name", "a b", "<form>"),))],
        [ev.FormIssueFound(at, frame, "ParameterMissingName"), ev.ApiRead(at, frame, "navigator", location)],
        [ev.ProblemListed(at, frame, "unlisted", unique), ev.PageTouched(at, frame)],
        [ev.ConsoleLogged(at, frame, "uncaught", unique, location)],
        [
            ev.RequestStarted(at, frame, unique, "GET", "https://a.test/a.js", True),
            ev.RequestEnded(at, unique, 404, ""),
        ],
        [ev.TabLoading(at, tab, chance.random() < 0.5), ev.TabRetitled(at, tab, unique)],
        [ev.DialogClosed(at, tab, True) if document.tab.dialog else ev.DialogOpened(at, tab, "alert", unique, "", "")],
        [ev.ToolInvoked(at, unique, frame, name, "{}"), *run],
        [
            ev.CallRequested(at, number, frame, name, {"n": at}, caller=chance.choice(["person", "drill"])),
            ev.CallAccepted(at, number, unique),
            ev.ToolInvoked(at, unique, frame, name, f'{{"n":{at}}}'),
            *run,
        ],
    ]
    if state.open_calls:
        call = chance.choice(list(state.open_calls))
        cancelled = [
            ev.ToolResponded(at, call.invocation, "Canceled"),
            ev.ToolCancelFired(at, call.document.frame, call.name),
        ]
        choices += [
            [ev.ToolResponded(at, call.invocation, "Completed", at)],
            [
                ev.CancelRequested(at, call.number, "asked"),
                *chance.choice([[], [ev.CancelStalled(at, call.number)], cancelled]),
            ],
            [ev.NoteAdded(at, call.number, unique), ev.ScreenshotTaken(at, call.number, "before", unique)],
        ]
    return chance.choice(choices)


def random_states(seed, steps=150):
    """Yield the same state after each of a run of random changes."""
    chance, state = random.Random(seed), State()
    state.apply(ev.BrowserStarted(0, "Chromium 156", True))
    for step in range(1, steps):
        for event in random_events(chance, state, step * 100):
            state.apply(event)
        yield state


def described(value, nested=False):
    """Return every field of a tab, document, tool or call, so that a new field is compared too."""
    if type(value) in HISTORY:
        if nested and isinstance(value, Document | Tab):
            return getattr(value, "frame", None) or value.id
        names = [field.name for field in dataclasses.fields(value) if field.name not in HISTORY[type(value)]]
        return {name: described(getattr(value, name), True) for name in names}
    if isinstance(value, dict):
        return {key: described(each, nested) for key, each in value.items()}
    return [described(each, nested) for each in value] if isinstance(value, list) else value


def current(state):
    firsts = [(each.first_tool and each.first_tool.added_at, each.has_polyfill) for each in state.documents_in_order()]
    facts = state.product, state.probe, state.next_call_number, [each.message for each in problems(state)], firsts
    return described([state.tabs, state.documents, sorted(state.open_calls, key=lambda call: call.number), facts])


@pytest.mark.parametrize("seed", range(25))
def test_the_state_after_a_rollover_equals_the_state_before(seed):
    for step, state in enumerate(random_states(seed)):
        if step % 10 == 9 and can_snapshot(state):
            before, reread = current(state), State()
            state.drop_history()
            for event in snapshot_events(state, step * 100):
                record = json.loads(encode_event(event))
                reread.apply(event_validator(record["type"])(record))
            assert current(state) == before
            assert current(reread) == before


@pytest.mark.parametrize("seed", range(25))
def test_a_call_ends_once_and_is_open_only_while_its_document_lives(seed):
    outcomes = {}
    for state in random_states(seed):
        for call in state.calls:
            assert call.is_open == (call in state.open_calls)
            assert not call.is_open or (
                state.documents[call.document.frame] is call.document and not call.document.crashed
            )
            assert call.outcome == outcomes.setdefault(call, call.outcome) if call.outcome else call not in outcomes
    assert outcomes
    state.apply(ev.BrowserGone(1e6))
    assert (list(state.open_calls), state.tools()) == ([], [])
    assert [call.number for call in state.calls] == list(range(len(state.calls)))
