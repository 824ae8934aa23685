import json
import shlex

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QAbstractSlider, QApplication, QMenu

from tests.support.command import inspector
from tests.support.driver import click, press, type_keys
from tests.support.logs import OPENING, added, page_call, write_capture
from tests.support.waiting import eventually
from webmcp_inspector.model import events as ev
from webmcp_inspector.model.timeline import ToolChangeGroup
from webmcp_inspector.views import wording
from webmcp_inspector.views.rows import Churn
from webmcp_inspector_ui.gui.widgets.code import Code
from webmcp_inspector_ui.gui.widgets.images import ImageView

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="


def calls_shown(app):
    return [row for row in app.window.timeline.view.rows if row in app.calls]


async def test_filters(app):
    child = app.site.page("tool('inner')", path="/child")
    await app.open(f"tool('echo'); tool('fail', () => ({{error: 'Kaput'}})); tool('slow', never); iframe('{child}')")
    bar = app.window.timeline.filters
    echo, fail, inner, slow = (
        await app.run("echo", {"q": "Needle"}),
        await app.run("fail"),
        await app.run("inner"),
        await app.start("slow"),
    )
    await app.js("call('echo')")
    by_page = await app.ended(await eventually(lambda: app.calls[4:] and app.calls[4]))
    for word, expected in (("needle", [echo]), ("kaput", [fail])):
        bar.search.setText(word)
        await eventually(lambda: calls_shown(app), expected)
    bar.reset()
    bar.fill(menu := QMenu())
    for choice, expected in {
        "echo": [echo, by_page],
        "Returned an error": [fail],
        "The page or": [by_page],
        "/child": [inner],
    }.items():
        items = [item for submenu in menu.findChildren(QMenu) for item in submenu.actions()]
        next(
            item for item in items if item.text().startswith(choice) or f"{app.site.port}{choice}" in item.text()
        ).trigger()
        await eventually(lambda: calls_shown(app), expected)
        bar.reset()
    bar.narrow(span=(by_page.ended_at + 1, by_page.ended_at + 2))
    await eventually(lambda: calls_shown(app), [slow])
    bar.narrow(span=None, outcome="cancelled")
    await eventually(lambda: calls_shown(app), [])
    app.session.cancel(slow)
    await eventually(lambda: calls_shown(app), [slow])


async def test_selection_and_scroll_hold_while_events_arrive_until_follow_is_pressed(app):
    await app.open("tool('t'); const many = () => Promise.all([...Array(60)].map(() => call('t')))")
    panel, view = app.window.timeline, app.window.timeline.view
    scroll = view.verticalScrollBar()
    panel.follow.setChecked(True)
    await app.js("many()")
    await eventually(lambda: len(calls_shown(app)) == 60 and scroll.value() == scroll.maximum())
    scroll.triggerAction(QAbstractSlider.SliderAction.SliderPageStepSub)
    click(view.viewport(), QPoint(100, 40))
    place, chosen = scroll.value(), view.selected
    await app.js("many()")
    await eventually(lambda: len(calls_shown(app)), 120)
    assert (scroll.value(), view.selected, app.window.selection.row) == (place, chosen, chosen)
    click(panel.follow)
    assert scroll.value() == scroll.maximum()


async def test_churn_folds_and_any_moment_shows_its_tools(launch, tmp_path):
    events = [*OPENING, added(1, "steady"), added(1, "clock", description="0")]
    for second in range(1, 6):
        events += [ev.ToolRemoved(second * 1000, "top", "clock"), added(second * 1000, "clock", {"title": str(second)})]
    events += [
        *page_call(5500, "clock", {}, 1),
        ev.Navigated(6000, "top", None, "https://b.test/", "https://b.test", "by page"),
    ]
    app = await launch(str(write_capture(tmp_path / "c.jsonl", events)))
    window, panel = app.window, app.window.timeline
    window.refresh()
    (churn,) = [row for row in panel.view.rows if isinstance(row, Churn)]
    assert wording.title(churn) == "Churn · clock · 5 changes"
    assert app.names() == []

    click(panel.lifetimes)
    window.grab()
    assert [len(lane) for lane in panel.lanes.rows] == [1, 6]
    click(panel.ruler, QPoint(round(panel.view.axis.x(2500)), 10))
    await eventually(app.names, ["clock", "steady"])
    clock, steady = app.listed()
    assert (clock.schema, clock.removal_reason, wording.removal_text(steady)) == (
        {"title": "2"},
        "replaced",
        "Unregistered at 6.00 s (the page navigated)",
    )

    app.selection.select_row(churn)
    click(await eventually(lambda: window.details.placeholder.button("Show each change")))
    assert sum(isinstance(row, ToolChangeGroup) for row in panel.view.rows) == 6
    panel.view.setFocus()
    start, end = panel.view.axis.span()
    press(Qt.Key.Key_Plus)
    assert panel.view.zoomed_span[1] - panel.view.zoomed_span[0] < end - start


