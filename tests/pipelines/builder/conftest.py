import pytest
from django.test import Client
from lxml import html

from pipelines.grants import COMMAND_LINE
from pipelines.revisions import save_pipeline
from tests.support import pipeline_xml, work


class Builder:
    """The design screen, driven as its script drives it."""

    def __init__(self, client, address):
        self.client = client
        response = client.get(address)
        assert response.status_code == 200
        self.screen, self.page = response.context["state"], html.fromstring(response.text)

    @property
    def source(self):
        return self.screen["state"]["source"]

    def send(self, to="redraw", **fields):
        given = {name: value for name, value in (self.screen["state"] | fields).items() if value is not None}
        self.screen = self.client.post(f"/pipelines/draft/{to}/", given).json()
        self.page = html.fromstring(f"<main>{self.screen['html']}</main>")
        return self

    def preview(self, start="first", uri="", **fields):
        self.send("preview", start=start, uri=uri, **fields)
        work()
        return self if self.screen["refused"] else self.send()

    def texts(self, selector):
        return [" ".join(element.text_content().split()) for element in self.page.cssselect(selector)]

    def text(self, selector):
        return " ".join(self.texts(selector))


@pytest.fixture
def client_of(user_in):
    def client_of(role):
        client = Client()
        client.force_login(user_in(role), "django.contrib.auth.backends.ModelBackend")
        return client

    return client_of


@pytest.fixture
def designer(client_of):
    return client_of("Designer")


@pytest.fixture
def save(transactional_db):
    def save(*steps, name="Test", actor=COMMAND_LINE):
        return save_pipeline(pipeline_xml(name, *steps), actor).pipeline

    return save


@pytest.fixture
def open_builder(designer):
    def open_builder(pipeline=None, query="", client=designer):
        return Builder(client, f"/pipelines/{pipeline.pk if pipeline else 'draft'}/?{query}")

    return open_builder
