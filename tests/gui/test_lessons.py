import shutil
import xml.etree.ElementTree as ElementTree

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from tests.support.driver import click, press
from tests.support.waiting import eventually
from webmcp_inspector.errors import BadInput
from webmcp_inspector.lessons.lesson import bundled_lessons, read_lesson
from webmcp_inspector.report.diagram import mermaid_of, svg_of
from webmcp_inspector.report.sequence import Arrow
from webmcp_inspector.storage.progress import progress_of
from webmcp_inspector_resources import LESSONS
from webmcp_inspector_ui.gui.lessons.guide import LessonGuide
from webmcp_inspector_ui.gui.lessons.host import close_lesson, open_lesson
from webmcp_inspector_ui.gui.timeline.explain import ExplainDialog

BUNDLED = {lesson.key: lesson for lesson in bundled_lessons()}
# Changes that look like a repair, and are none.
FALSE_REPAIRS = {
    "2-schemas-and-errors": ("execute({ guests }) {", "execute({ guests }) { return { error: 'No' };"),
    "3-routes-and-state": ("let life;", "let life; ("),
    "4-cancel": (
        "async execute() {",
        "execute(_, {signal}) { return Promise.race([bake(), wait(9000, signal)]) }, }); async function bake() { return ({ async go() {",
    ),
    "6-re-registration": ("({ sheep }),", "({ sheep: 0 }),"),
}


async def use(guide, text):
    await eventually(lambda: text in guide.buttons and guide.buttons[text].isEnabled() and not guide.busy)
    guide.buttons[text].click()
    await eventually(lambda: not guide.busy)
    guide.refresh()


@pytest.fixture
async def classroom(app, home):
    yield app
    close_lesson(app.window)


@pytest.mark.parametrize("key", BUNDLED)
async def test_a_lesson_plays_to_its_end_and_nothing_is_ticked_early(classroom, key):
    guide = open_lesson(classroom.window, lesson := BUNDLED[key])
    for index, task in enumerate(lesson.steps):
        if task.predict:
            await use(guide, task.predict.answer)
        await eventually(lambda: "Show me" in guide.buttons and not guide.busy)
        guide.refresh()
        assert (guide.lesson_run.index, guide.lesson_run.step_done) == (index, False)
        assert guide.highlight.isVisible()
        if task.solution:
            broken = guide.source.text()
            assert FALSE_REPAIRS[key][0] in broken
            wrong = broken.replace(*FALSE_REPAIRS[key])
            wrong = wrong.replace("  },\n});\n\n// Rejects", "}}).go() }\n// Rejects") if key == "4-cancel" else wrong
            for text in (broken, wrong):
                guide.source.setPlainText(text)
                await use(guide, "Reload and check")
                assert not guide.lesson_run.step_done and "Not yet" in guide.text.text()
            assert bool(guide.source.extraSelections()) == (key == "3-routes-and-state")
            assert key != "4-cancel" or "first loaf" in guide.text.text()
        await use(guide, "Show me")
        await eventually(lambda: guide.lesson_run.step_done or guide.text.text(), True)
        assert progress_of(key).done == index + 1
        if index + 1 < len(lesson.steps):
            await use(guide, "Next")


def test_there_are_nine_lessons_and_at_least_three_end_in_a_repair():
    assert len(BUNDLED) == 9
    assert [key for key, lesson in BUNDLED.items() if lesson.steps[-1].solution] == list(FALSE_REPAIRS)


async def test_a_learner_does_it_by_hand_and_a_wrong_try_ticks_nothing(classroom):
    app, guide = classroom, open_lesson(classroom.window, BUNDLED["5-two-signals"])
    await use(guide, "It is cancelled")
    await app.choose("print_report")
    assert guide.highlight.target is not app.window.tools
    for order, step_done in ((["#paper"], False), (["#shut", "#paper"], True)):
        call = await app.press_run()
        await eventually(lambda call=call: call.activated_at)
        for selector in order:
            await app.click_in_page(selector)
        await app.ended(call)
        guide.refresh()
        assert guide.lesson_run.step_done is step_done
        app.window.tools.list.setFocus()
    assert "You said “It is cancelled”, but the answer is" in guide.text.text()

    guide = open_lesson(app.window, BUNDLED["5-two-signals"])
    await eventually(lambda: not guide.busy)
    assert (guide.lesson_run.index, app.selection.row) == (1, None)
    await guide.lesson_run.reset()
    assert (guide.lesson_run.index, progress_of("5-two-signals").done) == (0, 0)