async def test_effects_say_what_came_during_a_call_and_after_its_cancel(app):
    app.site.raw("ok", path="/api", status=201)
    await app.open(
        """console.log('before');
        tool('t', async (_, {signal}) => {
          console.warn('begun', {n: 1});
          await (await fetch('/api?x=1', {method: 'POST', headers: {'X-Mine': 'header'}})).text();
          tool('later');
          await new Promise(done => signal.onabort = done);
          setTimeout(() => { throw new Error('boom') });
          await sleep(150);
          history.pushState(null, '', '/moved');
          document.body.style.background = 'black';
        })"""
    )
    await app.point_of("body")
    await app.choose("t")
    call = await app.press_run()
    await app.tool("later")
    app.session.cancel(call)
    await app.ended(call)
    details = app.window.details
    details.call_tabs.setCurrentWidget(details.effects)
    await eventually(lambda: len(details.effects.findChildren(ImageView)) >= 2 and len(call.screenshots) == 2)
    during, after = details.effects.lines.text().split("After the cancel")
    assert all(words in during for words in ("console.warn · begun {n: 1}", "POST /api?x=1 → 201 in", "+ later"))
    assert all(words in after for words in ("Page error · Error: boom", "Route http"))
    assert "before" not in during
    shades = [view.image.pixelColor(9, 9).lightness() > 128 for view in details.effects.findChildren(ImageView)[-2:]]
    assert shades == [True, False]
    details.call_tabs.setCurrentIndex(0)


async def test_an_mcp_result_is_unwrapped_with_the_original_at_hand(app):
    blocks = f"""[{{type: 'text', text: '{{"total": 7}}'}}, {{type: 'image', mimeType: 'image/png', data: '{PNG}'}}]"""
    await app.open(f"tool('t', () => ({{content: {blocks}}}), {{annotations: {{untrustedContentHint: true}}}})")
    await app.choose("t")
    await app.ended(await app.press_run())
    result = app.window.details.result
    await eventually(lambda: "total: 7" in result.text())
    assert result.findChildren(ImageView)[-1].image.size().toTuple() == (1, 1)
    assert "Untrusted content" in result.size_note.text() and "of the 1,500" in result.size_note.text()
    click(result.as_original)
    assert 'mimeType: "image/png"' in result.text()
    click(result.as_raw)
    assert json.loads(result.text()) == app.calls[0].output
    click(result.as_raw)
    click(result.as_original)


async def test_a_large_result_has_few_rows_and_can_be_searched(app):
    await app.open("tool('t', () => [...Array(60000)].map((_, i) => ({id: i, word: 'row ' + i})))")
    await app.choose("t")
    await app.ended(await app.press_run())
    result = app.window.details.result
    await eventually(lambda: len(result.tree.rows), 6)
    click(result.tree.viewport(), QPoint(40, 8))
    assert len(result.tree.rows) == 106
    result.search.setText("row 59999")
    await eventually(result.text, '[59999].word: "row 59999"')
    assert "over the 1,500" in result.size_note.text()
    result.search.clear()


async def test_run_again_edit_compare_and_note(app):
    await app.open("tool('t', undefined, {inputSchema: {properties: {q: {type: 'string'}}}}); tool('other')")
    app.selection.select_row(await app.run("t", {"q": "one"}))
    app.do("Run again")
    await eventually(lambda: [call.output for call in app.calls], [{"q": "one"}] * 2)
    app.do("Edit and run")
    await eventually(lambda: app.window.tool_panel.payload.text(), '{"q": "one"}')
    assert QApplication.focusWidget() is app.control("q")
    app.control("q").selectAll()
    type_keys("two")
    call = await app.ended(await app.press_run())
    app.do("Compare with")
    dialog = await eventually(QApplication.activeModalWidget)
    assert '-  "q": "one"\n+  "q": "two"' in dialog.findChild(Code).text()
    dialog.accept()
    await app.answer(lambda: app.do("Add a note…"), "Odd")
    await eventually(lambda: call.notes, ("Odd",))


@pytest.mark.parametrize("how", ["JSON", "an executeTool", "a command"])
async def test_a_copied_call_can_be_pasted(app, how):
    given = {"q": 'it\'s "$(x)" `y` \\ \u2028\x1b é', "__proto__": {"a": 1}}
    await app.open("tool('-t', input => JSON.stringify(input).length)")
    app.selection.select_row(call := await app.run("-t", given))
    QGuiApplication.clipboard().clear()
    app.do(f"Copy as {how}")
    text = await eventually(QGuiApplication.clipboard().text)
    if how == "JSON":
        assert json.loads(text)["input"] == given
    elif how == "a command":
        _, command, *words = shlex.split(text)
        assert json.loads(inspector(command, *words).stdout) == call.output
    else:
        await app.js(f"(async () => {text})()")
        await eventually(lambda: [each.input for each in app.calls], [given, given])
