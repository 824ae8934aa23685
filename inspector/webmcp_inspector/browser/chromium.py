"""One running browser: which of its targets we watch, and the commands that reach them."""

import asyncio
import json
import secrets
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from typing import Any
from weakref import WeakKeyDictionary

from playwright.async_api import BrowserContext, CDPSession, Error as PlaywrightError, Page

from webmcp_inspector.browser.cdp import Connection, Params
from webmcp_inspector.browser.embed.screencast import Screencast
from webmcp_inspector.browser.embed.screenshots import CallScreenshots
from webmcp_inspector.browser.launch.launcher import launch
from webmcp_inspector.browser.observe.activity import ActivityObserver
from webmcp_inspector.browser.observe.observer import Observer, ObserverContext
from webmcp_inspector.browser.observe.reports import OBSERVER_URL, PROBE_URL
from webmcp_inspector.errors import CommandError, TargetGone
from webmcp_inspector.model import Log, State, events as ev
from webmcp_inspector.options import BrowserOptions
from webmcp_inspector.tasks import WaitUntil, spawn
from webmcp_inspector_resources import page_script

_HEARTBEAT_S = 2


class Chromium:
    """A running browser. It attaches an `Observer` to each tab and iframe, and routes commands to them."""

    connection: Connection
    context: BrowserContext

    def __init__(self, options: BrowserOptions, log: Log, state: State, until: WaitUntil) -> None:
        self.options = options
        self.executable: str | None = None
        self.on_start: list[Callable[[], None]] = []
        # These are called for each new observer, before its target starts to run.
        self.on_observer: list[Callable[[Observer], None]] = []
        self._log = log
        self._state = state
        self._exit_stack = AsyncExitStack()
        self._gone = self._records_person_actions = False
        # On a remote server, the browser may have other people's contexts.
        self._context_id: str | None = None
        self._tabs: dict[str, asyncio.Task[Observer | None]] = {}
        self._observers: list[Observer] = []
        # The addresses of an attached browser's other tabs, by id.
        self._foreign_tabs: dict[str, str] = {}
        self._tab_ids: WeakKeyDictionary[Page, str] = WeakKeyDictionary()
        self._activity = ActivityObserver(log)
        self._is_on_screen = options.windowed and options.embedded
        self.screencast = Screencast(watched=self._is_on_screen)
        screenshots = options.screenshots and CallScreenshots(log, state, until, self.screencast, self.call_page_script)
        self.screenshots = screenshots or None
        channel = secrets.token_hex(16)
        self._probe = page_script("describe", "probe", "polyfills", channel=channel, url=PROBE_URL)
        observer = page_script("observer", "survey", "secrets", channel=channel, url=OBSERVER_URL)
        own_probe = self._probe if options.probe and options.attach else None
        world = f"inspector-{secrets.token_hex(4)}"
        self._shared = ObserverContext(log, state, world, observer, own_probe, options.embedded)

    async def start(self) -> None:
        browser, context, self.executable = await self._exit_stack.enter_async_context(launch(self.options))
        self.context = context
        browser.on("disconnected", lambda _: self._on_disconnected())
        # Without a listener Playwright dismisses every dialog unseen.
        context.on("dialog", lambda _: None)
        if self.options.probe and not self.options.attach:
            # Playwright reaches a new tab before its first script, which our own session cannot promise.
            await context.add_init_script(self._probe)
        if self.options.connect:
            self._context_id = (await self._target_info(await context.new_page()))["browserContextId"]
        self.connection = Connection(await browser.new_browser_cdp_session())
        self.connection.on("Target.targetCreated", self._target_created)
        self.connection.on("Target.targetInfoChanged", self._target_changed)
        self.connection.on("Target.targetDestroyed", self._target_destroyed)
        for prepare in self.on_start:
            prepare()
        self._log.append(ev.BrowserStarted(self._log.now(), f"Chromium {browser.version}", self.options.probe))
        await self.connection.send("Target.setDiscoverTargets", {"discover": True, "filter": [{"type": "page"}]})
        await asyncio.gather(*self._tabs.values())
        self._exit_stack.callback(spawn(self._watch_driver()).cancel)

    async def _watch_driver(self) -> None:
        """Poll for the death of Playwright's driver, which shows only as a failed command."""
        with suppress(CommandError):
            while True:
                await asyncio.sleep(_HEARTBEAT_S)
                await self.connection.send("Browser.getVersion")
        self._on_disconnected()

    async def close(self) -> None:
        was_gone, self._gone = self._gone, True
        if self.screenshots:
            self.screenshots.stop()
        await self._exit_stack.aclose()
        if not was_gone and hasattr(self, "connection"):
            self.connection.close_all()

    def _on_disconnected(self) -> None:
        if not self._gone:
            self._gone = True
            self._log.append(ev.BrowserGone(self._log.now()))
            self.connection.close_all()

    # Targets

    async def new_tab(self) -> str:
        target: str = (await self.connection.send("Target.createTarget", {"url": "about:blank"}))["targetId"]
        await self._watch_tab(target, None)
        return target

    async def join_tab_at(self, url: str) -> str | None:
        """In an attached browser, watch the user's tab that is already at this address."""
        for target, address in self._foreign_tabs.items():
            if address.rstrip("/") == url.rstrip("/") and target not in self._tabs:
                return target if await self._watch_tab(target, None) else None
        return None

    async def wait_for_new_tabs(self) -> None:
        """Wait until each tab that has been opened so far is observed."""
        await self.connection.send("Browser.getVersion")  # Its reply follows the events of those tabs.
        if attaching := [task for task in self._tabs.values() if not task.done()]:
            await asyncio.wait(attaching)

    def has_crashed(self, tab: str) -> bool:
        """True if the tab or one of its iframes has ever crashed."""
        return tab in self._shared.crashed_tabs

    async def playwright_pages(self) -> dict[str, Page]:
        """Return Playwright's pages by tab id. In an attached browser these include the person's other tabs."""
        for page in self.context.pages:
            if page not in self._tab_ids:
                with suppress(PlaywrightError):  # It has closed or crashed meanwhile.
                    self._tab_ids[page] = (await self._target_info(page))["targetId"]
        return {self._tab_ids[page]: page for page in self.context.pages if page in self._tab_ids}

    async def _target_info(self, page: Page) -> Params:
        cdp = await self.context.new_cdp_session(page)
        info: Params = (await cdp.send("Target.getTargetInfo"))["targetInfo"]
        # Detaching waits for the page, which a dialog may block.
        spawn(_detach(cdp))
        return info

    def _target_created(self, params: Params) -> None:
        info = params["targetInfo"]
        if info.get("subtype") or self._context_id not in (None, info.get("browserContextId")):
            return  # This is a prerendered page, or someone else's.
        # Of the user's own browser we watch only the chosen tab and what it opens.
        if self.options.attach and info.get("openerId") not in self._tabs:
            self._foreign_tabs[info["targetId"]] = info["url"]
        else:
            self._watch_tab(info["targetId"], info.get("openerId"))

    def _target_changed(self, params: Params) -> None:
        info = params["targetInfo"]
        if info["targetId"] in self._foreign_tabs:
            self._foreign_tabs[info["targetId"]] = info["url"]
        tab = self._state.tabs.get(info["targetId"])
        if tab and tab.title != info["title"]:
            self._log.append(ev.TabRetitled(self._log.now(), tab.id, info["title"]))

    def _target_destroyed(self, params: Params) -> None:
        self._foreign_tabs.pop(params["targetId"], None)
        if self._tabs.pop(params["targetId"], None) and not self._gone:
            self._log.append(ev.TabClosed(self._log.now(), params["targetId"]))

    def _watch_tab(self, target: str, opener: str | None) -> asyncio.Task[Observer | None]:
        if target not in self._tabs:
            self._tabs[target] = spawn(self._open_tab(target, opener))
        return self._tabs[target]

    async def _open_tab(self, target: str, opener: str | None) -> Observer | None:
        observer = await self._observe(target, target)
        if observer is None or target not in self._tabs:
            return None
        self._log.append(ev.TabOpened(self._log.now(), target, opener))
        self._start_observer(observer, running=True)
        with suppress(CommandError):
            await observer.cdp.catch_up()  # The tab's existing frames and tools are known after this.
        return observer

    async def _open_iframe(self, parent: Observer, params: Params) -> None:
        if observer := await self._observe(params["targetInfo"]["targetId"], parent.tab):
            self._start_observer(observer, running=not params["waitingForDebugger"])
            await asyncio.sleep(0)  # This lets those commands be sent before the iframe is released.
        release = json.dumps({"id": 1, "method": "Runtime.runIfWaitingForDebugger"})
        parent.cdp.post("Target.sendMessageToTarget", {"sessionId": params["sessionId"], "message": release})

    async def _observe(self, target: str, tab: str) -> Observer | None:
        try:
            return Observer(await self.connection.attach(target), self._shared, tab)
        except CommandError:
            return None  # The target has already closed.

    def _start_observer(self, observer: Observer, *, running: bool) -> None:
        def on_iframe(params: Params) -> None:
            if not any(other.cdp.target == params["targetInfo"]["targetId"] for other in self.observers()):
                spawn(self._open_iframe(observer, params))

        self._observers = [*self.observers(), observer]
        observer.cdp.on({"Target.attachedToTarget": on_iframe})
        self._activity.watch(observer.cdp)
        observer.start(running=running)
        for prepare in self.on_observer:
            prepare(observer)
        if observer.cdp.target == observer.tab:
            self.screencast.listen_to(observer.cdp)
            shown = self.screencast.cdp
            if self.screenshots and not self._is_on_screen and (shown is None or shown.closed):
                self.screencast.follow(observer.cdp)

    def observers(self) -> list[Observer]:
        return [observer for observer in self._observers if not observer.cdp.closed]

    def owner(self, frame: str) -> Observer:
        """Return the observer of the target that this frame is in. Raises TargetGone if there is none."""
        observer = self._shared.owners.get(frame)
        if observer is None or observer.cdp.closed or self._gone:
            raise TargetGone
        return observer

    # Commands

    def record_person_actions(self) -> None:
        """From now on, log clicks and typing in the pages."""
        if not self._records_person_actions:
            self._records_person_actions = True
            script = page_script("recorder", channel="", url="webmcp-inspector://recorder.js")
            self.on_observer.append(lambda observer: observer.worlds.install(script))
            for observer in self.observers():
                observer.worlds.install(script)

    async def survey(self) -> None:
        await asyncio.gather(*(observer.worlds.survey_all() for observer in self.observers()))

    def has_page_script(self, frame: str) -> bool:
        """False for a frame in which no script may run, such as a sandboxed one."""
        return any(frame in observer.worlds.frames() for observer in self.observers())

    def has_pending_forms(self, frame: str) -> bool:
        """True if the frame's observer script has not been handed every tool form yet."""
        return bool((observer := self._shared.owners.get(frame)) and observer.worlds.pending_forms)

    async def call_page_script(self, frame: str, function: str, *arguments: Any) -> Any:
        return await self.owner(frame).worlds.call(frame, function, *arguments)


async def _detach(cdp: CDPSession) -> None:
    with suppress(Exception):  # When its driver has died, Playwright raises a bare Exception.
        await cdp.detach()
