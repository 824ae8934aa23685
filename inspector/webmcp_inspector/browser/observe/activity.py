"""Console lines, page errors and requests, as events. Headers and bodies are never looked at."""

from webmcp_inspector.browser.cdp import CdpSession, Params
from webmcp_inspector.browser.observe import webmcp
from webmcp_inspector.browser.observe.reports import OBSERVER_URL
from webmcp_inspector.model import Log, events as ev

_MAX_TEXT = 4000
_RELEASE_EVERY = 500
_LEVELS = {"warning": "warn", "startGroup": "group", "startGroupCollapsed": "group"}


class ActivityObserver:
    """Logs the console messages, uncaught errors and network requests of the sessions that it watches."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._count = 0

    def watch(self, cdp: CdpSession) -> None:
        log = self._log
        frames: dict[int, str] = {}
        statuses: dict[str, int] = {}

        def context_created(params: Params) -> None:
            if frame := params["context"].get("auxData", {}).get("frameId"):
                frames[params["context"]["id"]] = frame

        def log_message(source: Params, level: str, text: str) -> None:
            stack = webmcp.stack_of(source.get("stackTrace"))
            if not stack and source.get("url"):  # A syntax error has a location, but no stack.
                stack = (ev.Location(source["url"], source["lineNumber"] + 1, source["columnNumber"] + 1),)
            self._count += 1
            log.count_payload(min(len(text), _MAX_TEXT))
            if not (stack and stack[0].url == OBSERVER_URL):
                frame = frames.get(source.get("executionContextId", 0), cdp.target)
                log.append(ev.ConsoleLogged(log.now(), frame, level, _cut(text), stack[0] if stack else None))
            # The browser holds every logged object for us until it is told not to.
            if self._count % _RELEASE_EVERY == 0:
                cdp.post("Runtime.releaseObjectGroup", {"objectGroup": "console"})

        def logged(params: Params) -> None:
            if params["type"] not in ("endGroup", "clear"):
                text = " ".join(map(webmcp.text_of, params["args"]))
                log_message(params, _LEVELS.get(params["type"]) or params["type"], text)

        def threw(params: Params) -> None:
            details = params["exceptionDetails"]
            error = webmcp.thrown(details["exception"]) if "exception" in details else ev.ErrorDetails(details["text"])
            log_message(details, "uncaught", error.stack or error.message)

        def end(request: str, error: str = "") -> None:
            if (status := statuses.pop(request, None)) is not None:
                log.append(ev.RequestEnded(log.now(), request, status, error))

        def responded(request: str, response: Params) -> None:
            if request in statuses:
                statuses[request] = response["status"]

        def requested(params: Params) -> None:
            name, request = params["requestId"], params["request"]
            if redirect := params.get("redirectResponse"):
                responded(name, redirect)
                end(name)
            if not request["url"].startswith(("data:", "blob:", "chrome")):
                statuses[name], frame = 0, params.get("frameId") or cdp.target
                url, is_script = _cut(request["url"]), params.get("type") == "Script"
                log.append(ev.RequestStarted(log.now(), frame, name, request["method"], url, is_script))

        cdp.on(
            {
                "Runtime.executionContextCreated": context_created,
                "Runtime.executionContextDestroyed": lambda p: frames.pop(p["executionContextId"], None),
                "Runtime.consoleAPICalled": logged,
                "Runtime.exceptionThrown": threw,
                "Network.requestWillBeSent": requested,
                "Network.responseReceived": lambda p: responded(p["requestId"], p["response"]),
                "Network.loadingFinished": lambda p: end(p["requestId"]),
                "Network.loadingFailed": lambda p: end(p["requestId"], _failure(p, statuses.get(p["requestId"]))),
            }
        )


def _failure(params: Params, status: int | None) -> str:
    # An answer whose body the page never reads is dropped later, which is not a failure.
    return ("" if status else "cancelled") if params.get("canceled") else params["errorText"]


def _cut(text: str) -> str:
    return text if len(text) <= _MAX_TEXT else f"{text[:_MAX_TEXT]}… ({len(text):,} characters)"