async def test_a_lesson_opens_over_a_page_that_shows_a_dialog(classroom):
    await classroom.open("setTimeout(() => confirm('Sure?'), 300)")
    await eventually(lambda: classroom.session.top.tab.dialog)
    guide = open_lesson(classroom.window, BUNDLED["4-cancel"])
    await eventually(lambda: "brew_tea" in classroom.names() and not guide.busy)


async def test_a_teachers_folder_opens_and_its_text_stays_text(launch, tmp_path):
    folder = shutil.copytree(LESSONS / "1-first-tool", tmp_path / "mine")
    (folder / "lesson.yaml").write_text(
        "version: 1\ntitle: Mine\nsteps:\n- say: <img src=x> **Click**\n  do: [click: {role: button, name: Offer the tool}]"
    )
    app = await launch(str(folder))
    guide = await eventually(lambda: app.window.findChild(LessonGuide))
    await eventually(guide.text.text, "&lt;img src=x&gt; <b>Click</b>")
    await eventually(lambda: QApplication.focusWidget() is guide.buttons["Show me"])
    press(Qt.Key.Key_Space)
    await eventually(lambda: guide.lesson_run.step_done)


@pytest.mark.parametrize(
    ("step", "says"),
    [
        ("{say: Hi, pont: page, do: [call: t]}", "lesson.yaml:4: pont is not a known key here. Did you mean point"),
        ("{say: Hi, do: [expect_tools: {present: [t]}]}", "something for the learner to do"),
        ("{say: Hi, page: ../x.html, do: [call: t]}", "page"),
        ("{say: Hi, do: [call: t]}", "index.html"),
    ],
)
def test_a_faulty_lesson_says_what_is_wrong(tmp_path, step, says):
    (tmp_path / "lesson.yaml").write_text(f"version: 1\ntitle: T\nsteps:\n- {step}")
    with pytest.raises(BadInput, match=says):
        read_lesson(tmp_path)


async def test_explaining_a_call_follows_its_real_events_and_tools(app, tmp_path):
    await app.open(
        "tool('t', async () => (confirm('Sure?'), await sleep(30), await tool('later'), await sleep(30), {token: 'abc-123456'}))"
    )
    call = await app.call("t")
    await eventually(app.window.page.dialog.isVisible)
    click(app.window.page.dialog.yes)
    app.selection.select_row(await app.ended(call))
    app.do("Explain it")
    dialog = await eventually(lambda: app.window.findChild(ExplainDialog))
    labels = ["t", "execute(input, {signal})", "dialog", "OK", "toolactivated", "toolchange", "returns", "result"]
    assert sorted(arrow.label for arrow in dialog.arrows) == sorted(labels)
    click(dialog.buttons["next"])
    await eventually(app.names, ["t"])
    while dialog.arrows[dialog.current].label != "returns":
        click(dialog.buttons["next"])
    await eventually(app.names, ["later", "t"])
    for kind, name in (("svg", "d.svg"), ("mermaid", "d.mmd")):
        await app.answer(dialog.buttons[kind].click, tmp_path / name)
        await eventually((tmp_path / name).exists)
        assert "toolactivated" in (tmp_path / name).read_text() and "abc-123456" not in (tmp_path / name).read_text()
    dialog.close()


def test_page_text_stays_text_in_a_diagram():
    text = "</text><script>\x00;\nparticipant Evil %%{init}%%"
    arrows = [Arrow("Caller", "Browser", text, text)]
    assert {element.tag.rpartition("}")[2] for element in ElementTree.fromstring(svg_of(arrows)).iter()} == {
        "svg",
        "rect",
        "path",
        "text",
    }
    assert len(mermaid_of(arrows).splitlines()) == 7
    assert not set("<%{") & set(mermaid_of(arrows).replace("->>", ""))


async def test_presentation_mode_fits_a_projector_and_cancel_still_works(launch):
    app = await launch(str(LESSONS / "4-cancel"))
    window = app.window
    await app.choose("brew_tea")
    usual = window.timeline.view.rowHeight(0)
    press(Qt.Key.Key_F11)
    try:
        window.resize(1280, 720)
        call = await app.press_run()
        await app.click_link_of(call)
        await eventually(lambda: call.outcome, "cancelled")
        assert window.timeline.view.rowHeight(0) > 1.2 * usual and window.tool_panel.run_button.font().pixelSize() >= 17
        assert window.minimumSizeHint().width() <= 1280 and window.minimumSizeHint().height() <= 720
    finally:
        app.do("Presentation")
