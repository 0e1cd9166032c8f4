import pytest

from tests.console_client import Console


@pytest.fixture
def console(user_in, sample_tasks):
    return Console(user_in("Designer"))
