"""What a page refers to that a migration has no use for: feeds, API replies, counters and a picture's smaller sizes."""

from __future__ import annotations

import re

from turbohtml import Document

from pipelines.html.links import parse_srcset
from pipelines.websites.crawler.family_judge import FEED

API = "For programs only, such as an API's reply"
SHORT_LINK = "A short address of the page that names it"
SMALLER_SIZE = "A smaller size of a picture"
ICON = "One of a stylesheet's many icons and fonts"

MAX_STYLE_FILES = 12
FEED_TYPE = re.compile(r"(?i)(?:rss|atom|rdf)\+xml|feed\+json")
API_TYPE = re.compile(r"(?i)json|oembed|opensearch|(?:text|application)/xml")
NUMBER = re.compile(r"\d+(?:\.\d+)?")
CANDIDATES = "link:is([type], [rel=shortlink], [rel=manifest])[href], img[srcset], source[srcset], img[height='1']"


def extras_in(page: Document, *, keep_feed: bool) -> dict[str, str]:
    """Return those references, as they are written, with reasons. `keep_feed` spares the first feed."""
    extras: dict[str, str] = {}
    wanted: set[str] = set()
    for element in page.select(CANDIDATES):
        if element.tag == "link":
            relation, kind, address = (element.attr(name) or "" for name in ("rel", "type", "href"))
            if FEED_TYPE.search(kind):
                extras[address] = FEED
                if keep_feed and not wanted.intersection(extras):
                    wanted.add(address)
            elif relation == "shortlink":
                extras[address] = SHORT_LINK
            elif relation == "manifest" or API_TYPE.search(kind):
                extras[address] = API
        elif sizes := parse_srcset(element.attr("srcset") or ""):
            extras |= dict.fromkeys((address for address, _ in sizes), SMALLER_SIZE)
            wanted.add(max(sizes, key=lambda size: float(next(iter(NUMBER.findall(size[1])), 1)))[0])
        elif element.attr("width") in ("1", "2") and "?" in (address := element.attr("src") or ""):
            extras[address] = API
    if extras:
        wanted.update(image.attr("src") or "" for image in page.select("img[src]:not([height='1'])"))
        wanted.update(link for a in page.select("a[href]") if extras.get(link := a.attr("href") or "") == SMALLER_SIZE)
    return {address: reason for address, reason in extras.items() if address not in wanted}


def icons_in(references: set[str]) -> dict[str, str]:
    """Return a stylesheet's pictures and fonts, if they are more than a look at the old design needs."""
    files = [reference for reference in references if ".css" not in reference]
    return dict.fromkeys(files, ICON) if len(files) > MAX_STYLE_FILES else {}
