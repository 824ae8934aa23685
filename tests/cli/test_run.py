import json
import re
import subprocess
import sys
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import psutil

from tests.support.command import inspector, inspector_json
from tests.support.site import PRELUDE
from webmcp_inspector.browser.launch.find import installed_browsers

EXAMPLE = Path(__file__).parents[2] / "examples" / "buy-a-tent.yaml"


def write(path, url, steps):
    path.write_text(f"version: 1\nurl: {url}\nsteps:\n{steps}")
    return path


def test_the_example_passes_on_a_remote_server(tmp_path):
    command = [sys.executable, "-m", "playwright", "run-server", "--unsafe", "--host", "127.0.0.1", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"ws://\S+", server.stdout.readline())[0]
            done = inspector("run", EXAMPLE, "--connect", address, "--browser", installed_browsers()[0], cwd=tmp_path)
        finally:
            for process in (*psutil.Process(server.pid).children(), server):
                process.kill()
    assert "1 passed" in done.stdout


def test_every_kind_of_expectation_and_a_fresh_context_for_each_walkthrough(site, tmp_path):
    url = site.page(
        """tool('visits', () => ({content: [{type: 'text', text: JSON.stringify({n: localStorage.n = +(localStorage.n ?? 0) + 1, l: ['a']})}]}));
        tool('echo'); tool('throws', () => { throw Error('No such order') }); tool('asks', () => confirm('Sure?'))""",
        "<p>Hello   there</p>",
    )
    steps = """
- call: visits
  expect: {output: {$exact: {n: 1, l: [a]}}, paths: {"$.l[0]": {$pattern: ^a$}}, duration_ms: {max: 9000}, events: [toolactivated]}
  save: {n: $.n}
- call: echo
  input: {n: ${n}, country: NO, at: 19:00, day: 2030-01-15, home: "$${HOME}"}
  expect: {output: {n: {$min: 1}, country: "NO", at: "19:00", day: "2030-01-15"}}
- call: throws
  expect: {error: such order}
- call: asks
  expect: {output: true}
- dialog: accept
- expect_text: {present: [Hello there], absent: [Goodbye]}
"""
    for name in "abc":
        write(tmp_path / f"{name}.yaml", url, steps)
    done = inspector("run", tmp_path, "--shard", "1/2", "--workers", 2, cwd=tmp_path)
    assert sorted(re.findall(r"passed .*(\w)\.yaml", done.stdout)) == ["a", "c"]


def test_failures_are_explained_without_secrets_and_make_valid_xml(site, tmp_path, monkeypatch):
    url = site.page(
        "tool('t', input => ({error: 'Bad \\x1b[31m\\0<' + input.word})); tool('asks', () => confirm('Sure?'))"
    )
    write(tmp_path / "a.yaml", url, "- goto: /?token=in-the-title\n- call: t\n  input: {word: ${word}}")
    write(tmp_path / "b.yaml", url, "- call: asks")
    write(tmp_path / "c.yaml", url, "- {click: {role: button, name: Buy}, timeout: 0.3}")
    monkeypatch.setenv("WEBMCP_VAR_word", "open-sesame")
    done = inspector("run", ".", "--junit", "j.xml", "--html", "r.html", "--workers", 2, cwd=tmp_path, status=1)
    assert all(words in done.stderr for words in ("returned_error", "has no dialog step", "shows no button “Buy”"))
    assert ElementTree.parse(tmp_path / "j.xml").getroot().get("failures") == "3"
    written = "".join(path.read_text() for path in tmp_path.iterdir() if path.suffix != ".yaml")
    assert "in-the-title" not in written
    assert "open-sesame" not in written + done.stderr and "\x1b" not in done.stderr


def test_a_local_folder_has_the_same_origin_in_every_command(site, tmp_path):
    (tmp_path / "app").mkdir()
    (tmp_path / "app" / "index.html").write_text(PRELUDE + "<script>tool('where', () => location.origin)</script>")
    usual = inspector_json("call", "app", "where", cwd=tmp_path)["output"]
    for name in "ab":
        write(tmp_path / f"{name}.yaml", "localhost:1", f"- call: where\n  expect: {{output: '{usual}'}}")
    assert "2 passed" in inspector("run", "a.yaml", "b.yaml", "--url", "./app", "--workers", 2, cwd=tmp_path).stdout


def test_no_other_environment_variable_can_be_read(tmp_path):
    done = inspector("run", write(tmp_path / "a.yaml", "localhost:1", "- goto: /${PATH}"), status=2)
    assert "WEBMCP_VAR_PATH" in done.stderr


def test_lint_calls_nothing_and_diff_marks_what_breaks(site, tmp_path):
    url = site.page("tool('t', () => fetch('/called'), {inputSchema: {properties: {a: {}}, required: ['b']}})")
    (finding,) = inspector_json("lint", url, status=1)["findings"]
    assert (finding["rule"], finding["severity"], finding["tool"], "/called" in site.requests) == (
        "unknown-required",
        "error",
        "t",
        False,
    )
    (saved := tmp_path / "list.json").write_text(json.dumps(inspector_json("list", url)))
    (tmp_path / "webmcp-lint.toml").write_text('[rules]\nunknown-required = "warning"')
    assert "warning t:" in inspector("lint", saved).stdout
    assert inspector_json("diff", saved, saved) == {"changes": []}
    changes = inspector_json("diff", saved, site.page("tool('u')"), status=1)["changes"]
    assert [(change["tool"], change["breaking"]) for change in changes] == [("t", True), ("u", False)]
