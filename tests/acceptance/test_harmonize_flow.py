"""Harmonize flows: whole, and as Data Hub's clients call them."""

import json
from base64 import b64encode
from contextlib import ExitStack
from email import message_from_bytes

import pytest
from django.test import Client

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.models import Job, WorkItem
from pipelines.revisions import save_pipeline
from pipelines.sdk.definition import Definition
from pipelines.triggers import waiting
from pipelines.triggers.flows import running
from projects.models import Project
from tests.support import documents, pipeline_xml, step, work
from tests.support.api import Api
from tests.support.manual import run_example

pytestmark = pytest.mark.databases


@pytest.fixture
def final(project):
    return Project.objects.create(name="Final")


@pytest.fixture
def api(project, final, put, user_in):
    """With the flow Order / Tidy up, from the test's project to `final`, and two orders."""
    steps = [
        step("repository-selector", uri="^/orders/"),
        step("set-headers", header=["region = $options.region", "flow = $options.flow"]),
        step("envelope"),
        step("store"),
    ]
    save_pipeline(pipeline_xml("Harmonize", *steps), COMMAND_LINE)
    for uri in ("/orders/1", "/orders/2", "/other"):
        put(uri, json.dumps({"id": uri}), "application/json")
    api = Api(user_in("Designer"))
    ends = {"source": project.slug, "target": final.slug}
    api.flow = api.post("flows/", status=201, entity="Order", name="Tidy up", pipeline="Harmonize", **ends)
    return api


@pytest.fixture
def meanwhile(monkeypatch):
    """What happens while a caller waits. At first, workers work."""
    happenings = [work]

    def pauses(seconds):
        happenings[-1]()
        return waiting.pauses(seconds)

    monkeypatch.setattr(running, "pauses", pauses)
    return happenings


def send(api, *identifiers, status=200, route="/v1/resources/ml:flow", headers=None, **more):
    query = {"rs:entity-name": "ORDER", "rs:flow-name": "Tidy up", "rs:identifiers": identifiers}
    query |= {name if name == "database" else f"rs:{name.replace('_', '-')}": value for name, value in more.items()}
    return api.call("post", route, status, query_params=query, headers=headers)


def headers_in(project):
    return {uri: json.loads(each.content)["envelope"]["headers"] for uri, each in documents(project).items()}


def lock(project):
    return jobs.start(project, Definition("Long", [step("repository-selector")]), COMMAND_LINE)


def test_a_whole_flow_collects_from_the_source_and_writes_into_the_entitys_collection(api, project, final):
    job = api.post(f"flows/{api.flow['id']}/run/", status=201, options={"region": "north", "flow": "not theirs"})
    api.post(f"flows/{api.flow['id']}/run/", status=409)
    work()
    assert headers_in(final) == {f"/orders/{number}": {"region": "north", "flow": "Tidy up"} for number in (1, 2)}
    assert [each.collections for each in documents(final).values()] == [{"Order"}] * 2
    assert [each.stored[2] for each in documents(project).values()] == [1, 1, 1]
    assert [each.pk for each in running.jobs_of(running.find("order", "Tidy up"))] == [job["id"]]


def test_the_command_runs_a_whole_flow(api, final, cpf, put):
    put("/orders/3", "{torn", "application/json")
    job = json.loads(cpf("runflow", "order", "Tidy up", "--options", '{"region": 7}', "--json", status=3).stdout)
    assert (job["counts"]["done"], job["counts"]["failed"], headers_in(final)["/orders/1"]["region"]) == (2, 1, 7)
    assert "has no flow named 'Other'" in cpf("runflow", "Order", "Other", status=2).stderr


def test_a_call_skips_the_collector_and_accounts_for_every_identifier(api, final, meanwhile):
    reply = send(api, "/other", "/missing", "/other").json()
    error = {"code": "CPF-ITEM-FAILED", "message": "There is no document /missing.", "uri": "/missing"}
    counts = {"totalCount": 3, "errorCount": 1}
    assert reply == counts | {"completedItems": ["/other"] * 2, "failedItems": ["/missing"], "errors": [error]}
    assert documents(final)["/other"].collections == {"Order"}
    assert send(api).json()["totalCount"] == 0


def test_calls_with_one_job_id_share_a_job_and_each_has_its_own_options(api, project, final, meanwhile):
    flow = running.find("Order", "Tidy up")
    running.submit(flow, ["/orders/1"], {"region": "north"}, project, final, "night/1")
    send(api, "/orders/2", options='{"region": "south"}', job_id="night/1", route="/LATEST/resources/ml:sjsFlow")
    assert {uri: each["region"] for uri, each in headers_in(final).items()} == {
        "/orders/1": "north",
        "/orders/2": "south",
    }
    send(api, "/orders/2", job_id="night/2")
    assert [job.done for job in Job.objects.all()] == [1, 2]


