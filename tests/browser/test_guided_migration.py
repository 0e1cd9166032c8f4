"""A whole migration by someone who has no shell, and its zip on their own disk."""

from base64 import b64decode
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from pipelines.grants import COMMAND_LINE
from pipelines.websites import migrating
from tests.support import free_port, work
from tests.support.loopback import Reply
from tests.support.samples.old_town import old_town
from tests.support.web_servers import deployed

PICTURE = b64decode("iVBORw0KGgoAAAANSUhEUgAAACgAAAAeAQAAAAB2pmFwAAAADElEQVR4nGNgGHoAAAC0AAGPUo/gAAAAAElFTkSuQmCC")


@pytest.fixture
def town(settings, tmp_path):
    settings.CPF_HOME = tmp_path
    site = old_town()
    site.routes["/i/Pier%20View.png"] = Reply(PICTURE, "image/png")
    yield site
    site.stop()


def unzipped(page, folder):
    with page.expect_download() as download:
        page.get_by_role("link", name="Download zip").click()
    with ZipFile(download.value.path()) as archive:
        archive.extractall(folder)
    return folder


def wait_for(page, activity):
    heading = page.get_by_role("heading", name=activity, exact=True)
    expect(heading).to_be_visible()
    work()
    expect(heading).to_be_hidden()


def test_the_steps_lead_from_a_wrong_address_to_a_verified_site(page, town, program, tmp_path):
    steps, dialog = page.get_by_role("navigation", name="Steps"), page.get_by_role("dialog")
    page.goto("/migrations/")
    page.get_by_role("link", name="Migrate a site").click()
    for wrong, fault in {f"http://127.0.0.1:{free_port()}/": "port", town.url + "nwes/": "404"}.items():
        page.get_by_label("Address of the site").fill(wrong)
        page.get_by_role("button", name="Check and audit").click()
        expect(dialog.get_by_role("alert")).to_contain_text(fault)
    page.get_by_role("button", name=f"Use {town.url}").click()
    page.get_by_role("button", name="Check and audit").click()
    wait_for(page, "Auditing")

    steps.locator("footer").get_by_role("link", name="Decide").click()
    page.get_by_role("row").filter(has_text="/Contact.asp").get_by_role("checkbox").check()
    page.get_by_role("button", name="Drop").click()
    expect(steps).to_contain_text("1 decision")
    steps.get_by_role("link", name="Export", exact=True).click()
    dialog.get_by_role("button", name="Export").click()
    wait_for(page, "Migrating")

    site = page.frame_locator("iframe[title='The new site']")
    expect(site.get_by_alt_text("The pier")).to_have_css("height", "30px")
    site.get_by_role("link", name="rules for dogs").click()
    expect(site.locator("main h1")).to_have_text("Byelaws")
    page.get_by_role("link", name="Compare with the old page").click()
    page.get_by_role("button", name="Approve").click()
    dialog.get_by_label("Note").fill("Read by the clerk.")
    dialog.get_by_role("button", name="Approve").click()
    expect(steps).to_contain_text("1 of 5 approved")

    steps.get_by_role("link", name="Export or publish").click()
    folder = unzipped(page, tmp_path / "unzipped")
    steps.locator("footer").get_by_role("link", name="Verify").click()
    with deployed(program("nginx"), folder / "site", folder / "redirects") as origin:
        page.get_by_label("Address of the new site").fill(origin)
        page.get_by_role("button", name="Verify").click()
        wait_for(page, "Verifying")
    expect(steps).to_contain_text("All right")
    steps.get_by_role("link", name="Final report").click()
    expect(page.get_by_text(f"Verified at {origin}/")).to_contain_text("all right")
    expect(page.locator("#why")).to_contain_text("Dropped by decision.")
    expect(page.locator("#who")).to_contain_text("Read by the clerk.")


def test_an_old_page_of_a_fixed_width_fits_in_compare_and_every_link_of_the_zip_works_from_disk(
    page, browser, town, project, tmp_path
):
    town.routes["/town.css"] = Reply("body { width: 1300px }", "text/css")
    migrating.play_migration(project, COMMAND_LINE, town.url, {})
    work()
    page.goto(f"/migrations/of/{project.slug}/compare/")
    old = page.frame_locator("iframe[title='The old page']").locator("#copy")
    expect(old).to_be_visible()
    page.wait_for_load_state()
    box, shown = page.locator(".fitted").first.bounding_box(), old.bounding_box()
    assert 0.9 * box["width"] < shown["width"] <= box["width"]

    page.get_by_role("link", name="Export or publish").click()
    root = unzipped(page, tmp_path / "unzipped") / "site"
    disk, seen, waiting = browser.new_page(), set(), [(root / "index.html").as_uri()]
    while waiting:
        disk.goto(here := waiting.pop())
        for link in disk.locator("a[href]:visible:not([href$='.pdf'], [href$='.xml'])").all():
            if (url := link.evaluate("link => link.href.split('#')[0]")) not in seen:
                seen.add(url)
                link.click()
                expect(disk.locator("main h1")).to_be_visible()
                waiting.append(url)
                disk.goto(here)
    assert seen == {path.as_uri() for path in root.rglob("index.html")}
    assert 'href="byelaws/#Dogs"' in (root / "index.html").read_text()
    disk.close()
