"""Where a walkthrough may go: only to web addresses, so that it can read no file."""

import os
from urllib.parse import urljoin, urlsplit

from webmcp_inspector.errors import BadInput
from webmcp_inspector.session.target import DEMO_TARGET, resolve_url, target_of, web_address


class Addresses:
    """Resolves a walkthrough's addresses. With `override`, those on its own host move to that one.

    `written` is the `url` in the file. `override` is the person's own choice, as by --url, so it may be a local page.
    """

    def __init__(self, written: str, override: str | None = None) -> None:
        if not (written or override):
            raise BadInput("The walkthrough has no url. Add one, or pass --url.")
        self._written_url = self._web(written) if written else ""
        self.start = resolve_url(override) if override else self._written_url
        # A bare host keeps the walkthrough's own path.
        if self._written_url and urlsplit(self.start)[2:] in (("", "", ""), ("/", "", "")):
            moved = origin_of(self.start) + self._written_url.removeprefix(origin_of(self._written_url))
            # A local folder may be that very path.
            lacks_path = os.path.isdir(override or "") and not os.path.exists(target_of(moved))  # noqa: PTH110, PTH112
            self.start = self.start if lacks_path else moved

    def _web(self, address: str) -> str:
        try:
            url = resolve_url(address) if address.startswith(DEMO_TARGET) else web_address(address)
        except BadInput:
            url = ""
        if not url.lower().startswith(("http://", "https://")):
            raise BadInput(f"A walkthrough opens only http and https, not “{address}”. For a local page, pass --url.")
        return url

    def resolve(self, address: str) -> str:
        try:
            url = self._web(address if address.startswith(DEMO_TARGET) else urljoin(self.start, address))
        except ValueError:
            raise BadInput(f"“{address}” is not a valid address.") from None
        if self._written_url and origin_of(url) == origin_of(self._written_url):
            return origin_of(self.start) + url.removeprefix(origin_of(url))
        return url


def origin_of(url: str) -> str:
    return "{}://{}".format(*urlsplit(url)[:2])
