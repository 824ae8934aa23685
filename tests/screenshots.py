"""Takes the manual's screenshots: .venv/bin/python -m tests.screenshots"""

import asyncio
import os
import tempfile
from pathlib import Path

from tests.bench.rig import run_in_qt, window_on
from tests.support.screen import ensure_screen
from tests.support.waiting import eventually
from webmcp_inspector.lessons.lesson import read_lesson
from webmcp_inspector.storage.files import HOME_VARIABLE
from webmcp_inspector_resources import LESSONS
from webmcp_inspector_ui.gui import preferences
from webmcp_inspector_ui.gui.lessons.host import open_lesson
from webmcp_inspector_ui.gui.timeline.explain import ExplainDialog

ROOT = Path(__file__).parent.parent
TRIP = """tool('plan_trip', undefined, {description: 'Plan a trip with one or more stops.', inputSchema: {required: ['from'], properties: {
  from: {type: 'string', format: 'date'}, guests: {type: 'integer', minimum: 1, maximum: 8}, note: {type: ['string', 'null']},
  stops: {type: 'array', items: {properties: {city: {type: 'string'}, by: {enum: ['train', 'ferry']}}}}}}})"""


async def take(widget, name):
    await asyncio.sleep(0.8)
    widget.grab().save(str(ROOT / "docs" / "images" / f"{name}.png"))


async def main():
    async with window_on(None) as app:
        window = app.window
        await app.session.ready()
        await app.run("add_to_cart", {"sku": "PACK-45"})
        await asyncio.sleep(0.4)
        await app.run("add_to_cart", {"sku": "TENT-2P", "quantity": 2})
        await app.run("quote_shipping", cancel_after_ms=600)
        late = await app.run("reserve_pickup", cancel_after_ms=900)
        waiting = await app.start("stock_alert", {"sku": "PACK-45", "email": "ada@example.com"})
        await app.choose("add_to_cart")
        window.tool_panel.inputs().use({"sku": "TENT-2P", "quantity": 2})
        window.selection.select_row(late)
        await take(window, "window")
        app.session.cancel(waiting)
        app.do("Explain it")
        await take(dialog := await eventually(lambda: window.findChild(ExplainDialog)), "explain")
        dialog.close()

        failing = Path(os.environ[HOME_VARIABLE], "failing.yaml")
        failing.write_text(
            (ROOT / "examples" / "buy-a-tent.yaml").read_text().replace("status: placed", "status: shipped")
        )
        await window.walkthroughs.open(failing)
        app.do("Run the walkthrough")
        await eventually(window.details.report.isVisible)
        await take(window, "walkthrough")

        preferences.set_theme(app.controller, "dark")
        await app.open(TRIP)
        window.sidebar.setCurrentIndex(0)
        await app.choose("plan_trip")
        window.tool_panel.inputs().use(
            {"from": "2030-06-01", "guests": 12, "note": None, "stops": [{"city": "Oslo", "by": "ferry"}]}
        )
        window.tool_panel.setMinimumHeight(690)
        await take(window.tool_panel, "form")
        window.tool_panel.setMinimumHeight(0)
        preferences.set_theme(app.controller, "light")

    async with window_on() as app:
        app.window.resize(1280, 720)
        await asyncio.sleep(0.3)
        app.do("Presentation")
        guide = open_lesson(app.window, read_lesson(LESSONS / "4-cancel"))
        await eventually(lambda: "Show me" in guide.buttons and not guide.busy)
        guide.buttons["Show me"].click()
        await eventually(lambda: "Next" in guide.buttons)
        await take(app.window, "lesson")


with tempfile.TemporaryDirectory() as os.environ[HOME_VARIABLE], ensure_screen():
    run_in_qt(main())
