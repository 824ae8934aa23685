"""The captures that the window writes by itself, their cap, and finding one that a crash left."""

import errno
import os
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from webmcp_inspector.storage.files import data_folder, make_private_folder

MAX_BYTES = 500_000_000
_PRUNE_EVERY = 5_000_000


def captures_folder() -> Path:
    return data_folder() / "captures"


class AutomaticCapture:
    """The file of an automatic capture. Its lock file exists until it is closed, so an unheld one marks a crash."""

    def __init__(self) -> None:
        name = f"automatic-{datetime.now():%Y%m%d-%H%M%S-%f}-{os.getpid()}.jsonl"
        self.path = make_private_folder(captures_folder()) / name
        self._lock = _lock_of(self.path)
        self._lock.acquire(blocking=False)
        self._pruned_at = -_PRUNE_EVERY

    def enforce_size_cap(self, size: int) -> None:
        if size > MAX_BYTES:
            raise OSError(errno.EFBIG, f"automatic captures are capped at {MAX_BYTES // 10**6} MB")
        if size - self._pruned_at >= _PRUNE_EVERY:
            self._pruned_at = size
            _prune(MAX_BYTES - _PRUNE_EVERY)

    def close(self) -> None:
        self._lock.release()
        remove_crash_marker(self.path)


def abandoned_captures() -> list[Path]:
    """Return the captures that a crash left behind, newest first."""
    return [path for path in reversed(_automatic()) if _marker(path).exists() and not _in_use(path)]


def remove_crash_marker(path: Path) -> None:
    with suppress(OSError):
        _marker(path).unlink()


def _automatic() -> list[Path]:
    return sorted(captures_folder().glob(f"automatic-{'[0-9]' * 8}-*-*-*[0-9].jsonl"))


def _prune(allowed: int) -> None:
    total = 0
    for path in reversed(_automatic()):
        with suppress(OSError):
            total += path.stat().st_size
            if total > allowed and not _in_use(path):
                path.unlink()
                remove_crash_marker(path)


def _marker(path: Path) -> Path:
    return path.with_suffix(".lock")


def _lock_of(path: Path) -> FileLock:
    return FileLock(_marker(path), mode=0o600)


def _in_use(path: Path) -> bool:
    if not _marker(path).exists():
        return False
    try:
        with _lock_of(path).acquire(blocking=False):
            pass
    except Timeout:
        return True
    _marker(path).touch(0o600)  # Releasing a lock may remove its file.
    return False
