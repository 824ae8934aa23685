"""Moving a tab."""

from typing import Literal

from webmcp_inspector.browser.cdp import Session
from webmcp_inspector.errors import PageUnreachable
from webmcp_inspector.model.problems import load_advice

Move = Literal["back", "forward", "reload"]


async def go_to(session: Session, url: str) -> None:
    reply = await session.send("Page.navigate", {"url": url})
    if reply.get("isDownload"):
        raise PageUnreachable(f"{url} is a download, not a page.")
    # An aborted load was replaced by another, or the person chose to stay.
    if (error := reply.get("errorText")) and error != "net::ERR_ABORTED":
        raise PageUnreachable(f"Could not open {url}. {load_advice(error)}")


async def history_entry(session: Session, step: int) -> int | None:
    """The id of the entry `step` away from the current one. The blank page that a tab starts on is none."""
    history = await session.send("Page.getNavigationHistory")
    index, entries = history["currentIndex"] + step, history["entries"]
    if 0 <= index < len(entries) and (index or entries[0]["url"] != "about:blank"):
        return int(entries[index]["id"])
    return None


async def move(session: Session, way: Move) -> bool:
    if way == "reload":
        await session.send("Page.reload")
    elif (entry := await history_entry(session, -1 if way == "back" else 1)) is None:
        return False
    else:
        await session.send("Page.navigateToHistoryEntry", {"entryId": entry})
    return True