def test_a_call_may_name_other_databases(api, project, final, put, meanwhile):
    source, target = (Project.objects.create(name=f"data-hub-{name}") for name in ("STAGING", "FINAL"))
    put("/elsewhere", "{}", "application/json", into=source)
    send(api, "/elsewhere", database=source.name, target_database=target.slug)
    assert (list(documents(target)), documents(final)) == (["/elsewhere"], {})


@pytest.mark.parametrize(
    ("wrong", "status"),
    [({"flow_name": "Other"}, 404), ({"entity_name": "\0"}, 404), ({"flow_name": ""}, 400), ({"options": "[]"}, 400),
     ({"options": "{"}, 400), ({"database": "\0"}, 400), ({"target_database": "Nowhere"}, 400),
     ({"identifiers": ""}, 400), ({"identifiers": ["/a"] * 10_001}, 400)],
)  # fmt: skip
def test_a_bad_call_is_refused_in_marklogics_shape(api, wrong, status):
    (error,) = send(api, "/other", status=status, **wrong).json().values()
    assert (error["statusCode"], set(error)) == (status, {"statusCode", "status", "messageCode", "message"})
    assert not WorkItem.objects.exists()


def test_the_java_client_pings_with_basic_credentials_and_gets_one_json_part(api, meanwhile):
    assert Client().head("/v1/ping")["WWW-Authenticate"].startswith("Basic")
    api.client = Client(headers={"Authorization": "Basic " + b64encode(f"designer:{api.token}".encode()).decode()})
    api.call("head", "/v1/ping", 204)
    reply = send(api, "/other", headers={"Accept": "multipart/mixed; boundary=a1-b2"})
    assert reply["Content-Type"] == "multipart/mixed; boundary=a1-b2"
    (part,) = message_from_bytes(
        f"Content-Type: {reply['Content-Type']}\r\n\r\n".encode() + reply.content
    ).get_payload()
    assert (part.get_content_type(), json.loads(part.get_payload())["totalCount"]) == ("application/json", 1)


def test_the_collector_gives_an_identifier_a_line(api):
    query = {"entity-name": "Order", "flow-name": "Tidy up"}
    assert api.call("get", "/v1/internal/hubcollector", query_params=query).content == b"/orders/1\n/orders/2\n"


def test_a_locked_target_gives_503_and_nothing_runs_behind_the_callers_back(api, final, meanwhile):
    meanwhile.append(lambda: lock(final))
    for _ in ("locked while it waits", "locked already"):
        assert send(api, "/other", status=503)["Retry-After"] == "5"
    work()
    assert documents(final) == {}
    meanwhile.pop()
    assert send(api, "/other").json()["completedItems"] == ["/other"]
    assert Job.objects.get(kind="flow").total == 1


def test_a_caller_is_not_kept_waiting_for_workers_that_are_not_there(api, monkeypatch):
    monkeypatch.setattr(running, "NO_WORKER_SECONDS", 0)
    assert "No worker is running" in send(api, "/other", status=503).json()["errorResponse"]["message"]


def test_stopping_the_job_turns_its_caller_away_but_not_the_next(api, meanwhile):
    meanwhile.append(lambda: jobs.stop(Job.objects.get(), COMMAND_LINE))
    send(api, "/other", status=503)
    meanwhile.pop()
    assert send(api, "/other").json()["errorCount"] == 0


def test_beyond_half_the_threads_a_call_gets_503(api):
    with ExitStack() as permits:
        while permits.enter_context(waiting.permit()):
            pass
        assert send(api, "/other", status=503)["Retry-After"] == "5"
    assert not WorkItem.objects.exists()


def test_a_viewer_cannot_call_and_an_entity_has_one_flow_of_a_name(api, user_in, project):
    send(Api(user_in("Viewer")), "/other", status=403)
    api.post("flows/", status=409, **api.flow | {"entity": "order"})
    assert api.every("flows/", project=project.slug) == [api.flow]


def test_the_example_in_the_manual_works(cpf):
    run_example("flows.md", cpf)


@pytest.mark.parametrize("whole", [True, False])
def test_a_flow_whose_source_is_its_target_gives_the_same_records_each_time(api, project, run, meanwhile, whole):
    steps = step("repository-selector"), step("map-fields", field="ref = id"), step("envelope"), step("store")
    save_pipeline(pipeline_xml("Harmonize", *steps), COMMAND_LINE)
    api.patch(f"flows/{api.flow['id']}/", target=project.slug)
    for _ in range(3):
        api.post(f"flows/{api.flow['id']}/run/", status=201) if whole else send(api, "/orders/1")
        work()
        order = documents(project)["/orders/1"]
        assert (json.loads(order.content)["envelope"]["instance"], order.stored[2]) == ({"ref": "/orders/1"}, 2)
