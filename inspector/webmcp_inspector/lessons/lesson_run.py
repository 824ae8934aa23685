"""One learner's way through one lesson."""

from webmcp_inspector.errors import BadInput, PageCheckFailed
from webmcp_inspector.lessons.evidence import Evidence
from webmcp_inspector.lessons.lesson import Lesson, LessonStep
from webmcp_inspector.model import events as ev
from webmcp_inspector.session.live import LiveSession
from webmcp_inspector.session.target import server_for
from webmcp_inspector.storage.progress import PROGRESS, Progress, progress_of, save_progress
from webmcp_inspector.views.problems import describe_script_error
from webmcp_inspector.views.remarks import remarks
from webmcp_inspector.walkthrough.file.addresses import Addresses
from webmcp_inspector.walkthrough.file.steps import Note
from webmcp_inspector.walkthrough.play.player import Player
from webmcp_inspector.walkthrough.play.step_report import StepReport
from webmcp_inspector.walkthrough.play.step_runner import PlayOptions, StepRunner
from webmcp_inspector_resources import LESSONS

_STEP_TIMEOUT_S = 8
# "Show me" waits this long before each click and cancel, so that a learner can follow.
_SHOW_DELAY_S = 0.8


class LessonRun:
    """Opens a lesson's pages, completes a step when the log shows that it happened, and saves the progress."""

    def __init__(self, session: LiveSession, lesson: Lesson) -> None:
        self.lesson, self._session = lesson, session
        self.progress = progress_of(lesson.key)
        self.index = 0
        self.step_done = False
        # The line of the page's source at which the last attempt at a repair threw.
        self.error_line: int | None = None
        # Only what happens after this time counts for the current step.
        self._since = float("inf")
        self._evidence = Evidence(session, [])
        self._server = server_for(lesson.folder)
        session.log.subscribe(self._on_event)
        if unreadable := PROGRESS.load()[1]:
            session.warn(unreadable)

    def close(self) -> None:
        self._session.log.unsubscribe(self._on_event)

    def _on_event(self, event: ev.Event) -> None:
        if isinstance(event, ev.PersonActed) or (isinstance(event, ev.Navigated) and event.parent is None):
            self._evidence.actions.append(event)

    @property
    def step(self) -> LessonStep:
        return self.lesson.steps[self.index]

    @property
    def page(self) -> str:
        return self.lesson.page_of(self.index)

    def source(self) -> str:
        """Return the learner's version of the current page, or else the lesson's."""
        edit = self.progress.edits.get(self.page)
        return self.lesson.source(self.page) if edit is None else edit

    async def resume(self) -> None:
        """Go on from the step that opened the unfinished page, since the steps after it build on one another."""
        unfinished = 0 <= self.progress.done < len(self.lesson.steps)
        await self.go_to(self.lesson.opening_step(self.progress.done) if unfinished else 0)

    async def go_to(self, index: int) -> None:
        self.index, self.step_done, self._since = index, False, float("inf")
        if self.lesson.opening_step(index) == index:
            await self._open_page()
        self._evidence.actions.clear()
        self._since = self._session.log.now()

    async def reset(self) -> None:
        self.progress = Progress()
        await self.go_to(0)
        self._save_progress()

    async def _open_page(self) -> None:
        style = {"/lesson.css": (LESSONS / "lesson.css").read_text(encoding="utf-8")}
        self._server.overrides = style | {f"/{name}": text for name, text in self.progress.edits.items()}
        self._session.record_person_actions()
        # The player would take a dialog of the page that is being left for a failure.
        await StepRunner(self._session, self._options()).open(self._server.url + self.page)

    def check_progress(self) -> None:
        """Complete the current step if the log now shows that it happened."""
        if not self.step_done and not self.step.solution and self._evidence.shows(self.step.do, self._since):
            self._complete_step()

    def _complete_step(self) -> None:
        self.step_done = True
        self.progress.done = max(self.progress.done, self.index + 1)
        self._save_progress()

    def _save_progress(self) -> None:
        try:
            save_progress(self.lesson.key, self.progress)
        except BadInput as error:
            self._session.warn(str(error))

    async def show_me(self) -> None:
        """Do the current step for the learner."""
        if self.step.solution:
            await self.try_repair(self.lesson.source(self.step.solution), keep=False)
            return
        # The learner may have left the page in any state, so the steps that built it up are done again.
        if self._learner_has_acted():
            since, self._since = self._since, float("inf")
            await self._open_page()
            for step in self.lesson.steps[self.lesson.opening_step(self.index) : self.index]:
                await self._perform(step)
            self._since = max(since, self._session.log.now())
        await self._perform(self.step, _SHOW_DELAY_S)
        self.check_progress()

    def _learner_has_acted(self) -> bool:
        calls = self._session.state.calls
        return bool(self._evidence.actions or (calls and calls[-1].at >= self._since))

    async def try_repair(self, source: str, *, keep: bool = True) -> None:
        """Load this version of the page and check it. Raises PageCheckFailed, saying what is still wrong."""
        edits = dict(self.progress.edits)
        self.progress.edits[self.page] = source
        try:
            await self._open_page()
        finally:
            # The solution must not replace what the learner wrote.
            self.progress.edits = self.progress.edits if keep else edits
        self._save_progress()
        self.step_done, self.error_line = False, None
        if (top := self._session.top) and top.script_error:
            text, location = describe_script_error(top.script_error)
            self.error_line = location.line if location and location.url == top.url else None
            raise PageCheckFailed(f"The page has an error{' in the marked line' if self.error_line else ''}: {text}")
        await self._perform(self.step)
        self._complete_step()

    def _options(self, delay_s: float = 0) -> PlayOptions:
        return PlayOptions(Addresses(self._server.url + self.page), "lesson", _STEP_TIMEOUT_S, delay_s=delay_s)

    async def _perform(self, lesson_step: LessonStep, delay_s: float = 0) -> None:
        last = (await Player(self._session, self._options(delay_s)).play(lesson_step.do))[-1]
        if last.status == "failed":
            notes = [each.note for each in lesson_step.do[: last.index + 1] if isinstance(each, Note)]
            goal = notes[-1] if notes else f"{last.title}:"
            raise PageCheckFailed(" ".join(f"{goal} {self._explain(last)}".split()))

    def _explain(self, report: StepReport) -> str:
        call = report.call_in(self._session.state)
        if report.path == "cancel" and call and (found := remarks(call)):
            return " ".join(remark.headline for remark in found)
        if report.message and report.path != "outcome":
            return report.message
        return f"{report.path} should be {report.expected}, but is {report.actual}." if report.path else ""
