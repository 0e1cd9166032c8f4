"""Finding parts of a tree, by CSS selector or XPath."""

import re
from functools import lru_cache
from typing import Any

import cssselect
from django import forms
from lxml import etree
from lxml.etree import _Element

from pipelines.html.css import ForPages, ForXml, Translation, extensions
from pipelines.sdk import ItemError

QUERY_HELP = "A CSS selector such as div.note, or XPath such as //div[@id]."
# No CSS selector starts with a slash, a bracket, an at sign, a lone dot, or a function or axis.
_XPATH = re.compile(r"[/(@]|\.\.?(/|$)|[\w-]+(\(|::(?!text|attr|before|after))")
_PREFIX = re.compile(r"([A-Za-z_][\w.-]*):(?!:)")


@lru_cache(maxsize=512)
def _compiled(query: Translation, namespaces: tuple[tuple[str, str], ...]) -> Any:
    def find_part(number: int, element: _Element) -> Any:
        return _compiled(query._replace(xpath=(query.parts or ())[number]), namespaces)(element)

    functions: Any = None if query.parts is None else extensions(find_part)
    # EXSLT's regular expressions would run in Python's engine, whose time is not bounded.
    return etree.XPath(query.xpath, namespaces=dict(namespaces), extensions=functions, regexp=False)


class Query:
    """XPath may use the prefixes that the root declares, and `default:` for its default namespace."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._for_pages = self._for_xml = Translation(text)
        if not _XPATH.match(text):
            self._for_pages, self._for_xml = ForPages().translate(text), ForXml().translate(text)
        written = " ".join([self._for_xml.xpath, *(self._for_xml.parts or ())])
        self._prefixes = sorted(set(_PREFIX.findall(written)) - {"xml"})
        self.find(etree.Element("html"))

    def find(self, root: _Element) -> list[Any]:
        """Return elements, texts and attribute values in the document's order, or a function's one result."""
        declared = root.nsmap if self._prefixes else {}
        # A prefix that this document does not declare matches nothing in it.
        namespaces = tuple(
            (prefix, declared.get(prefix) or declared.get(None if prefix == "default" else prefix) or "urn:undeclared")
            for prefix in self._prefixes
        )
        query = self._for_pages if root.tag == "html" else self._for_xml
        try:
            found = _compiled(query, namespaces)(root)
        except etree.XPathError as error:
            raise ItemError(f"{self.text} cannot be evaluated as XPath 1.0: {error}.") from None
        return found if isinstance(found, list) else [found]

    def elements(self, root: _Element) -> list[_Element]:
        found = self.find(root)
        if not all(isinstance(each, _Element) and isinstance(each.tag, str) for each in found):
            raise ItemError(f"{self.text} must select elements, and gives text, comments or attributes.")
        return found


def owner_of(found: Any) -> _Element:
    """Return the element that has a text or an attribute that XPath found."""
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
