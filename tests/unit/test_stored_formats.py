"""What release 0.1.0 stored opens whole. The samples in tests/stored never change; a new version adds files."""

import hashlib
import json
import shutil
import tomllib
from pathlib import Path

import pytest

from tests.support.logs import added, reopened, session_with
from webmcp_inspector.capture.writer import save_capture
from webmcp_inspector.lessons.lesson import read_lesson
from webmcp_inspector.lint.config import load_config
from webmcp_inspector.model import events as ev
from webmcp_inspector.report.json_output import listing_json
from webmcp_inspector.storage.presets import PRESETS, save_preset
from webmcp_inspector.storage.progress import progress_of, save_progress
from webmcp_inspector.storage.settings import SETTINGS
from webmcp_inspector.walkthrough.file import steps
from webmcp_inspector.walkthrough.file.document import Walkthrough

STORED = Path(__file__).parent.parent / "stored"


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def is_within(part, whole):
    """True if everything in `part` is in `whole`. A later release may add keys."""
    if isinstance(part, dict) and isinstance(whole, dict):
        return all(key in whole and is_within(value, whole[key]) for key, value in part.items())
    if isinstance(part, list) and isinstance(whole, list):
        return len(part) == len(whole) and all(map(is_within, part, whole))
    return part == whole


def test_the_samples_have_not_changed():
    listed = dict(reversed(line.split()) for line in (STORED / "SHA256SUMS").read_text().splitlines())
    samples = [path for path in STORED.rglob("*") if path.is_file() and path.name != "SHA256SUMS"]
    assert listed == {p.relative_to(STORED).as_posix(): hashlib.sha256(p.read_bytes()).hexdigest() for p in samples}


@pytest.mark.parametrize("name", ["capture-v1", "capture-events-v1", "capture-of-list-v1"])
async def test_a_capture_that_is_opened_and_saved_keeps_every_field_of_every_event(name, tmp_path):
    session = await reopened(STORED / f"{name}.jsonl")
    assert session.warning == ""
    await save_capture(session.redactor, tmp_path / "again.jsonl")
    before, after = (
        [json.loads(line) for line in path.read_bytes().splitlines()[1:]]
        for path in (STORED / f"{name}.jsonl", tmp_path / "again.jsonl")
    )
    assert len(before) == len(after)
    assert [old for old, new in zip(before, after, strict=True) if not is_within(old, new)] == []


async def test_the_demo_capture_has_its_calls_notes_and_screenshots():
    calls = (await reopened(STORED / "capture-v1.jsonl")).state.calls
    assert [(call.name, call.outcome, call.verdict) for call in calls] == [
        ("add_to_cart", "completed", None),
        ("add_to_cart", "returned_error", None),
        ("reserve_pickup", "cancelled", "ran_on"),
        ("checkout", "interrupted", None),
    ]
    assert (calls[0].output["total"], calls[0].notes) == (498, ("Two tents",))
    assert ev.load_value(calls[0].screenshots[-1][1]).startswith("/9j/")


async def test_the_capture_of_every_event_has_its_outcomes():
    state = (await reopened(STORED / "capture-events-v1.jsonl")).state
    assert [(call.name, call.outcome, call.verdict, call.reason, len(call.screenshots)) for call in state.calls] == [
        ("paint", "completed", None, None, 2),
        ("echo", "completed", None, None, 0),
        ("echo", "completed", None, None, 1),
        ("large", "completed", None, None, 0),
        ("throws", "failed", None, None, 0),
        ("careful", "cancelled", "stopped", None, 0),
        ("asks", "completed", None, None, 0),
        ("loops", "timed_out", "unknown", "script stopped", 0),
        ("login", "interrupted", None, "form submitted, but no page loaded", 1),
        ("gone", "failed", None, None, 1),
        ("inner", "interrupted", None, "frame removed", 0),
        ("careful", "interrupted", None, "navigation", 1),
        ("boom", "interrupted", None, "crash", 0),
    ]
    assert (state.calls[0].output, state.calls[3].output) == ({"painted": "Zürich"}, "x" * 20_001)
    assert (state.calls[2].input, state.calls[1].tool.exposed_to) == ({"word": "page"}, ("https://friend.example",))
    assert len(state.timeline) == 41


