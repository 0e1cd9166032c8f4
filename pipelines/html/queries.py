"""Finding parts of a tree, by CSS selector or XPath."""

import re
from functools import lru_cache
from typing import Any

import cssselect
from cssselect.parser import CombinedSelector, Element, Negation
from cssselect.xpath import XPathExpr
from django import forms
from lxml import etree
from lxml.etree import _Element

from pipelines.sdk import ItemError

QUERY_HELP = "A CSS selector such as div.note, or XPath such as //div[@id]."
# No CSS selector starts with a slash, a bracket, an at sign, a lone dot, or a function or axis.
_XPATH = re.compile(r"[/(@]|\.\.?(/|$)|[\w-]+(\(|::(?!text|attr|before|after))")
_COUNT = re.compile(r"count\(((?:preceding|following)-sibling::[\w*-]+)\) = (\d+)")
_PREFIX = re.compile(r"([A-Za-z_][\w.-]*):(?!:)")


class _NameFirst(XPathExpr):
    """Tests an element's name before anything that costs more."""

    def add_name_test(self) -> None:
        rest, self.condition = self.condition, ""
        super().add_name_test()
        if rest:
            self.add_condition(rest)


class _ForPages(cssselect.HTMLTranslator):
    xpathexpr_cls = _NameFirst


class _AnyNamespace(cssselect.GenericTranslator):
    """As in a browser, `title` matches in any namespace."""

    xpathexpr_cls = _NameFirst

    def xpath_element(self, selector: Element) -> XPathExpr:
        return super().xpath_element(Element(selector.namespace or (selector.element and "*"), selector.element))


def _css_as_xpath(css: str, translator: cssselect.GenericTranslator) -> str:
    selectors = cssselect.parse(css)
    if any(selector.pseudo_element for selector in selectors):
        raise cssselect.ExpressionError("Pseudo-elements select nothing here")
    if len(selectors) == 1 and not isinstance(selectors[0].parsed_tree, CombinedSelector):
        return _COUNT.sub(_without_counting, translator.css_to_xpath(css))
    # libxml2 joins and merges sets of nodes in quadratic time. `:not()` is translated into a test of each node alone.
    misses = (translator.xpath(Negation(Element(), selector.parsed_tree)).condition for selector in selectors)
    return _COUNT.sub(_without_counting, f"descendant-or-self::*[not({' and '.join(misses)})]")


def _without_counting(test: re.Match[str]) -> str:
    """`:first-child` and its like need look at only the nearest siblings, and not count them all."""
    siblings, count = test[1], int(test[2])
    return f"({f'{siblings}[{count}] and ' if count else ''}not({siblings}[{count + 1}]))"


@lru_cache(maxsize=512)
def _compiled(xpath: str, namespaces: tuple[tuple[str, str], ...]) -> etree.XPath:
    # EXSLT's regular expressions would run in Python's engine, whose time is not bounded.
    return etree.XPath(xpath, namespaces=dict(namespaces), regexp=False)


class Query:
    """XPath may use the prefixes that the root declares, and `default:` for its default namespace."""

    def __init__(self, text: str) -> None:
        self.text = self._for_pages = self._for_xml = text
        if not _XPATH.match(text):
            self._for_pages = _css_as_xpath(text, _ForPages())
            self._for_xml = _css_as_xpath(text, _AnyNamespace())
        self._prefixes = sorted(set(_PREFIX.findall(self._for_xml)) - {"xml"})
        self.find(etree.Element("html"))

    def find(self, root: _Element) -> list[Any]:
        """Elements, texts and attribute values, in the document's order; or the one result of a function."""
        declared = root.nsmap if self._prefixes else {}
        # A prefix that this document does not declare matches nothing in it.
        namespaces = tuple(
            (prefix, declared.get(prefix) or declared.get(None if prefix == "default" else prefix) or "urn:undeclared")
            for prefix in self._prefixes
        )
        xpath = self._for_pages if root.tag == "html" else self._for_xml
        try:
            found = _compiled(xpath, namespaces)(root)
        except etree.XPathError as error:
            raise ItemError(f"{self.text} cannot be evaluated as XPath 1.0: {error}.") from None
        return found if isinstance(found, list) else [found]

    def elements(self, root: _Element) -> list[_Element]:
        found = self.find(root)
        if not all(isinstance(each, _Element) and isinstance(each.tag, str) for each in found):
            raise ItemError(f"{self.text} must select elements, and gives text, comments or attributes.")
        return found


def owner_of(found: Any) -> _Element:
    """The element that has a text or an attribute that XPath found."""
    owner: _Element | None = found.getparent() if hasattr(found, "getparent") else None
    if owner is None:
        raise ItemError("The XPath gives a value, and not a part of the document.")
    return owner


class QueryField(forms.CharField):
    """A CSS selector or XPath, which the task gets as a `Query` (or None)."""

    def clean(self, value: Any) -> Query | None:
        try:
            return Query(text) if (text := super().clean(value)) else None
        except cssselect.SelectorError as error:
            raise forms.ValidationError(f"This is not a CSS selector ({error}). XPath starts with / or ./") from None
        except (ItemError, ValueError, RecursionError) as error:
            raise forms.ValidationError(str(error)) from None
