"""Removal needs a finished job, and a sane one."""

import pytest

from pipelines.catalogue import save_library
from pipelines.engine import jobs
from pipelines.engine.closing import Closing
from pipelines.grants import COMMAND_LINE, Actor
from pipelines.models import Job
from pipelines.revisions import attach, save_pipeline
from pipelines.sdk.building import pipeline
from pipelines.sdk.exceptions import Interrupted
from projects import history, repository
from projects.errors import ConflictError, ForbiddenError
from projects.models import Version
from projects.repository import Batch
from tests.support import documents, pipeline_xml, step, work
from tests.support.loopback import Reply, Site

pytestmark = [pytest.mark.databases, pytest.mark.usefixtures("sample_tasks")]
OPERATOR = Actor("operator", designs=False)
TASKS = """
from cpfsite.sdk import JobError, ObjectTask, ProjectTask
from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.models import Job

class Flatten(ObjectTask):
    "Replace the content."
    name = "flatten"
    def process(self, item):
        item.text = "Down for maintenance"

class Fail(ProjectTask):
    "Fail the job, unless the project says not to."
    name = "fail"
    def run(self, project):
        if not project.properties.get("mended"):
            raise JobError("Broken.")

class Halt(ProjectTask):
    "Stop the job."
    name = "halt"
    def run(self, project):
        jobs.stop(Job.objects.get(pk=self.job.id), COMMAND_LINE)
"""


@pytest.fixture(autouse=True)
def thirty(run, sample_tasks):
    save_library("trouble", TASKS, "test")
    return run(step("counting", to=30), step("store"))


def refill(to, *more):
    return step("clear-project"), step("counting", to=to), step("store"), *more


def texts(project):
    return {uri: item.text for uri, item in documents(project).items()}


def ended(job):
    work()
    job.refresh_from_db()
    return job


def test_a_finished_job_hides_what_it_did_not_store_again_and_counts_it(run, project):
    job = run(*refill(20, step("census")))
    project.refresh_from_db()
    assert (job.as_json()["counts"]["hidden"], len(documents(project)), project.properties["documents"]) == (
        10,
        20,
        "20",
    )


@pytest.mark.parametrize(("last", "limit"), [("fail", None), ("halt", None), ("census", 5)])
@pytest.mark.parametrize("removal", [refill(25), (step("counting", to=5), step("delete"))])
def test_a_failed_job_a_stopped_one_and_a_trial_hide_nothing(run, project, removal, last, limit):
    job = run(*removal, step(last), step("counting", id="more", to=31), step("matches", uri="^$"), limit=limit)
    assert (len(documents(project)), job.hidden) == (30, 0)


def test_what_a_failed_job_stored_stays_and_its_retry_hides_the_rest(run, project):
    job = run(step("clear-project"), step("counting", to=25), step("stamp"), step("store"), step("fail"))
    assert documents(project)["/1"].metadata["stamps"] == 1
    project.properties = {"mended": "yes"}
    project.save()
    job.refresh_from_db()
    job.project.refresh_from_db()
    assert ended(jobs.retry(job, COMMAND_LINE)).hidden == 5


def test_a_resumed_job_hides_in_the_end_but_not_what_was_written_meanwhile(run, project, put):
    job = run(*refill(25, step("halt"), step("census")))
    put("/30", "by hand", "text/plain")
    run(step("census"), dry_run=True)
    assert ended(jobs.resume(job, COMMAND_LINE)).hidden == 4
    assert texts(project)["/30"] == "by hand"


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        (refill(19), "11: No longer found"),
        ((step("counting", to=11), step("delete")), "11: No longer found"),
        ((step("counting", to=35), step("flatten"), step("store")), "30: Replaced by one and the same page"),
        ((step("counting", to=11), step("set-metadata", name="gone", value="true"), step("store")), "11: Gone"),
    ],
)
def test_a_job_that_would_remove_over_a_third_fails_is_undone_and_goes_on_when_allowed(run, project, steps, cause):
    before = {uri: (item.text, item.metadata) for uri, item in documents(project).items()}
    job = run(*steps)
    assert (
        job.was_refused and cause in job.error and "of the 30 documents" in job.error and "--allow-removal" in job.error
    )
    assert {uri: (item.text, item.metadata) for uri, item in documents(project).items()} == before
    with pytest.raises(ForbiddenError):
        jobs.retry(job, OPERATOR, allow_removal=True)
    assert ended(jobs.retry(job, COMMAND_LINE, allow_removal=True)).status == "finished"
    assert {uri: (item.text, item.metadata) for uri, item in documents(project).items()} != before


