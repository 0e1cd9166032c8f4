"""Only a designer lets a job remove much of a project: once, or for good on its attachment."""

import pytest

from pipelines.grants import COMMAND_LINE
from pipelines.revisions import save_pipeline
from tests.support import pipeline_xml, step, work
from tests.support.api import Api

pytestmark = pytest.mark.usefixtures("sample_tasks")
JOBS, PANEL = "projects/test-project/jobs/", "projects/test-project/attachments/Shrink/"


@pytest.fixture
def users(run, user_in):
    run(step("counting", to=12), step("store"))
    save_pipeline(pipeline_xml("Shrink", step("clear-project"), step("counting", to=2), step("store")), COMMAND_LINE)
    return Api(user_in("Operator")), Api(user_in("Designer"))


def hidden_by(api, job):
    work()
    return api.get(f"jobs/{job['id']}/")["counts"]["hidden"]


def test_playing_with_permission(users):
    operator, designer = users
    operator.post(JOBS, status=403, pipeline="Shrink", allow_removal=True)
    assert hidden_by(designer, designer.post(JOBS, status=201, pipeline="Shrink", allow_removal=True)) == 10


def test_retrying_with_permission(users):
    operator, designer = users
    job = operator.post(JOBS, status=201, pipeline="Shrink")
    assert not hidden_by(operator, job)
    operator.post(f"jobs/{job['id']}/retry/", status=403, allow_removal=True)
    assert hidden_by(designer, designer.post(f"jobs/{job['id']}/retry/", status=201, allow_removal=True)) == 10


def test_the_standing_permission(users):
    operator, designer = users
    assert designer.put(PANEL, status=201)["allow_removal"] is False
    operator.patch(PANEL, status=403, allow_removal=True)
    designer.patch(PANEL, allow_removal=True)
    assert operator.patch(PANEL, log_level="debug")["allow_removal"] is True
    assert hidden_by(operator, operator.post(JOBS, status=201, pipeline="Shrink")) == 10
