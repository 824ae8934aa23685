"""Deciding when a page is ready to be listed, linted or used."""

import asyncio
from contextlib import suppress

from webmcp_inspector.session.base import Session

# A page is ready once it has loaded and its tools have not changed for this long.
QUIET_S = 0.3
# A page that keeps changing is taken as it is this long after its load, and one that keeps loading after the timeout.
MAX_SETTLE_S = 5.0
LOAD_TIMEOUT_S = 30.0


async def wait_until_quiet(session: Session) -> None:
    state = session.state
    if await session.until(lambda: not state.is_loading, LOAD_TIMEOUT_S):
        with suppress(TimeoutError):
            async with asyncio.timeout(MAX_SETTLE_S):
                while (wait := QUIET_S - (session.log.now() - state.last_change_at) / 1000) > 0 or state.is_loading:
                    await asyncio.sleep(wait)
                    await session.until(lambda: not state.is_loading, None)
