"""One learner's way through one lesson."""

import asyncio

from webmcp_inspector.errors import PageFellShort
from webmcp_inspector.lessons.lesson import Lesson, Task
from webmcp_inspector.lessons.progress import Progress, keep_progress, progress_of
from webmcp_inspector.lessons.watching import Evidence
from webmcp_inspector.model import events as ev
from webmcp_inspector.model import wording
from webmcp_inspector.walkthrough.addresses import Addresses
from webmcp_inspector.walkthrough.runner import Runner
from webmcp_inspector.walkthrough.steps import Cancel, Click, Note
from webmcp_inspector.walkthrough.suite import Verdict
from webmcp_inspector.workbench import Workbench
from webmcp_inspector_resources import LESSONS

_STEP_TIMEOUT_S = 8
# So that a learner can follow what is shown.
PAUSE_S = 0.8


class Course:
    def __init__(self, bench: Workbench, lesson: Lesson) -> None:
        self.lesson, self._bench = lesson, bench
        self.progress = progress_of(lesson.key)
        self.index = 0
        self.ticked = False
        # Of the page's source, where the last attempt at a repair failed.
        self.error_line: int | None = None
        self._since = float("inf")
        self._evidence = Evidence(bench.state, [])
        self._server = bench.targets.server_of(lesson.folder)
        bench.log.subscribe(self._on_event)

    def close(self) -> None:
        self._bench.log.unsubscribe(self._on_event)

    def _on_event(self, event: ev.Event) -> None:
        if isinstance(event, ev.PersonActed) or (isinstance(event, ev.Navigated) and event.parent is None):
            self._evidence.acts.append(event)

    @property
    def task(self) -> Task:
        return self.lesson.tasks[self.index]

    @property
    def page(self) -> str:
        return self.lesson.page_of(self.index)

    def source(self) -> str:
        edit = self.progress.edits.get(self.page)
        return self.lesson.source(self.page) if edit is None else edit

    async def resume(self) -> None:
        """From the step that opened the page, since the steps after it build on one another."""
        unfinished = 0 <= self.progress.done < len(self.lesson.tasks)
        await self.go_to(self.lesson.opening_of(self.progress.done) if unfinished else 0)

    async def go_to(self, index: int) -> None:
        self.index, self.ticked, self._since = index, False, float("inf")
        if self.lesson.opening_of(index) == index:
            await self._open_page()
        self._evidence.acts.clear()
        self._since = self._bench.log.now()

    async def reset(self) -> None:
        self.progress = Progress()
        await self.go_to(0)
        keep_progress(self.lesson.key, self.progress)

    async def _open_page(self) -> None:
        style = {"/lesson.css": (LESSONS / "lesson.css").read_text(encoding="utf-8")}
        self._server.overrides = style | {f"/{name}": text for name, text in self.progress.edits.items()}
        self._bench.browser.watch_person()
        await self._bench.replace_crashed_tab()
        await self._bench.open(self._server.url + self.page)
        await self._bench.ready()

    def look(self) -> None:
        """Tick the step if the log now shows that it happened."""
        if not self.ticked and not self.task.solution and self._evidence.shows(self.task.do, self._since):
            self._tick()

    def _tick(self) -> None:
        self.ticked = True
        self.progress.done = max(self.progress.done, self.index + 1)
        keep_progress(self.lesson.key, self.progress)

    async def show_me(self) -> None:
        if self.task.solution:
            await self.try_repair(self.lesson.source(self.task.solution), keep=False)
            return
        # The learner may have left the page in any state, so the steps that built it up are done again.
        if self._was_touched():
            since, self._since = self._since, float("inf")
            await self._open_page()
            for task in self.lesson.tasks[self.lesson.opening_of(self.index) : self.index]:
                await self._perform(task)
            self._since = max(since, self._bench.log.now())
        await self._perform(self.task, PAUSE_S)
        self.look()

    def _was_touched(self) -> bool:
        calls = self._bench.state.calls
        return bool(self._evidence.acts or (calls and calls[-1].at >= self._since))

    async def try_repair(self, source: str, *, keep: bool = True) -> None:
        """Raises PageFellShort, saying what is still wrong."""
        edits = dict(self.progress.edits)
        self.progress.edits[self.page] = source
        try:
            await self._open_page()
        finally:
            # The solution must not replace what the learner wrote.
            self.progress.edits = self.progress.edits if keep else edits
        keep_progress(self.lesson.key, self.progress)
        self.ticked, self.error_line = False, None
        if (top := self._bench.state.documents.get(self._bench.tab or "")) and top.script_fault:
            text, at = top.script_fault
            self.error_line = at.line if at and at.url == top.url else None
            raise PageFellShort(f"The page has an error{' in the marked line' * bool(self.error_line)}: {text}")
        await self._perform(self.task)
        self._tick()

    async def _perform(self, task: Task, pause: float = 0) -> None:
        bench, doing = self._bench, ""
        runner = Runner(bench, Addresses(bench.targets, self._server.url), {}, _STEP_TIMEOUT_S)
        for index, step in enumerate(task.do):
            await asyncio.sleep(pause if index and isinstance(step, Click | Cancel) else 0)
            doing = step.note if isinstance(step, Note) else doing
            if (result := await runner.run(task.do, index)).status == "failed":
                verdict = Verdict.of(str(step), 0, result, bench.masker)
                sides = f"{verdict.path} should be {verdict.expected}, but is {verdict.actual}." * bool(verdict.path)
                found = result.message if result.message and verdict.path != "outcome" else sides
                if verdict.path == "cancel" and result.call:
                    found = " ".join(remark.headline for remark in wording.remarks(result.call)) or found
                raise PageFellShort(" ".join(f"{doing or f'{step}:'} {found}".split()))
