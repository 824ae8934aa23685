"""What the page panel says when it has no picture to show."""

from urllib.parse import urlsplit

from webmcp_inspector.errors import BadInput, NoBrowser
from webmcp_inspector.model.problems import load_advice
from webmcp_inspector_ui.controller import Controller
from webmcp_inspector_ui.widgets.messages import Offer

_KEPT = "The timeline and your drafts are kept."


def instead_of_page(controller: Controller) -> tuple[str, str, list[Offer]] | None:
    top, options, failure = controller.top, controller.bench.options, controller.failure
    again: Offer = ("Try again", controller.reload)
    demo: Offer = ("Open the demo shop", lambda: controller.open(None))
    if (reader := controller.bench.reader) and controller.starting:
        return f"Reading {reader.path.name}…", "", []
    if reader:
        return reader.path.name, "Choose a call in the timeline for its picture of the page. Nothing here runs.", []
    if controller.bench.full:
        return "The log is full", "Save what you need, and go on in a new window.", [("Go on", controller.reload)]
    if controller.download_percent is not None:
        return "Downloading Chromium…", f"{controller.download_percent}%", []
    if isinstance(failure, NoBrowser):
        return "No browser with WebMCP", str(failure), [("Download Chromium", controller.download), again]
    if failure and not controller.bench.running and not isinstance(failure, BadInput):
        plain: Offer = (
            "Use the embedded browser",
            lambda: controller.restart(attach=None, headed=False, profile=None),
        )
        return (
            "The browser did not start",
            str(failure),
            [again, *([] if options.embedded and not options.profile else [plain])],
        )
    if failure:
        return "That cannot be opened", str(failure), [demo]
    if controller.starting and (top is None or top.url == "about:blank"):
        return ("Loading…" if top else "Starting Chromium…"), "", []
    if not controller.bench.running:
        return "The browser ended", _KEPT, [("Start it again", controller.reload)]
    if top is None:
        return "No tab is open", "Type an address above.", [("Reopen the last page", controller.reload), demo]
    if top.crashed:
        return "The page crashed", _KEPT, [("Reload", controller.reload)]
    if top.load_error:
        offers = [again]
        if "ERR_CERT" in top.load_error:
            text = f"Continue to {urlsplit(top.url).hostname} (unsafe unless it is yours)"
            offers.append((text, lambda: controller.attempt(controller.bench.accept_certificate())))
        return f"Could not open {top.url[:200]}", load_advice(top.load_error), offers
    if options.attach:
        late = "\nReload the page for cancel verdicts, rejected registrations and polyfills." * (
            options.probe and not top.probed
        )
        return (
            "Attached",
            f"The page is in the browser at {options.attach}.{late}",
            [("Reload", controller.reload)] * bool(late),
        )
    if options.headed:
        return "The page is in its own window", "Press F12 there for DevTools.", []
    if top.url == "about:blank" and not top.tab.opener and not top.tab.loading:
        return "A blank tab", "Type an address above.", [demo]
    return None
