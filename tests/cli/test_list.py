import socket
import subprocess
import sys

import pytest

from tests.support.command import inspector, inspector_json
from tests.support.scenarios import form
from webmcp_inspector_resources import DEMO


def test_json_has_every_frames_tools_and_the_problems(site):
    child = site.page("tool('inner')", path="/child", host="localhost")
    script = f"""tool('a', undefined, {{title: 'A', annotations: {{readOnlyHint: true}}, inputSchema: {{type: 'object'}}}});
      tool('a').catch(() => {{}}); iframe('{child}'); iframe('{child}?blocked', {{}})"""
    site.page(script, form())
    listing = inspector_json("list", f"127.0.0.1:{site.port}")
    assert listing["url"] == site.url()
    assert [(t["name"], t["kind"], t["frame"]["url"]) for t in listing["tools"]] == [
        ("a", "script", site.url()),
        ("t", "form", site.url()),
        ("inner", "script", child),
    ]
    first = listing["tools"][0]
    assert (first["title"], first["inputSchema"], first["annotations"]["readOnlyHint"]) == (
        "A",
        {"type": "object"},
        True,
    )
    assert [problem["code"] for problem in listing["problems"]] == ["duplicate-name", "iframe-allow"]


def test_a_folder_is_served_and_qt_is_never_loaded():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "webmcp_inspector_ui", "list", DEMO], capture_output=True, text=True
    )
    assert "add_to_cart" in done.stdout
    assert "playwright" in done.stderr
    assert "PySide6" not in done.stderr


def test_the_window_starts_without_loading_the_engine_for_walkthroughs():
    script = "import sys, webmcp_inspector_ui.gui.app; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "webmcp_inspector.session" in loaded and "webmcp_inspector.walkthrough" not in loaded


def test_page_text_cannot_act_on_the_terminal(site):
    done = inspector("list", site.page("tool('t', undefined, {description: '\\x1b[2J\\x9b[bold]\\ud800'})"))
    assert "\\u001b[2J\\u009b[bold]\\ud800" in done.stdout


def test_a_page_that_never_rests_is_still_listed(site):
    url = site.page("tool('steady'); setInterval(() => { lives.x?.abort(); tool('x') }, 20)")
    assert "steady" in inspector("list", url).stdout


@pytest.mark.parametrize(
    ("host", "flag", "code"),
    [
        ("127.0.0.1", "--disable-features=WebMCP", "no-webmcp"),
        ("plain.test", "--host-resolver-rules=MAP plain.test 127.0.0.1", "insecure-context"),
    ],
)
def test_webmcp_unavailable(site, host, flag, code):
    listing = inspector_json("list", site.page(host=host), f"--browser-arg={flag}", status=3)
    assert [problem["code"] for problem in listing["problems"]] == [code]


def test_an_unreachable_page():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = inspector("list", f"127.0.0.1:{closed.getsockname()[1]}", status=3)
    assert "Start the server" in done.stderr


def test_a_page_behind_a_login_does_not_hang(site):
    url = site.raw("", status=401, headers={"WWW-Authenticate": "Basic"})
    assert url in inspector("list", url, status=3).stderr


@pytest.mark.parametrize(
    ("arguments", "status", "says"),
    [
        (["missing.html"], 2, "neither a file"),
        ([DEMO, "--browser", "/no/such/browser"], 3, "no program at"),
        ([DEMO, "--profile", "../mine"], 2, "cannot name a profile"),
        ([DEMO, "--attach", "127.0.0.1:1", "--headed"], 2, "starts no browser"),
    ],
)
def test_wrong_usage(arguments, status, says):
    assert says in inspector("list", *arguments, status=status).stderr