def test_the_document_of_an_item_that_failed_stays_unless_its_source_says_that_it_is_gone(run, project):
    paths = [f"/{number}" for number in range(8)]
    site = Site({"/": Reply("".join(f'<a href="{path}">A page</a>' for path in paths))})
    site.routes |= {path: Reply(f"<title>{path}</title>") for path in paths}
    crawl = step("clear-project"), step("web-selector", start_url=site.url, retries=0), step("store")
    try:
        run(*crawl, allow_removal=True)
        site.routes |= {"/1": Reply(status=503), "/2": Reply(status=404)}
        assert run(*crawl).hidden == 1 and f"{site.origin}/1" in documents(project)
        site.routes |= dict.fromkeys(paths, Reply(status=404))
        assert "7: HTTP 404 Not Found" in run(*crawl).error
    finally:
        site.stop()


def test_new_documents_do_not_make_up_for_those_that_go(run, put):
    for number in range(20):
        put(f"/other/{number}", str(number))
    assert "20 of the 50 documents" in run(*refill(300)).error


def test_clearing_on_its_own_is_not_guarded(run, project):
    assert run(step("clear-project")).hidden == 30


def test_an_attachment_may_allow_it_for_good(project):
    rolling = save_pipeline(pipeline_xml("Rolling", *refill(2)), COMMAND_LINE).pipeline
    attachment = attach(project, rolling, COMMAND_LINE)
    assert ended(jobs.start(project, rolling, OPERATOR)).was_refused
    attachment.allow_removal = True
    attachment.save()
    assert ended(jobs.start(project, rolling, OPERATOR)).hidden == 28


def test_a_refill_that_changes_nothing_sets_nothing_off(run):
    told = []

    def listen(writes, **_):
        told.extend(writes)

    repository.documents_changed.connect(listen)
    assert run(*refill(30)).unchanged == 30
    assert not told


@pytest.mark.parametrize(("allowed", "left"), [(True, 5), (False, 1200)])
def test_a_worker_that_is_lost_while_closing_changes_no_verdict(run, project, monkeypatch, allowed, left):
    run(step("counting", to=1200), step("store"))
    commit, lost = Batch.commit, []

    def mortal(batch):
        job = Job.objects.active().get()
        if batch.groups and jobs.is_committed(job):
            lost.append(job.phase)
            if len(lost) == 2:
                raise Interrupted
        commit(batch)

    monkeypatch.setattr(Batch, "commit", mortal)
    flattening = () if allowed else (step("counting", id="all", to=1200), step("flatten"), step("store", id="again"))
    job = run(*refill(5, *flattening), allow_removal=allowed)
    assert len(lost) > 2 and job.hidden == 1200 - left
    assert sorted(texts(project).values()) == sorted(f"item {number + 1}" for number in range(left))


def test_a_job_that_is_stopped_while_it_is_judged_hides_nothing(project, monkeypatch):
    monkeypatch.setattr(Closing, "check", lambda closing: jobs.stop(Job.objects.active().get(), COMMAND_LINE))
    job = ended(jobs.start(project, pipeline("Refill", *refill(25)), COMMAND_LINE))
    assert (job.status, len(documents(project))) == ("stopped", 30)


def test_undo_passes_over_jobs_that_changed_nothing_and_takes_jobs_in_turn(run, project, thirty):
    stamped = step("counting", to=28), step("stamp"), step("store")
    first = run(step("clear-project"), *stamped)
    run(step("counting", id="raw", to=28), step("store", id="store-raw"), *stamped)
    second = run(step("counting", to=30), step("set-metadata", name="a", value="b"), step("store"))
    with pytest.raises(ConflictError, match="Undo the later jobs first"):
        jobs.undo(first, COMMAND_LINE)
    assert jobs.undo(second, COMMAND_LINE) == 30 and len(documents(project)) == 28
    assert jobs.undo(first, COMMAND_LINE) == 30
    assert [item.metadata for item in documents(project).values()] == [{}] * 30
    assert jobs.undo(thirty, COMMAND_LINE) == 30 and not documents(project)


def test_undo_leaves_a_document_whose_earlier_version_was_purged(run, project):
    job = run(step("counting", to=2), step("stamp"), step("store"))
    Version.objects.at("/1").filter(number=1).delete()
    assert history.changes_by(project.pk, job.pk).popitem()[1] == (1, 2)
    assert jobs.undo(job, COMMAND_LINE) == job.tallies["changed_since"] == 1
