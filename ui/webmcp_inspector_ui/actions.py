"""The one table of actions, from which the menus, the shortcuts and the command palette are made."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from webmcp_inspector.model.calls import Call
from webmcp_inspector_ui import choices, files
from webmcp_inspector_ui.palette import open_palette
from webmcp_inspector_ui.presentation import is_presenting, toggle_presentation
from webmcp_inspector_ui.window import Window

if TYPE_CHECKING:
    from webmcp_inspector_ui.walkthroughs.panel import WalkthroughPanel


@dataclass(frozen=True)
class Action:
    text: str
    act: Callable[[], Any]
    keys: tuple[str, ...] = ()
    checked: Callable[[], bool] | None = None
    enabled: Callable[[], bool] | None = None
    # The caption of its button in the toolbar.
    button: str = ""


SEPARATOR = None
CALL_MENU = "&Call"


def action_table(window: Window) -> dict[str, list[Action | None]]:
    controller, page, tool = window.controller, window.page, window.tool
    bench, attempt = controller.bench, controller.attempt

    details, calls, walks = window.details, window.call_actions, window.walkthroughs

    def on_walkthrough(text: str, act: Callable[["WalkthroughPanel"], Any], *keys: str) -> Action:
        return Action(text, lambda: walks.panel and act(walks.ensure()), keys, enabled=lambda: bool(walks.panel))

    def on_call(text: str, act: Callable[[Call], Coroutine[Any, Any, None]], *keys: str) -> Action:
        return Action(
            text, lambda: details.call and attempt(act(details.call)), keys, enabled=lambda: bool(details.call)
        )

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
            Action("Open a page or a capture…", lambda: attempt(files.open_file(window)), ("Ctrl+O",)),
            Action("Open an earlier run…", lambda: attempt(files.open_automatic(window))),
            Action("Open the demo shop", lambda: controller.open(None)),
            SEPARATOR,
            Action("Save the capture…", lambda: attempt(files.save(window)), ("Ctrl+S",), button="Save"),
            Action("Export as HTML…", lambda: attempt(files.export(window))),
            SEPARATOR,
            Action("Close the window", window.close, ("Ctrl+Q",)),
        ],
        "&Page": [
            Action("Back", partial(controller.move, "back"), ("Alt+Left",)),
            Action("Forward", partial(controller.move, "forward"), ("Alt+Right",)),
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
            Action("Drills…", tool.drills_button.click),
            SEPARATOR,
            Action("Ask again before consequential tools", partial(choices.forget_confirmations, controller)),
        ],
        CALL_MENU: [
            on_call("Run again", calls.run_again, "Ctrl+Shift+R"),
            on_call("Edit and run", calls.edit, "Ctrl+E"),
            SEPARATOR,
            on_call("Explain it step by step", calls.explain, "Ctrl+D"),
            on_call("Compare with the marked or the previous call", calls.compare),
            on_call("Mark for comparison", calls.mark),
            Action("Add a note…", lambda: attempt(calls.add_note(details.call)), ("Ctrl+N",)),
            Action(
                "Show the tools as they were then",
                lambda: window.show_moment_of(details.entry) if details.entry else None,
            ),
            SEPARATOR,
            on_call("Copy as JSON", partial(calls.copy, how="json")),
            on_call("Copy as an executeTool snippet", partial(calls.copy, how="script")),
            on_call("Copy as a command line", partial(calls.copy, how="command")),
        ],
        "&Walkthrough": [
            Action("Record, or stop recording", walks.toggle_recording, ("Ctrl+Shift+E",), button="● Record"),
            on_walkthrough("Run the walkthrough", lambda panel: panel.play(), "F8"),
            on_walkthrough("Pause", lambda panel: panel.session.pause()),
            on_walkthrough("Run one step", lambda panel: panel.play(one_step=True), "F10"),
            on_walkthrough("Stop", lambda panel: panel.stop()),
            SEPARATOR,
            on_walkthrough("Add a note to it…", lambda panel: panel.add("note")),
            on_walkthrough("Add a manual check…", lambda panel: panel.add("check")),
            on_walkthrough("Expect text on the page…", lambda panel: panel.add("expect_text")),
            SEPARATOR,
            Action("Open a walkthrough…", lambda: attempt(walks.open())),
            on_walkthrough("Save the walkthrough", lambda panel: attempt(panel.save()), "Ctrl+Shift+S"),
            on_walkthrough("Save it as…", lambda panel: attempt(panel.save(ask=True))),
            on_walkthrough("Close the walkthrough", lambda _: attempt(walks.close_walkthrough())),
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
            Action("Lessons…", lambda: attempt(files.open_guide(window)), ("F1",), button="Lessons"),
            Action("Presentation mode", partial(toggle_presentation, window), ("F11",), checked=is_presenting),
            SEPARATOR,
            Action("Command palette…", lambda: attempt(open_palette(window)), ("Ctrl+Shift+P",)),
            Action("Search the timeline", window.timeline.filters.search.setFocus, ("Ctrl+F",)),
            Action("Clear the timeline", controller.clear_timeline, ("Ctrl+Shift+K",)),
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
            _offer_beside_calls(window, menu)


def _offer_beside_calls(window: Window, menu: QMenu) -> None:
    view, more = window.timeline.view, window.details.menu_button

    def on_row(position: QPoint) -> None:
        if (index := view.indexAt(position)).isValid():
            window.timeline.reveal(view.rows[index.row()])
        menu.popup(view.viewport().mapToGlobal(position))

    view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    view.customContextMenuRequested.connect(on_row)
    more.clicked.connect(lambda: menu.popup(more.mapToGlobal(more.rect().bottomLeft())))


def _add(window: Window, menu: QMenu, action: Action) -> None:
    item = QAction(action.text, menu)
    item.setShortcuts([QKeySequence(keys) for keys in action.keys])
    item.setAutoRepeat(False)
    item.triggered.connect(lambda: action.act())
    menu.addAction(item)
    if checked := action.checked:
        item.setCheckable(True)
        menu.aboutToShow.connect(lambda: item.setChecked(checked()))
    if enabled := action.enabled:
        # Only while the menu is open: a disabled item's shortcut would be dead.
        menu.aboutToShow.connect(lambda: item.setEnabled(enabled()))
        menu.aboutToHide.connect(lambda: item.setEnabled(True))
    if action.button:
        window.toolbar.add_button(action.button, action.text, action.act)