@pytest.mark.parametrize("name", ["list-v1.json", "capture-of-list-v1.jsonl"])
async def test_a_saved_list(name):
    stored = read_json(STORED / "list-v1.json")
    assert is_within(stored, listing_json((await reopened(STORED / name)).state, stored["url"]))


@pytest.mark.parametrize(("name", "count"), [("walkthrough-v1", 10), ("walkthrough-steps-v1", 18)])
def test_a_walkthrough_keeps_its_text_and_every_key(name, count):
    walkthrough = Walkthrough.open(path := STORED / f"{name}.yaml")
    walkthrough.check_runnable()
    assert (walkthrough.text, len(walkthrough.blocks)) == (path.read_text(encoding="utf-8"), count)
    for item in walkthrough.blocks:
        assert item.step.model_dump(by_alias=True, exclude_unset=True) == item.raw


def test_a_walkthroughs_values_keep_their_meaning():
    walkthrough = Walkthrough.open(STORED / "walkthrough-steps-v1.yaml")
    header, search = walkthrough.header, walkthrough.blocks[0].step
    assert (header.name, header.vars, header.timeout) == ("Every step", {"place": "Oslo", "guests": 2}, 20)
    assert list(search.input.values()) == ["${place}", "${guests}", "NO", "19:00", "$${x}"]
    assert (search.save, walkthrough.blocks[9].step.value) == ({"id": "$.items[0].id"}, "007")
    assert walkthrough.required_variables() == ["place", "guests"]


def test_a_lesson():
    lesson = read_lesson(STORED / "lesson-v1")
    first, repair = lesson.steps
    assert (lesson.title, lesson.summary) == ("Counting sheep", "A lesson with every key.")
    assert (first.predict.choices, first.predict.answer, first.point) == (["0", "1"], "0", "run")
    assert (first.do[0].expect.output, first.then) == ({"sheep": 0}, "No sheep yet.")
    assert [type(step) for step in repair.do] == [steps.Note, steps.Click, steps.CallStep]
    assert (repair.page, "({ sheep })" in lesson.source(repair.solution)) == ("index.html", True)


def test_lint_settings():
    path = STORED / "lint-v1.toml"
    assert is_within(tomllib.loads(path.read_text()), load_config(path).model_dump())


def test_settings_open_and_survive_a_save(home):
    stored = read_json(shutil.copy(STORED / "settings-v1.json", home / "settings.json"))
    settings, fault = SETTINGS.load()
    assert fault is None and is_within(stored, settings.model_dump())
    with SETTINGS.edit() as settings:
        settings.layout["added"] = ""
    assert is_within(stored, read_json(home / "settings.json"))


def test_presets_open_and_survive_a_save(home):
    stored = read_json(shutil.copy(STORED / "presets-v1.json", home / "presets.json"))
    (origin,) = stored["presets"]
    (tool,) = session_with(ev.Navigated(1, "top", None, origin, origin, "by browser"), added(2, "echo")).state.tools()
    assert PRESETS.load()[0].of_tool(tool) == {"Two words": {"word": "é é", "count": 2}, "Empty": {}}
    save_preset(tool, "Added", {})
    assert is_within(stored, read_json(home / "presets.json"))


def test_lesson_progress_opens_and_survives_a_save(home):
    stored = read_json(shutil.copy(STORED / "lesson-progress-v1.json", home / "lessons.json"))
    progress = progress_of("4-cancel")
    assert (progress.done, progress.edits) == (3, {"bread.html": "<!doctype html>\n<p>Mÿ bread</p>\n"})
    save_progress("added", progress)
    assert is_within(stored, read_json(home / "lessons.json"))
