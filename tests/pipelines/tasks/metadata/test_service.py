import json
import time
from threading import Event

import pytest

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.sdk import Item, Postpone, Secret
from pipelines.sdk.definition import Definition
from projects.errors import CpfError
from tests.support import documents, eventually, step
from tests.support.tasks import after, page, pdf, serving

LABELS = 200, "application/json", b'{"labels": [{"name": "sport", "score": 0.9}]}'


def call(server, path="", **options):
    item = page("<p>Goal!</p>", title="a&b/c")
    return after("call-service", item, url=server.url + path, hosts=[server.host], name="topic", **options).metadata[
        "topic"
    ]


def test_the_text_is_sent_with_a_secret_and_a_part_of_the_answer_is_kept():
    with serving(lambda _: LABELS) as server:
        secret = {"secrets": [Secret("key", server.host, "Authorization: Bearer 1")], "secret_headers": "${secret.key}"}
        assert call(server, answer="labels.0.name", **secret) == "sport"
    [request] = server.requests
    assert request.headers["Authorization"] == "Bearer 1"
    sent = {"uri": "/page", "media_type": "text/html", "metadata": {"title": "a&b/c"}, "text": "Goal!"}
    assert json.loads(request.body) == sent


@pytest.mark.parametrize(
    ("send", "method", "sent"),
    [("text", "POST", b"Goal!"), ("content", "POST", page("<p>Goal!</p>").content), ("nothing", "GET", b"")],
)
def test_other_things_can_be_sent_and_values_stay_values_in_the_url(send, method, sent):
    with serving(lambda _: (200, "text/plain", b"007\n")) as server:
        assert call(server, "/?q={{title}}", send=send) == "007"
    assert [(each.command, each.path, each.body) for each in server.requests] == [(method, "/?q=a%26b%2Fc", sent)]


def test_a_busy_service_is_asked_again():
    answers = iter([(503, "text/plain", b""), (429, "text/plain", b""), LABELS])
    with serving(lambda _: next(answers)) as server:
        assert call(server)["labels"][0]["score"] == 0.9


@pytest.mark.parametrize(
    ("answer", "cause", "asked"),
    [
        ((503, "text/plain", b""), "HTTP 503", 3),
        ((400, "text/plain", b""), "HTTP 400", 1),
        ((422, "text/html", b"<h1>No</h1> field <b>title</b>"), "HTTP 422 .* It said: No field title", 1),
        ((200, "text/html", b"Sign in"), "not JSON: 'Sign in'", 1),
        ((200, "application/json", b"{}"), "nothing at labels", 1),
    ],
)
def test_a_failure_names_its_cause(answer, cause, asked):
    with serving(lambda _: answer) as server, pytest.raises(CpfError, match=cause):
        call(server, answer="labels")
    assert len(server.requests) == asked


@pytest.mark.parametrize(
    ("body_type", "body", "sent"),
    [
        (
            "application/json",
            '{"a": {"b": "<{{title}}>"}, "c": "{{tags}}"}',
            b'{"a":{"b":"<\\"a&b\\">"},"c":["x","y"]}',
        ),
        ("application/x-www-form-urlencoded", "a={{title}}&b={{text}}", b"a=%22a%26b%22&b=Goal%21"),
        ("application/xml", "<a>{{title}}</a>", b"<a>&quot;a&amp;b&quot;</a>"),
    ],
)
def test_values_stay_values_in_a_body(body_type, body, sent):
    with serving(lambda _: LABELS) as server:
        item = page("<p>Goal!</p>", title='"a&b"', tags=["x", "y"])
        after("call-service", item, url=server.url, hosts=[server.host], method="PUT", body=body, body_type=body_type)
    [request] = server.requests
    assert (request.command, request.body, request.headers.get_content_type()) == ("PUT", sent, body_type)


@pytest.mark.parametrize("options", [{}, {"send": "text"}, {"body": '"{{text}}"'}])
def test_an_item_with_no_text_is_passed_over(options):
    with serving(lambda _: LABELS) as server:
        for item in (page("<img src=a>"), Item("/a", pdf([""]), "application/pdf"), Item("/a", b"1", "image/png")):
            after("call-service", item, url=server.url, hosts=[server.host], **options)
    assert not server.requests


def test_the_answer_can_replace_the_content_unless_it_is_empty():
    answers = iter([(200, "text/html; charset=latin-1", b"<p>Caf\xe9"), (200, "text/plain", b"")])
    with serving(lambda _: next(answers)) as server:
        options = {"url": server.url, "hosts": [server.host], "send": "content", "replace": True}
        item = after("call-service", Item("/scan.pdf", b"%PDF", "application/pdf"), **options)
        assert (item.media_type, item.html.root.text) == ("text/html", "Café")
        with pytest.raises(CpfError, match="empty"):
            after("call-service", item, **options)


def test_a_wait_that_the_service_asks_for_is_no_failure_and_a_long_one_frees_the_worker():
    times, answers = [], iter([(429, "text/plain", b"", 1), LABELS, (503, "text/plain", b"", 900)])
    with serving(lambda _: times.append(time.time()) or next(answers)) as server:
        assert call(server, retries=0) and times[1] - times[0] >= 1
        with pytest.raises(Postpone) as later:
            call(server)
    assert later.value.seconds > 800


@pytest.mark.databases
@pytest.mark.parametrize(("limit", "gap"), [({"concurrency": 1}, 0.1), ({"rate": 4}, 0.25)])
def test_the_limits_hold_across_workers(cluster, put, project, limit, gap):
    times = []
    for number in range(10):
        put(f"/{number}", "<p>Goal!")
    with serving(lambda _: times.append(time.time()) or time.sleep(0.1) or LABELS) as server:
        steps = [step("repository-selector"), step("call-service", url=server.url, **limit)]
        job = jobs.start(project, Definition("Call", steps), COMMAND_LINE)
        eventually(lambda: job.refresh_from_db() or not job.is_active)
    assert job.done == len(times) == 10 and times[-1] - times[0] >= 8 * gap


def test_a_silent_service_times_out():
    over = Event()
    with serving(lambda _: over.wait(10) and LABELS) as server:
        with pytest.raises(CpfError, match="Timed out"):
            call(server, timeout=0.2, retries=0)
        over.set()


def test_a_dry_run_does_not_call(put, run, project):
    put("/a", "<p>Goal!")
    with serving(lambda _: LABELS) as server:
        steps = step("repository-selector"), step("call-service", url=server.url, name="topic"), step("store")
        run(*steps, dry_run=True)
        assert not server.requests
        run(*steps)
    assert "labels" in documents(project)["/a"].metadata["topic"]
