"""Navigating a tab."""

from webmcp_inspector.browser.cdp import CdpSession
from webmcp_inspector.errors import PageUnreachable
from webmcp_inspector.options import HistoryMove


async def go_to(cdp: CdpSession, url: str) -> str:
    """Return Chromium's error, such as net::ERR_CONNECTION_REFUSED, or "" if the page loads."""
    reply = await cdp.send("Page.navigate", {"url": url})
    if reply.get("isDownload"):
        raise PageUnreachable(f"{url} is a download, not a page.")
    # An aborted load was replaced by another, or the person chose to stay.
    error: str = reply.get("errorText", "")
    return "" if error == "net::ERR_ABORTED" else error


async def history_entry(cdp: CdpSession, direction: HistoryMove) -> int | None:
    """Return the id of the previous or the next history entry. The blank page that a tab starts on does not count."""
    history = await cdp.send("Page.getNavigationHistory")
    index, entries = history["currentIndex"] + (-1 if direction == "back" else 1), history["entries"]
    if 0 <= index < len(entries) and (index or entries[0]["url"] != "about:blank"):
        return int(entries[index]["id"])
    return None


async def move(cdp: CdpSession, direction: HistoryMove) -> bool:
    """Return False if the history has no entry in that direction."""
    if direction == "reload":
        await cdp.send("Page.reload")
    elif (entry := await history_entry(cdp, direction)) is None:
        return False
    else:
        await cdp.send("Page.navigateToHistoryEntry", {"entryId": entry})
    return True
