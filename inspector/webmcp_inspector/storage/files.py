"""Where the inspector keeps its files, and writing them so that only the user can read them."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import platformdirs

from webmcp_inspector.errors import BadInput

APP = "webmcp-inspector"
HOME_VARIABLE = "WEBMCP_INSPECTOR_HOME"


def config_folder() -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or platformdirs.user_config_dir(APP, appauthor=False))


def data_folder() -> Path:
    return Path(os.environ.get(HOME_VARIABLE) or platformdirs.user_data_dir(APP, appauthor=False))


def cache_folder() -> Path:
    return platformdirs.user_cache_path(APP, appauthor=False)


def make_private_folder(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Replace the file in one step, so that a crash or a full disk leaves the old one whole."""
    path = path.resolve()
    if path.exists() and not path.is_file():
        raise OSError(errno.EINVAL, "It is not a regular file")
    descriptor, temporary = tempfile.mkstemp(dir=make_private_folder(path.parent), prefix=f".{path.name[:100]}")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
        Path(temporary).replace(path)
    finally:
        Path(temporary).unlink(missing_ok=True)


def write_private(path: Path, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text.encode(errors="backslashreplace"))


def write_output_file(path: Path, text: str) -> None:
    """Write a file that the person named. Raises BadInput if that fails."""
    try:
        write_private(path, text)
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.") from None


def read_user_file(path: Path, limit: int) -> str:
    """Read a text file that a person wrote. Raises BadInput if that fails."""
    try:
        if path.stat().st_size > limit:
            raise BadInput(f"{path} is larger than the limit of {limit // 10**6} MB.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
