"""The arguments and options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from webmcp_inspector.errors import BadInput
from webmcp_inspector.options import BrowserOptions
from webmcp_inspector.storage.settings import SETTINGS
from webmcp_inspector_ui.cli import terminal

DialogAnswer = Literal["accept", "dismiss"]
Target = Annotated[str, typer.Argument(help="A URL, an HTML file or a folder.", show_default=False)]
Recorded = Annotated[
    str, typer.Argument(help="A URL, an HTML file, a folder, a capture or a saved list --json.", show_default=False)
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Dialog = Annotated[DialogAnswer, typer.Option(help="How to answer alert, confirm, prompt and beforeunload.")]


def _option(*names: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, rich_help_panel="Browser", show_default=False)


@dataclass
class BrowserFlags:
    """The command-line options that choose and configure the browser."""

    browser: Annotated[str | None, _option(help="Chromium, Chrome or Edge.", metavar="PATH")] = None
    browser_arg: Annotated[list[str] | None, _option(help="A flag for the browser; repeatable.", metavar="ARG")] = None
    profile: Annotated[str | None, _option(help="Keep logins under this name.", metavar="NAME")] = None
    headed: Annotated[bool, _option("--headed", help="Show a real browser window.")] = False
    attach: Annotated[str | None, _option(help="Join a running browser.", metavar="CDP_URL")] = None
    no_probe: Annotated[bool, _option("--no-probe", help="Put no script into the page's own world.")] = False
    save: Annotated[Path | None, _option(help="Write a capture as things happen.", metavar="CAPTURE")] = None

    def options(self) -> BrowserOptions:
        if self.attach and (self.browser or self.browser_arg or self.profile or self.headed):
            raise BadInput("--attach starts no browser: leave out --browser, --browser-arg, --profile and --headed.")
        settings, unreadable = SETTINGS.load()
        if unreadable:
            terminal.note(unreadable)
        return BrowserOptions(
            executable=self.browser or settings.browser,
            args=tuple(self.browser_arg or ()),
            profile=self.profile,
            headed=self.headed,
            attach=self.attach,
            probe=settings.probe and not self.no_probe,
            screenshots=self.save is not None,
        )


def as_command(command: Callable[..., int]) -> Callable[..., None]:
    """Replace a `flags` parameter by the browser's options, and exit with what the command returns."""
    own = dict(inspect.signature(command).parameters)
    shared = dict(inspect.signature(BrowserFlags).parameters) if own.pop("flags", None) else {}

    @functools.wraps(command)
    def wrapper(**values: Any) -> None:
        flags = {"flags": BrowserFlags(**{name: values.pop(name) for name in shared})} if shared else {}
        raise typer.Exit(command(**flags, **values))

    parameters = [*own.values(), *shared.values()]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper
