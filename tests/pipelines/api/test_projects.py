import pytest

from projects.models import Project, Secret
from tests.support import step
from tests.support.api import Api

pytestmark = pytest.mark.databases


def test_a_project_is_made_read_changed_and_deleted(api):
    made = api.post("projects/", 201, name="Old site", properties={"a": "1", "b": 2})
    assert (made["slug"], made["properties"], made["documents"]) == ("old-site", {"a": "1", "b": "2"}, 0)
    assert api.get("projects/old-site/") == made == api.every("projects/")[0]
    assert "already exists" in api.post("projects/", 400, name="Old site")["error"]["message"]
    assert api.patch("projects/old-site/", name="New site") == made | {"name": "New site"}
    assert api.put("projects/old-site/", **made | {"properties": {"c": "3"}})["properties"] == {"c": "3"}
    api.delete("projects/old-site/", 204)
    api.get("projects/old-site/", 404)


def test_a_bad_property_leaves_no_project_behind(api):
    api.post("projects/", 400, name="A", properties={"no spaces": ""})
    assert not Project.objects.exists()


def test_a_project_tells_its_size_and_lock_and_is_not_deleted_under_a_job(api, put, saved):
    put("/a", "a"), put("/b", "b"), put("/b", None)
    job = api.post("projects/test-project/jobs/", pipeline=saved("Count", step("counting")).name)
    project = api.get("projects/test-project/")
    assert (project["documents"], project["locked_by"]) == (1, job["id"])
    api.delete("projects/test-project/", 409)


def test_properties_are_set_one_at_a_time(api, project):
    route = "projects/test-project/properties/"
    api.post(route, 201, name="b", value=" kept as given ")
    api.post(route, 409, name="b", value="again")
    api.put(f"{route}a/", 201, value="1")
    api.put(f"{route}a/", 200, value="")
    api.put(f"{route}a/", 400, name="c", value="")
    assert api.every(route, page_size=1) == [{"name": "a", "value": ""}, {"name": "b", "value": " kept as given "}]
    api.delete(f"{route}a/", 204)
    api.get(f"{route}a/", 404)


def test_a_secret_goes_in_and_never_comes_out(api, project):
    route = "projects/test-project/secrets/"
    shown = {"name": "key", "host": "example.org"}
    assert api.put(f"{route}key/", 201, host="https://Example.org/", value="hunter2") == shown
    assert api.every(route) == [api.get(f"{route}key/")] == [shown]
    assert Secret.objects.get().decrypt() == "hunter2"
    api.put(f"{route}key/", 400, host="elsewhere.example")
    assert "hunter2" not in str(api.put(f"{route}key/", 400, host="", value="hunter2"))
    api.delete(f"{route}key/", 204)
    assert not Secret.objects.exists()


def test_a_resource_keeps_its_bytes_and_is_served_inert(api, project):
    route = "projects/test-project/resources/xsl/page.html/"
    assert api.call("put", route, 201, data=b"<script>\0\xff").json()["size"] == 10
    served = api.call("get", route)
    assert served.content == b"<script>\0\xff" and "sandbox" in served["Content-Security-Policy"]
    api.call("put", route, 200, data=b"")
    assert [(each["name"], each["size"]) for each in api.every("projects/test-project/resources/")] == [
        ("xsl/page.html", 0)
    ]
    api.delete(route, 204)
    api.get(route, 404)


def test_an_attachment_remembers_options_for_the_jobs_that_follow(api, project, saved, user_in):
    saved("a/b", step("counting"))
    route = "projects/test-project/attachments/"
    api.post(route, 400, pipeline="a/b", options={"counting.to": "many"})
    api.post(route, 201, pipeline="a/b", options={"counting.to": 2})
    attachment = api.put(f"{route}a/b/", 200, log_level="debug")
    assert attachment == {
        "pipeline": "a/b",
        "options": {"counting.to": ["2"]},
        "log_level": "debug",
        "allow_removal": False,
    }
    api.post("projects/test-project/jobs/", pipeline="a/b")
    plan = project.jobs.get().plan
    assert (plan["options"], plan["log_level"]) == ({"counting.to": ["2"]}, "debug")
    assert Api(user_in("Operator")).patch(f"{route}a/b/", options={})["options"] == {}
    api.delete(f"{route}a/b/", 204)
    api.patch(f"{route}a/b/", 404, options={})
    assert api.every(route) == []
