"""Serves one folder on loopback, so that a local page is a secure context with an origin of its own."""

import io
import threading
import zlib
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import TCPServer
from typing import Any, BinaryIO

HOST = "127.0.0.1"
_FIRST_PORT, _PORTS = 20_000, 10_000
# Windows takes types from its registry, where .js is often plain text, and modules then fail to load.
_TYPES = {".html": "text/html", ".js": "text/javascript", ".mjs": "text/javascript", ".css": "text/css"}


class FolderServer(ThreadingHTTPServer):
    """An HTTP server for one folder. It serves no hidden file, and no file outside the folder."""

    allow_reuse_port = False
    request_queue_size = 128

    def __init__(self, folder: Path, *, routes_to_index: bool = False) -> None:
        self.folder = folder.resolve()
        self.routes_to_index = routes_to_index
        # Texts that are served in place of files, by path.
        self.overrides: dict[str, str] = {}
        handler = partial(_Handler, directory=str(self.folder))
        # The same folder gets the same origin each time, so its presets, storage and logins last.
        usual_port = _FIRST_PORT + zlib.crc32(bytes(self.folder)) % _PORTS
        try:
            super().__init__((HOST, usual_port), handler)
        except OSError:
            super().__init__((HOST, 0), handler)
        self.port = self.server_address[1]
        self.url = f"http://{HOST}:{self.port}/"
        threading.Thread(target=self.serve_forever, args=(None,), daemon=True).start()

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's own looks up a host name, which can take seconds.

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Stay silent, since a browser drops its connections whenever it navigates away."""


class _Handler(SimpleHTTPRequestHandler):
    server: FolderServer

    def send_head(self) -> BinaryIO | None:
        # This blocks DNS rebinding, by which a remote page could read these files.
        if self.headers.get("Host") not in (f"{HOST}:{self.server.port}", f"localhost:{self.server.port}"):
            self.send_error(HTTPStatus.FORBIDDEN, "Foreign Host header")
            return None
        if (text := self.server.overrides.get(name := self.path.partition("?")[0])) is not None:
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", self.guess_type(name))
            self.end_headers()
            return io.BytesIO(text.encode(errors="replace"))
        path = Path(self.translate_path(self.path))
        try:
            if self.server.routes_to_index and not path.suffix and not path.exists():
                self.path, path = "/", self.server.folder
            served = self._is_served(path / "index.html" if path.is_dir() else path)
        except (OSError, ValueError):
            served = False
        if not served:
            self.send_error(HTTPStatus.NOT_FOUND)
            return None
        del self.headers["If-Modified-Since"]
        return super().send_head()

    def _is_served(self, path: Path) -> bool:
        folder, real = self.server.folder, path.resolve()
        if not (real.is_relative_to(folder) and real.is_file()):
            return False
        return not any(part.startswith(".") for each in (path, real) for part in each.relative_to(folder).parts)

    def guess_type(self, path: Any) -> str:
        kind = _TYPES.get(Path(path).suffix.lower()) or super().guess_type(path)
        return f"{kind}; charset=utf-8" if kind.startswith("text/") else kind

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass
