"""Clicking, typing and reading in pages, as a person would, through Playwright's locators."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Protocol

from playwright.async_api import Error as PlaywrightError, Frame, Locator, Page

from webmcp_inspector.browser.chromium import Chromium
from webmcp_inspector.errors import CommandError, PageCheckFailed
from webmcp_inspector.model import State

# Playwright can wait within one frame, but not for something in whichever frame or tab it may appear.
_POLL_S = 0.02


class ElementQuery(Protocol):
    """What identifies an element: a walkthrough's `Locator`."""

    role: str | None
    name: str | None
    text: str | None
    css: str | None
    nth: int | None
    frame: str | None


class PageActions:
    """Acts in one family of tabs, and in no other tab of the browser. All its actions share one deadline."""

    def __init__(self, browser: Chromium, state: State, tab: str | None, family: str | None, timeout: float) -> None:
        self._browser, self._state, self._tab, self._family = browser, state, tab, family
        self._deadline = asyncio.get_running_loop().time() + timeout

    @property
    def _left_ms(self) -> float:
        return max(1.0, (self._deadline - asyncio.get_running_loop().time()) * 1000)

    async def _until(self, poll: Callable[[], Awaitable[Any]]) -> Any:
        with suppress(TimeoutError):
            async with asyncio.timeout_at(self._deadline):
                while not (found := await poll()):
                    await asyncio.sleep(_POLL_S)
                return found
        return None

    def _tab_ids(self) -> list[str]:
        """Return the ids of the family's tabs, newest first."""
        return [tab.id for tab in reversed(self._state.tabs.values()) if tab.family == self._family]

    async def _search_order(self, part: str | None) -> list[list[Frame]]:
        """Return groups of frames: each tab's top frame, then all iframes. For a named frame, iframes come first."""
        by_tab = await self._browser.playwright_pages()
        pages = [by_tab[tab] for tab in self._tab_ids() if tab in by_tab]
        tops = [[page.main_frame] for page in pages if (part or "") in page.url]
        inner = [frame for page in pages for frame in page.frames if frame.parent_frame and (part or "") in frame.url]
        return [*tops, inner] if part is None else [inner, *tops]

    async def _find(self, wanted: ElementQuery) -> Locator:
        several = 0

        async def poll() -> Locator | None:
            nonlocal several
            # Names that differ only in case, spacing or an icon are taken only when none is exact.
            for exact in (True, False) if wanted.name else (True,):
                for frames in await self._search_order(wanted.frame):
                    locators = (_locator(frame, wanted, exact).filter(visible=True) for frame in frames)
                    found = [each.nth(index) for each in locators for index in range(await _count(each))]
                    if len(found) > 1 and not wanted.nth:
                        several = len(found)
                        return None
                    if len(found) >= (wanted.nth or 1):
                        return found[(wanted.nth or 1) - 1]
            return None

        element: Locator | None = await self._until(poll)
        if element is None and not several and any(map(self._browser.has_crashed, self._tab_ids())):
            raise PageCheckFailed(f"Found no {wanted}. No step can act in a tab that has crashed: run from the start.")
        if element is None:
            ambiguous = f"{several} elements match {wanted}. Choose one with nth."
            raise PageCheckFailed(ambiguous if several else f"The page shows no {wanted}.")
        return element

    async def _current_page(self) -> Page | None:
        return (await self._browser.playwright_pages()).get(self._tab or "")

    async def act(self, wanted: ElementQuery | None, action: str, value: Any = None) -> None:
        try:
            if wanted is None:
                if (page := await self._until(self._current_page)) is None:
                    raise PageCheckFailed(f"There is no page in which to press {value}.")
                await page.keyboard.press(value)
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
            if "has been closed" not in error.message or not self._tab_ids() or self._state.browser_gone:
                lines = [line.strip(" -") for line in error.message.splitlines()]
                cause = next((line for line in reversed(lines) if re.search("not |intercepts", line)), lines[0])
                raise PageCheckFailed(f"Could not {action} {wanted or value}: {cause}") from None

    async def unmet_texts(self, present: list[str], absent: list[str]) -> tuple[list[str], str]:
        """Wait until the page's text is as wanted. Return the texts that are still wrong, and the page's text."""
        unmet, text = [*present, *absent], ""

        async def poll() -> bool:
            nonlocal unmet, text
            with suppress(CommandError):
                documents = self._state.documents_in_order(self._family)
                frames = [each.frame for each in documents if self._browser.has_page_script(each.frame)]
                texts = [await self._browser.call_page_script(frame, "visibleText", False) for frame in frames]
                text = " ".join(" ".join(texts).split())
                unmet = [each for each in present if " ".join(each.split()) not in text]
                unmet += [each for each in absent if " ".join(each.split()) in text]
                unmet = unmet if frames else [*present, *absent]
            return not unmet

        await self._until(poll)
        return unmet, text


async def _count(locator: Locator) -> int:
    try:
        return await locator.count()
    except PlaywrightError as error:
        if "selector" in error.message.partition("\n")[0]:
            raise
        return 0  # Its frame is navigating or gone.


def _locator(frame: Frame, wanted: ElementQuery, exact: bool) -> Locator:
    if wanted.text:
        return frame.get_by_text(wanted.text, exact=True)
    if wanted.css:
        # Playwright would read >> as the start of another kind of selector.
        return frame.locator(f"css=:is({wanted.css.replace('>>', '> >')})")
    role: Any = re.sub("[^a-z-]", "", (wanted.role or "").lower())
    if exact:
        return frame.get_by_role(role, name=wanted.name, exact=True)
    letters = r"\s*".join(re.escape(letter) for letter in wanted.name or "" if not letter.isspace())
    name = re.compile(f"^{_ICON}{letters}{_ICON}$", re.IGNORECASE)
    # Playwright's names include text that CSS generates, as on a form that awaits review. Recorded names do not.
    return frame.get_by_role(role, name=name).or_(frame.get_by_role(role).filter(has_text=name))


_ICON = r"[\s*:\u2190-\u2bff\ud800-\uf8ff\ufe0f]*"
