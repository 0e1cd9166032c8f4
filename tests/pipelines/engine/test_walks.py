"""What becomes of items in a job."""

from collections import Counter

import pytest

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE, Actor
from pipelines.revisions import save_pipeline
from pipelines.sdk.building import pipeline
from projects.errors import CpfError
from projects.resources import save_secret, set_properties
from tests.support import documents, eventually, pipeline_xml, step

pytestmark = [pytest.mark.databases, pytest.mark.usefixtures("sample_tasks")]


def trail(job, uri):
    return [(visit["step"], visit["outcome"]) for visit in job.items.get(uri=uri).steps]


def test_changes_carry_forward_to_the_store(run, project):
    job = run(step("counting"), step("stamp"), step("stamp", "again"), step("store"))
    assert (job.status, job.done, job.stored) == ("finished", 5, 5)
    assert [item.metadata["stamps"] for item in documents(project).values()] == [2] * 5


def test_a_real_cluster_spreads_the_work_unless_the_job_caps_its_workers(project, cluster):
    steps = pipeline("Spread", step("counting", to=100), step("stamp", pause=0.02), step("store"))
    for cap, processes in ((None, 2), (1, 1)):
        job = jobs.start(project, steps, COMMAND_LINE, max_workers=cap)
        eventually(lambda job=job: job.refresh_from_db() or job.status == "finished")
        assert len({item.metadata["process"] for item in documents(project).values()}) == processes


def test_a_failed_step_ends_its_own_item_and_is_logged_with_a_traceback(run, project):
    job = run(step("counting"), step("misbehave", uri="/2"), step("store"))
    assert (job.status, job.done, job.failed) == ("finished", 4, 1)
    assert trail(job, "/2") == [("counting", "next"), ("misbehave", "failed")]
    assert "/2" not in documents(project)
    line = job.log.get(level=40)
    assert (line.step, line.uri, line.message) == ("misbehave", "/2", "RuntimeError: cannot take this")
    assert "raise RuntimeError" in line.traceback


def test_what_was_stored_stays_when_a_later_step_fails(run, project):
    run(step("counting"), step("store"), step("misbehave", uri="/2"))
    assert documents(project)["/2"].metadata == {}


def test_a_wired_failure_goes_on_without_the_failed_steps_changes(run, project):
    job = run(step("counting"), step("misbehave", uri="/2", on={"failed": "store"}), step("store"))
    row = job.items.get(uri="/2")
    assert (row.status, row.error) == ("done", "RuntimeError: cannot take this")
    assert documents(project)["/2"].metadata == {}


def test_outcomes_lead_to_bins_and_the_report_filters_by_wire(run):
    job = run(step("counting", to=6), step("odd", on={"no": "bin:even"}), step("matches", uri="[13]"))
    assert job.tallies["bins"] == {"even": 3, "output": 2, "trash": 1}
    assert [row.uri for row in job.items.report().through("matches", "yes")] == ["/1", "/3"]
    assert job.items.through("match").count() == job.items.through("MATCHES").count() == 0


def test_children_walk_on_and_named_bins_keep_their_values(run, project):
    job = run(step("counting", to=2), step("pieces"), step("odd", on={"no": "bin:rest"}), step("store"))
    assert list(documents(project)) == ["/1#1"]
    assert job.items.get(uri="/1").result["children"] == {"rest": {"page": 1}, "output": {"page": 1}}
    assert Counter(job.bin_values.values_list("value", flat=True)) == {"item": 2, "2": 1}


def test_a_failed_child_fails_its_row(run):
    job = run(step("counting", to=2), step("pieces"), step("misbehave", uri="/2#0"))
    assert [row.uri for row in job.items.filter(status="failed")] == ["/2"]
    assert trail(job, "/2")[-1] == ("misbehave", "failed")


@pytest.mark.parametrize("looping", [step("stamp", on={"next": "stamp"}), step("pieces", on={"next": "pieces"})])
def test_a_loop_without_an_exit_fails_the_item(run, looping):
    assert "loop without an exit" in run(step("counting", to=1), looping).items.get().error


def test_a_postponed_item_starts_again_later(run, project):
    job = run(step("counting"), step("stamp"), step("misbehave", uri="/1", how="postpone"), step("store"))
    assert (job.done, job.items.get(uri="/1").attempts) == (5, 2)
    assert documents(project)["/1"].metadata["stamps"] == 1


def test_stages_run_in_turn_and_read_what_was_stored(run, project):
    first = step("counting"), step("store")
    run(*first, step("census"), step("repository-selector"), step("stamp"), step("store", "again"))
    project.refresh_from_db()
    assert project.properties == {"documents": "5"}
    assert {item.stored[2] for item in documents(project).values()} == {2}


def test_a_dry_run_changes_nothing(run, project, put):
    put("/old", "kept")
    job = run(step("clear-project"), step("counting"), step("store"), step("census"), dry_run=True)
    project.refresh_from_db()
    assert (job.done, job.stored, list(documents(project)), project.properties) == (5, 0, ["/old"], {})


def test_a_trial_takes_only_so_many_items(run):
    assert run(step("counting", to=10**9), step("store"), limit=20).total == 20


@pytest.mark.parametrize(("count", "status"), [(1000, "finished"), (1001, "failed"), (10**9, "failed")])
def test_a_job_fails_if_the_limit_of_items_left_any_out_and_then_removes_nothing(run, settings, put, count, status):
    settings.CPF_MAX_ITEMS = 1000
    put("/earlier", "text")
    job = run(step("clear-project"), step("counting", to=count), allow_removal=True)
    assert (job.status, job.done, job.hidden) == (status, 1000, status == "finished")
    assert ("CPF_MAX_ITEMS" in job.error) == (status == "failed")


def test_storing_the_same_again_writes_no_version_even_after_clearing(run, project):
    for _ in range(2):
        job = run(step("clear-project"), step("counting"), step("store"))
    assert (job.stored, job.unchanged) == (0, 5)
    assert {item.stored[2] for item in documents(project).values()} == {1}


def test_an_included_pipeline_takes_its_steps_place(run, project):
    save_pipeline(pipeline_xml("Inner", step("odd", on={"no": "stamp"}), step("echo"), step("stamp")), COMMAND_LINE)
    job = run(step("counting", to=2), step("include", "in", pipeline="Inner"), step("store"))
    assert [name for name, _ in trail(job, "/2")] == ["counting", "in/odd", "in/stamp", "store"]
    with pytest.raises(CpfError, match="include itself"):
        save_pipeline(pipeline_xml("Inner", step("include", pipeline="Inner")), COMMAND_LINE)


def test_properties_are_substituted_and_an_unknown_one_refuses_the_job(run, project):
    set_properties(project, {"last": "3"})
    assert run(step("counting", to="${project.last}")).total == 3
    with pytest.raises(CpfError, match=r"no property 'lats'\. Did you mean 'last'"):
        run(step("counting", to="${project.lats}"))


def test_a_secret_is_masked_and_only_a_secret_option_takes_one(run, project):
    save_secret(project, "key", "example.org", "hunter 2")
    job = run(step("counting"), step("misbehave", uri="/1", secret="${secret.key}"), actor=Actor("operator"))
    assert job.items.get(uri="/1").error == "RuntimeError: cannot take [secret]"
    assert "hunter" not in str([list(job.log.values()), list(job.items.values()), job.plan])
    with pytest.raises(CpfError, match="does not take a secret"):
        run(step("counting"), step("echo", message="${secret.key}"))
    with pytest.raises(CpfError, match="Save the value as a secret"):
        run(step("counting"), step("misbehave", uri="/1", secret="hunter 2"))
