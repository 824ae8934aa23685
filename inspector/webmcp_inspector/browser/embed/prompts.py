"""The prompts that a browser's own window would show: file choosers, HTTP logins and downloads."""

from collections.abc import Callable
from pathlib import Path

from playwright.async_api import BrowserContext, Download, Error as PlaywrightError, Page

from webmcp_inspector.browser.cdp import CdpSession, Params
from webmcp_inspector.errors import BadInput


class FilePrompt:
    """The page wants files for an <input type=file>."""

    def __init__(self, cdp: CdpSession, params: Params) -> None:
        self._cdp, self._node, self.multiple = cdp, params["backendNodeId"], params["mode"] == "selectMultiple"

    async def answer(self, paths: list[str] | None) -> None:
        if paths:
            self._cdp.post("DOM.setFileInputFiles", {"backendNodeId": self._node, "files": paths})


class LoginPrompt:
    """The server wants a user name and a password."""

    def __init__(self, cdp: CdpSession, params: Params) -> None:
        self._cdp, self._request = cdp, params["requestId"]
        self.origin, self.realm = params["authChallenge"]["origin"], params["authChallenge"]["realm"]

    async def answer(self, login: tuple[str, str] | None) -> None:
        answer = {"response": "CancelAuth"}
        if login:
            answer = {"response": "ProvideCredentials", "username": login[0], "password": login[1]}
        self._cdp.post("Fetch.continueWithAuth", {"requestId": self._request, "authChallengeResponse": answer})


class DownloadPrompt:
    """The page has started a download, which needs a path."""

    def __init__(self, download: Download) -> None:
        self._download = download
        self.name = Path(download.suggested_filename).name

    async def answer(self, path: str | None) -> None:
        try:
            await (self._download.save_as(path) if path else self._download.cancel())
        except PlaywrightError as error:
            if path:
                raise BadInput(f"The download could not be saved to {path}: {error.message}") from None


# Each is declined by answering None.
Prompt = FilePrompt | LoginPrompt | DownloadPrompt


def forward_file_choosers(cdp: CdpSession, on_prompt: Callable[[Prompt], None]) -> None:
    cdp.on({"Page.fileChooserOpened": lambda p: on_prompt(FilePrompt(cdp, p)) if p.get("backendNodeId") else None})
    cdp.post("Page.setInterceptFileChooserDialog", {"enabled": True})


def forward_downloads(context: BrowserContext, on_prompt: Callable[[Prompt], None]) -> None:
    def watch(page: Page) -> None:
        page.on("download", lambda download: on_prompt(DownloadPrompt(download)))

    context.on("page", watch)
    for page in context.pages:
        watch(page)
