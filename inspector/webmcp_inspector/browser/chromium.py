"""One running browser: which of its targets we watch, and the commands that reach them."""

import asyncio
import json
import secrets
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from typing import Any

from playwright.async_api import BrowserContext

from webmcp_inspector.browser.cdp import CommandError, Connection, Params, TargetGone
from webmcp_inspector.browser.effects import Effects
from webmcp_inspector.browser.launch import launch
from webmcp_inspector.browser.observe import Observer, Shared
from webmcp_inspector.browser.options import BrowserOptions
from webmcp_inspector.browser.pictures import Pictures
from webmcp_inspector.browser.reports import OBSERVER_URL, PROBE_URL
from webmcp_inspector.browser.screencast import Screencast
from webmcp_inspector.model import events as ev
from webmcp_inspector.model.log import Log
from webmcp_inspector.model.state import State
from webmcp_inspector.tasks import spawn
from webmcp_inspector_resources import page_script

_HEARTBEAT_S = 2


class Chromium:
    connection: Connection
    context: BrowserContext

    def __init__(self, options: BrowserOptions, log: Log, state: State) -> None:
        self.options = options
        self.executable: str | None = None
        self.on_start: list[Callable[[], None]] = []
        # Called for each new session, before its target is let go.
        self.on_observer: list[Callable[[Observer], None]] = []
        self._log = log
        self._state = state
        self._exits = AsyncExitStack()
        self._gone = self._watches_person = False
        # On a remote server, the browser may have other people's contexts.
        self._context_id: str | None = None
        self._tabs: dict[str, asyncio.Task[Observer | None]] = {}
        self._observers: list[Observer] = []
        self._foreign_tabs: dict[str, str] = {}
        self._effects = Effects(log)
        self._watched = options.windowed and options.embedded
        self.screencast = Screencast(watched=self._watched)
        self.pictures = Pictures(log, state, self.screencast, self.ask) if options.pictures else None
        channel = secrets.token_hex(16)
        self._probe = page_script("describe", "probe", "polyfills", channel=channel, url=PROBE_URL)
        observer = page_script("observer", "survey", "secrets", channel=channel, url=OBSERVER_URL)
        own_probe = self._probe if options.probe and options.attach else None
        self._shared = Shared(log, state, f"inspector-{secrets.token_hex(4)}", observer, own_probe, options.embedded)

    async def start(self) -> None:
        browser, context, self.executable = await self._exits.enter_async_context(launch(self.options))
        self.context = context
        browser.on("disconnected", lambda _: self._lost())
        # Without a listener Playwright dismisses every dialog unseen.
        context.on("dialog", lambda _: None)
        if self.options.probe and not self.options.attach:
            # Playwright reaches a new tab before its first script, which our own session cannot promise.
            await context.add_init_script(self._probe)
        if self.options.connect:
            witness = await context.new_cdp_session(await context.new_page())
            self._context_id = (await witness.send("Target.getTargetInfo"))["targetInfo"]["browserContextId"]
        self.connection = Connection(await browser.new_browser_cdp_session())
        self.connection.on("Target.targetCreated", self._target_created)
        self.connection.on("Target.targetInfoChanged", self._target_changed)
        self.connection.on("Target.targetDestroyed", self._target_destroyed)
        for prepare in self.on_start:
            prepare()
        self._log.append(ev.BrowserStarted(self._log.now(), f"Chromium {browser.version}", self.options.probe))
        await self.connection.send("Target.setDiscoverTargets", {"discover": True, "filter": [{"type": "page"}]})
        await asyncio.gather(*self._tabs.values())
        self._exits.callback(spawn(self._watch_driver()).cancel)

    async def _watch_driver(self) -> None:
        """Playwright tells of a dead browser, but of its own dead driver only by failing a command."""
        with suppress(CommandError):
            while True:
                await asyncio.sleep(_HEARTBEAT_S)
                await self.connection.send("Browser.getVersion")
        self._lost()

    async def close(self) -> None:
        was_gone, self._gone = self._gone, True
        if self.pictures:
            self.pictures.stop()
        await self._exits.aclose()
        if not was_gone and hasattr(self, "connection"):
            self.connection.close_all()

    def _lost(self) -> None:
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

    async def close_tab(self, tab: str) -> None:
        await self.connection.try_send("Target.closeTarget", {"targetId": tab})

    def _target_created(self, params: Params) -> None:
        info = params["targetInfo"]
        if info.get("subtype") or self._context_id not in (None, info.get("browserContextId")):
            return  # A prerendered page is no tab.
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
        self._begin(observer, running=True)
        with suppress(CommandError):
            await observer.session.catch_up()  # By then the replay has arrived.
        return observer

    async def _open_iframe(self, parent: Observer, params: Params) -> None:
        if observer := await self._observe(params["targetInfo"]["targetId"], parent.tab):
            self._begin(observer, running=not params["waitingForDebugger"])
            await asyncio.sleep(0)  # Lets those commands leave before the release.
        release = json.dumps({"id": 1, "method": "Runtime.runIfWaitingForDebugger"})
        parent.session.post("Target.sendMessageToTarget", {"sessionId": params["sessionId"], "message": release})

    async def _observe(self, target: str, tab: str) -> Observer | None:
        try:
            return Observer(await self.connection.attach(target), self._shared, tab)
        except CommandError:
            return None  # It closed as fast as it came.

    def _begin(self, observer: Observer, *, running: bool) -> None:
        def on_iframe(params: Params) -> None:
            if not any(other.session.target == params["targetInfo"]["targetId"] for other in self.observers()):
                spawn(self._open_iframe(observer, params))

        self._observers = [*self.observers(), observer]
        observer.session.on({"Target.attachedToTarget": on_iframe})
        self._effects.watch(observer.session)
        observer.start(running=running)
        for prepare in self.on_observer:
            prepare(observer)
        if observer.session.target == observer.tab:
            self.screencast.listen_to(observer.session)
            shown = self.screencast.session
            if self.pictures and not self._watched and (shown is None or shown.closed):
                self.screencast.follow(observer.session)

    def observers(self) -> list[Observer]:
        return [observer for observer in self._observers if not observer.session.closed]

    def owner(self, frame: str) -> Observer:
        observer = self._shared.owners.get(frame)
        if observer is None or observer.session.closed or self._gone:
            raise TargetGone
        return observer

    # Commands

    def watch_person(self) -> None:
        """From now on, clicks and typing in pages become events."""
        if not self._watches_person:
            self._watches_person = True
            script = page_script("recorder", channel="", url="webmcp-inspector://recorder.js")
            self.on_observer.append(lambda observer: observer.worlds.install(script))
            for observer in self.observers():
                observer.worlds.install(script)

    async def survey(self) -> None:
        await asyncio.gather(*(observer.worlds.survey_all() for observer in self.observers()))

    def can_ask(self, frame: str) -> bool:
        """A frame in which no script may run has no world to ask."""
        return any(frame in observer.worlds.frames() for observer in self.observers())

    async def ask(self, frame: str, function: str, *arguments: Any) -> Any:
        return await self.owner(frame).worlds.call(frame, function, *arguments)

    async def command_line(self) -> str:
        return str((await self.connection.send("SystemInfo.getInfo"))["commandLine"])
