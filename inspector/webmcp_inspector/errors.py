"""Errors whose message is meant for the person, with the exit status that each stands for."""

import difflib
from collections.abc import Iterable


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


def did_you_mean(word: object, choices: Iterable[str]) -> str:
    close = difflib.get_close_matches(str(word)[:200], list(choices), n=1)
    return f" Did you mean {close[0]}?" if close else ""
