"""What the page panel says when it has no page to show."""

from urllib.parse import urlsplit

from webmcp_inspector.errors import BadInput, NoBrowser
from webmcp_inspector.views.problems import load_advice
from webmcp_inspector_ui.gui.controller import Controller
from webmcp_inspector_ui.gui.widgets.messages import ButtonSpec

_KEPT = "The timeline and your drafts are kept."


def placeholder_for(controller: Controller) -> tuple[str, str, list[ButtonSpec]] | None:
    """Return a title, a text and buttons, or None if the page itself can be shown."""
    top, options, failure = controller.session.top, controller.options, controller.failure
    again: ButtonSpec = ("Try again", controller.reload)
    demo: ButtonSpec = ("Open the demo shop", lambda: controller.open(None))
    if (recorded := controller.recorded) and controller.starting:
        return f"Reading {recorded.path.name}…", "", []
    if recorded:
        return recorded.path.name, "Choose a call in the timeline for its screenshot. Nothing here runs.", []
    if controller.live.is_full:
        return "The log is full", "Save what you need, and go on in a new window.", [("Go on", controller.reload)]
    if controller.download_percent is not None:
        return "Downloading Chromium…", f"{controller.download_percent}%", []
    if isinstance(failure, NoBrowser):
        download = "Download Chromium", controller.action(controller.download)
        return "No browser with WebMCP", str(failure), [download, again]
    if failure and not controller.session.is_running and not isinstance(failure, BadInput):
        plain = "Use the embedded browser", lambda: controller.restart(attach=None, headed=False, profile=None)
        is_plain = options.embedded and not options.profile
        return "The browser did not start", str(failure), [again] if is_plain else [again, plain]
    if failure:
        return "That cannot be opened", str(failure), [demo]
    if controller.starting and (top is None or top.url == "about:blank"):
        return ("Loading…" if top else "Starting Chromium…"), "", []
    if not controller.session.is_running:
        return "The browser ended", _KEPT, [("Start it again", controller.reload)]
    if top is None:
        return "No tab is open", "Type an address above.", [("Reopen the last page", controller.reload), demo]
    if top.crashed:
        return "The page crashed", _KEPT, [("Reload", controller.reload)]
    if top.load_error:
        buttons = [again]
        if "ERR_CERT" in top.load_error:
            text = f"Continue to {urlsplit(top.url).hostname} (unsafe unless it is yours)"
            buttons.append((text, controller.action(controller.live.accept_certificate)))
        return f"Could not open {top.url[:200]}", load_advice(top.load_error), buttons
    if options.attach:
        where = f"The page is in the browser at {options.attach}."
        if options.probe and not top.probed:
            advice = "Reload the page for cancel verdicts, rejected registrations and polyfills."
            return "Attached", f"{where}\n{advice}", [("Reload", controller.reload)]
        return "Attached", where, []
    if options.headed:
        return "The page is in its own window", "Press F12 there for DevTools.", []
    if top.url == "about:blank" and not top.tab.opener and not top.tab.loading:
        return "A blank tab", "Type an address above.", [demo]
    return None
