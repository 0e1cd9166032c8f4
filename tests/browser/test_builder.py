import re

import pytest
from playwright.sync_api import expect

from pipelines.grants import COMMAND_LINE, Actor
from pipelines.models import Job, Pipeline, TaskLibrary
from pipelines.revisions import attach, save_pipeline
from tests.support import documents, pipeline_xml, step


def settled(page):
    expect(page.locator("#builder")).not_to_have_attribute("aria-busy", "true")


def add(page, task):
    page.get_by_role("button", name="Add step").click()
    page.locator(f"#palette [data-task='{task}']").click()
    settled(page)


def choose(page, id):
    page.locator("#steps .choose").filter(has=page.get_by_text(id, exact=True).and_(page.locator("strong"))).click()
    settled(page)


def expect_steps(page, *ids):
    expect(page.locator("#steps .choose strong")).to_have_text(list(ids))


def play(page):
    page.locator("#play").click()
    page.locator("#dialog").get_by_role("button", name="Play", exact=True).click()
    expect(page.locator("#picture header")).to_contain_text("finished")


@pytest.fixture
def saved(project):
    steps = step("repository-selector"), step("tidy"), step("echo"), step("store")
    return save_pipeline(pipeline_xml("Tidy up", *steps), COMMAND_LINE).pipeline


def test_a_branching_pipeline_is_built_previewed_and_played_by_clicking(page, project, put, cluster):
    for uri in ("/news/1", "/news/2", "/about"):
        put(uri, "<title>Hello</title>\n<p>One<p>Two")
    page.goto("/pipelines/")
    page.get_by_role("link", name="New pipeline").first.click()
    page.get_by_role("link", name="Empty pipeline").click()
    page.get_by_label("Name", exact=True).fill("Sections")
    for task in ("repository-selector", "tidy", "matches"):
        add(page, task)
    expect(page.locator("#option-uri-help")).to_contain_text("This option is required.")
    page.locator("#option-uri").fill("/news/")
    for section in ("news", "general"):
        add(page, "set-metadata")
        page.locator("#option-name").fill("section")
        page.locator("#option-value").fill(section)
        page.get_by_label("Step id").fill(section)
    expect(page.locator("#problems")).to_contain_text("without being stored")
    add(page, "store")
    choose(page, "matches")
    page.get_by_label("On no").select_option("step:general")
    choose(page, "news")
    page.get_by_label("On next").select_option("step:store")
    expect(page.locator("#verdict")).to_contain_text("No problems")

    page.get_by_role("button", name="Preview", exact=True).click()
    page.get_by_label("Item to preview").select_option("stored")
    page.get_by_label("URI or URL").fill("/about")
    page.get_by_role("button", name="Run preview").click()
    expect(page.locator(".trail button")).to_have_text(
        ["repository-selector", "tidy", "matches no", "general", "store"]
    )
    page.get_by_role("button", name="Next step").click()
    expect(page.locator("#visited ins").last).to_contain_text("<p>One</p><p>Two</p>")
    choose(page, "general")
    expect(page.locator("#visited ins")).to_have_text("section = general")
    page.locator("#option-value").fill("other")
    expect(page.locator("#visited ins")).to_have_text("section = other")
    assert not Pipeline.objects.exists()
    assert documents(project)["/about"].metadata == {}

    play(page)
    expect(page.locator(".drawing .caption text")).to_have_text(["3", "3", "yes · 2", "no · 1", "2", "1", "3"])
    expect(page.locator(".drawing .end text")).to_have_text("output · 3")
    sections = {uri: item.metadata["section"] for uri, item in documents(project).items()}
    assert sections == {"/news/1": "news", "/news/2": "news", "/about": "other"}
    page.locator(".drawing .caption a", has_text="no · 1").click()
    expect(page).to_have_url(re.compile(r"/report/\?step=matches&outcome=no"))
    expect(page.locator("main")).to_contain_text("/about")
    expect(page.locator("main")).not_to_contain_text("/news/1")


