"""Members of single projects, and limited tokens. `test_access` takes them through every URL."""

import pytest
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import User
from django.urls import reverse

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE, Actor
from pipelines.models import Pipeline
from pipelines.revisions import attach
from pipelines.triggers.analyses import queue
from projects.accounts.members import save_member
from projects.accounts.models import Token
from projects.errors import CpfError
from projects.models import Project
from projects.scope import is_scoped
from tests.support import step, work
from tests.support.api import Api
from tests.support.console import Console, admin_url

pytestmark = pytest.mark.databases
READ = [{"task": "repository-selector"}, {"task": "store"}]


@pytest.fixture
def other(project, put):
    other = Project.objects.create(name="Rival")
    put("/plans", "The rival's plans", into=other)
    return other


@pytest.fixture
def member(project):
    def member(role, name="client"):
        user = User.objects.get_or_create(username=name)[0]
        save_member(project, name, role)
        return user

    return member


def test_a_member_is_added_changed_and_removed_over_the_api(api, project, user_in):
    client, route = Api(user_in("nobody")), f"projects/{project.slug}/members/"
    client.get("projects/", 403)
    api.post(route, 201, user="nobody", role="viewer")
    api.post(route, 409, user="nobody", role="viewer")
    assert "no user named" in api.post(route, 400, user="stranger", role="viewer")["error"]["message"]
    client.post(f"projects/{project.slug}/properties/", 403, name="a", value="b")
    api.put(f"{route}nobody/", 200, role="designer")
    client.post(f"projects/{project.slug}/properties/", 201, name="a", value="b")
    assert client.every(route) == [{"user": "nobody", "role": "designer"}]
    api.delete(f"{route}nobody/")
    client.get(f"projects/{project.slug}/", 403)


def test_a_member_is_added_in_the_console_and_logs_in(console, project, user_in, client):
    user_in("nobody")
    console.submit(f"{admin_url('add', project.members.model)}?project={project.pk}", {"username": "nobody"})
    assert "nobody as viewer" in console.get(f"/projects/{project.slug}/").text
    home = client.post("/admin/login/?next=/", {"username": "nobody", "password": "password"}, follow=True)
    assert project.name in home.text


def test_each_project_goes_by_its_own_role(project, other, member, saved):
    user, pipeline = member("designer"), saved("Read", step("repository-selector"), step("store"))
    save_member(other, "client", "operator")
    client = Api(user)
    for each in project, other:
        attach(each, pipeline, COMMAND_LINE)
    client.post(f"projects/{other.slug}/jobs/", 403, pipeline="Read", allow_removal=True)
    client.post(f"projects/{project.slug}/jobs/", 201, pipeline="Read", allow_removal=True)
    client.post("listeners/", 400, project=other.slug, task="stamp")
    assert client.post("listeners/", 201, project=project.slug, task="stamp")
    assert Console(user).get("/").all("a[href*='attachment/add']") == ["Attach pipeline"]


def test_a_role_in_a_project_adds_to_that_in_the_installation(project, other, user_in):
    client = Api(user_in("Viewer"))
    save_member(project, "viewer", "designer")
    assert len(client.every("projects/")) == 2
    client.patch(f"projects/{project.slug}/", 200, description="Mine")
    client.patch(f"projects/{other.slug}/", 403, description="Mine")


def test_a_member_makes_no_project_and_cannot_take_anothers_name(project, other, member):
    user = member("designer")
    Api(user).post("projects/", 403, name="New")
    Api(user).delete(f"projects/{project.slug}/", 403)
    Api(user).patch(f"projects/{project.slug}/", 409, name="Rival")
    assert "already exists" in Console(user).submit(admin_url("change", project), {"name": "Rival"}).text
    assert Project.objects.count() == 2


