"""A project's file, written in one installation and read into another."""

import re
from io import BytesIO
from zipfile import ZipFile

import orjson
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from cpfsite.transfer.exporting import export_project
from cpfsite.transfer.importing import import_project
from pipelines import retention
from pipelines.grants import COMMAND_LINE, Actor
from pipelines.models import Pipeline, Revision
from pipelines.models.triggers import Flow, ModuleMapping
from pipelines.revisions import attach, save_pipeline
from pipelines.triggers.flows.running import save_flow
from pipelines.webhooks import save_webhook
from pipelines.websites.models import Site
from projects.accounts.members import save_member
from projects.confinement import is_confined
from projects.errors import CpfError
from projects.events import acting
from projects.models import Event, Project, Version
from projects.resources import save_secret
from schedules.models import Schedule
from tests.support import pipeline_xml, step
from tests.support.console import Console
from tests.support.samples.everything import add_everything

pytestmark = pytest.mark.databases


def exported(project, documents=True):
    export_project(project, file := BytesIO(), documents=documents)
    return file.getvalue()


def members(content):
    archive = ZipFile(BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


def zipped(files):
    with ZipFile(file := BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file


def empty_the_installation():
    for project in Project.objects.all():
        retention.delete_project(project)
    Pipeline.objects.all().delete()
    ModuleMapping.objects.all().delete()


def test_everything_arrives_but_secrets_and_importing_twice_changes_nothing(sample_tasks, saved):
    project = add_everything("Town", 2)
    saved("Z inner", step("counting"))
    attach(project, saved("A outer", step("include", pipeline="Z inner")), COMMAND_LINE)
    saved("Unused", step("counting"))
    save_secret(project, "town-0", "example.org", "planted-secret")
    Site.objects.update(kept_blocks=["aside"], own_menu=[{"title": "Home", "url": "https://town.example/", "depth": 0}])
    Site.objects.get().approvals.create(source="https://town.example/", version="1", user="editor")
    content = exported(project)
    assert not any(b"planted-secret" in each for each in members(content).values())
    empty_the_installation()

    imported = import_project(BytesIO(content), "town.zip", COMMAND_LINE)
    assert imported.warnings == [
        f"Add the secret town-{number}, for example.org. The file has no secret's value." for number in range(2)
    ]
    before, after = members(content), members(exported(imported.project))
    described = orjson.loads(before.pop("project.json"))
    assert orjson.loads(after.pop("project.json")) == described | {"secrets": {}} and before == after
    assert [part for part, value in described.items() if not value] == [
        "description",
        "granted_hosts",
        "members",
        "steered_by",
        "webhook",
    ]
    assert "Unused" not in described["pipelines"] and described["site"]["kept_blocks"] == ["aside"]

    counts = [model.objects.count() for model in (Version, Revision, Schedule, Event)]
    with acting("again"):
        assert import_project(BytesIO(content), "town.zip", COMMAND_LINE).documents == 0
    assert [model.objects.count() for model in (Version, Revision, Schedule, Event)] == counts


def test_a_schedule_whose_time_has_passed_does_not_fire_again(project, saved):
    Schedule.objects.create(name="Once", project=project, pipeline=saved("Count", step("counting")))
    content = exported(project)
    empty_the_installation()
    import_project(BytesIO(content), "a.zip", COMMAND_LINE)
    assert Schedule.objects.get().due_at is None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "later version"),
        ({"attachments": {"Missing": {}}}, "no pipeline named 'Missing'"),
        ({"pipelines": {"Bad": "<pipeline name='Bad'><step task='nothing'/></pipeline>"}}, "'Bad' cannot be saved"),
        ({"pipelines": {"A": "<pipeline name='B'><step task='store'/></pipeline>"}}, "'A' has another name"),
        ({"templates": [{"name": "x" * 500}]}, "cannot be used"),
        ({"schedules": 7}, "is not as `cpf exportproject` writes it"),
        ({"resources": {"r": "0" * 64}}, "is not as `cpf exportproject` writes it"),
    ],
)
def test_a_file_with_a_fault_changes_nothing(change, message, project, put):
    put("/a", "text")
    files = members(exported(project))
    files["project.json"] = orjson.dumps(orjson.loads(files["project.json"]) | change)
    empty_the_installation()
    with pytest.raises(CpfError, match=re.escape(message)):
        import_project(zipped(files), "a.zip", COMMAND_LINE)
    assert not Project.objects.exists()


