import pytest
from django.utils import timezone

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.models import Attachment, Job
from pipelines.revisions import attach, save_pipeline
from tests.support import documents, pipeline_xml, step, work
from tests.support.console import Console

pytestmark = pytest.mark.databases


@pytest.fixture
def attached(project, sample_tasks):
    """Attach a pipeline of these steps, and give the path of its dialog."""

    def attached(*steps):
        pipeline = save_pipeline(pipeline_xml("Count", *steps), COMMAND_LINE).pipeline
        attach(project, pipeline, COMMAND_LINE)
        return f"/projects/{project.slug}/pipelines/{pipeline.pk}/play/"

    return attached


@pytest.fixture
def dialog(attached):
    return attached(step("counting", to=30), step("store"))


def test_an_untouched_dialog_overrides_no_option(console, attached):
    crawl = step("web-selector", start_url="http://127.0.0.1:1/", exclude=["a", " b"], sitemaps="No")
    console.submit(attached(crawl, step("set-metadata", name="note", value="two\nlines"), step("store")))
    assert Job.objects.get().plan["options"] == Attachment.objects.get().options == {}


def test_options_and_level_are_remembered_but_a_dry_run_is_not(user_in, dialog, project):
    console = Console(user_in("Operator"))
    console.submit(dialog, {"counting.to": "7", "log_level": "debug", "dry_run": "on"})
    work()
    assert not documents(project)
    console.submit(dialog)
    work()
    assert len(documents(project)) == 7
    assert Job.objects.first().plan["log_level"] == "debug"


def test_an_option_can_be_changed_for_one_job_only(console, dialog):
    console.submit(dialog, {"counting.to": "7", "save": "1"})
    assert not Job.objects.exists()
    console.submit(dialog, {"counting.to": "30", "remember": None})
    work()
    assert (Job.objects.get().total, Attachment.objects.get().options) == (30, {"counting.to": ["7"]})


def test_options_that_a_schedule_uses_change_only_when_that_is_asked_for(console, dialog, project):
    project.schedules.create(name="Nightly", pipeline=Attachment.objects.get().pipeline, starts_at=timezone.now())
    console.submit(dialog, {"counting.to": "7"})
    assert (Job.objects.get().plan["options"], Attachment.objects.get().options) == ({"counting.to": ["7"]}, {})


def test_a_trial_takes_twenty_items(console, dialog, project):
    console.submit(dialog, {"trial": "on"})
    work()
    assert len(documents(project)) == 20


@pytest.mark.parametrize(("value", "error"), [("many", "whole number"), ("${project.size}", "no property 'size'")])
def test_a_wrong_option_is_marked_and_nothing_is_started_or_remembered(console, dialog, value, error):
    shown = console.submit(dialog, {"counting.to": value})
    assert error in shown.all(".field [role=alert]")[0]
    assert shown.tree.cssselect("[aria-invalid]")[0].value == value
    assert not Job.objects.exists() and not Attachment.objects.get().options


def test_a_locked_project_refuses_and_its_waiting_job_says_why(console, dialog, project):
    job = jobs.start(project, Attachment.objects.get().pipeline, COMMAND_LINE)
    assert f"locked by job {job.pk}" in console.submit(dialog).all("[role=alert]")[0]
    home = console.get("/")
    assert f"Locked by job {job.pk}" in home.text
    assert "No worker is running" in home.all(f"#running-{job.pk}")[0]


def test_a_superuser_who_only_presses_play_grants_no_host_that_another_typed(user_in, attached):
    dialog = attached(step("web-selector", start_url="${project.start}"))
    Console(user_in("Operator")).submit(dialog, {"web-selector.start_url": "http://127.0.0.1:1/", "save": "1"})
    Console(user_in("superuser")).submit(dialog)
    assert Job.objects.get().plan["grants"]["hosts"] == []


def test_play_goes_on_to_a_page_of_ours_only(console, dialog):
    def after(target):
        return console.client.post(f"{dialog}?next={target}", {"log_level": "info", "counting.to": 1, "save": 1}).url

    assert after("/jobs/") == "/jobs/"
    assert after("//elsewhere.test/") == "/projects/test-project/"


def test_a_dialog_that_was_opened_before_an_edit_does_not_override_it(console, attached, dialog):
    form = console.get(dialog).form()
    attached(step("counting", to=5), step("store"))
    console.post(dialog, **form)
    assert Job.objects.get().plan["options"] == Attachment.objects.get().options == {}


def test_an_address_is_asked_for_in_the_dialog_since_a_property_opens_no_private_host(console, attached):
    note = console.get(attached(step("web-selector", start_url="${project.start_url}"))).all("[id$=start_url-help]")[0]
    assert "type the value here" in note and "never from a property" in note
