import pytest
from playwright.sync_api import expect

from tests.support import step, work
from tests.support.samples.sites import NAMES, prose, site, uri_of, wrapped


@pytest.fixture
def town(put, project):
    put(
        "https://town.example/town.css",
        '@import "print.css"; #top { background: url(crest.png); color: rgb(1, 2, 3) }',
        "text/css",
    )
    for uri, markup in site(wrapped).items():
        put(uri, markup + '<img src="https://elsewhere.example/a.png" onerror="alert(1)"><script>alert(2)</script>')
    return f"/projects/{project.slug}/templates/"


def test_a_designer_learns_templates_points_at_a_block_to_remove_it_and_saves(town, page, project):
    page.goto(town)
    page.get_by_role("button", name="Learn templates").click()
    expect(page.get_by_text("is queued")).to_be_visible()
    work()
    expect(page.get_by_role("link", name="12 pages")).to_be_visible()
    page.get_by_role("link", name="Review and correct").click()

    source, result = page.frame_locator("#source"), page.frame_locator("#result").locator("body")
    expect(source.locator("[data-region=kept]")).to_have_id("copy")
    expect(source.locator("#top")).to_have_css("color", "rgb(1, 2, 3)")
    expect(result).to_contain_text("More on")
    source.get_by_text("More on").click()
    page.get_by_role("button", name="Wider").click()
    expect(page.get_by_label("Selector")).to_contain_text("On 12 of 12 samples: div#copy")
    source.get_by_text("More on").click()
    page.get_by_role("button", name="Remove").click()
    expect(result).not_to_contain_text("More on")

    page.get_by_role("link", name=uri_of(NAMES[3])).click()
    expect(result).to_contain_text(prose(NAMES[3]))
    expect(result).not_to_contain_text("More on")
    assert project.page_templates.get().own_rules is None
    with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.get_by_role("link", name="Documents").click(no_wait_after=True)
    assert asked.value.type == "beforeunload"
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Corrected")).to_be_visible()
    assert project.page_templates.get().own_rules["remove"][-1] == "div#copy > h2:nth-of-type(2)"


def test_typing_shows_the_result_or_the_mistake_at_once(town, page, run):
    run(step("learn-templates"))
    page.goto(town + "new/")
    page.get_by_label("Keep").fill("div >")
    expect(page.get_by_role("alert")).to_contain_text("is not a CSS selector")
    page.get_by_label("Keep").fill("#bottom")
    expect(page.frame_locator("#result").locator("body")).to_have_text(
        "Published by the town council. Open from 9 to 5."
    )