def test_damaged_content_and_other_files_are_refused(project, put):
    digest = put("/a", "text").digest
    files = members(exported(project))
    for file, message in [
        (zipped(files | {f"content/{digest}": "other"}), "is damaged"),
        (zipped(files | {"documents.jsonl": files["documents.jsonl"] * 2}), "/a 2 times"),
        (zipped({"a.txt": "a"}), "not a project's file"),
        (BytesIO(b"text"), "not a zip"),
    ]:
        with pytest.raises(CpfError, match=message):
            import_project(file, "a.zip", COMMAND_LINE)


def test_a_document_over_this_installations_limit_is_not_called_damaged(project, put, settings):
    put("/a", "text")
    content, settings.CPF_MAX_DOCUMENT_BYTES, settings.CPF_MAX_FILE_BYTES = exported(project), 3, 3
    with pytest.raises(CpfError, match="CPF_MAX_FILE_MB"):
        import_project(BytesIO(content), "a.zip", COMMAND_LINE)


def test_replacing_a_modules_mapping_is_told(sample_tasks):
    content = exported(add_everything("Town", 1))
    assert import_project(BytesIO(content), "a.zip", COMMAND_LINE).warnings == []
    ModuleMapping.objects.update(target="task:other")
    assert "has a new mapping" in import_project(BytesIO(content), "a.zip", COMMAND_LINE).warnings[0]


def test_the_command_replaces_only_a_projects_file(project, tmp_path):
    for _ in range(2):
        call_command("exportproject", project.slug, tmp_path / "a.zip")
    (tmp_path / "notes.zip").write_text("Mine")
    with pytest.raises(CpfError, match="exists"):
        call_command("exportproject", project.slug, tmp_path / "notes.zip")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.zip", "notes.zip"]


def test_a_project_is_exported_and_imported_in_the_console(console, project, put):
    put("/a", "text")
    link = console.get(f"/projects/{project.slug}/export/").link("With documents")
    content = console.client.get(link).getvalue()
    empty_the_installation()
    assert "documents: 1" in console.post("/import-project/", file=SimpleUploadedFile("a.zip", content)).text
    assert Project.objects.get(slug=project.slug).documents.count() == 1


def test_a_flow_between_two_projects_arrives_with_the_second(project, saved):
    other, pipeline = Project.objects.create(name="Final"), saved("Copy", step("counting"), step("store"))
    save_flow(Flow(entity="Order", name="Load", pipeline=pipeline, source=project, target=other))
    first, second = exported(project), exported(other)
    Flow.objects.all().delete()
    empty_the_installation()
    assert "will come with the project 'Final'" in import_project(BytesIO(first), "a.zip", COMMAND_LINE).warnings[0]
    import_project(BytesIO(second), "b.zip", COMMAND_LINE)
    assert Flow.objects.values_list("source__name", "target__name").get() == ("Test project", "Final")


def test_the_webhook_waits_for_its_key_and_members_limits_and_closed_hosts_stay(project, user_in, run):
    save_webhook(project, "https://example.org/told", "a key of sixteen letters", COMMAND_LINE)
    save_member(project, user_in("nobody").username, "designer")
    for port, actor in (81, COMMAND_LINE), (82, Actor("nobody")):
        source = pipeline_xml(f"Crawl {port}", step("web-selector", start_url=f"http://localhost:{port}/"))
        attach(project, save_pipeline(source, actor).pipeline, actor)
    viewers = Console(user_in("Viewer")).client.get(f"/projects/{project.slug}/export/?download=1").getvalue()
    assert b"told" not in members(viewers)["project.json"]
    content = exported(project)
    empty_the_installation()
    project, _, warnings = import_project(BytesIO(content), "a.zip", COMMAND_LINE)
    for warning, words in zip(warnings, ["not reach localhost:82", "member nobody", "limited", "its key"], strict=True):
        assert words in warning
    assert is_confined(project.pk) and project.webhook.url == "https://example.org/told"
    assert not run(step("clear-project"), into=project).deliveries.exists()
