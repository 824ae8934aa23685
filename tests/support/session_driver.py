"""Drives a live session, without Qt. Playwright's own view of the page is the independent witness."""

from tests.support.waiting import PATIENCE_S, eventually
from webmcp_inspector.views.problems import problems


class SessionDriver:
    site = None
    first_row = 0

    def __init__(self, session):
        self.session = session
        self.state = session.state
        self._first_call = 0

    async def begin_test(self, site):
        """Give the test a new tab, and hide the calls of earlier tests."""
        self.site = site
        old_tabs = list(self.state.tabs)
        await self.session.new_tab()
        for tab in old_tabs:
            await self.session.close_tab(tab)
        assert len(self.state.tabs) == 1
        self._first_call, self.first_row = len(self.state.calls), len(self.state.timeline)

    # Reading

    @property
    def browser(self):
        """The browser behind the session, which only tests may see."""
        return self.session._browser

    @property
    def cdp(self):
        return self.session._cdp()

    @property
    def calls(self):
        return self.state.calls[self._first_call :]

    def listed(self):
        return self.state.tools()

    def names(self):
        return [tool.name for tool in self.listed()]

    def problem_codes(self):
        return [problem.code for problem in problems(self.state)]

    @property
    def page(self):
        return next((page for page in reversed(self.browser.context.pages) if page.url == self.session.top.url), None)

    async def js(self, source, frame=None):
        target = await eventually(lambda: self.page)
        if frame:
            target = await eventually(lambda: next((f for f in self.page.frames if frame in f.url), None))
        return await target.evaluate(source)

    # Acting

    async def open(self, script="", html="", **details):
        await self.visit(self.site.page(script, html, **details))

    async def visit(self, url):
        await self.session.open(url)
        await eventually(lambda: not self.session.top.tab.loading)
        await self.browser.survey()

    async def tool(self, name, frame=None):
        return await self.session.find_tool(name, frame, PATIENCE_S)

    async def call(self, tool, arguments=None, frame=None):
        """Send a call to a tool or to the tool of a name, with the consent that a command would give."""
        tool = await self.tool(tool, frame) if isinstance(tool, str) else tool
        self.session.consent.allow(tool.name)
        return await self.session.call(tool, arguments or {}, "person")

    async def start(self, name, arguments=None, frame=None):
        """Return a call whose handler has begun."""
        call = await self.call(name, arguments, frame)
        await eventually(lambda: call.activated_at is not None or not call.is_open)
        return call

    async def run(self, name, arguments=None, frame=None, **limits):
        call = await self.call(name, arguments, frame)
        await self.session.finish(call, **{"timeout": PATIENCE_S, **limits})
        return call

    async def ended(self, call):
        await eventually(lambda: not call.is_open)
        await self.session.finish(call, timeout=PATIENCE_S)
        return call
