import asyncio
import inspect
import time

PATIENCE_S = 30


async def eventually(read, *expected):
    """Wait until `read()` is true, or equals what is expected. Returns it."""
    deadline = time.monotonic() + PATIENCE_S
    while True:
        value = read()
        value = await value if inspect.isawaitable(value) else value
        if value == expected[0] if expected else value:
            return value
        assert time.monotonic() < deadline, f"still {value!r}" + (f", not {expected[0]!r}" if expected else "")
        await asyncio.sleep(0.01)
