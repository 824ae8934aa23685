"""A tab's picture: its size, zoom and colour scheme, and the stream of its frames."""

from collections.abc import Callable
from typing import NamedTuple

from webmcp_inspector.browser.cdp import Params, Session

_QUALITY = 85


class View(NamedTuple):
    """`width` and `height` are in CSS pixels, each of which covers `scale` pixels of the window."""

    width: int
    height: int
    scale: float = 1.0
    mobile: bool = False
    dark: bool = False


def apply_view(session: Session, view: View) -> None:
    shown = {"width": round(view.width * view.scale), "height": round(view.height * view.scale)}
    metrics = {"width": view.width, "height": view.height, "scale": view.scale, "mobile": view.mobile}
    session.post("Emulation.setDeviceMetricsOverride", {**metrics, "deviceScaleFactor": 0, "dontSetVisibleSize": True})
    session.post("Emulation.setVisibleSize", shown)
    scheme = {"name": "prefers-color-scheme", "value": "dark" if view.dark else "light"}
    session.post("Emulation.setEmulatedMedia", {"features": [scheme]})


class Screencast:
    """Follows one session at a time. `on_frame` gets a JPEG in base64."""

    def __init__(self, on_frame: Callable[[str], None]) -> None:
        self._on_frame = on_frame
        self.session: Session | None = None

    def listen_to(self, session: Session) -> None:
        def arrived(params: Params) -> None:
            session.post("Page.screencastFrameAck", {"sessionId": params["sessionId"]})
            if session is self.session:
                self._on_frame(params["data"])

        session.on({"Page.screencastFrame": arrived})

    def follow(self, session: Session | None) -> None:
        if self.session:
            self.session.post("Page.stopScreencast")
        self.session = session
        if session:
            session.post("Page.bringToFront")
            session.post("Page.startScreencast", {"format": "jpeg", "quality": _QUALITY})