def test_a_task_written_in_the_editor_is_used_and_logs_its_line(page, settings, project, put, saved, cluster):
    settings.CPF_SCRIPTED_TASKS = True
    put("/a", "<p>Hello")
    page.goto("/tasks/")
    page.get_by_role("link", name="New library").click()
    page.get_by_label("Name").fill("mine")
    page.locator(".ace_content").click()
    page.keyboard.press("Control+End")
    page.keyboard.insert_text("        self.log.info('Greetings to %s' item.uri)\n")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("line 17: SyntaxError")
    expect(page.locator(".ace_gutter-cell.ace_error")).to_have_text("17")
    assert not TaskLibrary.objects.exists()
    page.keyboard.press("Shift+End")
    page.keyboard.insert_text("        self.log.info('Greetings to %s', item.uri)")
    page.keyboard.press("Control+s")
    expect(page.get_by_text("Saved record-size.")).to_be_visible()

    page.goto(f"/pipelines/{saved.pk}/")
    choose(page, "tidy")
    page.get_by_role("button", name="Add after").click()
    page.keyboard.type("record size")
    page.keyboard.press("Enter")
    expect_steps(page, "repository-selector", "tidy", "record-size", "echo", "store")
    play(page)
    page.locator("#picture").get_by_role("link", name="Log").click()
    expect(page.get_by_text("Greetings to /a")).to_be_visible()


def test_steps_are_moved_by_dragging_and_by_keyboard_and_that_can_be_undone(page, saved):
    page.goto(f"/pipelines/{saved.pk}/")
    page.locator("#step-2 .grip").drag_to(page.locator("#step-1 .grip"), steps=8)
    expect_steps(page, "repository-selector", "echo", "tidy", "store")
    settled(page)
    page.keyboard.press("Alt+ArrowDown")
    page.keyboard.press("Alt+ArrowDown")
    expect_steps(page, "repository-selector", "tidy", "store", "echo")
    page.get_by_role("button", name="Duplicate").click()
    expect_steps(page, "repository-selector", "tidy", "store", "echo", "echo-2")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Delete")
    expect_steps(page, "repository-selector", "tidy", "store", "echo-2")
    page.keyboard.press("Control+z")
    expect_steps(page, "repository-selector", "tidy", "store", "echo", "echo-2")
    page.get_by_role("button", name="Redo").click()
    page.keyboard.press("Control+s")
    expect(page.locator("#save")).to_have_text("Saved")
    assert [step.id for step in saved.revisions.first().definition.steps][2:] == ["store", "echo-2"]


def test_a_wire_is_chosen_by_typing_its_target_although_each_letter_redraws_the_screen(page, saved):
    page.goto(f"/pipelines/{saved.pk}/")
    choose(page, "tidy")
    wire = page.get_by_label("On next").element_handle()
    wire.press("s")
    expect(page.locator("#choose-1")).to_contain_text("next → store")
    assert wire.evaluate("select => select === document.activeElement")


def test_the_xml_tab_and_the_design_edit_one_pipeline(page, saved):
    page.goto(f"/pipelines/{saved.pk}/")
    choose(page, "echo")
    page.get_by_label("On failed").select_option("new")
    page.keyboard.type("troubles")
    page.keyboard.press("Enter")
    expect(page.locator(".drawing .end text")).to_have_text(["troubles", "output"])
    expect(page.get_by_label("On failed")).to_have_value("bin:troubles")
    page.get_by_role("button", name="XML").click()
    expect(page.locator(".ace_content")).to_contain_text('<on outcome="failed" bin="troubles"/>')
    page.locator(".ace_content").click()
    page.keyboard.press("Control+Home")
    page.keyboard.press("ArrowDown")
    page.keyboard.insert_text('<step task="clear-projet"/>')
    expect(page.locator("#problems")).to_contain_text("Did you mean 'clear-project'?")
    expect(page.locator(".ace_gutter-cell.ace_error")).to_have_text("2")
    for _ in range(4):
        page.keyboard.press("ArrowLeft")
    page.keyboard.type("c")
    page.get_by_role("button", name="Design").click()
    expect_steps(page, "clear-project", "repository-selector", "tidy", "echo", "store")


def test_whoever_saves_second_is_told_and_keeps_their_edit(page, saved):
    page.goto(f"/pipelines/{saved.pk}/")
    page.get_by_label("Description", exact=True).fill("Mine")
    theirs = save_pipeline(saved.current.source.replace('<step task="echo"/>', ""), Actor("a designer"))
    page.locator("#save").click()
    expect(page.locator("#notices")).to_contain_text("Your edit has not been saved. a designer saved revision 2")
    expect(page.locator("#conflict del")).to_contain_text('<step task="echo"/>')
    page.get_by_role("button", name="Merge both as revision 3").click()
    expect(page.locator("#save")).to_have_text("Saved")
    mine, second, _ = saved.revisions.all()
    assert (mine.definition.description, second.source) == ("Mine", theirs.source)
    assert mine.definition.steps == theirs.definition.steps


