"""Some of the engine's tests again, behind the window. The `app` fixture then checks that the window shows it all."""

import pytest

from tests.browser.test_outcomes import test_scenario  # noqa: F401
from tests.browser.test_problems import *  # noqa: F403
from tests.browser.test_tool_list import test_random_changes_leave_the_list_equal_to_each_frames_own  # noqa: F401


@pytest.fixture
def live(app):
    return app
