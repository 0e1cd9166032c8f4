import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.revisions import save_pipeline
from pipelines.sdk.definition import Definition
from projects.models import Project, Resource, Secret, Version
from tests.support import pipeline_xml, step
from tests.support.console import MARKUP, admin_url
from tests.support.state_machines import one_worker_run

pytestmark = pytest.mark.databases
PAGE = "/projects/test-project/"


def test_an_empty_console_leads_from_a_project_to_its_play_button(console):
    shown = console.post(console.get("/").link("Create a project"), name=MARKUP)
    assert shown.all("h1") == [MARKUP]
    attach = shown.link("Attach pipeline")
    assert "No pipeline is left" in console.get(attach).text
    pipeline = save_pipeline(pipeline_xml("Count", step("counting")), COMMAND_LINE).pipeline
    console.submit(attach)
    [detach] = console.get("/").tree.cssselect("[aria-label='Detach Count']")
    assert console.get("/").all("[aria-label='Play Count']")
    console.post(detach.get("href"))
    shown = console.get("/")
    assert "No pipeline is attached" in shown.text
    assert not pipeline.attachments.exists() and not shown.all("main img")


def test_two_projects_cannot_share_a_name_and_renaming_keeps_the_address(console, project):
    assert "already exists" in console.post(admin_url("add", Project), name=project.name).text
    console.submit(admin_url("change", project), {"name": "Renamed"})
    assert console.get(PAGE).all("h1") == ["Renamed"]


def test_a_property_is_added_changed_and_removed(console, project):
    assert "only letters" in console.post(f"{PAGE}property/", name="no spaces", value="1").text
    console.post(f"{PAGE}property/", name="size", value="1")
    console.post(f"{PAGE}property/?name=size", value="2\r\n3")
    assert Project.objects.get().properties == {"size": "2\n3"}
    console.post(f"{PAGE}property/remove/", name="size")
    assert Project.objects.get().properties == {}


def test_a_secret_is_never_shown_and_moves_to_another_host_only_with_its_value(console, project):
    console.post(admin_url("add", Secret), project=project.pk, name="login", host="example.org", value="hunter2")
    assert "Sent only to example.org" in console.get(PAGE).text
    change = admin_url("change", project.secrets.get())
    for path in (PAGE, change, admin_url("history", project.secrets.get()), admin_url("changelist", Secret)):
        assert b"hunter2" not in console.client.get(path).content
    assert "required" in console.submit(change, {"host": "elsewhere.test"}).text
    secret = project.secrets.get()
    assert (secret.host, secret.decrypt()) == ("example.org", "hunter2")
    console.post(admin_url("delete", secret))
    assert not project.secrets.exists()


def test_a_resource_is_uploaded_replaced_and_downloaded(console, project):
    console.post(admin_url("add", Resource), project=project.pk, file=SimpleUploadedFile("terms.csv", b"old"))
    console.post(admin_url("change", project.resources.get()), file=SimpleUploadedFile("other.csv", b"new"))
    assert console.download(f"{PAGE}resource/{project.resources.get(name='terms.csv').pk}/") == "new"


def test_deleting_shows_what_will_go_and_needs_the_name(console, project, put):
    put("/a", "a"), put("/a", "b")
    shown = console.get(admin_url("delete", project))
    assert dict(zip(shown.all("dt"), shown.all("dd"), strict=True)) == {"Documents": "1", "Versions": "2"}
    assert "not its name" in console.post(admin_url("delete", project), name="yes").text
    assert "Deleted the project" in console.post(admin_url("delete", project), name=project.name).text
    assert "does not exist" in console.get(PAGE, 404).text


def test_deleting_is_refused_while_a_job_runs(console, project):
    job = jobs.start(project, Definition("Count", [step("counting")]), COMMAND_LINE)
    assert f"while job {job.pk} is running" in console.post(admin_url("delete", project), name=project.name).text
    assert Project.objects.exists()


def test_a_purge_erases_hidden_documents_and_old_versions(console, put):
    put("/kept", "1"), put("/kept", "2"), put("/hidden", "1"), put("/hidden", None)
    assert "Erased 1 hidden document and 1 old version." in console.post(f"{PAGE}purge/", keep_versions=1).text
    assert [str(version) for version in Version.objects.all()] == ["/kept version 2"]


def test_a_purge_erases_as_many_as_it_promised_beside_a_stopped_job(console, put, project):
    put("/kept", "1"), put("/hidden", "1"), put("/hidden", None)
    steps = [step("clear-project"), step("counting")]
    job = jobs.start(project, Definition("Clear", steps), COMMAND_LINE)
    one_worker_run()
    jobs.stop(job, COMMAND_LINE)
    assert "(1 now)" in console.get(f"{PAGE}purge/").text
    assert "Erased 1 hidden document " in console.post(f"{PAGE}purge/", keep_versions="").text


def test_an_undone_job_is_marked_in_lists(console, run):
    jobs.undo(run(step("counting"), step("store")), COMMAND_LINE)
    assert ["Undone" in console.get(path).text for path in ("/", PAGE, "/jobs/")] == [True] * 3
