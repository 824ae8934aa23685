import pytest

pytest.register_assert_rewrite("tests.support.scenarios", "tests.support.driver", "tests.support.command")
