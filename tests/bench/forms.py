"""Selecting a tool, and typing in its form."""

import asyncio
import json
import os
import statistics
from pathlib import Path

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from tests.bench.rig import now, painted, window_on
from tests.support.schemas import OWN


def schemas():
    if path := os.environ.get("WEBMCP_SCHEMA_CORPUS"):
        return [json.loads(line)["inputSchema"] for line in Path(path).read_text(encoding="utf-8").splitlines()]
    return list(OWN.values())


async def select_and_type():
    async with window_on() as app:
        await app.open(
            f"{json.dumps(schemas())}.forEach((s, i) => tool('t' + i, undefined, s ? {{inputSchema: s}} : {{}}))"
        )
        panel, shows, keys = app.window.tool_panel, [], []
        for tool in app.listed():
            done, began = painted(panel.name), now()
            app.selection.select_tool(tool)
            shows.append(await done - began)
            await asyncio.sleep(0.02)
            fields = (each for each in panel.form_view.findChildren(QLineEdit) if not each.visibleRegion().isEmpty())
            if field := next(fields, None):
                done, began = painted(field), now()
                QTest.keyClick(field, "7")
                keys.append(await done - began)
        return {
            "ours_ms": statistics.median(shows),
            "slowest_ms": max(shows),
            "keystroke_ms": statistics.median(keys),
            "slowest_keystroke_ms": max(keys),
            "schemas": len(shows),
        }
