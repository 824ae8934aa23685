"""Named profiles, in which logins last."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from webmcp_inspector.errors import BadInput, BrowserError
from webmcp_inspector.storage.files import data_folder, make_private_folder


def profile_names() -> list[str]:
    return sorted(folder.name for folder in (data_folder() / "profiles").glob("*/"))


def check_profile_name(name: str) -> None:
    # A name, never a path: so the user's everyday profile cannot be given.
    if not re.fullmatch(r"\w[\w -]{0,63}", name):
        raise BadInput(f"“{name}” cannot name a profile. Use letters, digits, spaces, - and _, not a path.")


@contextmanager
def claim_profile(name: str) -> Iterator[Path]:
    check_profile_name(name)
    folder = make_private_folder(make_private_folder(data_folder() / "profiles") / name)
    lock = FileLock(folder / "inspector.lock", mode=0o600)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise BrowserError(f"The profile “{name}” is in use by another inspector. Close that one first.") from None
    try:
        yield folder
    finally:
        lock.release()
