from playwright.sync_api import expect

from projects.models import Project


def test_a_token_is_shown_once_works_and_is_revoked(open_page, user_in, client):
    page = open_page(user_in("Viewer"))
    page.goto("/tokens/")
    page.get_by_role("link", name="New token").click()
    page.get_by_label("Name").fill("Monitoring")
    page.keyboard.press("Enter")
    key = page.get_by_label("Copy your new token").input_value()
    assert client.get("/metrics", headers={"Authorization": f"Bearer {key}"}).status_code == 200
    with page.expect_navigation():
        page.keyboard.press("Escape")
    assert key not in page.content()
    page.get_by_role("link", name="Delete Monitoring").click()
    page.get_by_role("button", name="Delete the token").click()
    expect(page.get_by_text("No API tokens yet")).to_be_visible()
    assert client.get("/metrics", headers={"Authorization": f"Bearer {key}"}).status_code == 401


def test_the_apis_browser_works_offline_on_the_consoles_login(page):
    page.goto("/api/v1/docs/")
    operation = page.locator("#operations-projects-projects_create")
    operation.get_by_role("button").first.click()
    operation.get_by_role("button", name="Try it out").click()
    operation.locator("textarea").fill('{"name": "From the browser"}')
    operation.get_by_role("button", name="Execute").click()
    expect(operation.locator(".live-responses-table")).to_contain_text("from-the-browser")
    assert Project.objects.get().name == "From the browser"
