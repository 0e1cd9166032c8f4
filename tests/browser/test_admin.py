"""The admin by keyboard, and dialogs whose saving goes wrong."""

import pytest
from django.contrib.auth.models import User
from playwright.sync_api import expect

from pipelines.models import TaskLibrary
from projects.accounts.models import Token
from projects.models import Project
from tests.support.keyboard import fill_in, press, unreachable
from tests.support.state_machines import domain_of


def test_a_user_is_added_found_changed_traced_and_deleted_by_keyboard(page):
    page.goto("/")
    press(page, "link", "Admin")
    press(page, "link", "Groups")
    press(page, "link", "Users")
    press(page, "link", "New user")
    expect(page.get_by_label("Username")).to_be_focused()
    fill_in(page, "night-shift", "", "lock-keeper-7", "")
    page.keyboard.press("ArrowDown")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.get_by_label("Search").focus()
    fill_in(page, "night", "Op", "", "\n")
    expect(page.locator("tbody tr")).to_have_count(1)
    press(page, "link", "night-shift")
    expect(page.get_by_label("Username")).to_be_focused()
    with page.expect_navigation():
        fill_in(page, "", "night@example.org\n")
    press(page, "link", "History of night-shift")
    expect(page.locator("tbody tr").first).to_contain_text("to “night@example.org”")
    page.go_back()
    press(page, "link", "Delete night-shift")
    press(page, "button", "Delete the user")
    expect(page.get_by_text("Deleted the user night-shift")).to_be_visible()
    assert User.objects.count() == 1


@pytest.mark.parametrize("path", ["/projects/", "/domains/"])
def test_tab_reaches_every_control_of_a_list_and_its_form(page, project, path):
    domain_of(project)
    page.goto(path)
    assert unreachable(page) == []
    page.locator(".masthead a[href$='/add/']").press("Enter")
    expect(page.get_by_role("dialog")).to_be_visible()
    assert unreachable(page) == []


@pytest.mark.parametrize(
    ("fail", "reason"),
    [
        (lambda route: route.abort(), "did not answer"),
        (lambda route: route.fulfill(status=500, body="<h1>Oops"), "error 500"),
        (lambda route: route.fulfill(status=413), "too large"),
    ],
    ids=["no network", "500", "413"],
)
def test_a_dialog_that_is_not_saved_says_so_and_keeps_what_was_typed(page, fail, reason):
    page.goto("/projects/")
    page.get_by_role("link", name="New project").click()
    page.get_by_label("Name").fill("Town")
    page.route("**/add/", fail)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text(reason)
    page.unroute("**/add/")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Town")).to_be_visible()
    assert Project.objects.count() == 1
    page.problems.clear()


def test_a_file_that_is_too_large_is_refused_before_it_is_sent(page, project, tmp_path):
    with (tmp_path / "film.mp4").open("wb") as film:
        film.truncate(70 << 20)
    page.goto(f"/projects/{project.slug}/")
    page.get_by_role("link", name="Add resource").click()
    page.get_by_label("File").set_input_files(tmp_path / "film.mp4")
    expect(page.get_by_label("File")).to_have_js_property("validationMessage", "The file is larger than 64 MB.")


@pytest.mark.parametrize("start", ["/tokens/", "/admin/api/token/add/"], ids=["dialog", "page"])
def test_a_slow_double_click_makes_one_token_and_shows_it(page, start):
    page.goto(start)
    if start == "/tokens/":
        page.get_by_role("link", name="New token").click()
    page.get_by_label("Name").fill("Backup")
    page.get_by_role("button", name="Save").evaluate(
        "button => { button.click(); setTimeout(() => button.click(), 5) }"
    )
    expect(page.get_by_label("Copy your new token")).to_be_visible()
    assert Token.objects.count() == 1


def test_typing_starts_in_the_right_control_of_the_login_and_of_a_dialog(open_page, page, project):
    (stranger := open_page()).goto("/")
    expect(stranger.get_by_label("Username")).to_be_focused()
    page.goto(f"/projects/{project.slug}/")
    press(page, "link", "Add secret")
    expect(page.get_by_label("Name")).to_be_focused()


def test_the_code_editor_is_entered_left_and_saved_by_keyboard(page, settings):
    settings.CPF_SCRIPTED_TASKS = True
    page.goto("/admin/pipelines/tasklibrary/add/")
    page.get_by_label("Name").fill("mine")
    expect(editor := page.locator(".ace_scroller")).to_be_visible()
    for _ in range(10):
        if not editor.evaluate("editor => editor === document.activeElement"):
            page.keyboard.press("Tab")
    for key in ("Enter", "Control+End", "#", "Tab", "x", "Escape"):
        page.keyboard.press(key)
    expect(editor).to_be_focused()
    page.keyboard.press("Control+s")
    expect(page.get_by_text("Saved record-size")).to_be_visible()
    assert TaskLibrary.objects.get().version.source.rstrip().endswith("#   x")
