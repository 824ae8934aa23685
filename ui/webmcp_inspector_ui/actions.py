"""The one table of actions, from which the menus, the shortcuts and the command palette are made."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from webmcp_inspector_ui import choices
from webmcp_inspector_ui.palette import open_palette
from webmcp_inspector_ui.window import Window


@dataclass(frozen=True)
class Action:
    text: str
    act: Callable[[], Any]
    keys: tuple[str, ...] = ()
    checked: Callable[[], bool] | None = None


SEPARATOR = None


def action_table(window: Window) -> dict[str, list[Action | None]]:
    controller, page, tool = window.controller, window.page, window.tool
    bench, attempt = controller.bench, controller.attempt

    def device(text: str, name: str | None) -> Action:
        return Action(text, partial(page.set_device, name), checked=lambda: page.device == name)

    def theme(text: str, name: Any) -> Action:
        return Action(
            text,
            partial(choices.set_theme, controller, name),
            checked=lambda: controller.settings.theme == name,
        )

    return {
        "&File": [
            Action("Open an address", window.toolbar.focus_address, ("Ctrl+L",)),
            Action("Open a file…", lambda: attempt(choices.open_file(window)), ("Ctrl+O",)),
            Action("Open the demo shop", lambda: controller.open(None)),
            SEPARATOR,
            Action("Quit", window.close, ("Ctrl+Q",)),
        ],
        "&Page": [
            Action("Back", partial(controller.go_by, -1), ("Alt+Left",)),
            Action("Forward", partial(controller.go_by, 1), ("Alt+Right",)),
            Action("Reload", controller.reload, ("Ctrl+R", "F5")),
            Action("Stop a stuck script", lambda: attempt(choices.stop_scripts(controller))),
            SEPARATOR,
            Action("New tab", window.new_tab, ("Ctrl+T",)),
            Action("Close the tab", lambda: bench.tab and attempt(bench.close_tab(bench.tab)), ("Ctrl+W",)),
            SEPARATOR,
            Action("Zoom in", partial(page.step_zoom, 1), ("Ctrl++", "Ctrl+=")),
            Action("Zoom out", partial(page.step_zoom, -1), ("Ctrl+-",)),
            Action("Actual size", partial(page.step_zoom, 0), ("Ctrl+0",)),
            SEPARATOR,
            device("Fill the panel", None),
            device("Phone size", "phone"),
            device("Tablet size", "tablet"),
        ],
        "&Tool": [
            Action("Filter the tools", window.focus_filter, ("Ctrl+K",)),
            Action("Run", tool.run, ("Ctrl+Return", "Ctrl+Enter")),
            Action("Cancel its latest call", tool.cancel_latest, ("Ctrl+.",)),
            Action("Inputs and presets…", tool.inputs_button.click, ("Ctrl+I",)),
            SEPARATOR,
            Action("Ask again before consequential tools", partial(choices.forget_confirmations, controller)),
        ],
        "&Browser": [
            Action(
                "Embedded",
                partial(controller.restart, headed=False, attach=None),
                checked=lambda: bench.options.embedded,
            ),
            Action(
                "In its own window",
                partial(controller.restart, headed=True, attach=None),
                checked=lambda: bench.options.headed,
            ),
            Action(
                "Attach to a running one…",
                lambda: attempt(choices.attach(window)),
                checked=lambda: bool(bench.options.attach),
            ),
            SEPARATOR,
            Action(
                "Keep logins in a profile…",
                lambda: attempt(choices.choose_profile(window)),
                checked=lambda: bool(bench.options.profile),
            ),
            Action(
                "Use the probe",
                partial(choices.toggle_probe, controller),
                checked=lambda: bench.options.probe,
            ),
        ],
        "&View": [
            Action("Command palette…", lambda: attempt(open_palette(window)), ("Ctrl+Shift+P",)),
            Action("Next panel", window.focus_next_panel, ("F6",)),
            SEPARATOR,
            theme("System theme", "system"),
            theme("Light theme", "light"),
            theme("Dark theme", "dark"),
        ],
    }


def install_actions(window: Window) -> None:
    for title, actions in action_table(window).items():
        menu = window.menuBar().addMenu(title)
        for action in actions:
            if action is SEPARATOR:
                menu.addSeparator()
            else:
                _add(menu, action)


def _add(menu: QMenu, action: Action) -> None:
    item = QAction(action.text, menu)
    item.setShortcuts([QKeySequence(keys) for keys in action.keys])
    item.setAutoRepeat(False)
    item.triggered.connect(lambda: action.act())
    menu.addAction(item)
    if checked := action.checked:
        item.setCheckable(True)
        menu.aboutToShow.connect(lambda: item.setChecked(checked()))
