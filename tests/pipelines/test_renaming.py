"""What knows a pipeline, a step or a flow by name goes on working when that changes."""

import pytest

from pipelines import retention
from pipelines.grants import COMMAND_LINE
from pipelines.models.triggers import Flow, Listener, ModuleMapping
from pipelines.revisions import attach, save_pipeline
from pipelines.triggers.analyses import listeners, queue
from pipelines.triggers.domains.modules import map_module
from pipelines.triggers.flows import running
from projects.errors import ConflictError
from tests.support import pipeline_xml, step, work
from tests.support.console import admin_url

pytestmark = pytest.mark.databases


def save(name, *steps, over=None):
    return save_pipeline(pipeline_xml(name, *steps), COMMAND_LINE, pipeline=over).pipeline


@pytest.mark.parametrize("name", ["Renamed", "echo"])  # The second is also a task's.
def test_listeners_queued_analyses_and_mappings_follow_a_pipeline(project, sample_tasks, put, name):
    pipeline = save("Stamp it", step("stamp"))
    listeners.save_listener(Listener(project=project, task="pipeline:Stamp it"))
    map_module("/old.xqy", "pipeline:Stamp it", {}, COMMAND_LINE)
    put("/queued-before", "")
    save(name, step("stamp"), over=pipeline)
    put("/queued-after", "")
    work()
    assert [entry.result["metadata"]["stamps"] for entry in queue.entries()] == [1, 1]
    assert len(queue.backlog()) == 1 and ModuleMapping.objects.get().target == f"pipeline:{name}"


def test_a_pipeline_that_a_listener_uses_is_not_deleted(project, console):
    pipeline = save("Stamp it", step("stamp"))
    listeners.save_listener(Listener(project=project, task="pipeline:Stamp it"))
    assert "while the listener Stamp it on Test project" in console.get(admin_url("delete", pipeline)).text
    with pytest.raises(ConflictError, match="listener"):
        retention.delete_pipeline(pipeline)


def test_a_remembered_option_follows_its_step(project, sample_tasks):
    pipeline = save("Count", step("counting"), step("echo"))
    attach(project, pipeline, COMMAND_LINE, {"counting.to": 7})
    save("Count", step("counting", "numbers"), step("store"))
    assert pipeline.attachments.get().options == {"numbers.to": ["7"]}


def test_a_flow_keeps_its_runs_and_gives_them_to_no_namesake(project, console):
    fields = {
        "entity": "Order",
        "pipeline": save("Count", step("counting"), step("echo")),
        "source": project,
        "target": project,
    }
    flow = running.save_flow(Flow(name="Old", **fields))
    job = running.start(flow, COMMAND_LINE)
    console.submit(admin_url("change", flow), {"name": "New", "entity": "Booking"})
    work()
    assert console.get(f"/flows/{flow.pk}/").all("#jobs tbody td:first-child") == [str(job)]
    assert not running.jobs_of(running.save_flow(Flow(name="Old", **fields)))
    assert console.get("/flows/").all("tbody td:nth-child(5)") == ["Finished 5 done", "Never run"]
