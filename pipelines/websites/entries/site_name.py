"""The name that most of a site's pages give it."""

from collections import Counter
from collections.abc import Iterable, Sequence

from pipelines.html.metadata import statements
from pipelines.html.page import head_title, line_of
from pipelines.websites.entries.regions import Page
from pipelines.websites.extraction.titles import site_names

_BRAND = "a[rel~=home], .site-title, .site-name, #site-name, #blog-title, .navbar-brand, #logo, header h1 > a"


def find_name(pages: Sequence[Page]) -> str:
    """Return the name that the pages declare, or else the one in their header or at one end of their titles."""
    said = [statements(each.document) for each in pages]
    titles = [head_title(each.document) for each in pages]
    declared = _usual((each.get("og:site_name") or each.get("ld:site", "") for each in said), len(pages))
    brands = (next(filter(None, map(line_of, each.body.select(_BRAND))), "") for each in pages)
    brand = _usual(brands, len(pages))
    shared = min(map(_without_separator, site_names(titles)), key=len, default="")
    return declared or (brand if brand and any(brand in title for title in titles) else shared or brand)


def _without_separator(name: str) -> str:
    """Return a shared end of the titles without the signs or the brackets that set it off."""
    name = name.strip(" -–—|:·•»«/")
    return name[1:-1] if name.startswith("(") and name.endswith(")") else name


def _usual(names: Iterable[str], pages: int) -> str:
    return next((name for name, count in Counter(filter(None, names)).most_common(1) if 2 * count > pages), "")
