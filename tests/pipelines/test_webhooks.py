"""The URL that is told when a job ends."""

import hmac
import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from django.utils.timezone import now

from pipelines.models import Delivery, Webhook
from pipelines.webhooks import RETRY_SECONDS, deliver_due
from tests.support import step
from tests.support.api import Api
from tests.support.console import Console, admin_url

pytestmark = pytest.mark.databases
KEY = "a key of some length"


@pytest.fixture
def receiver():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.messages.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(server.status)
            self.send_header("Content-Length", "0")
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.messages, server.status, server.url = [], 200, f"http://127.0.0.1:{server.server_port}/ended"
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def route(project, sample_tasks):
    return f"projects/{project.slug}/webhook/"


def test_the_url_is_told_once_with_a_signature(route, receiver, user_in, run):
    assert "key" not in Api(user_in("superuser")).put(route, url=receiver.url, key=KEY)
    job = run(step("counting"))
    deliver_due()
    deliver_due()
    [(headers, body)] = receiver.messages
    signed = hmac.new(KEY.encode(), f"{headers['X-CPF-Timestamp']}.".encode() + body, "sha256").hexdigest()
    assert headers["X-CPF-Signature"] == f"sha256={signed}"
    assert (json.loads(body)["job"]["id"], json.loads(body)["job"]["status"]) == (job.pk, "finished")


def test_a_refused_message_is_sent_again_later_but_not_for_ever(route, receiver, user_in, run):
    api, receiver.status = Api(user_in("superuser")), 500
    api.put(route, url=receiver.url, key=KEY)
    run(step("counting"))
    deliver_due()
    deliver_due()
    assert len(receiver.messages) == 1 and "500" in api.get(route)["error"]
    for _ in range(10):
        Delivery.objects.update(due_at=now())
        deliver_due()
    assert len(receiver.messages) == 1 + len(RETRY_SECONDS)
    assert len({headers["X-CPF-Delivery"] for headers, _ in receiver.messages}) == 1


def test_a_designers_url_reaches_no_private_address(route, receiver, api, run):
    api.put(route, url=receiver.url, key=KEY)
    run(step("counting"))
    deliver_due()
    assert not receiver.messages and api.get(route)["error"]


def test_a_bad_url_or_a_short_key_is_refused(route, receiver, api):
    api.put(route, 400, url="not an address", key=KEY)
    api.put(route, 400, url=receiver.url, key="short")
    api.get(route, 404)


def test_it_is_set_in_the_console_and_hidden_from_viewers(console, project, receiver, user_in):
    console.submit(f"{admin_url('add', Webhook)}?project={project.pk}", {"url": receiver.url, "key": KEY})
    assert receiver.url in console.get(f"/projects/{project.slug}/").text
    assert receiver.url not in Console(user_in("Viewer")).get(f"/projects/{project.slug}/").text
