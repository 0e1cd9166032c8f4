"""Using a page in a browser by keyboard alone."""

import pytest
from playwright.sync_api import expect

_CONTROLS = """() => {
  const scope = document.querySelector("dialog[open]") ?? document.querySelector("main");
  if (scope.matches("main")) scope.focus();
  const all = scope.querySelectorAll("a[href], button, input, select, textarea, summary");
  const isShown = (control) => control.checkVisibility({ visibilityProperty: true });
  const shown = [...all].filter((it) => isShown(it) && !it.matches(":disabled, [type=radio]:not(:checked)"));
  window.unreached = new Set(shown);
  addEventListener("focusin", ({ target }) => unreached.delete(target));
  unreached.delete(document.activeElement);
  return shown.length;
}"""


def press(page, role, name):
    """By keyboard alone: tab to the control, and press Enter."""
    control = page.get_by_role(role, name=name, exact=True)
    expect(control).to_be_visible()
    for _ in range(60):
        if control.evaluate("control => control === document.activeElement"):
            return page.keyboard.press("Enter")
        page.keyboard.press("Tab")
    return pytest.fail(f"Tab does not reach {name}")


def fill_in(page, first, *others):
    """Type into the control that has the focus, and into each that Tab leads to next."""
    page.keyboard.type(first)
    for text in others:
        page.keyboard.press("Tab")
        page.keyboard.type(text)


def unreachable(page):
    """The visible controls, of the open dialog or else of the page's content, that Tab never reaches."""
    for _ in range(page.evaluate(_CONTROLS)):
        page.keyboard.press("Tab")
    for _ in range(25):  # A date's field takes several presses.
        if not (left := page.evaluate("[...unreached].map((control) => control.outerHTML)")):
            break
        page.keyboard.press("Tab")
    return left
