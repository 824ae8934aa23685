"""Opens and closes a lesson in a window."""

from webmcp_inspector.errors import BadInput
from webmcp_inspector.lessons.lesson import Lesson
from webmcp_inspector_ui.gui.lessons.chooser import prompt_lesson
from webmcp_inspector_ui.gui.lessons.guide import LessonGuide
from webmcp_inspector_ui.gui.lessons.highlight import Highlight
from webmcp_inspector_ui.gui.window import Window


async def choose_lesson(window: Window) -> None:
    if not window.controller.session.is_running:
        raise BadInput("Lessons need a running browser. Open a page first.")
    if lesson := await prompt_lesson(window):
        open_lesson(window, lesson)


def open_lesson(window: Window, lesson: Lesson) -> LessonGuide:
    close_lesson(window)
    controls = {
        "tools": window.tools,
        "form": window.tool_panel,
        "run": window.tool_panel.run_button,
        "page": window.page,
        "cancel": window.tool_panel.cancel_button,
        "timeline": window.timeline,
        "result": window.details,
        "findings": window.sidebar.tabBar(),
    }
    guide = LessonGuide(window.controller, lesson, Highlight(window), controls, window.tool_panel, window.call_actions)
    guide.step_began.connect(lambda: window.sidebar.setCurrentWidget(window.tools))
    guide.leave_requested.connect(lambda: close_lesson(window))
    guide.lesson_requested.connect(lambda lesson: open_lesson(window, lesson))
    guide.list_requested.connect(lambda: window.controller.run_task(choose_lesson(window)))
    window.host_lesson(guide, guide.source, guide.take_focus)
    guide.setFocus()
    return guide


def close_lesson(window: Window) -> None:
    if guide := window.findChild(LessonGuide):
        guide.dispose()
        window.end_lesson()
