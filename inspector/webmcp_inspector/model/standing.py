"""What stands now, as events from which a new log can begin."""

from collections.abc import Iterator

from webmcp_inspector.model import events as ev
from webmcp_inspector.model.calls import Call
from webmcp_inspector.model.pages import Document
from webmcp_inspector.model.state import State


def standing_events(state: State, now: float) -> Iterator[ev.Event]:
    yield ev.BrowserStarted(now, state.product, state.probe)
    for tab in state.tabs.values():
        yield from (ev.TabOpened(now, tab.id, tab.opener), ev.TabRetitled(now, tab.id, tab.title))
    for document in state.documents_in_order():
        yield from _of_document(document, now)
    runs = state.handler_runs()
    for call in state.open_calls:
        if call.document.frame in state.documents:
            yield from _of_call(call, runs.get(call))
    yield ev.CallsCounted(now, state.calls_begun)


def _of_document(document: Document, now: float) -> Iterator[ev.Event]:
    frame, parent = document.frame, document.parent.frame if document.parent else None
    since = min((tool.added_at for tool in document.tools.values()), default=now)
    yield ev.Navigated(since, frame, parent, document.url, document.origin, "already there", document.load_error)
    if document.support:
        yield ev.DocumentChecked(since, frame, document.support, document.probed, document.form_faults)
    for t in document.tools.values():
        yield ev.ToolAdded(t.added_at, frame, t.name, t.description, t.schema, t.annotations, t.kind, t.stack)
        yield ev.ToolDetailed(
            t.added_at, frame, t.name, t.title, t.kind == "polyfill", None, t.schema_too_deep, t.password_fields
        )


def _of_call(call: Call, run: int | None) -> Iterator[ev.Event]:
    frame = call.document.frame
    yield ev.CallsCounted(call.at, call.number)
    if call.sent is not None:
        yield ev.CallRequested(
            call.at, call.number, frame, call.name, call.sent, bool(call.tool and call.tool.kind == "polyfill")
        )
    if call.sent is not None and call.invocation:
        yield ev.CallAccepted(call.at, call.number, call.invocation)
    if call.invocation and call.input_text is not None:
        yield ev.ToolInvoked(call.at, call.invocation, frame, call.name, call.input_text)
    if run is not None:
        yield ev.HandlerStarted(call.handler_started_at or call.at, frame, run, call.name)
    if call.activated_at is not None:
        yield ev.ToolActivatedFired(call.activated_at, frame, call.name)
    yield from filter(None, [call.cancel_request])
