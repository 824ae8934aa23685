"""The texts of the timeline's notices: navigation, dialogs, crashes and notes."""

from typing import NamedTuple

from webmcp_inspector.model import Notice, events as ev

ERROR_EVENTS = (ev.BrowserGone, ev.Crashed, ev.RegistrationRejected, ev.LimitReached)
_UNMATCHED = "Which call this belongs to cannot be known: that call began before the inspector attached."


class NoticeText(NamedTuple):
    title: str
    detail: str = ""


def notice_text(notice: Notice) -> NoticeText:
    url, tab = (notice.document.url, notice.document.tab.number) if notice.document else ("", 0)
    count = notice.tools_lost
    lost = f"{count} tool{'' if count == 1 else 's'} went away with the old document." if count else ""
    match event := notice.event:
        case ev.Navigated():
            verb = "Could not open" if event.load_error else "Iframe opened" if event.parent else "Opened"
            where = f" in tab {tab}" if notice.among_tabs else ""
            return NoticeText(f"{verb} {event.url}{where}", event.load_error or lost)
        case ev.RouteChanged():
            return NoticeText(f"Route {event.url}", "The document and its tools stay.")
        case ev.FrameRemoved():
            return NoticeText(f"Iframe removed: {url}", lost)
        case ev.Crashed():
            return NoticeText(f"Crashed: {url}", lost)
        case ev.TabClosed():
            return NoticeText(f"Closed tab {tab}", url)
        case ev.DialogOpened():
            return NoticeText(f"{event.kind} dialog" + (f": {event.message}" if event.message else ""))
        case ev.DialogClosed() if notice.dialog:
            return NoticeText(f"{notice.dialog.kind} {'accepted' if event.accepted else 'dismissed'}")
        case ev.ToolActivatedFired():
            return NoticeText(f"toolactivated · {event.tool}", _UNMATCHED)
        case ev.ToolCancelFired():
            return NoticeText(f"toolcancel · {event.tool}", _UNMATCHED)
        case ev.RegistrationRejected():
            where = f"\nAt {event.location}" if event.location else ""
            return NoticeText(f"Registration rejected: {event.tool}", f"{event.error}: {event.message}{where}")
        case ev.NoteAdded():
            return NoticeText(f"Note: {event.text}")
        case ev.LimitReached():
            return NoticeText(event.text)
        case ev.BrowserGone():
            return NoticeText("The browser ended")
    raise TypeError(f"{type(event).__name__} has no notice text.")
