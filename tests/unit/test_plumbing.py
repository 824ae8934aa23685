"""The log, background tasks, the debouncer and the JSON store."""

import asyncio
import time

import pytest

from tests.support.waiting import eventually
from webmcp_inspector.model import events as ev
from webmcp_inspector.model.log import Log
from webmcp_inspector.schema.example import example
from webmcp_inspector.schema.fields import Field
from webmcp_inspector.storage.presets import PRESETS
from webmcp_inspector.storage.progress import PROGRESS
from webmcp_inspector.storage.settings import SETTINGS
from webmcp_inspector.tasks import Debouncer, spawn


def test_a_listener_that_throws_is_reported_and_stops_nobody(internal_errors):
    log, heard = Log(), []
    log.subscribe(lambda _: 1 / 0)
    log.subscribe(heard.append)
    log.append(event := ev.BrowserGone(1))
    assert heard == list(log.events) == [event]
    assert type(internal_errors.pop()) is ZeroDivisionError


@pytest.mark.parametrize("name", ["events", "payload_size"])
def test_only_the_logs_own_methods_change_it(name):
    with pytest.raises(AttributeError):
        setattr(Log(), name, [])


async def test_the_exception_of_a_background_task_is_reported(internal_errors):
    async def broken():
        raise KeyError

    spawn(broken())
    await eventually(lambda: internal_errors)
    assert type(internal_errors.pop()) is KeyError


async def test_a_run_of_triggers_gives_one_call_and_a_cancel_gives_none():
    calls = []
    cancelled, debouncer = (
        Debouncer(lambda: calls.append("cancelled"), 0.001),
        Debouncer(lambda: calls.append("due"), 0.02),
    )
    cancelled.trigger()
    cancelled.cancel()
    for _ in range(100):
        debouncer.trigger()
    assert calls == []
    assert await eventually(lambda: calls) == ["due"]


async def test_triggers_that_never_pause_still_give_a_call():
    due = asyncio.Event()
    debouncer = Debouncer(due.set, 0.05, max_wait_s=0.1)
    while not due.is_set():
        debouncer.trigger()
        await asyncio.sleep(0)


async def test_a_blocked_loop_is_not_taken_for_a_pause():
    order = []
    debouncer = Debouncer(lambda: order.append("call"), 0.02)
    debouncer.trigger()
    debouncer.trigger()
    time.sleep(0.03)  # The loop is blocked for longer than the quiet period, as by painting.
    asyncio.get_running_loop().call_later(0.001, order.append, "waiting event")
    await eventually(lambda: order, ["waiting event", "call"])


@pytest.mark.parametrize("store", [SETTINGS, PRESETS, PROGRESS])
def test_no_damaged_file_is_ever_lost(home, store):
    for text in ("{first", "{second"):
        store.path.write_text(text)
        assert f"{store.path} cannot be read" in store.load()[1]
        with store.edit():
            pass
        assert store.load()[1] is None
    assert sorted(path.read_text() for path in home.glob("*.unreadable*.json")) == ["{first", "{second"]


@pytest.mark.parametrize(
    "pattern",
    [
        "((a{999}){999}){999}",
        "(){999999999}",
        "(aaaa)" + "".join(f"(\\{n}\\{n}\\{n})" for n in range(1, 40)),
        "[^\\s\\S]",
    ],
)
def test_a_pattern_cannot_make_an_example_grow_without_bound(pattern):
    schema = {"properties": {"a": {"type": "string", "pattern": pattern}}, "required": ["a"]}
    assert example(Field.root(schema)) == {"a": "example"}
