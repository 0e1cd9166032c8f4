from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from tests.support import work
from tests.support.samples.old_town import old_town


@pytest.fixture
def town():
    site = old_town()
    yield site
    site.stop()


def test_a_site_is_migrated_compared_decided_on_and_downloaded_without_leaving_the_console(page, town):
    page.goto("/migrations/")
    page.get_by_role("link", name="Migrate a site").click()
    page.get_by_label("Address of the site").fill(town.url)
    page.get_by_role("button", name="Migrate at once").click()
    expect(page.get_by_role("heading", name="Migrating")).to_be_visible()
    work()
    expect(page.get_by_role("link", name="Download zip")).to_be_visible()  # The page reloads when the job ends.
    overview = page.url
    page.get_by_role("link", name="Decide", exact=True).click()
    expect(page.get_by_role("row").filter(has_text="/lost.html")).to_contain_text("404")

    page.get_by_label("Show").select_option("review")
    page.get_by_role("button", name="Filter").click()
    page.get_by_role("link", name="Compare", exact=True).click()
    old, new = (page.frame_locator(f"iframe[title='The {side} page']") for side in ("old", "new"))
    expect(old.locator("#top")).to_have_css("background-color", "rgb(223, 232, 213)")
    expect(new.locator("main")).to_contain_text("Write to us.")
    expect(new.locator("body")).not_to_contain_text("town council")

    page.goto(overview)
    page.get_by_role("link", name="Export again").click()
    page.get_by_label("Target").select_option("hugo")
    decisions = {"name": "edited.csv", "mimeType": "text/csv", "buffer": b"Source URL;Status\n/Contact.asp;drop\n"}
    page.get_by_label("Decisions").set_input_files(decisions)
    page.get_by_role("button", name="Export", exact=True).click()
    expect(page.get_by_role("heading", name="Migrating")).to_be_visible()
    work()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download zip").click()
    with ZipFile(download.value.path()) as archive:
        assert archive.testzip() is None
        assert {"hugo.toml", "content/byelaws.md", "manifest.csv", "redirects/nginx.conf"} <= set(archive.namelist())
        assert "content/contact.md" not in archive.namelist()


def test_the_reload_at_the_end_of_a_job_does_not_cancel_a_click(page, town):
    page.goto("/migrations/")
    page.get_by_role("link", name="Migrate a site").click()
    page.get_by_label("Address of the site").fill(town.url)
    page.get_by_role("button", name="Migrate at once").click()
    expect(page.get_by_role("heading", name="Migrating")).to_be_visible()
    polls = []
    page.route(
        page.url, lambda route: polls.append(route) if "x-refresh" in route.request.headers else route.fallback()
    )
    work()
    while not polls:
        page.wait_for_timeout(50)

    def answer_the_poll_first(route):
        polls[0].continue_()
        page.wait_for_timeout(1500)
        route.continue_()

    page.route("**/migrations/", answer_the_poll_first)
    page.locator("main, #main").get_by_role("link", name="Migrations", exact=True).first.press("Enter")
    expect(page.get_by_role("link", name="Migrate a site")).to_be_visible(timeout=10_000)
