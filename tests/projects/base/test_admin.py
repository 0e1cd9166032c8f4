"""What every ModelAdmin does, shown on a few of them."""

import pytest
from django.contrib.auth.models import User

from logs.models import LogEntry
from pipelines.models import Job, WorkItem
from projects.models import Document, Project, Secret
from projects.resources import save_secret
from tests.support import step
from tests.support.console import MARKUP, Console, admin_url

pytestmark = pytest.mark.databases


def names(shown):
    return shown.all("tbody td:first-child a")


def test_a_list_is_searched_sorted_and_paged(console):
    Project.objects.bulk_create(Project(name=f"Site {number:02}", slug=f"s{number}") for number in range(60))
    assert names(console.get("/projects/", q="  site 07 ")) == ["Site 07"]
    assert names(console.get("/projects/", page="last"))[0] == "Site 50"
    assert names(console.get("/projects/", o="-1", page=2))[-1] == "Site 00"


def test_jobs_keep_their_documented_address_and_parameters(console, run, project):
    other = Project.objects.create(name="Other")
    mine, theirs = run(step("counting")), run(step("counting"), into=other)
    Job.objects.filter(pk=theirs.pk).update(status="failed")
    assert names(console.get("/jobs/", project=project.slug, status="", kind="played", q="tes")) == [str(mine)]
    assert names(console.get("/jobs/", status="failed")) == [str(theirs)]


def test_items_documents_and_log_lines_are_found_and_cannot_be_changed(user_in, sample_tasks, run):
    console = Console(user_in("superuser"))
    job = run(step("counting"), step("misbehave", uri="/2"), step("store"))
    assert names(console.get(admin_url("changelist", WorkItem), job=job.pk, status="failed")) == ["/2"]
    assert names(console.get(admin_url("changelist", Document), q="/3", hidden=0)) == ["/3"]
    assert set(console.get(admin_url("changelist", LogEntry), level=30).all("tbody small")) == {"/2"}
    for row in (job, job.items.first(), job.log.first(), Document.objects.first()):
        assert not console.get(path := admin_url("change", row)).all("main form")
        assert console.client.post(path).status_code == 405


@pytest.mark.parametrize("query", [{"job": "x"}, {"job": "9" * 30}, {"status": "\0"}, {"q": "\0"}, {"o": "9.x"}])
def test_an_odd_parameter_gives_a_list(console, query):
    console.get(admin_url("changelist", WorkItem), **query)


def test_no_parameter_filters_by_a_field_that_is_not_offered(console, project):
    save_secret(project, "login", "example.org", "hunter2")
    assert names(console.get(admin_url("changelist", Secret), sealed__startswith="no such")) == ["login"]


def test_history_says_who_changed_what_and_a_deletion_is_kept(console, user_in):
    console.submit(admin_url("add", Project), {"name": "Town"})
    console.submit(admin_url("change", project := Project.objects.get()), {"name": MARKUP})
    shown = console.get(admin_url("history", project))
    assert shown.all("tbody td:last-child") == [f"Changed Name from “Town” to “{MARKUP}”.", "Added."]
    assert shown.all("tbody td:nth-child(2)") == ["designer"] * 2 and not shown.all("main img")
    console.post(admin_url("delete", project), name=MARKUP)
    assert names(Console(user_in("superuser")).get("/admin/admin/logentry/", action=3)) == [MARKUP]


def test_two_users_changes_to_different_fields_are_both_kept(console, project):
    path = admin_url("change", project)
    earlier = console.get(path).form({"description": "Mine"})
    console.submit(path, {"name": "Theirs"})
    console.post(path, **earlier)
    assert Project.objects.values_list("name", "description").get() == ("Theirs", "Mine")


def test_a_field_that_both_have_changed_is_replaced_only_by_a_second_save(console, project):
    path = admin_url("change", project)
    earlier = console.get(path).form({"name": "Mine"})
    console.submit(path, {"name": "Theirs"})
    shown = console.post(path, **earlier)
    assert "changed this to “Theirs”" in shown.text and Project.objects.get().name == "Theirs"
    console.post(path, **shown.form())
    assert Project.objects.get().name == "Mine"


def test_the_index_lists_what_the_role_may_see(console, user_in):
    users = admin_url("changelist", User)
    assert not console.get("/admin/").all(f"main [href='{users}']")
    assert Console(user_in("superuser")).get("/admin/").all(f"main [href='{users}']") == ["Users"]