def test_a_member_changes_a_pipeline_only_while_no_other_project_uses_it(project, other, member, saved):
    client = Api(member("designer"))
    client.post("pipelines/", 201, name="Mine", steps=READ)
    client.post(f"projects/{project.slug}/attachments/", pipeline="Mine")
    client.patch("pipelines/Mine/", 200, description="Still mine")
    attach(other, saved("Theirs", step("include", pipeline="Mine")), COMMAND_LINE)
    assert "shared" in client.patch("pipelines/Mine/", 403, description="Ours")["error"]["message"]
    client.delete("pipelines/Mine/", 403)
    client.post("pipelines/", 409, name="Theirs", steps=READ)
    client.post("pipelines/", 400, name="Peek", steps=[{"task": "include", "options": {"pipeline": "Theirs"}}])
    assert [each["name"] for each in client.every("pipelines/")] == ["Mine"]


def test_a_member_plays_what_an_attached_pipeline_includes(project, member, saved):
    saved("Inner", step("counting"))
    attach(project, saved("Outer", step("include", pipeline="Inner"), step("store")), COMMAND_LINE)
    Api(member("operator")).post(f"projects/{project.slug}/jobs/", 201, pipeline="Outer")


def test_a_member_attaches_a_stock_pipeline_but_cannot_change_it(project, member):
    client = Api(member("designer"))
    client.post(f"projects/{project.slug}/attachments/", 201, pipeline="Migrate a site")
    client.patch("pipelines/Migrate a site/", 403, description="Mine")


def test_a_member_cannot_name_another_project_in_a_step(project, other, member, saved):
    attach(project, saved("Read", step("repository-selector"), step("store")), COMMAND_LINE)
    client, options = Api(member("designer")), {"repository-selector.project": other.slug}
    client.post(f"projects/{project.slug}/jobs/", 403, pipeline="Read", options=options)
    client.patch(f"projects/{project.slug}/attachments/Read/", 403, options=options)
    client.post(
        "pipelines/", 403, name="Peek", steps=[{"task": "repository-selector", "options": {"project": "Rival"}}]
    )


@pytest.mark.parametrize(("role", "status"), [("viewer", "finished"), ("operator", "failed")])
def test_a_job_that_a_member_could_steer_reads_no_other_project_whoever_starts_it(
    role, status, project, other, member, saved
):
    member(role)
    pipeline = saved("Read", step("repository-selector", project="${project.from}"), step("store"))
    Project.objects.filter(pk=project.pk).update(properties={"from": other.slug})
    project.refresh_from_db()
    job = jobs.start(project, pipeline, Actor("schedule Nightly"))
    work()
    job.refresh_from_db()
    assert (job.status, project.documents.exists()) == (status, status == "finished")


def test_it_reads_a_project_that_its_members_may_read_too(project, other, member, run):
    member("operator")
    save_member(other, "client", "viewer")
    assert run(step("repository-selector", project=other.slug), step("store")).stored == 1


def test_it_reads_only_its_own_imports_and_sets_up_no_projects(project, member, run):
    member("operator")
    (own := settings.CPF_HOME / "imports" / project.slug).mkdir(exist_ok=True)
    (own / "plan.csv").write_text("project\nRival\n")
    with pytest.raises(CpfError, match="read only under imports/test-project/"):
        run(step("folder-selector", path="."), step("store"), actor=Actor("someone"))
    job = run(step("set-up-projects", path=f"{project.slug}/plan.csv"), actor=Actor("someone"))
    assert "may not set up other projects" in job.error and Project.objects.count() == 1


def test_a_token_is_limited_to_a_project(project, other, user_in, saved):
    attach(project, saved("Read", step("repository-selector"), step("store")), COMMAND_LINE)
    client = Api(user_in("superuser"))
    Token.objects.update(project=project)
    assert [each["slug"] for each in client.every("projects/")] == [project.slug]
    client.get(f"projects/{other.slug}/documents/", 404)
    assert "limited to one project" in client.post("projects/", 403, name="New")["error"]["message"]
    client.post(
        f"projects/{project.slug}/jobs/", 403, pipeline="Read", options={"repository-selector.project": "Rival"}
    )
    everyones = {"folder-selector.path": "."}
    reply = client.post(f"projects/{project.slug}/jobs/", 400, pipeline="Convert a folder", options=everyones)
    assert "only under imports/test-project/" in reply["error"]["message"]
    client.post(f"projects/{project.slug}/jobs/", 201, pipeline="Read")


