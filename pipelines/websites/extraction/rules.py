"""A template's rules, and the selectors that they are written in."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from turbohtml import Element, Node, parse

from projects.errors import CpfError


class SelectorError(CpfError):
    """A rule is neither a CSS selector nor an XPath that selects elements."""


@dataclass(frozen=True)
class Rules:
    """How to take a page apart. A selector is CSS or, when it starts with `/` or `(`, XPath."""

    content: list[str] = field(default_factory=list)
    """Everything that these match is kept. With no match, the content is found as on a page with no siblings."""
    remove: list[str] = field(default_factory=list)
    fields: dict[str, list[str]] = field(default_factory=dict)
    """For each field, the selectors to try in turn."""
    site_names: list[str] | None = None
    """What the site writes before or after a page's name in `<title>`. With none, that is guessed page by page."""
    frame: list[str] = field(default_factory=list)
    """Boilerplate that was seen only outside the content. It tells the template's pages, and is content inside one."""
    shared: list[str] | None = None
    """The keys of the template's pieces. Any other piece stays. With none, the rules take all that they match."""
    learnt: list[str] = field(default_factory=list)
    """Those of `content` and `remove` that were learnt. The others take even what one page alone has."""
    keep: list[str] = field(default_factory=list)
    """Blocks that stay on every page, whatever the other rules say."""

    @cached_property
    def shared_keys(self) -> frozenset[str]:
        return frozenset(self.shared or ())

    def recognises(self, page: Node) -> bool:
        """Return whether the page has the content's wrapper, and half of the boilerplate known by more than a tag."""
        telling = [bool(select(page, selector)) for selector in self.remove + self.frame if not selector.isalnum()]
        return any(telling) and 2 * sum(telling) >= len(telling) and bool(select_all(page, self.content))


def select(page: Node, selector: str) -> list[Element]:
    if not selector.startswith(("/", "(")):
        return page.select(selector)
    found = page.xpath(selector)
    if not isinstance(found, list):
        raise ValueError("it gives a value, not elements")
    return [each for each in found if isinstance(each, Element)]


def select_all(page: Node, selectors: Iterable[str]) -> list[Element]:
    return [element for selector in selectors for element in select(page, selector)]


def select_first(page: Node, selectors: Iterable[str]) -> Element | None:
    """Return the first match that says anything, trying the selectors in turn."""
    matches = (element for selector in selectors for element in select(page, selector))
    return next((element for element in matches if element.text.strip() or element.attr("content")), None)


def check_selector(selector: str) -> None:
    try:
        select(parse("<p>"), selector)
    except (ValueError, TypeError) as error:
        raise SelectorError(f"“{selector}” is not a CSS selector or an XPath for elements: {error}") from error
