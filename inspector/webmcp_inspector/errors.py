"""Errors whose message is meant for the person, each with its exit status."""

import difflib
from collections.abc import Iterable


class InspectorError(Exception):
    """An expected failure. Its message names the cause and, where there is one, the fix."""

    exit_status = 3


class PageCheckFailed(InspectorError):
    """The page did not do what was expected of it."""

    exit_status = 1


class BadInput(InspectorError):
    """An argument, a file or a typed value cannot be used."""

    exit_status = 2


class CallDeclined(InspectorError):
    """A stage of the call pipeline stopped a call before it was sent."""

    exit_status = 1


class BrowserError(InspectorError):
    """The browser cannot start, or is gone."""


class NoBrowser(BrowserError):
    """No installed browser has WebMCP. Downloading Playwright's build would fix that."""


class CommandError(BrowserError):
    """The browser refused a protocol command."""


class TargetGone(CommandError):
    """The tab or frame that a command was meant for has closed or crashed."""

    def __init__(self) -> None:
        super().__init__("The page is gone.")


class PageUnreachable(InspectorError):
    """The address did not load."""


def did_you_mean(word: object, choices: Iterable[str]) -> str:
    """Return a sentence that suggests the closest choice, with a leading space, or "" if none is close."""
    close = difflib.get_close_matches(str(word)[:200], list(choices), n=1)
    return f" Did you mean {close[0]}?" if close else ""
