"""The file of unexpected exceptions, for the window and the command line."""

import platform
import traceback
from contextlib import suppress
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from webmcp_inspector.folders import APP, data_folder, write_private

_MAX_CHARACTERS = 200_000


def log_path() -> Path:
    return data_folder() / "errors.log"


def log_error(error: BaseException) -> str:
    """Returns what it logged."""
    heading = f"{datetime.now():%Y-%m-%d %H:%M:%S} {APP} {version(APP)}, Python {platform.python_version()}"
    details = f"{heading}, {platform.system()}\n{''.join(traceback.format_exception(error))}"
    details = details.encode(errors="replace").decode()
    with suppress(OSError):
        earlier = log_path().read_text(encoding="utf-8", errors="replace") if log_path().exists() else ""
        write_private(log_path(), f"{earlier}{details}\n"[-_MAX_CHARACTERS:])
    return details
