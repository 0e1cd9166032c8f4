import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.importing import import_file
from pipelines.models import Pipeline
from pipelines.revisions import attach
from tests.support import pipeline_xml, step, work

pytestmark = pytest.mark.databases

SELECT = step("repository-selector")
STATES = """<pipeline xmlns="http://marklogic.com/cpf/pipelines"><pipeline-name>Review</pipeline-name>
<state-transition><state>http://marklogic.com/states/initial</state><on-success>http://marklogic.com/states/done</on-success>
<default-action><module>task:tidy</module></default-action></state-transition></pipeline>"""


def upload(client, **files):
    uploads = [SimpleUploadedFile(f"{name}.xml", content) for name, content in files.items()]
    return client.post("/pipelines/import/", {"uploads": uploads}, follow=True)


def listed(client, **filters):
    return [(each.name, each.latest_number) for each in client.get("/pipelines/", filters).context["page"]]


def test_the_list_has_both_kinds_at_their_current_revisions_and_can_be_searched(designer, save):
    save(SELECT, name="Crawl")
    save(SELECT, step("store"), name="Crawl")
    states = import_file(STATES, COMMAND_LINE).saved.pipeline
    assert listed(designer) == [("Crawl", 2), ("Review", 1)]
    assert listed(designer, q="rAw") == listed(designer, kind="task") == [("Crawl", 2)]
    assert listed(designer, q="\0") == []
    assert "Review" in designer.get(f"/pipelines/{states.pk}/", follow=True).text


def test_a_search_ignores_case_in_any_script(designer, save):
    save(SELECT, name="Überblick")
    assert listed(designer, q="über") == [("Überblick", 1)]


def test_the_lists_queries_do_not_grow_with_it(designer, save, project):
    counts = []
    for name in "abc":
        attach(project, save(SELECT, name=name), COMMAND_LINE)
        with CaptureQueriesContext(connection) as queries:
            designer.get("/pipelines/")
        counts.append(len(queries))
    assert len(set(counts)) == 1


def test_a_file_with_an_error_is_named_with_its_line_and_nothing_is_saved(designer):
    page = upload(designer, good=pipeline_xml("Good", SELECT).encode(), bad=pipeline_xml("Bad", step("tidi")).encode())
    assert "bad.xml: line 2, step" in page.text
    assert not Pipeline.objects.exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "iso-8859-1"])
def test_a_file_in_any_encoding_is_imported_and_opened_with_its_warnings(designer, encoding):
    declared = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>\n'
    page = upload(designer, a=(declared + pipeline_xml("Café", SELECT, step("tidy"))).encode(encoding))
    assert page.context["title"] == "Café"
    assert "a.xml: line 4, step" in page.text


@pytest.mark.parametrize(
    ("files", "message"), [({}, "required"), ({"a": b""}, "a.xml"), ({"a": b" " * 2**22}, "larger than 2 MB")]
)
def test_a_missing_empty_or_huge_file_is_refused(designer, files, message):
    assert message in str(upload(designer, **files).context["form"].errors)


def test_an_import_from_the_domains_page_returns_there(designer):
    response = designer.post("/domains/import/", {"uploads": SimpleUploadedFile("a.xml", STATES.encode())})
    assert response.url == "/domains/"
    assert listed(designer) == [("Review", 1)]


def test_history_shows_authors_and_differences_and_restoring_adds_a_revision(designer, save):
    first = save(SELECT).current.source
    pipeline = save(SELECT, step("store"))
    history = f"/pipelines/{pipeline.pk}/history/"
    page = designer.get(history)
    assert [line.text for line in page.context["diff"] if line.kind != "same"] == ['  <step task="store"/>']
    assert "command line" in page.text
    designer.post(f"{history}?revision=1", {"base": 2})
    assert pipeline.revisions.values_list("number", "author", "source")[0] == (3, "designer", first)
    assert "store" in designer.get(f"/pipelines/{pipeline.pk}/export/?revision=2").text
    assert designer.get(f"{history}?revision=4").status_code == 404


def test_restoring_is_refused_if_someone_has_saved_since_the_page_was_opened(designer, save):
    for task in ("echo", "store", "delete"):
        pipeline = save(SELECT, step(task))
    page = designer.post(f"/pipelines/{pipeline.pk}/history/?revision=1", {"base": 2}, follow=True)
    assert "Revision 3 was saved by command line" in page.text
    assert pipeline.revisions.count() == 3


def test_a_state_pipeline_has_history_too(designer):
    import_file(STATES, COMMAND_LINE)
    pipeline = import_file(STATES.replace("tidy", "echo"), COMMAND_LINE).saved.pipeline
    designer.post(f"/pipelines/{pipeline.pk}/history/?revision=1", {"base": 2})
    assert designer.get(f"/pipelines/{pipeline.pk}/export/").text == STATES


def test_deleting_shows_what_will_go_and_is_refused_while_a_job_runs(designer, save, project):
    pipeline = save(SELECT)
    save(step("include", pipeline="Test"), name="Larger")
    attach(project, pipeline, COMMAND_LINE)
    job, address = jobs.start(project, pipeline, COMMAND_LINE), f"/admin/pipelines/pipeline/{pipeline.pk}/delete/"
    page = designer.get(address)
    assert page.context["losses"] == {"revisions": 1, "attachments": 1}
    assert "will no longer work: Larger" in page.text
    assert f"while job {job.pk} is running" in designer.post(address).text
    work()
    designer.post(address)
    assert listed(designer) == [("Larger", 1)]
    assert project.jobs.get() == job


def test_two_files_that_name_one_pipeline_are_refused_together(designer):
    first, second = (pipeline_xml("Same", SELECT, step(task)).encode() for task in ("tidy", "echo"))
    assert "as a.xml has" in upload(designer, a=first, b=second).text.replace("&#x27;", "'")
    assert listed(designer) == []
    upload(designer, a=first, b=first)
    assert listed(designer) == [("Same", 1)]
