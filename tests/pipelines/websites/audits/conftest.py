import pytest

from tests.support.api import Api
from tests.support.samples.neglected_town import neglected_town


@pytest.fixture
def town(settings, tmp_path):
    settings.CPF_HOME = tmp_path
    site = neglected_town()
    yield site
    site.stop()


@pytest.fixture
def api(user_in):
    return Api(user_in("superuser"))
