"""How a tab is shown: its size, zoom and colour scheme, and the stream of its frames."""

from collections.abc import Callable
from typing import NamedTuple

from webmcp_inspector.browser.cdp import CdpSession, Params
from webmcp_inspector.errors import CommandError

_FULL = {"quality": 85}
_SMALL = {"quality": 65, "maxWidth": 900, "maxHeight": 900}


class View(NamedTuple):
    """How a tab is shown. `width` and `height` are in CSS pixels, each of which covers `scale` window pixels."""

    width: int
    height: int
    scale: float = 1.0
    mobile: bool = False
    dark: bool = False


def apply_view(cdp: CdpSession, view: View) -> None:
    shown = {"width": round(view.width * view.scale), "height": round(view.height * view.scale)}
    metrics = {"width": view.width, "height": view.height, "scale": view.scale, "mobile": view.mobile}
    cdp.post("Emulation.setDeviceMetricsOverride", {**metrics, "deviceScaleFactor": 0, "dontSetVisibleSize": True})
    cdp.post("Emulation.setVisibleSize", shown)
    scheme = {"name": "prefers-color-scheme", "value": "dark" if view.dark else "light"}
    cdp.post("Emulation.setEmulatedMedia", {"features": [scheme]})


class Screencast:
    """Streams the frames of one tab at a time. A frame is a JPEG in base64."""

    def __init__(self, *, watched: bool) -> None:
        self.on_frame: list[Callable[[str], None]] = []
        self.latest = ""
        self.cdp: CdpSession | None = None
        # Unless a person watches them, the frames serve only as small screenshots.
        self._watched = watched
        self._refused = False

    def listen_to(self, cdp: CdpSession) -> None:
        def arrived(params: Params) -> None:
            cdp.post("Page.screencastFrameAck", {"sessionId": params["sessionId"]})
            if cdp is self.cdp:
                self.latest = params["data"]
                for listener in self.on_frame:
                    listener(self.latest)

        def settled(_: Params) -> None:
            if cdp is self.cdp and self._refused:
                self._start(cdp)

        cdp.on({"Page.screencastFrame": arrived, "Page.frameNavigated": settled, "Page.frameStoppedLoading": settled})

    def follow(self, cdp: CdpSession | None) -> None:
        if self.cdp:
            self.cdp.post("Page.stopScreencast")
        self.cdp, self.latest = cdp, ""
        if cdp:
            self._start(cdp)

    def _start(self, cdp: CdpSession) -> None:
        def replied(reply: Params | CommandError) -> None:
            # Chromium refuses while a navigation is changing the tab's process.
            self._refused = isinstance(reply, CommandError)

        self._refused = False
        if self._watched:
            cdp.post("Page.bringToFront")
        cdp.post("Page.startScreencast", {"format": "jpeg", **(_FULL if self._watched else _SMALL)}, replied)
