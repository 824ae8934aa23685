"""Runs the real command, and prints when its window is first painted and when the demo's tools are."""

import json
import time

from PySide6.QtCore import QEvent, QObject

from webmcp_inspector_ui.gui import app
from webmcp_inspector_ui.main import main

figures = {}


class Watch(QObject):
    def eventFilter(self, widget, event):
        window = self.parent()
        if event.type() == QEvent.Type.Paint:
            figures.setdefault("painted", time.time() * 1000)
            if window.tools.count == 7 and "listed" not in figures:
                figures["listed"] = time.time() * 1000
                print(json.dumps(figures), flush=True)
        return False


def install_and_watch(window, install=app.install_actions):
    install(window)
    for widget in (window.toolbar, window.tools.list.viewport()):
        widget.installEventFilter(Watch(window))


app.install_actions = install_and_watch
main()
