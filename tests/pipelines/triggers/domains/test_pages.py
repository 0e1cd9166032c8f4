import pytest

from pipelines.models import Pipeline
from pipelines.models.triggers import Domain, short_state
from pipelines.triggers.domains import domains
from pipelines.triggers.domains.machine import definition_of
from tests.support import work
from tests.support.console import admin_url
from tests.support.state_machines import domain_of, mark, on, state_pipeline, states

pytestmark = pytest.mark.databases
FIRST, SECOND = on("initial", "marked", mark("a")), on("marked", "done", mark("b"))


def transitions():
    found = definition_of(Pipeline.named("Books")).transitions
    return [(short_state(each.trigger), short_state(each.on_success)) for each in found]


def test_an_idle_domain_is_paused_and_its_changes_wait(console, project, put):
    domain = domain_of(project, FIRST)
    work()
    stop = f"/jobs/{domains.job_of(domain).pk}/stop/"
    assert console.get(f"/domains/{domain.pk}/").all(f"[formaction='{stop}']") == ["Pause"]
    console.post(stop)
    put("/a", "")
    work()
    assert states(domain) == {"/a": ""} and "changes wait" in console.get(f"/domains/{domain.pk}/").text


def test_documents_that_rested_before_their_state_had_a_transition_are_pointed_out(console, project, put):
    put("/a", "")
    domain = domain_of(project)
    work()
    state_pipeline("Books", FIRST, on("marked", "", mark("b")))
    shown = console.get(f"/domains/{domain.pk}/")
    assert "1 document came to rest in initial" in shown.text
    console.submit(shown.link("Take it on from there"))
    work()
    state_pipeline("Books", FIRST, on("marked", "", mark("c")))
    assert states(domain) == {"/a": "marked"} and "came to rest" not in console.get(f"/domains/{domain.pk}/").text


def test_a_new_domain_has_the_pipeline_that_it_was_opened_from(console, project):
    pipeline = state_pipeline("Books", FIRST)
    dialog = console.get(f"/domains/pipelines/{pipeline.pk}/").link("New domain")
    console.submit(dialog, {"name": "All", "project": project.pk, "uri": "/"})
    assert Domain.objects.get().pipelines == [pipeline]
    console.submit(admin_url("change", Domain.objects.get()), {"name": "Renamed"})
    assert Domain.objects.get(name="Renamed").pipelines == [pipeline]


def test_a_mistyped_task_is_not_taken_for_a_module(console):
    path = f"/domains/pipelines/{state_pipeline('Books').pk}/new/"
    assert "Did you mean 'tidy'?" in console.submit(path, {"default_action_0": "tidey"}).text
    console.submit(path, {"default_action_0": "tidey.xqy"})
    assert len(transitions()) == 1


def test_an_edit_finds_its_transition_after_another_has_moved_it(console):
    path = f"/domains/pipelines/{state_pipeline('Books', FIRST, SECOND).pk}/2/"
    form = console.get(path).form({"on_success": "shelved"})
    state_pipeline("Books", SECOND)
    console.post(path, **form)
    assert transitions() == [("marked", "shelved")]


def test_after_a_conflict_the_next_save_goes_through(console):
    path = f"/domains/pipelines/{state_pipeline('Books', FIRST, SECOND).pk}/1/"
    form = console.get(path).form({"on_success": "mine"})
    state_pipeline("Books", SECOND, on("initial", "theirs", mark("a")))
    shown = console.post(path, **form)
    assert "Save again" in shown.text and ("initial", "theirs") in transitions()
    console.post(path, **shown.form())
    assert transitions() == [("marked", "done"), ("initial", "mine")]


def test_the_settings_are_saved_beside_a_transition_that_another_has_added(console):
    path = f"/domains/pipelines/{state_pipeline('Books', FIRST).pk}/edit/"
    form = console.get(path).form({"description": "Mine"})
    state_pipeline("Books", FIRST, SECOND)
    console.post(path, **form)
    assert (Pipeline.named("Books").description, len(transitions())) == ("Mine", 2)
