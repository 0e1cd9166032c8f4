"""Pipelines that were not saved here: stock ones, and those of another installation."""

import pytest

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.models import Pipeline
from tests.support import step, work
from tests.support.api import Api
from tests.support.state_machines import domain_of, mark, on


def test_a_stock_pipeline_is_played_by_name_and_saved_only_when_it_is_attached(api, project):
    assert api.post(f"projects/{project.slug}/jobs/", pipeline="Learn templates")["pipeline"] == "Learn templates"
    assert not Pipeline.objects.exists()
    api.post(f"projects/{project.slug}/attachments/", 201, pipeline="Crawl a site")
    assert Pipeline.objects.get().name == "Crawl a site"


def test_a_reply_can_be_posted_to_another_installation(api, project, saved):
    saved("Count", step("counting"))
    saved("Count", step("counting"), step("store"))
    domain = domain_of(project, on("initial", "done", mark("seen")))
    replies = [api.get(f"pipelines/{name}/") for name in Pipeline.objects.values_list("name", flat=True)]
    domain.delete()
    Pipeline.objects.all().delete()
    for reply in replies:
        assert api.post("pipelines/", 201, **reply) == api.post("pipelines/", 200, **reply) == reply | {"revision": 1}


@pytest.mark.parametrize("host", ["127.0.0.1:81", "localhost:81", "wiki.internal:81", "intranet:81"])
def test_saving_warns_of_a_host_that_jobs_will_not_reach(host, api, user_in):
    steps = [{"task": "web-selector", "options": {"start_url": f"http://{host}/"}}, {"task": "store"}]
    assert f"will not reach {host}" in api.post("pipelines/", name="Crawl", steps=steps)["warnings"][0]
    assert not Api(user_in("superuser")).post("pipelines/", name="Crawl", steps=steps)["warnings"]


def test_a_limit_raised_for_a_command_holds_for_its_job_alone(project, saved, settings, monkeypatch):
    pipeline = saved("Count", step("counting", to=5))
    monkeypatch.setenv("CPF_MAX_ITEMS", "100")

    def items_of(command):
        settings.CPF_MAX_ITEMS = 100
        job = jobs.start(project, pipeline, COMMAND_LINE, command=command)
        settings.CPF_MAX_ITEMS = 2  # The workers' own.
        work()
        job.refresh_from_db()
        return job.done

    assert (items_of("machine:1"), items_of("")) == (5, 2)
