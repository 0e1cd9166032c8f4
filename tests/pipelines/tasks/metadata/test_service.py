import json
from threading import Event

import pytest

from pipelines.sdk import Secret
from projects.errors import CpfError
from tests.support import documents, step
from tests.support.tasks import after, page, serving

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
        ((200, "text/html", b"Sign in"), "not JSON: 'Sign in'", 1),
        ((200, "application/json", b"{}"), "nothing at labels", 1),
    ],
)
def test_a_failure_names_its_cause(answer, cause, asked):
    with serving(lambda _: answer) as server, pytest.raises(CpfError, match=cause):
        call(server, answer="labels")
    assert len(server.requests) == asked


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
