import pytest

from pipelines.grants import COMMAND_LINE
from pipelines.revisions import save_pipeline
from tests.support import pipeline_xml
from tests.support.api import Api


@pytest.fixture
def api(user_in):
    return Api(user_in("Designer"))


@pytest.fixture
def saved(sample_tasks):
    """Save a pipeline of these steps."""
    return lambda name, *steps: save_pipeline(pipeline_xml(name, *steps), COMMAND_LINE).pipeline
