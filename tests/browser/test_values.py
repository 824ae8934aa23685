"""What the handler produced, beside what the agent received."""

import json

import pytest

from tests.support.scenarios import form
from tests.support.waiting import eventually
from webmcp_inspector import jsontext
from webmcp_inspector.errors import BadInput
from webmcp_inspector.views import wording
from webmcp_inspector.views.remarks import remarks

NEST = "const nest = (depth, key = 'a') => depth ? {[key]: nest(depth - 1, key)} : 1;"


def said(call):
    return " ".join(map(str, remarks(call)))


def nested(depth):
    return json.loads('{"a":' * depth + "1" + "}" * depth)


@pytest.mark.parametrize(
    ("returned", "received", "remark"),
    [
        ("'hi'", "hi", ""),
        ("({a: 1})", {"a": 1}, ""),
        ("({b: 1, guid: {}, 2: 1})", {"2": 1, "b": 1, "guid": {}}, ""),
        ("42", 42, ""),
        ("null", None, ""),
        ("'a\\ud800'", "a\ud800", ""),
        ("'{\"a\":1}'", {"a": 1}, 'returned the string "{\\"a\\":1}"'),
        ("'42'", 42, 'returned the string "42". The agent received 42'),
        ("''", "Operation succeeded", 'returned the string ""'),
        ("undefined", "undefined", "returned undefined"),
        ("() => 1", "undefined", "returned a function"),
        ("NaN", "NaN", "returned NaN"),
        ("10n", 10, "returned 10n"),
        ("new Map([['k', 1]])", {}, 'returned Map {"k" => 1}. The agent received {}'),
        ("({tags: new Set([1])})", {"tags": {}}, 'returned {"tags": Set {1}}'),
        ("new Error('lost')", {}, "returned Error: lost"),
        ("'{\"id\":9223372036854775807}'", {"id": 9223372036854775807}, "9223372036854775807"),
    ],
)
async def test_returned_values(live, returned, received, remark):
    await live.open(f"tool('t', () => {returned})")
    call = await live.run("t")
    assert call.outcome == "completed"
    assert json.dumps(json.loads(json.dumps(call.output), parse_int=float)) == json.dumps(
        json.loads(json.dumps(received), parse_int=float)
    )
    assert remark in said(call) if remark else not said(call)


@pytest.mark.parametrize(
    ("body", "message", "remark"),
    [
        ("throw new Error('why')", "Error: why", "never sees"),
        ("return Promise.reject(new DOMException('no', 'NotFoundError'))", "NotFoundError: no", "NotFoundError: no"),
        ("throw 'text'", "text", 'threw the string "text"'),
        ("throw {code: 7}", "", 'threw {"code": 7}'),
        ("const o = {}; o.o = o; return o", "TypeError", "could not hand"),
        ("return {n: 1n}", "TypeError", '{"n": 1n}'),
    ],
)
async def test_failures(live, body, message, remark):
    await live.open(f"tool('t', () => {{ {body} }})")
    call = await live.run("t")
    assert call.outcome == "failed"
    assert message in call.error.message
    assert remark in said(call)


async def test_an_errors_stack_is_the_pages_own(live):
    await live.open("tool('t', function inner() { throw new Error('why') })")
    call = await live.run("t")
    assert "inner (http://127.0.0.1" in call.error.stack
    assert "probe" not in call.error.stack


@pytest.mark.parametrize(("sent", "got"), [(9007199254740993, "9007199254740992"), ("\ud800", "\ufffd")])
async def test_input_that_the_browser_alters_is_pointed_out(live, sent, got):
    await live.open("tool('t', ({x}) => 'got ' + x)")
    call = await live.run("t", {"x": sent})
    assert call.output == f"got {got}"
    assert jsontext.altered_in_transit(sent)
    assert "altered the input" in said(call)


async def test_input_arrives_unchecked_and_whole(live):
    await live.open("tool('t', input => ({text: JSON.stringify(input)}), {inputSchema: {required: ['z']}})")
    sent = {"": None, "__proto__": {"guid": []}, "a.b": [1.5, False, "é\n\u00a0😀"]}
    assert json.loads((await live.run("t", sent)).output["text"]) == sent


async def test_input_depth_is_limited_to_what_chromium_takes(live):
    await live.open("tool('t', () => 'ok')")
    assert (await live.run("t", nested(jsontext.MAX_INPUT_DEPTH))).output == "ok"
    with pytest.raises(BadInput, match="nested more than"):
        await live.run("t", nested(jsontext.MAX_INPUT_DEPTH + 1))


@pytest.mark.parametrize(("depth", "kind"), [(290, dict), (2000, str)])
async def test_deep_output(live, depth, kind):
    await live.open(f"{NEST} tool('t', () => nest({depth}))")
    assert isinstance((await live.run("t")).output, kind)


async def test_output_at_the_depth_that_crashes_chromium_still_ends_the_call(live):
    await live.open(f"{NEST} tool('t', () => nest(300))")
    call = await live.run("t")
    assert call.outcome == "completed" or call.reason == "crash"


async def test_titles_hints_and_exposure(live):
    await live.open(
        """tool('t', undefined, {title: 'Title', annotations: {readOnlyHint: true, untrustedContentHint: true,
           consequentialHint: true, debugging: true}}, {exposedTo: ['https://friend.example']})""",
        form("toolautosubmit", name="auto") + form(name="review"),
    )
    await eventually(lambda: [wording.badges(tool) for tool in live.listed()][:2], [["form · auto"], ["form · review"]])
    tool = await live.tool("t")
    assert (tool.title, tool.exposed_to) == ("Title", ("https://friend.example",))
    assert wording.badges(tool) == ["read-only", "consequential", "untrusted", "debugging"]


@pytest.mark.parametrize("city", ["Zürich", "Łódź", "Leeds"])
async def test_a_result_is_parsed_whatever_its_letters(live, city):
    await live.open(f"tool('t', () => ({{error: '{city}'}}))")
    call = await live.run("t")
    assert (call.outcome, call.output, call.size) == ("returned_error", {"error": city}, len(city) + 12)


async def test_events_behind_a_large_result_keep_their_order(live):
    await live.open("""tool('large', () => [...Array(100000)].map((_, id) => ({id, text: 'a few words'})));
      tool('small', () => 1)""")
    large, small = await live.tool("large"), await live.tool("small")
    calls = [await live.call(tool) for tool in (large, small, large, small)]
    await live.ended(calls[-1])
    assert [len(call.output) for call in calls[::2]] == [100000] * 2
    assert sorted(calls, key=lambda call: call.ended_at) == calls
