"""Errors whose message is meant for the person, with the exit status that each stands for."""


class InspectorError(Exception):
    """Names the cause and, where there is one, the fix."""

    exit_status = 3


class PageFellShort(InspectorError):
    exit_status = 1


class BadInput(InspectorError):
    exit_status = 2


class BrowserError(InspectorError):
    """The browser cannot start, or is gone."""


class NoBrowser(BrowserError):
    """Nothing installed has WebMCP; downloading Playwright's build would mend that."""


class PageUnreachable(InspectorError):
    pass
