"""The choices that front ends pass down to the browser."""

from dataclasses import dataclass
from typing import Literal

HistoryMove = Literal["back", "forward", "reload"]


@dataclass(frozen=True)
class BrowserOptions:
    """Which browser to use, and how."""

    executable: str | None = None
    args: tuple[str, ...] = ()
    profile: str | None = None
    headed: bool = False
    attach: str | None = None
    probe: bool = True
    # Device pixels per CSS pixel. Only a launch flag makes screencast frames sharp.
    scale: float = 1.0
    # True if the inspector's window is open.
    windowed: bool = False
    # True to take screenshots of the page before and after calls.
    screenshots: bool = False
    # A Playwright server that starts the browser.
    connect: str | None = None
    # The one host and port of this machine that such a browser may reach.
    expose: str | None = None

    @property
    def embedded(self) -> bool:
        """True if the page has no window of its own."""
        return not (self.headed or self.attach)
