"""Clicking, typing and reading in pages, as a person would, through Playwright's locators."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Protocol

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Frame, Locator

from webmcp_inspector.browser.cdp import CommandError
from webmcp_inspector.browser.chromium import Chromium
from webmcp_inspector.errors import PageFellShort
from webmcp_inspector.model.state import State

# Playwright can wait within one frame, but not for something in whichever frame or tab it may appear.
_LOOK_EVERY_S = 0.02


class Description(Protocol):
    role: str | None
    name: str | None
    text: str | None
    css: str | None
    nth: int | None
    frame: str | None


class Hands:
    def __init__(self, browser: Chromium, state: State, timeout: float) -> None:
        self._browser, self._state, self._context = browser, state, browser.context
        self._deadline = asyncio.get_running_loop().time() + timeout

    @property
    def _left_ms(self) -> float:
        return max(1.0, (self._deadline - asyncio.get_running_loop().time()) * 1000)

    async def _until(self, look: Callable[[], Awaitable[Any]]) -> Any:
        with suppress(TimeoutError):
            async with asyncio.timeout_at(self._deadline):
                while not (found := await look()):
                    await asyncio.sleep(_LOOK_EVERY_S)
                return found
        return None

    def _tiers(self, part: str | None) -> list[list[Frame]]:
        """In turn: each tab's top frame, newest first, then the iframes. For a named frame, iframes first."""
        pages = self._context.pages[::-1]
        tops = [[page.main_frame] for page in pages if (part or "") in page.url]
        inner = [frame for page in pages for frame in page.frames if frame.parent_frame and (part or "") in frame.url]
        return [*tops, inner] if part is None else [inner, *tops]

    async def _find(self, wanted: Description) -> Locator:
        several = 0

        async def look() -> Locator | None:
            nonlocal several
            # Names that differ only in case, spacing or an icon are taken only when none is exact.
            for exact in (True, False) if wanted.name else (True,):
                for frames in self._tiers(wanted.frame):
                    locators = (_locator(frame, wanted, exact).filter(visible=True) for frame in frames)
                    found = [each.nth(index) for each in locators for index in range(await _count(each))]
                    if len(found) > 1 and not wanted.nth:
                        several = len(found)
                        return None
                    if len(found) >= (wanted.nth or 1):
                        return found[(wanted.nth or 1) - 1]
            return None

        element: Locator | None = await self._until(look)
        if element is None and not several and any(tab.has_crashed for tab in self._state.tabs.values()):
            raise PageFellShort(f"Found no {wanted}. No step can act in a tab that has crashed: run from the start.")
        if element is None:
            raise PageFellShort(
                f"{several} elements are {wanted}. Say which with nth." if several else f"The page shows no {wanted}."
            )
        return element

    async def act(self, wanted: Description | None, action: str, value: Any = None) -> None:
        try:
            if wanted is None:
                await self._context.pages[-1].keyboard.press(value)
                return
            element = await self._find(wanted)
            if action == "click":
                await element.click(timeout=self._left_ms)
            elif action == "select":
                await element.select_option(label=value, timeout=self._left_ms)
            else:
                await (element.fill if action == "fill" else element.press)(value, timeout=self._left_ms)
        except PlaywrightError as error:
            # A popup's button may well close the popup.
            if "has been closed" not in error.message or not self._context.pages:
                lines = [line.strip(" -") for line in error.message.splitlines()]
                cause = next((line for line in reversed(lines) if re.search("not |intercepts", line)), lines[0])
                raise PageFellShort(f"Could not {action} {wanted or value}: {cause}") from None

    async def text_faults(self, present: list[str], absent: list[str]) -> tuple[list[str], str]:
        """Waits until there is none. Returns the texts that are wrongly missing or there, and the page's text."""
        faults, text = [*present, *absent], ""

        async def look() -> bool:
            nonlocal faults, text
            with suppress(CommandError):
                frames = [each.frame for each in self._state.documents_in_order() if self._browser.can_ask(each.frame)]
                text = " ".join(
                    " ".join([await self._browser.ask(frame, "visibleText", False) for frame in frames]).split()
                )
                faults = [each for each in present if " ".join(each.split()) not in text]
                faults += [each for each in absent if " ".join(each.split()) in text]
                faults = faults if frames else [*present, *absent]
            return not faults

        await self._until(look)
        return faults, text


async def _count(locator: Locator) -> int:
    try:
        return await locator.count()
    except PlaywrightError as error:
        if "selector" in error.message.partition("\n")[0]:
            raise
        return 0  # Its frame is navigating or gone.


def _locator(frame: Frame, wanted: Description, exact: bool) -> Locator:
    if wanted.text:
        return frame.get_by_text(wanted.text, exact=True)
    if wanted.css:
        # Playwright would read >> as the start of another kind of selector.
        return frame.locator(f"css=:is({wanted.css.replace('>>', '> >')})")
    role: Any = re.sub("[^a-z-]", "", (wanted.role or "").lower())
    if exact:
        return frame.get_by_role(role, name=wanted.name, exact=True)
    letters = r"\s*".join(re.escape(letter) for letter in wanted.name or "" if not letter.isspace())
    return frame.get_by_role(role, name=re.compile(f"^{_ICON}{letters}{_ICON}$", re.IGNORECASE))


_ICON = r"[\s*:\u2190-\u2bff\ud800-\uf8ff\ufe0f]*"
