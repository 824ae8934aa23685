"""Turns a target, as a person types it, into an address or a file."""

import ipaddress
import os
import re
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from webmcp_inspector.errors import BadInput
from webmcp_inspector.session.server import FolderServer
from webmcp_inspector_resources import DEMO

DEMO_TARGET = "demo:"
LESSON_FILE = "lesson.yaml"
_SCHEMES = ("http://", "https://", "file://", "about:", "data:", "chrome://")
_HOST_FIRST = re.compile(r"(\[[0-9a-f:]+\]|[\w-]+(\.[\w-]+)*)(:\d+)?([/?#].*)?", re.IGNORECASE | re.DOTALL)
_FILE_ENDINGS = (".html", ".htm", ".json", ".jsonl", ".yaml", ".yml")
_PAGE_ENDINGS = (".html", ".htm", ".xhtml", ".svg")
_servers: dict[Path, FolderServer] = {}


def capture_path_of(target: str | None) -> Path | None:
    """Return the path if the target is a file other than a page, such as a capture or a saved list."""
    path = os.path.expanduser(target or "")  # noqa: PTH111
    return Path(path) if os.path.isfile(path) and not path.lower().endswith(_PAGE_ENDINGS) else None  # noqa: PTH113


def is_walkthrough(target: str) -> bool:
    path = capture_path_of(target)
    return path is not None and path.suffix.lower() in (".yaml", ".yml") and path.name != LESSON_FILE


def is_lesson(target: str) -> bool:
    """True for a lesson's folder, or the lesson.yaml in it."""
    path = capture_path_of(os.path.join(target, LESSON_FILE)) or capture_path_of(target)  # noqa: PTH118
    return path is not None and path.name == LESSON_FILE


def server_for(folder: Path) -> FolderServer:
    """Return the folder's server. It lasts as long as the process, so every session finds it at the same origin."""
    if folder not in _servers:
        _servers[folder] = FolderServer(folder, routes_to_index=folder == DEMO)
    return _servers[folder]


def resolve_url(target: str | None) -> str:
    """Return the address of a target, serving it if it is local. None stands for the demo shop."""
    target = DEMO_TARGET if target is None else target.strip()
    if target.startswith(DEMO_TARGET):
        return server_for(DEMO).url + target.removeprefix(DEMO_TARGET).lstrip("/")
    if not target.lower().startswith(_SCHEMES) and os.path.exists(path := os.path.expanduser(target)):  # noqa: PTH110, PTH111
        return _url_of_path(Path(path).resolve())
    return web_address(target)


def target_of(url: str) -> str:
    """The reverse of `resolve_url`: return what opens this address in another process."""
    for folder, server in _servers.items():
        if url.startswith(server.url):
            path = folder / unquote(urlsplit(url).path[1:])
            return DEMO_TARGET + urlsplit(url).path.rstrip("/") if folder == DEMO else str(path)
    return url


def _url_of_path(path: Path) -> str:
    if path.is_dir():
        if not (path / "index.html").is_file():
            raise BadInput(f"{path} has no index.html. Give the HTML file itself.")
        return server_for(path).url
    if path.suffix.lower() not in _PAGE_ENDINGS or path.name.startswith("."):
        raise BadInput(f"{path} is not an HTML file that can be served.")
    return server_for(path.parent).url + quote(os.fsencode(path.name))


def web_address(target: str) -> str:
    if target.lower().startswith(_SCHEMES):
        return _checked(target)
    address = _HOST_FIRST.fullmatch(target)
    if address is None or not _is_host(address[1], has_port=bool(address[3])):
        advice = "Give a URL such as localhost:3000, an HTML file, a folder with an index.html, or a capture."
        raise BadInput(f"“{target}” is neither a file, a folder nor an address. {advice}")
    return _checked(f"{'http' if address[3] or is_local(address[1]) else 'https'}://{target}")


def _is_host(name: str, *, has_port: bool) -> bool:
    return has_port or is_local(name) or ("." in name and not name.lower().endswith(_FILE_ENDINGS))


def is_local(name: str) -> bool:
    try:
        ipaddress.ip_address(name.strip("[]"))
    except ValueError:
        return name.lower().rpartition(".")[2] == "localhost"
    return True


def _checked(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and (not parts.hostname or parts.port == 0):
            raise ValueError("it names no host")
    except ValueError as error:
        raise BadInput(f"“{url}” is not a valid address: {error}.") from None
    return url
