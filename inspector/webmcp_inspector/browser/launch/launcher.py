"""Starting Chromium safely, or joining one that runs."""

import json
import os
import re
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from playwright.async_api import Browser, BrowserContext, BrowserType, Error as PlaywrightError, async_playwright

from webmcp_inspector.browser.launch.find import installed_browsers, resolve_browser
from webmcp_inspector.errors import BrowserError, NoBrowser
from webmcp_inspector.options import BrowserOptions
from webmcp_inspector.storage.files import cache_folder
from webmcp_inspector.storage.profiles import claim_profile
from webmcp_inspector_resources import CHECK_PAGE

KNOWN_GOOD_VERSION = 156
_SESSION_COOKIE_SECONDS = 30 * 24 * 3600
# Chromium reads only the last --enable-features, so ours must repeat Playwright's two.
_FEATURES = ("WebMCP", "CDPScreenshotNewSurface", "SkipListAccountsWithoutGaiaCookies")
_ENABLE = "--enable-features="
_QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-pings")
_SANDBOX_FAILURE = re.compile("sandboxing failed|no usable sandbox|suid sandbox|new namespace", re.IGNORECASE)
SANDBOX_FIX = (
    "On Debian, install the package chromium-sandbox. On Ubuntu 23.10 or newer, use a browser from a package, "
    "which has an AppArmor profile. In a container, allow user namespaces. To run without this protection, "
    "on pages that you trust, pass --browser-arg=--no-sandbox."
)


class LaunchedBrowser(NamedTuple):
    """A browser with the context to use. `executable` is None unless we started it here."""

    browser: Browser
    context: BrowserContext
    executable: str | None


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def browser_flags(options: BrowserOptions) -> list[str]:
    features = [*_FEATURES, *(arg.removeprefix(_ENABLE) for arg in options.args if arg.startswith(_ENABLE))]
    flags = [*_QUIET, _ENABLE + ",".join(features)]
    if options.scale != 1 and not options.headed:
        flags.append(f"--force-device-scale-factor={options.scale:g}")
    return flags + [arg for arg in options.args if not arg.startswith(_ENABLE)]


@asynccontextmanager
async def launch(options: BrowserOptions) -> AsyncIterator[LaunchedBrowser]:
    async with AsyncExitStack() as stack:
        # Node, which runs Playwright's driver, then keeps its compiled code and starts a fifth sooner.
        os.environ.setdefault("NODE_COMPILE_CACHE", str(cache_folder() / "node"))
        # Its helper threads then match the cores; the usual four crowd out the browser on a small machine.
        os.environ.setdefault("NODE_OPTIONS", "--v8-pool-size=0")
        chromium = (await stack.enter_async_context(async_playwright())).chromium
        if options.attach:
            # Stopping the driver only disconnects, so nothing of the user's is closed.
            yield await _attach(chromium, options.attach)
            return
        if options.connect:
            yield (remote := await _connect(chromium, options.connect, options))
            await _close(remote.context)
            return
        folder = stack.enter_context(claim_profile(options.profile)) if options.profile else None
        launched = await _first_with_webmcp(chromium, options, folder)
        stack.push_async_callback(_close, launched.context)
        if folder:
            await stack.enter_async_context(_keeping_session_cookies(launched.context))
        yield launched


@asynccontextmanager
async def _keeping_session_cookies(context: BrowserContext) -> AsyncIterator[None]:
    """Give session cookies an expiry on leaving. Chromium would drop them, and many logins are such a cookie."""
    try:
        yield
    finally:
        with suppress(Exception):  # When its driver has died, Playwright raises a bare Exception.
            expires = time.time() + _SESSION_COOKIE_SECONDS
            lasting: list[Any] = [{**c, "expires": expires} for c in await context.cookies() if c["expires"] < 0]
            await context.add_cookies(lasting)


async def _attach(chromium: BrowserType, url: str) -> LaunchedBrowser:
    address = url if "://" in url else f"http://{url}"
    try:
        browser = await chromium.connect_over_cdp(address, no_defaults=True, timeout=15_000)
    except PlaywrightError as error:
        raise BrowserError(
            f"Could not attach to {url}: {_first_line(error)}\nStart the browser with --remote-debugging-port=9222 "
            "--user-data-dir=FOLDER --enable-features=WebMCP, and pass --attach http://127.0.0.1:9222."
        ) from None
    return LaunchedBrowser(browser, browser.contexts[0], None)


