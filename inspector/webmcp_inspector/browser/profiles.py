"""Named profiles, in which logins last."""

import re
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from playwright.async_api import BrowserContext

from webmcp_inspector.errors import BadInput, BrowserError
from webmcp_inspector.folders import data_folder, make_private

_SESSION_COOKIE_SECONDS = 30 * 24 * 3600


def profile_names() -> list[str]:
    return sorted(folder.name for folder in (data_folder() / "profiles").glob("*/"))


def check_profile_name(name: str) -> None:
    # A name, never a path: so the user's everyday profile cannot be given.
    if not re.fullmatch(r"\w[\w -]{0,63}", name):
        raise BadInput(f"“{name}” cannot name a profile. Use letters, digits, spaces, - and _, not a path.")


@contextmanager
def claim_profile(name: str) -> Iterator[Path]:
    check_profile_name(name)
    folder = make_private(make_private(data_folder() / "profiles") / name)
    lock = FileLock(folder / "inspector.lock", mode=0o600)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise BrowserError(
            f"The profile “{name}” is in use by another inspector. Close that one, or choose another profile."
        ) from None
    try:
        yield folder
    finally:
        lock.release()


@asynccontextmanager
async def keeping_session_cookies(context: BrowserContext) -> AsyncIterator[None]:
    """Chromium drops cookies without an expiry when it closes, and many logins are just such a cookie."""
    try:
        yield
    finally:
        with suppress(Exception):  # With a dead driver it is a bare one.
            expires = time.time() + _SESSION_COOKIE_SECONDS
            lasting: list[Any] = [{**c, "expires": expires} for c in await context.cookies() if c["expires"] < 0]
            await context.add_cookies(lasting)
