"""Who did what, in one history for each project."""

import pytest
from django.contrib.auth.models import Group

from projects.accounts.models import Token
from projects.models import Event, Project
from tests.support import step, work
from tests.support.console import Console, admin_url

pytestmark = pytest.mark.databases


def history(api, project, **query):
    events = api.every(f"projects/{project.slug}/history/", **query)
    return [f"{each['user']}: {each['kind']} {each['name']}: {each['action']}" for each in reversed(events)]


def test_changes_over_the_api_name_their_user_and_no_value(api, project, saved, user_in):
    home = f"projects/{project.slug}/"
    saved("Count", step("counting"))
    user_in("nobody")
    api.call("put", f"{home}content/?uri=/a", data="text", content_type="text/plain")
    api.delete(f"{home}content/?uri=/a")
    api.put(f"{home}secrets/pw/", host="example.org", value="first-value")
    api.put(f"{home}secrets/pw/", host="example.org", value="second-value")
    api.delete(f"{home}secrets/pw/")
    api.post(f"{home}properties/", name="colour", value="red")
    api.post(f"{home}members/", user="nobody", role="viewer")
    schedule = api.post("schedules/", name="Nightly", project=project.slug, pipeline="Count", interval_seconds=600)
    api.patch(f"schedules/{schedule['id']}/", enabled=False)
    api.patch(f"schedules/{schedule['id']}/", enabled=False)
    api.patch("pipelines/Count/", description="New")
    api.delete("pipelines/Count/")
    assert [line.removeprefix("designer: ") for line in history(api, project, user="designer")] == [
        "document /a: stored version 1",
        "document /a: deleted",
        "secret pw: added",
        "secret pw: changed value",
        "secret pw: deleted",
        "project Test project: changed properties (colour)",
        "member nobody as viewer: added",
        "schedule Nightly: added",
        "schedule Nightly: changed enabled",
        "pipeline Count: saved revision 2",
        "schedule Nightly: deleted",
        "pipeline Count: deleted",
    ]


def test_a_job_is_one_event_and_its_versions_name_who_started_it(api, project, saved):
    saved("Count", step("counting"), step("store"))
    job = api.post(f"projects/{project.slug}/jobs/", pipeline="Count")["id"]
    work()
    assert api.every(f"projects/{project.slug}/versions/", uri="/1")[0]["user"] == "designer"
    assert history(api, project) == [f"designer: job {job}: Count: started it"]
    api.post(f"jobs/{job}/undo/")
    assert history(api, project, kind="job")[-1].endswith("undid it")


def test_the_console_notes_changes_and_lists_them(console, project):
    console.submit(admin_url("change", project), {"description": "New"})
    rows = console.get(f"/projects/{project.slug}/history/", kind="project").all("tbody td:not(:first-child)")
    assert rows == ["designer", "project Test project", "Changed description"]


def test_who_deleted_a_project_stays_known(api, project):
    api.put(f"projects/{project.slug}/secrets/pw/", host="example.org", value="value")
    api.delete(f"projects/{project.slug}/")
    assert not Project.objects.exists()
    assert Event.objects.values_list("user", "name", "action").first() == ("designer", "Test project", "deleted")


def test_a_change_to_a_user_is_in_the_history_of_each_project_that_it_concerns(api, project, user_in):
    other, user, root = Project.objects.create(name="Other"), user_in("nobody"), Console(user_in("superuser"))
    api.post(f"projects/{project.slug}/members/", user="nobody", role="viewer")
    root.submit(admin_url("change", user), {"new_password": "a long new password"})
    root.submit(admin_url("add", Token), {"name": "Script", "project": project.pk})
    assert history(api, other) == []
    root.submit(admin_url("change", user), {"role": "Operator"})
    root.submit(admin_url("change", user), {"is_active": None})
    root.submit(admin_url("change", Group.objects.get(name="Operator")), {"members": None})
    root.post(admin_url("delete", user))
    everywhere = [
        "superuser: user nobody: got the role Operator in the installation",
        "superuser: user nobody: changed activity",
        "superuser: user nobody: lost the role Operator in the installation",
    ]
    assert history(api, other) == everywhere
    assert history(api, project, kind="user") == [
        "superuser: user nobody: changed password",
        *everywhere,
        "superuser: user nobody: deleted",
    ]
    assert history(api, project, kind="token")[0].startswith("superuser: token Script")
