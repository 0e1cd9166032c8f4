import pytest

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.sdk.definition import Definition
from tests.support import documents, eventually, step

pytestmark = [pytest.mark.databases, pytest.mark.usefixtures("sample_tasks")]


def test_changes_carry_forward_to_the_store(run, project):
    job = run(step("counting"), step("stamp"), step("stamp", "again"), step("store"))
    assert (job.status, job.done, job.stored) == ("finished", 5, 5)
    assert [item.metadata["stamps"] for item in documents(project).values()] == [2] * 5


def test_a_real_cluster_spreads_the_work(project, cluster):
    steps = [step("counting", to=100), step("stamp", pause=0.02), step("store")]
    job = jobs.start(project, Definition("Spread", steps), COMMAND_LINE)
    eventually(lambda: job.refresh_from_db() or job.status == "finished")
    assert len({item.metadata["process"] for item in documents(project).values()}) == 2


def test_the_command_sees_the_same_database(cpf, put, project):
    put("/a", "text", "text/plain")
    assert cpf.lines("documents", "--project", project.name, "--content")[0]["content"] == "text"
