from playwright.sync_api import expect

from tests.support.samples.gazette import gazette
from tests.support.samples.site_plans import export


def test_the_html_site_can_be_clicked_through_from_disk_and_its_submenus_open_by_keyboard(browser, tmp_path):
    page = browser.new_page()
    page.goto((export(gazette("html"), tmp_path) / "site/index.html").as_uri())
    page.get_by_role("link", name="About us").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("main h1")).to_have_text("Staff")
    for link, title in {"News": "News", "Flood & fire": "Flood & fire", "River": "River", "Welcome": "Welcome"}.items():
        page.get_by_role("link", name=link, exact=True).first.click()
        expect(page.locator("main h1")).to_have_text(title)
    page.close()
