"""The menu items that ask something first, or change a setting."""

from PySide6.QtWidgets import QApplication, QComboBox

from webmcp_inspector.storage.profiles import check_profile_name, profile_names
from webmcp_inspector.storage.settings import Theme
from webmcp_inspector_ui.gui.controller import Controller
from webmcp_inspector_ui.gui.theme import apply_theme
from webmcp_inspector_ui.gui.widgets.messages import Question, prompt_text, show_dialog
from webmcp_inspector_ui.gui.window import Window


async def attach(window: Window) -> None:
    detail = "Start it with --remote-debugging-port=9222 --user-data-dir=FOLDER --enable-features=WebMCP."
    usual = window.controller.options.attach or "http://127.0.0.1:9222"
    if address := await prompt_text(window, "Attach to a running browser", detail, "Attach", usual):
        window.controller.restart(attach=address, headed=False, profile=None)


async def choose_profile(window: Window) -> None:
    names = QComboBox(editable=True)
    names.setAccessibleName("Profile")
    names.addItems(profile_names())
    names.setEditText(window.controller.options.profile or "")
    detail = "Choose a profile, or type a new name. Leave it empty for a temporary one. The browser restarts."
    if await show_dialog(Question(window, "Keep logins in a profile", detail, "Use it", names)):
        if name := names.currentText().strip():
            check_profile_name(name)
        window.controller.restart(profile=name or None, attach=None)


def toggle_probe(controller: Controller) -> None:
    probe = not controller.options.probe
    controller.change_settings(lambda settings: setattr(settings, "probe", probe))
    controller.restart(probe=probe)


def set_theme(controller: Controller, name: Theme) -> None:
    controller.change_settings(lambda settings: setattr(settings, "theme", name))
    if isinstance(app := QApplication.instance(), QApplication):
        apply_theme(app, name)


async def stop_scripts(controller: Controller) -> None:
    top = controller.session.top
    stopped = [await controller.live.stop_script(each.frame) for each in (top.with_descendants() if top else ())]
    if not any(stopped):
        controller.error_raised.emit("No script is stuck in this tab.")
