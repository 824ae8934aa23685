"""What a person types as a target, made into an address."""

import ipaddress
import os
import re
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from webmcp_inspector.errors import BadInput
from webmcp_inspector.server import FolderServer
from webmcp_inspector_resources import DEMO

DEMO_TARGET = "demo:"
LESSON_FILE = "lesson.yaml"
_SCHEMES = ("http://", "https://", "file://", "about:", "data:", "chrome://")
_HOST_FIRST = re.compile(r"(\[[0-9a-f:]+\]|[\w-]+(\.[\w-]+)*)(:\d+)?([/?#].*)?", re.IGNORECASE | re.DOTALL)
_FILE_ENDINGS = (".html", ".htm", ".json", ".jsonl", ".yaml", ".yml")
_PAGE_ENDINGS = (".html", ".htm", ".xhtml", ".svg")


def recording_at(target: str | None) -> Path | None:
    """The file, if the target is one that is no page: a capture or a saved list."""
    path = os.path.expanduser(target or "")  # noqa: PTH111
    return Path(path) if os.path.isfile(path) and not path.lower().endswith(_PAGE_ENDINGS) else None  # noqa: PTH113


def is_walkthrough(target: str) -> bool:
    path = recording_at(target)
    return path is not None and path.suffix.lower() in (".yaml", ".yml") and path.name != LESSON_FILE


def is_lesson(target: str) -> bool:
    """A lesson's folder, or the file in it."""
    path = recording_at(os.path.join(target, LESSON_FILE)) or recording_at(target)  # noqa: PTH118
    return path is not None and path.name == LESSON_FILE


class Targets:
    """Resolves targets, and owns the servers that local ones need."""

    def __init__(self) -> None:
        self._servers: dict[Path, FolderServer] = {}

    def url_of(self, target: str | None) -> str:
        if target is None:
            return self._serve(DEMO)
        target = target.strip()
        if target.startswith(DEMO_TARGET):
            return self._serve(DEMO) + target.removeprefix(DEMO_TARGET).lstrip("/")
        if not target.lower().startswith(_SCHEMES) and os.path.exists(path := os.path.expanduser(target)):  # noqa: PTH110, PTH111
            return self._url_of_path(Path(path).resolve())
        return web_address(target)

    def target_of(self, url: str) -> str:
        """What opens this address in another run, when our server is gone."""
        for folder, server in self._servers.items():
            if url.startswith(server.url):
                path = folder / unquote(urlsplit(url).path[1:])
                return DEMO_TARGET + urlsplit(url).path.rstrip("/") if folder == DEMO else str(path)
        return url

    def close(self) -> None:
        while self._servers:
            self._servers.popitem()[1].close()

    def _url_of_path(self, path: Path) -> str:
        if path.is_dir():
            if not (path / "index.html").is_file():
                raise BadInput(f"{path} has no index.html. Give the HTML file itself.")
            return self._serve(path)
        if path.suffix.lower() not in _PAGE_ENDINGS or path.name.startswith("."):
            raise BadInput(f"{path} is not an HTML file that can be served.")
        return self._serve(path.parent) + quote(os.fsencode(path.name))

    def _serve(self, folder: Path) -> str:
        return self.server_of(folder).url

    def server_of(self, folder: Path) -> FolderServer:
        if folder not in self._servers:
            self._servers[folder] = FolderServer(folder, routes_to_index=folder == DEMO)
        return self._servers[folder]


def web_address(target: str) -> str:
    if target.lower().startswith(_SCHEMES):
        return _checked(target)
    address = _HOST_FIRST.fullmatch(target)
    if address is None or not _is_host(address[1], has_port=bool(address[3])):
        raise BadInput(
            f"“{target}” is neither a file, a folder nor an address. "
            "Give a URL such as localhost:3000, an HTML file, a folder with an index.html, or a capture."
        )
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
