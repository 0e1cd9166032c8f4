import pytest
from playwright.sync_api import expect

from tests.support.keyboard import press, unreachable
from tests.support.migration import Migrated
from tests.support.samples.old_town import old_town


@pytest.fixture
def town(project, settings, tmp_path):
    settings.CPF_HOME, site = tmp_path, old_town()
    Migrated(project, site.url, tmp_path / "out")
    site.stop()
    return f"/migrations/of/{project.slug}/"


def test_pages_are_dropped_moved_and_approved_and_the_menu_is_edited_by_keyboard(page, town):
    def row(path):
        return page.get_by_role("row").filter(has=page.get_by_role("checkbox", name=path))

    def key(name, *, typing=None):
        """Press a key of the bar, answer its dialog if it has one, and wait for the page to come back."""
        if typing is not None:
            page.keyboard.press(name)
            expect(page.locator("dialog[open] :focus")).to_be_visible()
            page.keyboard.type(typing)
        with page.expect_navigation():
            page.keyboard.press(name if typing is None else "Enter")

    page.goto(f"{town}urls/?show=pages")
    assert not unreachable(page)
    page.get_by_role("checkbox", name="/Contact.asp").focus()
    key("d")
    expect(row("/Contact.asp")).to_contain_text("not exported")
    expect(page.get_by_role("checkbox", name="/Contact.asp")).to_be_focused()
    key("u")
    expect(row("/Contact.asp")).not_to_contain_text("drop")
    for name in ("Space", "ArrowDown", "Space"):
        page.keyboard.press(name)
    expect(page.get_by_text("2 ticked")).to_be_visible()
    key("v", typing="/town/")
    expect(row("/byelaws.html")).to_contain_text("move → /town/*")

    page.goto(f"{town}compare/?show=unapproved")
    page.get_by_role("button", name="Approve…").focus()
    key("a", typing="Reads well")
    expect(page.get_by_role("heading", level=1)).to_have_text("Contact")
    expect(page.get_by_role("button", name="Approve…")).to_be_focused()

    page.goto(f"{town}menu/")
    page.get_by_role("button", name="Move down").first.focus()
    for _ in range(2):
        page.keyboard.press("Enter")
    with page.expect_event("dialog") as leaving:
        page.evaluate("setTimeout(() => location.assign('/'))")
    leaving.value.dismiss()
    press(page, "button", "Save")
    expect(page.get_by_role("status")).to_contain_text("Edited the menu")
    assert [each.input_value() for each in page.get_by_label("Title").all()] == ["News", "Contact", "Home"]
