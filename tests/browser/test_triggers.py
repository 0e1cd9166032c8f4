"""Domains, analyses and flows, as a designer uses them."""

import json

from playwright.sync_api import expect

from cpfsite.demo import triggers
from pipelines.models import Pipeline
from pipelines.triggers.domains.machine import definition_of
from projects.models import Project
from tests.support import documents, work


def press(page, name):
    scope = page.locator("dialog[open]") if page.locator("dialog[open]").count() else page.locator("#content")
    scope.get_by_role("button", name=name, exact=True).or_(scope.get_by_role("link", name=name, exact=True)).click()


def submit(page, name="Save"):
    with page.expect_navigation():
        press(page, name)


def test_a_state_pipeline_and_its_domain_are_made_with_forms_and_watched_live(page, project, put):
    put("/books/a.xml", "<book/>", "application/xml")
    page.goto("/domains/")
    press(page, "New state pipeline")
    page.get_by_label("Name").fill("Stamp")
    submit(page)
    press(page, "New transition")
    page.get_by_label("On success").fill("stamped")
    for _ in range(2):
        press(page, "Add a rule")
    page.get_by_label("Then", exact=True).first.fill("delete")
    page.get_by_label("If", exact=True).last.fill("/MarkLogic/cpf/actions/namespace-condition.xqy")
    page.get_by_label("If: options").last.fill("root-element = book")
    page.get_by_label("Then", exact=True).last.fill("insert-element")
    expect(page.get_by_label("Markup")).to_be_visible()
    page.get_by_role("button", name="Move up").last.click()
    submit(page)
    expect(page.get_by_text("This option is required")).to_be_visible()
    page.get_by_label("Markup").fill("<stamp/>")
    submit(page)
    source = Pipeline.named("Stamp").current.source
    press(page, "Edit transition 1")
    expect(page.get_by_label("Markup")).to_have_value("<stamp/>")
    submit(page)
    assert Pipeline.named("Stamp").current.source == source

    press(page, "New domain")
    page.get_by_label("Name").fill("Books")
    page.get_by_label("Project", exact=True).select_option(label=project.name)
    page.get_by_label("URI").fill("/books/")
    expect(page.get_by_label("State pipeline", exact=True)).to_have_value("Stamp")
    submit(page)
    expect(page.locator("svg.drawing")).to_contain_text("stamped · 0")
    work()
    expect(page.locator("svg.drawing")).to_contain_text("stamped · 1")

    press(page, "/books/a.xml")
    expect(page.get_by_text("created → initial → stamped")).to_be_visible()
    press(page, "Reprocess")
    page.get_by_label("Start").select_option(label="From initial")
    submit(page, "Reprocess")
    expect(page.get_by_text("Reprocessing 1 document.")).to_be_visible()
    work()
    assert documents(project)["/books/a.xml"].text == "<book><stamp/><stamp/></book>"


def test_imported_modules_are_mapped_and_saving_a_transition_loses_nothing(page, project, put):
    action = {"module": "shelve.xqy", "annotation": "Why", "options": {"shelves": {"row": [1, 2]}}}
    transition = {"state": "http://marklogic.com/states/initial", "on-failure": "urn:error", "priority": 0}
    files = {
        "pipeline.json": {"pipeline-name": "Old", "state-transition": transition | {"execute": {"action": action}}},
        "domain.json": {"domain-name": "All", "scope": "directory", "uri": "/", "pipeline": "Old"},
    }
    put("/a", "")
    page.goto("/domains/")
    press(page, "Import")
    page.get_by_label("Files").set_input_files(
        [
            {"name": name, "mimeType": "application/json", "buffer": json.dumps(each).encode()}
            for name, each in files.items()
        ]
    )
    page.get_by_label("Project", exact=True).select_option(label=project.name)
    submit(page, "Import")
    press(page, "Map it to a task or a pipeline.")
    work()
    press(page, "Map /shelve.xqy")
    page.get_by_label("Options").fill("colour = red")
    page.get_by_label("Run instead").select_option("task:set-metadata")
    press(page, "Remove the option colour")
    page.get_by_label("Name required").fill("shelf")
    page.get_by_label("Value").fill("4")
    submit(page)
    expect(page.get_by_text("task:set-metadata")).to_be_visible()
    press(page, "Map /shelve.xqy")
    expect(page.get_by_label("Value")).to_have_value("4")
    page.get_by_label("Value").fill("5")
    submit(page)

    source = Pipeline.named("Old").current.source
    press(page, "Old")
    press(page, "Edit transition 1")
    submit(page)
    press(page, "All")
    assert Pipeline.named("Old").current.source == source
    press(page, "Retry failed transitions")
    expect(page.get_by_text("is retrying")).to_be_visible()
    work()
    assert documents(project)["/a"].metadata == {"shelf": "5"}

    page.goto(f"/domains/pipelines/{Pipeline.named('Old').pk}/")
    page.once("dialog", lambda question: question.accept())
    press(page, "Remove transition 1")
    expect(page.get_by_text("None yet.")).to_be_visible()
    assert definition_of(Pipeline.named("Old")).transitions == []


def test_an_analysis_is_added_followed_and_retried(page, project, put, sample_tasks):
    page.goto("/analyses/")
    press(page, "Listeners (0)")
    press(page, "New listener")
    page.get_by_label("Project", exact=True).select_option(label=project.name)
    page.get_by_label("Task").select_option("task:echo")
    submit(page)
    expect(page.get_by_text("created, updated")).to_be_visible()
    page.goto("/analyses/")
    press(page, "Analyse")
    page.get_by_label("Task").select_option("task:stamp")
    page.get_by_label("Project", exact=True).select_option(label=project.name)
    page.get_by_label("URI").fill("/late")
    submit(page, "Add to the queue")
    expect(page.get_by_text("Waiting")).to_be_visible()
    work()
    put("/late", "")
    submit(page, "Retry")
    expect(page.get_by_text("Waiting")).to_be_visible()
    work()
    expect(page.get_by_text("stamps")).to_be_visible()
    press(page, "Document analysis")
    expect(page.get_by_role("link", name="echo", exact=True)).to_be_visible()


def test_the_demo_has_a_domain_a_listener_and_a_flow_that_runs_from_its_page(page, project):
    triggers.install(project)
    work()
    page.goto("/domains/")
    press(page, "Books")
    for count in ("done · 3", "set-aside · 1", "error · 1"):
        expect(page.locator("svg.drawing")).to_contain_text(count)
    assert project.listeners.count() == 1
    for identifiers, stored in (("/web/1041.json", 1), ("", 3)):
        page.goto("/flows/")
        press(page, "Run Booking / Harmonize")
        page.get_by_label("Identifiers").fill(identifiers)
        submit(page, "Run")
        work()
        assert len(documents(Project.named("Demo final"))) == stored


def test_a_flow_is_made_with_a_form(page, project):
    triggers.install(project)
    page.goto("/flows/")
    press(page, "New flow")
    page.get_by_label("Entity").fill("booking")
    page.get_by_label("Name").fill("Harmonize")
    page.get_by_label("Pipeline", exact=True).select_option(label="Harmonize bookings")
    for end in ("Source", "Target"):
        page.get_by_role("dialog").get_by_label(end, exact=True).select_option(label=project.name)
    press(page, "Save")
    expect(page.get_by_text("has another flow named")).to_be_visible()
    page.get_by_label("Name").fill("In place")
    submit(page)
    expect(page.get_by_text("cpf runflow booking 'In place'")).to_be_visible()