@pytest.mark.parametrize(
    ("role", "read_only", "status"),
    [("superuser", False, "failed"), ("Operator", False, "failed"), ("Designer", True, "finished"),
     ("Viewer", False, "finished")],
)  # fmt: skip
def test_a_job_that_a_limited_token_could_steer_reads_no_other_project(
    role, read_only, status, project, other, user_in, saved
):
    Token.issue(user_in(role), "Script", project=project, read_only=read_only)
    pipeline = saved("Read", step("repository-selector", project="${project.from}"), step("store"))
    project.properties = {"from": other.slug}
    project.save()
    job = jobs.start(project, pipeline, Actor("schedule Nightly"))
    work()
    job.refresh_from_db()
    assert (job.status, project.documents.exists()) == (status, status == "finished")


def test_a_member_cannot_shut_themselves_out(project, member):
    user, route = member("designer"), f"projects/{project.slug}/members/"
    member("designer", "colleague")
    client, own = Api(user), user.memberships.get()
    client.put(f"{route}client/", 403, role="viewer")
    client.delete(f"{route}client/", 403)
    assert "Ask another designer" in Console(user).submit(admin_url("change", own), {"role": "viewer"}).text
    assert "Ask another designer" in Console(user).post(admin_url("delete", own)).text
    client.delete(f"{route}colleague/")
    assert client.every(route) == [{"user": "client", "role": "designer"}]


def test_a_member_stops_a_preview_and_resets_only_their_own_options(project, other, member, saved, client):
    pipeline, options = saved("Count", step("counting")), {"counting.to": 3}
    own, theirs = (attach(each, pipeline, COMMAND_LINE, options) for each in (project, other))
    client.force_login(member("designer"))
    assert client.post(reverse("draft-preview-stop")).status_code == 204
    for panel, status, left in (own, 204, 0), (theirs, 404, 1):
        assert client.post(f"{reverse('option-reset', args=[panel.pk])}?key=counting.to").status_code == status
        panel.refresh_from_db()
        assert len(panel.options) == left


def test_a_token_is_limited_to_reading(project, other, user_in):
    client = Api(user_in("superuser"))
    Token.objects.update(read_only=True)
    assert len(client.every("projects/")) == 2
    assert "only read" in client.patch(f"projects/{project.slug}/", 403, name="New")["error"]["message"]


def test_a_member_makes_and_deletes_a_limited_token(project, other, member):
    console = Console(member("viewer"))
    assert console.get(admin_url("add", Token)).all("#id_project option")[1:] == [project.name]
    console.submit(admin_url("add", Token), {"name": "Script", "project": project.pk, "read_only": "on"})
    assert "only in Test project, only for reading" in console.get("/tokens/").text
    console.post(admin_url("delete", Token.objects.get()))
    assert not Token.objects.exists()


def test_the_admin_opens_to_members_only_what_is_scoped():
    opened = {model for model, each in admin.site._registry.items() if each.shows}
    assert Pipeline in opened and {model for model in opened if not is_scoped(model)} == {Token}


def test_a_members_metrics_count_only_their_projects(project, other, member, saved):
    pipeline = saved("Count", step("counting"))
    job = jobs.start(other, pipeline, COMMAND_LINE)
    job.leases.create(machine="m", cluster=1, pid=1, share=1, expires_at=2**40)
    queue.add(other, ["/plans"], "stamp")
    other.schedules.create(name="Rival's night", pipeline=pipeline)
    client = Api(member("designer"))

    def figures():
        lines = client.call("get", "/metrics").text.splitlines()
        return {line.split("{")[0].split()[0] for line in lines if line[0] != "#" and not line.endswith(" 0")}

    assert figures() == set()
    save_member(other, "client", "viewer")
    assert figures() == {"cpf_workers_busy", "cpf_jobs", "cpf_items", "cpf_queue_size"}
