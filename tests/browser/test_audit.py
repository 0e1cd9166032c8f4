import pytest
from playwright.sync_api import expect

from tests.support import work
from tests.support.samples.neglected_town import neglected_town


@pytest.fixture
def town():
    site = neglected_town()
    yield site
    site.stop()


def test_a_mistyped_address_is_mended_and_the_audit_is_gone_through(page, town):
    page.goto("/migrations/")
    page.get_by_role("link", name="Migrate a site").click()
    page.get_by_label("Address of the site").fill(f"{town.url}nwes/")
    page.keyboard.press("Enter")
    page.get_by_role("button", name=f"Use {town.url}").click()
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Auditing")).to_be_visible()
    work()
    page.get_by_role("link", name="Dead URLs").click()
    page.get_by_role("link", name="Linked from 2 pages").click()
    expect(page.locator("tbody td.uri > a")).to_have_text(["/news/fair.html", "/news/flood.html"])

    page.get_by_role("link", name="Add page views").click()
    table = {"name": "views.csv", "mimeType": "text/csv", "buffer": b"Page;Views\n/news/fair.html;1.200\n/;3\n"}
    page.get_by_label("Table").set_input_files(table)
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_role("row").filter(has_text="/news/fair.html")).to_contain_text("1,200")

    page.get_by_role("link", name="Clear", exact=True).click()
    page.get_by_role("link", name="Tree").click()
    page.get_by_text("news/", exact=True).click()
    expect(page.locator("details div.branch").filter(has_text="Flood")).to_contain_text("old-unread")
    page.get_by_label("Finding").select_option("old-unread")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator(".tree a")).to_have_text(["news/flood.html"])
