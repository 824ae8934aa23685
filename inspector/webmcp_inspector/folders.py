"""Where the inspector keeps its files. All of them are for the user's eyes alone."""

import os
import tempfile
from pathlib import Path

import platformdirs

APP = "webmcp-inspector"
HOME_VARIABLE = "WEBMCP_INSPECTOR_HOME"


def config_folder() -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or platformdirs.user_config_dir(APP, appauthor=False))


def data_folder() -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or platformdirs.user_data_dir(APP, appauthor=False))


def make_private(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def write_private(path: Path, text: str) -> None:
    """Replace the file in one step, so that a crash or a full disk leaves the old one whole."""
    descriptor, temporary = tempfile.mkstemp(dir=make_private(path.parent), prefix=path.name)
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
        Path(temporary).replace(path)
    finally:
        Path(temporary).unlink(missing_ok=True)