async def _connect(chromium: BrowserType, url: str, options: BrowserOptions) -> LaunchedBrowser:
    launch_options: dict[str, Any] = {"args": browser_flags(options), "executablePath": options.executable}
    launch_options["chromiumSandbox"] = not is_root()
    header = json.dumps({key: value for key, value in launch_options.items() if value is not None})
    try:
        browser = await chromium.connect(
            url, headers={"x-playwright-launch-options": header}, expose_network=options.expose, timeout=60_000
        )
        return LaunchedBrowser(browser, await browser.new_context(no_viewport=True), None)
    except PlaywrightError as error:
        raise BrowserError(
            f"Could not connect to {url}: {_first_line(error)}\nIt must be a Playwright server of this inspector's "
            "version that lets a client choose the browser's flags: playwright run-server --unsafe."
        ) from None


async def _first_with_webmcp(chromium: BrowserType, options: BrowserOptions, folder: Path | None) -> LaunchedBrowser:
    if options.executable:
        return await _start(chromium, resolve_browser(options.executable), options, folder)
    candidates = installed_browsers()
    if Path(chromium.executable_path).is_file():
        candidates.append(chromium.executable_path)
    too_old: list[str] = []
    failures: list[BrowserError] = []
    for executable in candidates:
        try:
            launched = await _start(chromium, executable, options, folder)
        except BrowserError as error:
            failures.append(error)
            continue
        if await _has_webmcp(launched):
            return launched
        too_old.append(f"{executable} is version {launched.browser.version}, which has no WebMCP. ")
        await _close(launched.context)
    if failures:
        raise failures[0]
    raise NoBrowser(
        f"{''.join(too_old) or 'No Chromium, Chrome or Edge was found. '}Install version {KNOWN_GOOD_VERSION} or "
        "newer, name one with --browser PATH, or download one with: webmcp-inspector doctor --download"
    )


async def _start(
    chromium: BrowserType, executable: str, options: BrowserOptions, folder: Path | None
) -> LaunchedBrowser:
    try:
        context = await chromium.launch_persistent_context(
            folder or "",  # An empty name makes a temporary profile, which Playwright removes.
            executable_path=executable,
            args=browser_flags(options),
            ignore_default_args=["--hide-scrollbars"],
            headless=not options.headed,
            chromium_sandbox=not is_root(),
            no_viewport=True,
            color_scheme="null",
            handle_sigint=False,
            timeout=60_000,
        )
    except PlaywrightError as error:
        raise BrowserError(_explain(executable, error)) from None
    assert context.browser
    return LaunchedBrowser(context.browser, context, executable)


def _explain(executable: str, error: PlaywrightError) -> str:
    if _SANDBOX_FAILURE.search(error.message):
        return f"{executable} could not start with its sandbox, which shields this machine from pages. {SANDBOX_FIX}"
    if re.search("Missing X server|XServer", error.message):
        return "--headed needs a screen, and there is none. Leave it out, or set DISPLAY."
    stderr = re.findall(r"\[err\] (.+)", error.message)
    advice = "Check that it runs from a terminal, or choose another with --browser PATH."
    return f"{executable} did not start as a browser: {stderr[-1] if stderr else _first_line(error)}\n{advice}"


async def _has_webmcp(launched: LaunchedBrowser) -> bool:
    if int(launched.browser.version.partition(".")[0]) >= KNOWN_GOOD_VERSION:
        return True
    async with await launched.context.new_page() as page:
        try:
            await page.goto(CHECK_PAGE.as_uri())
            await (await launched.context.new_cdp_session(page)).send("WebMCP.enable")
            return bool(await page.evaluate("Boolean(document.modelContext?.getTools)"))
        except PlaywrightError:
            return False


async def _close(context: BrowserContext) -> None:
    with suppress(Exception):  # When its driver has died, Playwright raises a bare Exception.
        await context.close()


def _first_line(error: PlaywrightError) -> str:
    return error.message.partition("\n")[0].partition(": ")[2]
