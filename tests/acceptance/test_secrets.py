"""A secret is used, against a server that repeats it, and is then looked for everywhere."""

import re
import threading
from base64 import b64encode
from wsgiref.simple_server import WSGIRequestHandler, make_server

import pytest
from django.apps import apps
from django.test import Client

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.revisions import attach, save_pipeline
from projects import blobs
from projects.models import Blob
from projects.resources import save_secret
from tests.acceptance.test_access import urls
from tests.support import pipeline_xml, step, work

pytestmark = pytest.mark.databases
PASSWORD, TOKEN, COOKIE = "planted-password", "planted-token", "planted-cookie"
BASIC = b64encode(f"user:{PASSWORD}".encode()).decode()


class Quiet(WSGIRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    def application(environ, start_response):
        said = environ.get("HTTP_AUTHORIZATION", "")
        server.heard.add(said)
        status = {"/": "200 OK", "/echo": "200 OK", "/refuse": f"400 Bad {said}"}.get(environ["PATH_INFO"], "404 No")
        headers = [("Content-Type", "text/html"), ("Set-Cookie", f"session={COOKIE}"), ("Authorization", said)]
        start_response(status, headers)
        return [b"<title>Home</title><a href=/dead>Dead</a>" if environ["PATH_INFO"] == "/" else said.encode()]

    with make_server("127.0.0.1", 0, application, handler_class=Quiet) as server:
        server.heard, server.origin = set(), f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_secret_is_in_no_table_page_route_or_export(project, server, sample_tasks, user_in, tmp_path):
    save_secret(project, "password", server.origin, PASSWORD)
    save_secret(project, "header", server.origin, f"Authorization: Bearer {TOKEN}")
    service = {"name": "answer", "send": "nothing", "secret_headers": "${secret.header}"}
    steps = (
        step("web-selector", start_url=f"{server.origin}/", username="user", password="${secret.password}"),
        step("call-service", url=f"{server.origin}/echo", **service),
        step("call-service", "refused", url=f"{server.origin}/refuse", on={"failed": "store"}, **service),
        step("store"),
        step("echo"),
        step("misbehave", uri=f"{server.origin}/", secret="${secret.password}"),
        step("export-file", path=tmp_path / "export.jsonl"),
    )
    pipeline = save_pipeline(pipeline_xml("Secretive", *steps), COMMAND_LINE).pipeline
    attach(project, pipeline, COMMAND_LINE)
    job = jobs.start(project, pipeline, COMMAND_LINE, log_level="debug")
    work()
    assert {f"Basic {BASIC}", f"Bearer {TOKEN}"} <= server.heard

    places = {model.__name__: str(list(model._base_manager.values())) for model in apps.get_models()}
    places["content"] = str(blobs.read(project.pk, Blob.objects.values_list("digest", flat=True)))
    places["export"] = (tmp_path / "export.jsonl").read_text()
    client, numbers = Client(), {"pipelines": pipeline.pk, "jobs": job.pk}
    client.force_login(user_in("superuser"), "django.contrib.auth.backends.ModelBackend")
    for route, _ in urls():
        path = re.sub(r"(\w+)/<int:\w+>", lambda found: f"{found[1]}/{numbers.get(found[1], 1)}", route)
        path = re.sub("<[^>]+>", "password", path.replace("<slug:slug>", project.slug))
        for query in ({"uri": f"{server.origin}/"}, {"download": 1}):
            places[f"{path} {query}"] = str(client.get(f"/{path}", query).getvalue())
    assert sum("[secret]" in text for text in places.values()) > 5
    assert [place for place, text in places.items() if re.search(f"planted-|{BASIC}", text)] == []
