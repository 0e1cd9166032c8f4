import csv

import pytest

from pipelines.engine import jobs, rows
from pipelines.grants import COMMAND_LINE
from pipelines.models import Job
from pipelines.revisions import save_pipeline
from tests.support import documents, pipeline_xml, step, work
from tests.support.console import MARKUP, Console

pytestmark = pytest.mark.databases


@pytest.fixture
def job(run, sample_tasks):
    """/2 and /3 fail for different causes, the other odd items are stored, and the even ones are trashed."""
    fail = step("misbehave", "first", uri="/2"), step("misbehave", "second", uri="/3")
    return run(step("counting", to=12), *fail, step("odd"), step("store"))


def uris(shown):
    return [cell.split()[0] for cell in shown.all(".items td:first-child")]


def test_the_summary_counts_items_and_each_steps_failures(console, job):
    shown = console.get(f"/jobs/{job.pk}/report/")
    counts = dict(zip(shown.all(".stats dt"), shown.all(".stats dd"), strict=True))
    assert counts.items() >= {"Items": "12", "Done": "10", "Failed": "2", "Stored": "5"}.items()
    assert shown.all(".figures td:nth-child(2)") == ["12", "12", "11", "10", "5"]
    assert shown.all(".figures td:nth-child(3)") == ["0", "1", "1", "0", "0"]


def test_a_failed_step_is_marked_without_colour_and_nothing_follows_it(console, job):
    assert console.get(f"/jobs/{job.pk}/report/").all(".trail")[1] == "counting✕ first: failed"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"status": "failed"}, "/2 /3"),
        ({"bin": "trash"}, "/4 /6 /8 /10 /12"),
        ({"step": "odd", "outcome": "yes", "q": "1"}, "/1 /11"),
        ({"q": r"^/\d$"}, ""),
        ({"q": r"^/1\d$", "regex": 1}, "/10 /11 /12"),
        ({"q": "\0", "bin": "\0", "cause": "\0", "step": "\0"}, ""),
    ],
)
def test_filters_live_in_the_url(console, job, query, expected):
    assert uris(console.get(f"/jobs/{job.pk}/report/", **query)) == expected.split()


def test_a_bad_pattern_is_explained_beside_what_was_typed(console, job):
    shown = console.get(f"/jobs/{job.pk}/report/", q="(", regex=1)
    assert "not a regular expression" in shown.all("[role=alert]")[0]
    assert shown.tree.cssselect("[name=q]")[0].value == "("


def test_retry_these_takes_only_the_failures_with_that_cause(console, job):
    job.items.filter(uri="/3").update(cause="second: two\nlines & more")
    buttons = console.get(f"/jobs/{job.pk}/report/").tree.cssselect("li button")
    assert uris(console.post(buttons[1].get("formaction"))) == ["/3"]


def test_a_stopped_job_is_resumed_from_its_report(console, project):
    pipeline = save_pipeline(pipeline_xml("Count", step("counting"), step("store")), COMMAND_LINE).pipeline
    job = jobs.start(project, pipeline, COMMAND_LINE)
    console.post(f"/jobs/{job.pk}/stop/")
    assert "Resume" in console.get(f"/jobs/{job.pk}/report/").all("button")
    console.post(f"/jobs/{job.pk}/resume/")
    work()
    assert len(documents(project)) == 5
    assert "Only a stopped job can be resumed" in console.post(f"/jobs/{job.pk}/resume/").text


def test_undo_asks_first_and_then_puts_the_documents_back(console, job, project):
    console.get(f"/jobs/{job.pk}/undo/")
    assert len(documents(project)) == 5
    shown = console.post(f"/jobs/{job.pk}/undo/")
    assert not documents(project)
    assert "Put back 5 documents" in shown.text


def test_undo_is_offered_only_for_a_job_that_changed_a_document(console, job, run):
    def offers_undo(job):
        return "Undo" in console.get(f"/jobs/{job.pk}/report/").all("main a.button")

    assert offers_undo(job)
    assert not offers_undo(run(step("counting", to=1), step("store")))
    assert offers_undo(run(step("clear-project")))


def test_one_document_is_counted_in_the_singular(console, run, sample_tasks):
    job = run(step("counting", to=1), step("store"))
    assert "Put back 1 document." in console.post(f"/jobs/{job.pk}/undo/").text
    assert "its changes to 1 document." in console.get(f"/jobs/{job.pk}/log/").text


def test_a_viewer_is_offered_no_button_that_changes_anything(user_in, job):
    assert Console(user_in("Viewer")).get(f"/jobs/{job.pk}/report/").all("main button") == ["Filter", "CSV"]


def test_a_failed_item_of_a_saved_pipeline_links_to_the_builder(console, project):
    source = pipeline_xml("Count", step("counting"), step("misbehave", uri="/2"))
    job = jobs.start(project, save_pipeline(source, COMMAND_LINE).pipeline, COMMAND_LINE)
    work()
    link = console.get(f"/jobs/{job.pk}/report/").link("Debug in builder")
    assert link.endswith(f"/{job.pipeline_id}/?item={job.items.get(uri='/2').pk}")