def test_a_job_is_stopped_from_the_builder_and_its_failure_debugged_there(page, project, sample_tasks, cluster):
    steps = step("counting", to=2000), step("misbehave", uri="/1"), step("stamp", pause=0.05), step("store")
    pipeline = save_pipeline(pipeline_xml("Slow", *steps), COMMAND_LINE).pipeline
    page.goto(f"/pipelines/{pipeline.pk}/")
    page.locator("#play").click()
    page.locator("#dialog").get_by_role("button", name="Play", exact=True).click()
    expect(page.locator(".drawing .end.bad text")).to_have_text("failed · 1")
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("#picture header")).to_contain_text("stopped")
    assert Job.objects.get().waiting > 0
    page.locator(".drawing .end.bad a").click()
    page.get_by_role("link", name="Debug in builder").click()
    expect(page.locator("#replay [role=alert]")).to_have_text("RuntimeError: cannot take this")
    expect(page.locator("#visited")).to_contain_text("About to fail on this")
    expect(page.locator("#option-uri")).to_have_value("/1")


def test_a_viewer_reads_the_steps_and_can_change_nothing(open_page, user_in, saved):
    page = open_page(user_in("Viewer"))
    page.goto(f"/pipelines/{saved.pk}/")
    page.locator(".drawing .box", has_text="echo").click()
    expect(page.locator("#option-message")).to_be_disabled()
    expect(page.locator("#save, #play, #add, #pin")).to_have_count(0)


def test_what_is_typed_while_the_server_is_away_is_saved_once_it_is_back(page, saved):
    page.goto(f"/pipelines/{saved.pk}/")
    page.route("**/redraw/", lambda route: route.abort())
    page.get_by_label("Description", exact=True).fill("Typed offline")
    expect(page.locator("#unheard")).to_be_visible()
    page.unroute("**/redraw/")
    page.locator("#save").click()
    expect(page.locator("#unheard")).to_be_hidden()
    settled(page)
    assert saved.revisions.first().definition.description == "Typed offline"
    page.problems.clear()


def test_a_bin_that_is_wired_while_the_server_is_away_is_not_called_saved_and_is_kept(page, saved):
    page.goto(f"/pipelines/{saved.pk}/")
    choose(page, "tidy")
    page.route("**/redraw/", lambda route: route.abort())
    page.get_by_label("On failed").select_option("new")
    page.get_by_label("New bin for failed").fill("odd")
    page.keyboard.press("Enter")
    expect(page.locator("#unheard")).to_be_visible()
    expect(page.locator("#save")).to_have_text("Save")
    settled(page)
    page.unroute("**/redraw/")
    page.locator("#save").click()
    expect(page.locator("#save")).to_have_text("Saved")
    assert saved.revisions.first().definition.steps[1].wires == {"failed": ("bin", "odd")}
    page.problems.clear()


def test_an_overridden_option_is_shown_and_reset_in_the_builder_and_in_the_play_dialog(page, saved, project):
    options = {"repository-selector.uri": "^/old", "repository-selector.from_source": True}
    attach(project, saved, COMMAND_LINE, options)
    page.goto(f"/pipelines/{saved.pk}/")
    choose(page, "repository-selector")
    expect(page.locator("#option-uri-field")).to_contain_text("overridden with ^/old")
    page.get_by_role("button", name="Reset repository-selector.uri").click()
    expect(page.locator("#option-uri-field")).not_to_contain_text("overridden")
    page.locator("#play").click()
    page.get_by_role("button", name="Reset From source").click()
    page.get_by_role("button", name="Save without playing").click()
    expect(page.get_by_text("Saved the options")).to_be_visible()
    assert project.attachments.get().options == {}


def test_the_palette_knows_tasks_by_what_people_call_them(page, saved):
    page.goto(f"/pipelines/{saved.pk}/")
    page.get_by_role("button", name="Add step").click()
    meant = {
        "crawl": ["web-selector"],
        "spreadsheet": ["table-selector", "export-file"],
        "css selector": ["extract-fragment", "remove-elements", "has-element"],
        "html": ["tidy", "sanitise", "extract-content"],
        "store": ["store"],
    }
    for words, tasks in meant.items():
        page.get_by_label("Search tasks").fill(words)
        expect(page.locator("#palette .best")).to_have_attribute("data-task", tasks[0])
        for task in tasks:
            expect(page.locator(f"#palette [data-task={task}]")).to_be_visible()
