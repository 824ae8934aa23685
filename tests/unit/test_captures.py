import json
import random
import resource
import stat
from pathlib import Path

import pytest
from hypothesis import given, settings

from tests.support.logs import OPENING, added, page_call, reopened, session_with, story_of, write_capture
from tests.support.strategies import json_values
from webmcp_inspector import jsontext
from webmcp_inspector.capture import automatic
from webmcp_inspector.capture.format import encode_event, event_validator
from webmcp_inspector.capture.writer import save_capture
from webmcp_inspector.errors import BadInput
from webmcp_inspector.lint.linter import findings_of
from webmcp_inspector.model import events as ev
from webmcp_inspector.report.html import Section, page_of

VERSION_1 = Path(__file__).parent.parent / "stored" / "capture-v1.jsonl"
THREE_CALLS = [added(1, "t"), *(event for n in (10, 20, 30) for event in page_call(n, "t", {"n": n}, n))]


@settings(max_examples=150)
@given(json_values)
def test_any_value_survives_its_line_and_its_pieces(value):
    record = json.loads(encode_event(ev.ToolResponded(1.5, "id", "Completed", value)))
    assert jsontext.equal(event_validator(record["type"])(record).output, value)
    assert "".join(jsontext.chunks([value] * 450)) == jsontext.compact([value] * 450)
    assert "".join(jsontext.chunks(value)) == jsontext.compact(value)


async def test_a_large_value_stays_on_disk_until_it_is_looked_at(tmp_path):
    large = {"error": "too much", "rows": ["\udc80é"] * 20_000}
    session = await reopened(write_capture(tmp_path / "c", [*OPENING, *page_call(1, "t", {}, large)]))
    (call,) = session.state.calls
    assert (type(call.raw_output), call.outcome, call.error.message) == (ev.LazyValue, "returned_error", "too much")
    assert call.output == large
    await save_capture(session.redactor, tmp_path / "c")
    assert (await reopened(tmp_path / "c")).state.calls[0].output == large


@pytest.mark.parametrize(
    ("spoil", "outputs", "says"),
    [
        (lambda data: data[:-20], [10, 20, None], "cut short"),
        (lambda data: data.replace(b'"output":20', b"\xff\0"), [10, None, 30], "1 line of c, from line 15"),
        (lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n\r\n"), [10, 20, 30], ""),
        (lambda data: data.rstrip(), [10, 20, 30], ""),
    ],
)
async def test_damage_costs_only_its_own_line(tmp_path, spoil, outputs, says):
    path = write_capture(tmp_path / "c", [*OPENING, *THREE_CALLS])
    path.write_bytes(spoil(path.read_bytes()))
    session = await reopened(path)
    assert [call.output for call in session.state.calls] == outputs
    assert says in session.warning and bool(says) == bool(session.warning)
    session.add_note(session.state.calls[0], "Seen")
    assert (await reopened(path)).state.calls[0].notes == ("Seen",)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('{"format": "webmcp-inspector-capture", "version": 2}\n', "version 2"),
        ("", "empty"),
        ("{}", "tools: Field required"),
    ],
)
async def test_a_file_that_cannot_be_read_says_why(tmp_path, text, says):
    (tmp_path / "c").write_text(text)
    with pytest.raises(BadInput, match=says):
        await reopened(tmp_path / "c")


async def test_a_fuzzed_capture_opens_and_can_be_shown(tmp_path):
    header, *records = map(json.loads, VERSION_1.read_text(encoding="utf-8").splitlines())
    records = [record for record in records if record["type"] != "Value"]
    odd = [None, -1, 0, 1e300, 10**400, "", "top", "\ud800", [], {}, [[]], True, "http://[", records[3].get("frame")]
    for seed in range(120):
        chance, spoilt = random.Random(seed), [dict(record) for record in records]
        for _ in range(12):
            record = chance.choice(spoilt)
            key = chance.choice(list(record))
            record[key] = chance.choice([*odd, chance.choice(spoilt).get(key)])
        spoilt.insert(chance.randrange(len(spoilt)), spoilt.pop(chance.randrange(len(spoilt))))
        (tmp_path / "c").write_text("\n".join(map(json.dumps, [header, *spoilt])))
        session = await reopened(tmp_path / "c")
        story_of(session.state)
        findings_of(session.state)
        assert "</html>" in page_of("Fuzzed", [Section("", await session.redactor.masked_state())]), seed
        await session.close()


async def test_a_full_disk_is_told_and_the_capture_catches_up_later(tmp_path):
    told, path = [], tmp_path / "c"
    session = session_with(*THREE_CALLS, warn=told.append)
    session.start_capture(path)
    writer = session._writer
    await writer.flush()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    for event in page_call(40, "t", {}, "x" * 5000):
        session.log.append(event)
    resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 1000, limits[1]))
    try:
        await writer.flush()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    so_far = await reopened(path)
    assert (len(so_far.state.calls), so_far.warning, "File too large" in told[0]) == (3, "", True)
    await session.close()
    assert story_of((await reopened(path)).state) == story_of(session.state)


async def test_a_file_that_is_no_capture_is_not_overwritten(tmp_path):
    (tmp_path / "index.html").write_text("<p>Mine")
    with pytest.raises(BadInput, match="left alone"):
        session_with().start_capture(tmp_path / "index.html")
    assert (tmp_path / "index.html").read_text() == "<p>Mine"


def test_the_cap_takes_the_oldest_automatic_captures_and_nothing_else(home, monkeypatch):
    monkeypatch.setattr(automatic, "MAX_BYTES", automatic._PRUNE_EVERY + 250)
    running, oldest, older, newest = captures = [automatic.AutomaticCapture() for _ in range(4)]
    saved = running.path.with_name("capture-mine.jsonl")
    for path in (saved, *(each.path for each in captures)):
        path.write_bytes(b"x" * 100)
    oldest.close()
    older.close()
    newest.enforce_size_cap(100)
    assert [path.exists() for path in (saved, *(each.path for each in captures))] == [True, True, False, True, True]
    assert stat.S_IMODE(saved.parent.stat().st_mode) == 0o700
    assert automatic.abandoned_captures() == []
    with pytest.raises(OSError, match="capped"):
        newest.enforce_size_cap(10**9)
