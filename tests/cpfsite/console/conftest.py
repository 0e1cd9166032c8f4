import pytest

from tests.support.console import Console


@pytest.fixture
def console(user_in, sample_tasks):
    return Console(user_in("Designer"))
