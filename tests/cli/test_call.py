import json
from contextlib import asynccontextmanager

import pytest

from tests.support.command import inspector, inspector_json
from tests.support.scenarios import SCENARIOS, form
from webmcp_inspector_ui.cli import tool_commands
from webmcp_inspector_ui.cli.options import BrowserFlags


def status_of(scenario):
    return 0 if scenario.expected["outcome"] == "completed" or "cancel_after_ms" in scenario.limits else 1


@pytest.mark.parametrize("name", SCENARIOS)
async def test_scenario(live, name, monkeypatch, capsys):
    """The command's own code runs here, on the suite's browser, since starting one takes ten times as long."""

    @asynccontextmanager
    async def shared_session(target, flags, dialog):
        await live.visit(target)
        yield live.session

    scenario = SCENARIOS[name]
    monkeypatch.setattr(tool_commands, "live_session", shared_session)
    monkeypatch.setattr(tool_commands, "run_async", lambda work: work)
    limits = {key.removesuffix("_ms"): value for key, value in scenario.limits.items()}
    url, given = scenario.serve(live.site), json.dumps(scenario.input)
    assert await tool_commands.call_tool(BrowserFlags(), url, "t", given, as_json=True, **limits) == status_of(scenario)
    scenario.check(json.loads(capsys.readouterr().out))


@pytest.mark.parametrize(
    "name", ["ignores a cancel", "loops", "loses its tab", "crashes the renderer", "form navigates"]
)
def test_scenario_in_a_process_of_its_own(site, name):
    scenario = SCENARIOS[name]
    flags = [f"--{'cancel-after' if 'cancel' in key else key}={value}" for key, value in scenario.limits.items()]
    scenario.check(inspector_json("call", scenario.serve(site), "t", *flags, status=status_of(scenario)))


def test_naming_a_consequential_tool_is_consent_and_the_capture_has_the_caller(site, tmp_path):
    url = site.page("tool('pay', () => 'paid', {annotations: {consequentialHint: true}})")
    assert inspector_json("call", url, "pay", "--save", tmp_path / "c.jsonl")["output"] == "paid"
    assert '"caller":"person"' in (tmp_path / "c.jsonl").read_text()


def test_it_waits_for_a_late_tool_and_prints_only_data_on_standard_output(site, tmp_path):
    (tmp_path / "in.json").write_text('{"word": "é"}\r\n', encoding="utf-8-sig")
    done = inspector("call", site.page("sleep(1000).then(() => tool('t'))"), "t", "--input", f"@{tmp_path / 'in.json'}")
    assert json.loads(done.stdout) == {"word": "é"}
    assert "Completed" in done.stderr


def test_an_unknown_tool_gets_a_suggestion(site):
    done = inspector("call", site.page("tool('add_to_cart')"), "add_to_kart", "--timeout", 0.1, status=1)
    assert "Did you mean add_to_cart?" in done.stderr


def test_a_name_that_two_frames_share_needs_a_frame(site):
    child = site.page("tool('t', () => 'child')", path="/child", host="localhost")
    url = site.page(f"tool('t', () => 'top'); iframe('{child}')")
    assert child in inspector("call", url, "t", status=2).stderr
    assert inspector_json("call", url, "t", "--frame", "/child")["output"] == "child"


@pytest.mark.parametrize(("answer", "output"), [("accept", True), ("dismiss", False)])
def test_a_dialog_is_answered_as_asked_and_reported(site, answer, output):
    done = inspector("call", site.page("tool('t', () => confirm('Sure?'))"), "t", "--dialog", answer, "--json")
    report = json.loads(done.stdout)
    assert report["output"] is output
    assert f"dialog_{answer}ed" in [event["type"] for event in report["events"]]
    assert "confirm dialog" in done.stderr


def test_a_review_form_times_out_with_a_hint(site):
    done = inspector("call", site.page(html=form()), "t", "--timeout", 0.5, status=1)
    assert "waits for a person" in done.stderr
    assert "Timed out" in done.stderr


@pytest.mark.parametrize(
    ("given", "says"),
    [("{'a': 1}", "Line 1, column 2"), ("[]", "must be a JSON object"), ("@no.json", "Cannot read no.json")],
)
def test_bad_input_is_refused_before_a_browser_starts(given, says):
    assert says in inspector("call", "localhost:1", "t", "--input", given, "--browser", "none", status=2).stderr
