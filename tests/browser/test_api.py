from playwright.sync_api import expect

from pipelines.grants import COMMAND_LINE
from pipelines.revisions import save_pipeline
from projects.models import Project
from tests.support import documents, pipeline_xml, step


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


def open_group(page, name):
    page.get_by_placeholder("Filter by tag").fill(name)
    page.locator(f"#operations-tag-{name}").click()


def test_the_apis_browser_works_offline_on_the_consoles_login(page):
    page.goto("/api/v1/docs/")
    open_group(page, "projects")
    operation = page.locator("#operations-projects-projects_create")
    operation.get_by_role("button").first.click()
    operation.get_by_role("button", name="Try it out").click()
    operation.locator("textarea").fill('{"name": "From the browser"}')
    operation.get_by_role("button", name="Execute").click()
    expect(operation.locator(".live-responses-table")).to_contain_text("from-the-browser")
    assert Project.objects.get().name == "From the browser"


def test_the_apis_browser_uploads_a_file_as_what_it_is_and_its_sample_starts_a_job(page, project):
    save_pipeline(pipeline_xml("Crawl a site", step("repository-selector")), COMMAND_LINE)
    page.goto("/api/v1/docs/")

    def opened(method, path):
        open_group(page, path)
        operation = page.locator(
            f".opblock-{method}", has=page.locator(f"[data-path='/api/v1/projects/{{slug}}/{path}/']")
        )
        operation.get_by_role("button").first.click()
        operation.get_by_role("button", name="Try it out").click()
        operation.get_by_placeholder("slug").fill(project.slug)
        return operation

    def execute(operation):
        operation.get_by_role("button", name="Execute").click()
        expect(operation.locator(".live-responses-table tbody .response-col_status")).to_have_text("201")

    upload = opened("put", "content")
    upload.get_by_placeholder("uri").fill("/a")
    upload.locator("input[type=file]").set_input_files({"name": "a.html", "mimeType": "text/html", "buffer": b"<p>A"})
    execute(upload)
    assert documents(project)["/a"].media_type == "text/html"
    execute(opened("post", "jobs"))
