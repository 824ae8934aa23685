"""A tab's picture: its size, zoom and colour scheme, and the stream of its frames."""

from collections.abc import Callable
from typing import NamedTuple

from webmcp_inspector.browser.cdp import CommandError, Params, Session

_FULL = {"quality": 85}
_SMALL = {"quality": 65, "maxWidth": 900, "maxHeight": 900}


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
    """Follows one session at a time. A frame is a JPEG in base64."""

    def __init__(self, *, watched: bool) -> None:
        self.on_frame: list[Callable[[str], None]] = []
        self.latest = ""
        self.session: Session | None = None
        # Unless a person watches them, the frames serve only as small pictures.
        self._watched = watched
        self._refused = False

    def listen_to(self, session: Session) -> None:
        def arrived(params: Params) -> None:
            session.post("Page.screencastFrameAck", {"sessionId": params["sessionId"]})
            if session is self.session:
                self.latest = params["data"]
                for listener in self.on_frame:
                    listener(self.latest)

        def settled(_: Params) -> None:
            if session is self.session and self._refused:
                self._start(session)

        session.on(
            {"Page.screencastFrame": arrived, "Page.frameNavigated": settled, "Page.frameStoppedLoading": settled}
        )

    def follow(self, session: Session | None) -> None:
        if self.session:
            self.session.post("Page.stopScreencast")
        self.session, self.latest = session, ""
        if session:
            self._start(session)

    def _start(self, session: Session) -> None:
        def replied(reply: Params | CommandError) -> None:
            # Chromium refuses while a navigation is changing the tab's process.
            self._refused = isinstance(reply, CommandError)

        self._refused = False
        if self._watched:
            session.post("Page.bringToFront")
        session.post("Page.startScreencast", {"format": "jpeg", **(_FULL if self._watched else _SMALL)}, replied)
