"""The one table of actions, from which the menus, the shortcuts and the command palette are made."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from webmcp_inspector.session.consent import forget_consents
from webmcp_inspector.storage.settings import Theme
from webmcp_inspector_ui.gui import file_actions, preferences
from webmcp_inspector_ui.gui.palette import open_palette
from webmcp_inspector_ui.gui.presentation import is_presenting, toggle_presentation
from webmcp_inspector_ui.gui.window import Window

if TYPE_CHECKING:
    from webmcp_inspector_ui.gui.walkthroughs.panel import WalkthroughPanel


@dataclass(frozen=True)
class Action:
    """A command that the person can give. `checked` and `enabled` are evaluated when its menu opens."""

    text: str
    callback: Callable[[], Any]
    keys: tuple[str, ...] = ()
    checked: Callable[[], bool] | None = None
    enabled: Callable[[], bool] | None = None
    # The caption of its button in the toolbar.
    button: str = ""


SEPARATOR = None
CALL_MENU = "&Call"


def action_table(window: Window) -> dict[str, list[Action | None]]:
    """An action's callback may be async."""
    controller, page, tool, selection = window.controller, window.page, window.tool_panel, window.selection
    session, calls, walkthroughs = controller.session, window.call_actions, window.walkthroughs

    def on_walkthrough(text: str, callback: Callable[["WalkthroughPanel"], Any], *keys: str) -> Action:
        return Action(text, lambda: callback(walkthroughs.ensure()), keys, enabled=lambda: bool(walkthroughs.panel))

    def on_call(text: str, callback: Callable[[Any], Any], *keys: str) -> Action:
        return Action(text, lambda: callback(selection.call), keys, enabled=lambda: bool(selection.call))

    def device(text: str, name: str | None) -> Action:
        return Action(text, partial(page.set_device, name), checked=lambda: page.device == name)

    def browser(text: str, callback: Callable[[], Any], option: str) -> Action:
        return Action(text, callback, checked=lambda: bool(getattr(controller.options, option)))

    def theme(text: str, name: Theme) -> Action:
        choose = partial(preferences.set_theme, controller, name)
        return Action(text, choose, checked=lambda: controller.settings.theme == name)

    return {
        "&File": [
            Action("Open an address", window.toolbar.focus_address, ("Ctrl+L",)),
            Action("Open a page or a capture…", partial(file_actions.open_file, window), ("Ctrl+O",)),
            Action("Open an earlier run…", partial(file_actions.open_automatic, window)),
            Action("Open the demo shop", partial(controller.open, None)),
            SEPARATOR,
            Action("Save the capture…", partial(file_actions.save, window), ("Ctrl+S",), button="Save"),
            Action("Export as HTML…", partial(file_actions.export, window)),
            SEPARATOR,
            Action("Close the window", window.close, ("Ctrl+Q",)),
        ],
        "&Page": [
            Action("Back", partial(controller.move, "back"), ("Alt+Left",)),
            Action("Forward", partial(controller.move, "forward"), ("Alt+Right",)),
            Action("Reload", controller.reload, ("Ctrl+R", "F5")),
            Action("Stop a stuck script", partial(preferences.stop_scripts, controller)),
            SEPARATOR,
            Action("New tab", window.new_tab, ("Ctrl+T",)),
            Action("Close the tab", lambda: session.tab and controller.live.close_tab(session.tab), ("Ctrl+W",)),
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
            Action("Inputs and presets…", tool.inputs_button.click, ("Ctrl+I",), enabled=lambda: bool(selection.tool)),
            Action("Drills…", tool.drills_button.click, enabled=lambda: bool(selection.tool)),
            SEPARATOR,
            Action("Ask again before consequential tools", forget_consents),
        ],
        CALL_MENU: [
            on_call("Run again", calls.run_again, "Ctrl+Shift+R"),
            on_call("Edit and run", calls.edit, "Ctrl+E"),
            SEPARATOR,
            on_call("Explain it step by step", calls.explain, "Ctrl+D"),
            on_call("Compare with the marked or the previous call", calls.compare),
            on_call("Mark for comparison", calls.mark),
            Action("Add a note…", lambda: calls.add_note(selection.call), ("Ctrl+N",)),
            Action("Show the tools as they were then", selection.select_moment_of_row),
            SEPARATOR,
            on_call("Copy as JSON", partial(calls.copy, how="json")),
            on_call("Copy as an executeTool snippet", partial(calls.copy, how="script")),
            on_call("Copy as a command line", partial(calls.copy, how="command")),
        ],
        "&Walkthrough": [
            Action("Record, or stop recording", walkthroughs.toggle_recording, ("Ctrl+Shift+E",), button="● Record"),
            on_walkthrough("Run the walkthrough", lambda panel: panel.play(), "F8"),
            on_walkthrough("Pause", lambda panel: panel.workspace.pause()),
            on_walkthrough("Run one step", lambda panel: panel.play(one_step=True), "F10"),
            on_walkthrough("Stop", lambda panel: panel.workspace.stop()),
            SEPARATOR,
            on_walkthrough("Add a note to it…", lambda panel: panel.add("note")),
            on_walkthrough("Add a manual check…", lambda panel: panel.add("check")),
            on_walkthrough("Expect text on the page…", lambda panel: panel.add("expect_text")),
            SEPARATOR,
            Action("Open a walkthrough…", walkthroughs.open),
            on_walkthrough("Save the walkthrough", lambda panel: panel.save(), "Ctrl+Shift+S"),
            on_walkthrough("Save it as…", lambda panel: panel.save(ask=True)),
            on_walkthrough("Close the walkthrough", lambda _: walkthroughs.close_walkthrough()),
        ],
        "&Browser": [
            browser("Embedded", partial(controller.restart, headed=False, attach=None), "embedded"),
            browser("In its own window", partial(controller.restart, headed=True, attach=None), "headed"),
            browser("Attach to a running one…", partial(preferences.attach, window), "attach"),
            SEPARATOR,
            browser("Keep logins in a profile…", partial(preferences.choose_profile, window), "profile"),
            browser("Use the probe", partial(preferences.toggle_probe, controller), "probe"),
        ],
        "&View": [
            Action("Lessons…", partial(file_actions.open_walkthrough_or_lesson, window), ("F1",), button="Lessons"),
            Action("Presentation mode", partial(toggle_presentation, window), ("F11",), checked=is_presenting),
            SEPARATOR,
            Action("Command palette…", partial(open_palette, window), ("Ctrl+Shift+P",)),
            Action("Search the timeline", window.timeline.filters.search.setFocus, ("Ctrl+F",)),
            Action("Clear the timeline", lambda: controller.live.clear_timeline(), ("Ctrl+Shift+K",)),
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
                _add(window, menu, action)
        if title == CALL_MENU:
            _attach_call_menu(window, menu)


def _attach_call_menu(window: Window, menu: QMenu) -> None:
    view, more = window.timeline.view, window.details.menu_button

    def on_row(position: QPoint) -> None:
        if (index := view.indexAt(position)).isValid():
            window.selection.select_row(view.rows[index.row()])
        menu.popup(view.viewport().mapToGlobal(position))

    view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    view.customContextMenuRequested.connect(on_row)
    more.clicked.connect(lambda: menu.popup(more.mapToGlobal(more.rect().bottomLeft())))


def _add(window: Window, menu: QMenu, action: Action) -> None:
    item = QAction(action.text, menu)
    item.setShortcuts([QKeySequence(keys) for keys in action.keys])
    item.setAutoRepeat(False)
    run = window.controller.action(action.callback)
    item.triggered.connect(lambda: run() if action.enabled is None or action.enabled() else None)
    menu.addAction(item)
    if checked := action.checked:
        item.setCheckable(True)
        menu.aboutToShow.connect(lambda: item.setChecked(checked()))
    if enabled := action.enabled:
        # The item is disabled only while the menu is open, since that also disables its shortcut.
        menu.aboutToShow.connect(lambda: item.setEnabled(enabled()))
        menu.aboutToHide.connect(lambda: item.setEnabled(True))
    if action.button:
        window.toolbar.add_button(action.button, action.text, item.trigger)
