"""What all routes have in common: errors, limits, paging and the schema."""

import pytest
from django.db import OperationalError
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema

from cpfsite.handler import Handler
from cpfsite.views import api_reference
from projects.models import Project

pytestmark = pytest.mark.databases


def refusal(reply):
    error = reply.json()["error"]
    assert list(error) == ["status", "code", "message", "details"]
    assert error["status"] == reply.status_code and error["message"]
    return error["status"], error["code"]


def test_every_refusal_has_one_shape(api, client):
    assert refusal(client.get("/api/v1/projects/")) == (401, "unauthenticated")
    assert refusal(api.client.get("/api/v1/projects/none/")) == (404, "not_found")
    assert refusal(api.client.post("/api/v1/no/such/route/")) == (404, "not_found")
    assert refusal(api.client.delete("/api/v1/jobs/")) == (405, "method_not_allowed")
    assert refusal(api.client.post("/api/v1/projects/", {"name": "Form"})) == (415, "unsupported_media_type")
    assert "ends with a slash" in api.post("projects", 404, name="A")["error"]["message"]


def test_a_refused_body_names_each_field(api):
    assert api.post("projects/", 400)["error"]["details"] == {"name": ["This field is required."]}
    assert "nmae: No such field. There are: name," in api.post("projects/", 400, nmae="A")["error"]["message"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"name": "a\\u0000b"}', 400, "NUL"),
        (b'{"name": "a", "properties": {"\\u0000": ""}}', 400, "NUL"),
        (b'{"name": "\\ud800"}', 400, "surrogate"),
        (b'{"name": "\xff"}', 400, "UTF-8"),
        (b'{"name": NaN}', 400, "not JSON"),
        (b'{"name": 1e999}', 400, "not JSON"),
        (b'{"name": ' + b"9" * 5000 + b"}", 400, "not JSON"),
        (b'{"name": ' + b"[" * 500 + b"]" * 500 + b"}", 400, "nested"),
        (b"[" * 100_000, 400, "not JSON"),
        (b"[]", 400, "object"),
        (b'{"name": "' + b"a" * 2**23 + b'"}', 413, "8 MB"),
    ],
    ids=lambda value: "body" if isinstance(value, bytes) else None,
)
def test_a_body_that_cannot_be_stored_is_refused_with_its_cause(api, body, status, cause):
    assert cause in api.send("post", "projects/", status, body)["error"]["message"]
    assert not Project.objects.exists()


def test_json_saved_with_a_byte_order_mark_is_read(api):
    assert api.send("post", "projects/", 201, '{"name": "Zoë"}'.encode("utf-8-sig"))["name"] == "Zoë"


@pytest.mark.parametrize(
    "route", ["pipelines/a%00b/", "pipelines/%ED%A0%80/", f"jobs/{10**30}/", f"schedules/{2**63}/"]
)
def test_a_path_that_nothing_could_have_is_not_found(api, route):
    api.get(route, 404)


@pytest.mark.parametrize(
    "query", ["project=a%00", "project=caf%E9", f"schedule={10**30}", "page_size=0", "page_size=1001", "cursor=%00"]
)
def test_a_query_that_nothing_could_match_is_refused(api, query):
    api.call("get", f"jobs/?{query}", 400)


@pytest.mark.parametrize(
    ("method", "route", "hint"),
    [
        ("get", "jobs/?staus=failed", "There are: project, pipeline, status,"),
        ("get", "projects/test-project/?staus=failed", "takes none"),
        ("delete", "projects/test-project/?staus=failed", "takes none"),
        ("put", "projects/test-project/content/?uri=/a&staus=failed", "There are: uri, collection."),
    ],
)
def test_an_unknown_parameter_is_refused_before_anything_is_done(api, project, method, route, hint):
    assert hint in api.call(method, route, 400).json()["error"]["details"]["staus"][0]
    assert api.get("projects/test-project/")["documents"] == 0


def test_the_root_lists_the_routes_by_name(api):
    routes = api.get("")
    assert api.get(routes["jobs"]) == {"next": None, "results": []}
    assert routes["jobs/{id}/log"] == "http://testserver/api/v1/jobs/{id}/log/"


def test_options_gives_the_methods_and_the_fields_of_the_body(api, project):
    reply = api.call("options", "projects/test-project/jobs/")
    assert reply["Allow"] == "GET, POST, HEAD, OPTIONS"
    assert reply.json()["actions"]["POST"]["pipeline"]["required"] is True
    for url in api.get("").values():
        api.call("options", url.format(slug=project.slug, id=1, number=1, name="a"), 200)
    api.call("options", "no/such/route/", 404)


def test_an_outage_is_503_and_a_fault_gives_nothing_away(api, monkeypatch):
    def fail(*_):
        raise failure

    monkeypatch.setattr("pipelines.api.views.projects.ProjectViewSet.get_queryset", fail)
    api.client.raise_request_exception = False
    failure = OperationalError("the disk is full")
    assert api.call("get", "projects/", 503)["Retry-After"]
    failure = RuntimeError("something private")
    reply = api.client.get("/api/v1/projects/")
    assert refusal(reply) == (500, "internal_server_error") and "private" not in reply.text


def test_pages_neither_repeat_nor_skip_while_rows_come_and_go(api):
    Project.objects.bulk_create(Project(name=f"P{number:03}", slug=f"p{number}") for number in range(150))
    first = api.get("projects/")
    assert len(first["results"]) == 100 and first["next"].startswith("http://testserver/api/v1/projects/?")
    Project.objects.filter(name__in=["P000", "P001", "P099"]).delete()
    Project.objects.create(name="A first")
    second = api.get(first["next"])
    assert [project["name"] for project in second["results"]] == [f"P{number}" for number in range(100, 150)]
    assert second["next"] is None
    api.get(first["next"].replace("projects", "pipelines"), 400)


def test_the_schema_is_valid_and_leaves_nothing_unexplained(api):
    api_reference.schema.cache_clear()
    GENERATOR_STATS.reset()
    schema = api.get("schema/")
    validate_schema(schema)
    assert not GENERATOR_STATS
    play = schema["paths"]["/api/v1/projects/{slug}/jobs/"]["post"]
    assert set(play["responses"]) == {"201", "default"} and "Role: Operator" in play["description"]


@pytest.mark.parametrize("content_type", ["text/plain; charset=base64", "text/plain; name*=none'en'%41"])
def test_a_content_type_that_django_cannot_read_is_refused(rf, content_type):
    statuses = []
    environ = rf.get("/api/v1/projects/?a=b").environ | {"CONTENT_TYPE": content_type}
    (body,) = Handler()(environ, lambda status, _: statuses.append(status))
    assert statuses == ["400 Bad Request"] and b'"code":"invalid"' in body
