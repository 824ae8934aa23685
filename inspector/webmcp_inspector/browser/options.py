"""How to get a browser."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BrowserOptions:
    executable: str | None = None
    args: tuple[str, ...] = ()
    profile: str | None = None
    headed: bool = False
    attach: str | None = None
    probe: bool = True
    # Device pixels per CSS pixel. Only a launch flag makes screencast frames sharp.
    scale: float = 1.0
    # The inspector's window is open.
    windowed: bool = False
    # Of the page before and after calls.
    pictures: bool = False
    # A Playwright server that starts the browser.
    connect: str | None = None
    # The one host and port of this machine that such a browser may reach.
    expose: str | None = None

    @property
    def embedded(self) -> bool:
        """The page has no window of its own."""
        return not (self.headed or self.attach)