def test_markup_shows_as_text_and_a_formula_stays_text(console, job):
    job.items.filter(uri="/1").update(uri="=1+1")
    job.items.filter(uri="/2").update(uri=MARKUP, error=MARKUP, cause=MARKUP, origin={"referrer": MARKUP})
    Job.objects.update(name=MARKUP, plan=job.plan | {"options": {MARKUP: [MARKUP]}})
    shown = console.get(f"/jobs/{job.pk}/report/")
    assert shown.text.count(MARKUP) == 7
    assert not shown.all("main img")
    table = list(csv.DictReader(console.download(f"/jobs/{job.pk}/report/").splitlines()))
    assert [row["uri"] for row in table[:3]] == ["'=1+1", MARKUP, "/3"]
    assert table[2]["steps"] == "counting (next) > first (next) > second (failed)"


def test_what_was_left_out_is_listed_with_the_reason_unless_it_was_taken_after_all(console, job):
    rows.omit(job, [("/1", "excluded", "/"), ("/private", "robots", "/1"), ("/print", "excluded", "/5")])
    path = f"/jobs/{job.pk}/left-out/"
    shown = console.get(path)
    assert shown.all("tbody td") == ["/private", "robots", "/1", "/print", "excluded", "/5"]
    assert console.get(path + shown.link("excluded · 1")).all("td:first-child") == ["/print"]
    assert console.download(path, q="priv").split() == ["uri,reason,referrer", "/private,robots,/1"]


def test_a_bin_lists_its_values_and_the_items_that_they_came_from(console, run):
    job = run(step("counting", to=3), step("pieces", on={"next": "bin:words"}))
    path = console.get(f"/jobs/{job.pk}/report/").link("Bins")
    shown = console.get(path)
    assert shown.all("tbody td")[:3] == ["item", "3", "3"]
    assert console.get(path + shown.link("2")).all("tbody td:first-child") == ["/2"]
    assert console.download(path).split()[:2] == ["value,total,items", "item,3,3"]


@pytest.mark.parametrize("first_stage", [[], [step("census")]], ids=["same stages", "a stage added"])
def test_a_job_is_compared_with_the_last_whole_one(console, run, put, project, first_stage):
    def steps(failing):
        return step("repository-selector"), step("misbehave", uri=failing), step("store")

    for uri in ("/same", "/changed", "/gone", "/failing"):
        put(uri, "before")
    earlier = run(*steps("/none"))
    run(*steps("/failing"), limit=1)
    put("/added", "new")
    project.documents.filter(uri="/gone").update(hidden=True)
    mark = step("matches", uri="changed", on={"no": "store"}), step("set-metadata", name="mark", value="new")
    job = run(*first_stage, *steps("/failing")[:2], *mark, step("store"))
    for change, uri in {"added": "/added", "changed": "/changed", "gone": "/gone", "newly-failing": "/failing"}.items():
        shown = console.get(f"/jobs/{job.pk}/compare/", change=change)
        assert uris(shown) == [uri]
    assert f"Compared with job {earlier.pk} " in shown.text
    assert "No earlier job" in console.get(f"/jobs/{earlier.pk}/compare/").text


@pytest.mark.usefixtures("sample_tasks")
def test_a_dry_run_and_a_job_after_a_trial_show_what_has_changed(console, run):
    run(step("counting"), step("store"))
    stamped = step("counting"), step("set-metadata", name="mark", value="new"), step("store")
    later = [run(*stamped, dry_run=True), run(*stamped, limit=2), run(*stamped)]
    assert [len(uris(console.get(f"/jobs/{job.pk}/compare/", change="changed"))) for job in later] == [5, 2, 5]
    assert not uris(console.get(f"/jobs/{later[1].pk}/compare/", change="gone"))


@pytest.mark.usefixtures("sample_tasks")
def test_a_designer_allows_a_refused_removal_with_a_click(run, user_in, project):
    run(step("counting", to=12), step("store"))
    job = run(step("clear-project"), step("counting", to=2), step("store"))
    operator, designer = Console(user_in("Operator")), Console(user_in("Designer"))
    assert [len(each.get(f"/jobs/{job.pk}/report/").all("#allow-removal")) for each in (operator, designer)] == [0, 1]
    operator.post(f"/jobs/{job.pk}/retry/", allow_removal=1)
    assert project.jobs.first() == job
    designer.post(f"/jobs/{job.pk}/retry/", allow_removal=1)
    work()
    shown = designer.get(f"/jobs/{project.jobs.first().pk}/report/")
    assert ("Hidden", "10") in zip(shown.all(".stats dt"), shown.all(".stats dd"), strict=True)
