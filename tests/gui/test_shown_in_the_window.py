"""Some of the engine's tests again, behind the window. The `app` fixture then checks that the window shows it all."""

import pytest

from tests.browser import test_tool_list
from tests.browser.test_problems import *  # noqa: F403


@pytest.fixture
def live(app):
    return app


async def test_random_changes_leave_the_list_equal_to_each_frames_own(app):
    await test_tool_list.test_random_changes_leave_the_list_equal_to_each_frames_own(app, seed=4)
