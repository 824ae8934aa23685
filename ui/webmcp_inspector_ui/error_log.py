"""Logs the inspector's own unexpected exceptions, for the window and the command line."""

import logging
import platform
import traceback
from contextlib import closing, suppress
from importlib.metadata import version
from logging.handlers import RotatingFileHandler
from pathlib import Path

from webmcp_inspector.storage.files import APP, data_folder, make_private_folder

_MAX_BYTES = 200_000
_FORMAT = logging.Formatter("%(asctime)s %(message)s")

# The type and the line of each exception so far. If there are any, the process exits with status 3.
logged_errors: set[str] = set()


def log_path() -> Path:
    return data_folder() / "errors.log"


def log_error(error: BaseException) -> str | None:
    """Log the exception, and return the text. Return None for a repeat, as of an error in painting or in a burst."""
    if (origin := f"{type(error)} {traceback.extract_tb(error.__traceback__)[-1:]}") in logged_errors:
        return None
    logged_errors.add(origin)
    heading = f"{APP} {version(APP)}, Python {platform.python_version()}, {platform.system()}"
    record = logging.LogRecord(APP, logging.ERROR, "", 0, heading, None, (type(error), error, error.__traceback__))
    with suppress(OSError):
        make_private_folder(data_folder())
        with closing(RotatingFileHandler(log_path(), "a", _MAX_BYTES, 1, "utf-8", errors="replace")) as handler:
            handler.setFormatter(_FORMAT)
            handler.handle(record)
        log_path().chmod(0o600)
    return _FORMAT.format(record).encode(errors="replace").decode()
