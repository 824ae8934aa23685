"""Targets, the local server and settings."""

import http.client
import json

import pytest

from webmcp_inspector.errors import BadInput
from webmcp_inspector.session.server import FolderServer
from webmcp_inspector.session.target import resolve_url
from webmcp_inspector.storage.settings import SETTINGS


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("localhost:3000", "http://localhost:3000"),
        (" app.localhost/a?b ", "http://app.localhost/a?b"),
        ("[::1]:80", "http://[::1]:80"),
        ("example.com/index.html", "https://example.com/index.html"),
    ],
)
def test_addresses(typed, url):
    assert resolve_url(typed) == url


@pytest.mark.parametrize(
    "typed", ["", "page.html", "./nowhere", "dist/index.html", "http://", "localhost:99999", "javascript:1+1"]
)
def test_what_is_no_target_is_refused(typed):
    with pytest.raises(BadInput):
        resolve_url(typed)


def test_the_server_gives_only_its_own_folder_to_its_own_host(tmp_path):
    folder = tmp_path / "site"
    for name in ("site/a b.js", "site/.env", "site/.git/config", "site/sub/file.txt", "outside.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("content")
    (folder / "out").symlink_to(tmp_path / "outside.txt")
    (folder / "hidden").symlink_to(folder / ".env")
    server = FolderServer(folder)

    def status(path, **headers):
        connection = http.client.HTTPConnection(*server.server_address)
        connection.request("GET", path, headers=headers)
        with connection.getresponse() as response:
            return response.status

    assert server.server_address[0] == "127.0.0.1"
    assert status("/a%20b.js") == 200
    assert status("/a%20b.js", Host=f"rebound.test:{server.port}") == 403
    refused = [
        "/.env",
        "/%2eenv",
        "/.git/config",
        "/../outside.txt",
        "/%2e%2e/outside.txt",
        "/out",
        "/hidden",
        "/sub/",
        "/%00",
    ]
    assert {path: status(path) for path in refused} == dict.fromkeys(refused, 404)
    server.server_close()


def test_version_1_settings_open_whole_and_unknown_keys_survive(home):
    stored = {
        "version": 1,
        "browser": "b",
        "probe": False,
        "theme": "dark",
        "confirmed_tools": {"o": ["t"]},
        "later": [1],
    }
    (home / "settings.json").write_text(json.dumps(stored), encoding="utf-8-sig")
    with SETTINGS.edit() as settings:
        settings.recent_addresses = ["a"]
    assert json.loads((home / "settings.json").read_text()).items() >= stored.items()


@pytest.mark.parametrize(
    ("content", "says"), [('{"probe": tru', "Line 1"), ('{"theme": "pink"}', "theme"), ("[]", "dictionary")]
)
def test_unreadable_settings_are_explained_and_never_lost(home, content, says):
    (home / "settings.json").write_text(content)
    settings, fault = SETTINGS.load()
    assert settings.probe
    assert says in fault
    with SETTINGS.edit():
        pass
    assert (home / "settings.unreadable.json").read_text() == content
