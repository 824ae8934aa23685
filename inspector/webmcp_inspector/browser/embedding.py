"""What a browser's own window would do for the page, handed to ours."""

import json
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from playwright.async_api import Download, Page
from playwright.async_api import Error as PlaywrightError

from webmcp_inspector.browser.cdp import Params, Session
from webmcp_inspector.browser.chromium import Chromium
from webmcp_inspector.browser.clipboard import BrowserClipboard
from webmcp_inspector.browser.observe import Observer
from webmcp_inspector.errors import BadInput
from webmcp_inspector.model.state import State
from webmcp_inspector_resources import page_script

_BINDING = "tellViewport"


class FileRequest(NamedTuple):
    session: Session
    node: int
    multiple: bool

    def give(self, paths: list[str]) -> None:
        self.session.post("DOM.setFileInputFiles", {"backendNodeId": self.node, "files": paths})

    async def decline(self) -> None:
        pass


class LoginRequest(NamedTuple):
    session: Session
    request: str
    origin: str
    realm: str

    def give(self, login: tuple[str, str] | None) -> None:
        answer = {"response": "CancelAuth"}
        if login:
            answer = {"response": "ProvideCredentials", "username": login[0], "password": login[1]}
        self.session.post("Fetch.continueWithAuth", {"requestId": self.request, "authChallengeResponse": answer})

    async def decline(self) -> None:
        self.give(None)


class DownloadRequest:
    def __init__(self, download: Download) -> None:
        self._download = download
        self.name = Path(download.suggested_filename).name

    async def give(self, path: str | None) -> None:
        try:
            await (self._download.save_as(path) if path else self._download.cancel())
        except PlaywrightError as error:
            if path:
                raise BadInput(f"The download could not be saved to {path}: {error.message}") from None

    async def decline(self) -> None:
        await self.give(None)


Request = FileRequest | LoginRequest | DownloadRequest


class Host(Protocol):
    """The window's side."""

    def show_frame(self, jpeg_base64: str) -> None: ...

    def hear_page(self, frame: str, message: dict[str, Any]) -> None: ...

    def ask_person(self, request: Request) -> None: ...


class Embedding:
    clipboard: BrowserClipboard

    def __init__(self, browser: Chromium, state: State, host: Host) -> None:
        self._browser = browser
        self._state = state
        self._host = host
        self.screencast = browser.screencast if browser.options.embedded else None
        self._script = page_script("viewport", channel="", url="webmcp-inspector://viewport.js")
        browser.on_start.append(self._started)
        if browser.options.embedded:
            browser.on_observer.append(self._serve)
            browser.screencast.on_frame.append(host.show_frame)

    def _started(self) -> None:
        def offer_downloads(page: Page) -> None:
            page.on("download", lambda download: self._host.ask_person(DownloadRequest(download)))

        self.clipboard = BrowserClipboard(self._browser.connection)
        if not self._browser.options.attach:
            self._browser.context.on("page", offer_downloads)
            for page in self._browser.context.pages:
                offer_downloads(page)

    def _serve(self, observer: Observer) -> None:
        session, host = observer.session, self._host

        def told(params: Params) -> None:
            if params["name"] == _BINDING and (frame := observer.worlds.frame_of(params["executionContextId"])):
                host.hear_page(frame, json.loads(params["payload"]))

        def files_wanted(params: Params) -> None:
            if node := params.get("backendNodeId"):
                host.ask_person(FileRequest(session, node, params["mode"] == "selectMultiple"))

        def login_wanted(params: Params) -> None:
            challenge = params["authChallenge"]
            host.ask_person(LoginRequest(session, params["requestId"], challenge["origin"], challenge["realm"]))

        observer.on_login = login_wanted
        session.on({"Runtime.bindingCalled": told, "Page.fileChooserOpened": files_wanted})
        observer.worlds.install(self._script, _BINDING)
        session.post("Page.setInterceptFileChooserDialog", {"enabled": True})

    async def frame_corner(self, frame: str) -> tuple[float, float]:
        """Where a frame's viewport begins in its tab's, in CSS pixels."""
        x = y = 0.0
        document = self._state.documents.get(frame)
        while document and document.parent:
            session = self._browser.owner(document.parent.frame).session
            owner = await session.send("DOM.getFrameOwner", {"frameId": document.frame})
            box = await session.send("DOM.getBoxModel", {"backendNodeId": owner["backendNodeId"]})
            x, y = x + box["model"]["content"][0], y + box["model"]["content"][1]
            # A box is measured from the root frame of its session.
            document = self._state.documents.get(session.target)
        return x, y
