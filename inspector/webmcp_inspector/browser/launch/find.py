"""Finding a browser on this machine."""

import os
import shutil
from pathlib import Path

from webmcp_inspector.errors import BrowserError

_COMMANDS = ["chromium", "chromium-browser", *(f"google-chrome{end}" for end in ("", "-stable", "-beta", "-unstable"))]
_COMMANDS += ["microsoft-edge", "microsoft-edge-beta", "microsoft-edge-dev"]
_MAC_APPS = ("Chromium", "Google Chrome", "Google Chrome Beta", "Google Chrome Canary", "Microsoft Edge")
_WINDOWS_APPS = [f"{folder}/Application/chrome.exe" for folder in ("Chromium", "Google/Chrome", "Google/Chrome SxS")]
_WINDOWS_APPS += ["Microsoft/Edge/Application/msedge.exe"]


def installed_browsers() -> list[str]:
    paths = [Path(found) for command in _COMMANDS if (found := shutil.which(command))]
    for folder in (Path("/Applications"), Path.home() / "Applications"):
        paths += [folder / f"{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS]
    for variable in ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"):
        if root := os.environ.get(variable):
            paths += [Path(root, app) for app in _WINDOWS_APPS]
    # Two names often lead to one program, but a launcher such as snap's must be started by its link.
    distinct = {path.resolve(): str(path) for path in reversed(paths) if path.is_file()}
    return list(reversed(distinct.values()))


def resolve_browser(choice: str) -> str:
    if found := shutil.which(os.path.expanduser(choice)):  # noqa: PTH111
        return found
    advice = "Give --browser, or the browser setting, the path of Chromium, Chrome or Edge; or leave it out."
    raise BrowserError(f"There is no program at {choice}. {advice}")
