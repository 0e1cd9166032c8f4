"""Files that are a site's machinery and not its content: feeds, and the replies of its APIs."""

import re
from contextlib import suppress
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

from lxml import etree

from pipelines.html.dates import read_date
from pipelines.html.page import squeeze
from pipelines.http.urls import origin_of, resolve
from pipelines.sdk import Item, ItemError
from pipelines.sdk.markup import parse_xml
from pipelines.websites.entries.crawled_site import CrawledSite, has_gaps, is_post, is_titled, make_post
from pipelines.websites.entries.terms import add_term
from pipelines.websites.models import MappedUrl, Reason, Term
from pipelines.websites.planning.inventory import SourceUrl

_FEED = re.compile(rb"<(?:rss|feed|rdf:RDF(?=.*purl\.org/rss))[\s>]|\"https:\\?/\\?/jsonfeed\.org", re.DOTALL)
_API_REPLY = re.compile(rb"<(?:rsd|oembed|methodResponse|OpenSearchDescription|api)[\s>]|microsoft\.com/wlw/manifest")
_OF_CHANGES = re.compile(r"(?i)comment|change|history|revision")


def set_feeds_apart(site: CrawledSite) -> set[str]:
    """Mark the site's feeds, drop its API's replies, and return the URLs of the posts that feeds announce.

    A data file that a page's content links to is content, and so is a feed of another site's entries.
    """
    data = [each for each in site.files if each.media_type.endswith(("xml", "json")) and "svg" not in each.media_type]
    linked = {link for page in site.pages for link in page.links} if data else set()
    announced, keywords = set[str](), list[tuple[SourceUrl, list[str]]]()
    for found, stored in site.load(data):
        start, is_named = stored.raw[:2000], urlsplit(found.url).path.endswith((".json", ".xml", "json"))
        if _FEED.search(start) and isinstance(stored.raw, bytes):  # A large one is an archive, and stays a file.
            items = _items_of(stored)
            pages = [_page_of(site, found.url, item) for item in items]
            if any(pages) or not items or found.url not in linked:
                found.address.kind = MappedUrl.Kind.FEED
            for page, item in zip(pages, items, strict=True):
                if page and not _OF_CHANGES.search(found.url) and _announce(page, item):
                    announced.add(page.url)
                    keywords.append((page, _categories(item)))
        elif (_API_REPLY.search(start) or "json" in found.media_type) and not (is_named and found.url in linked):
            found.drop(Reason.MACHINERY, "A reply of the site's API.")
    for page, names in keywords:
        if names and is_post(page) and has_gaps(page):
            page.clues = {**page.clues, "keywords": names}
    return announced


def add_keywords(site: CrawledSite) -> None:
    """Give a post for which no page links to any term those in the feed or in its head, all as tags."""
    for page in site.pages:
        if is_post(page) and has_gaps(page) and not page.address.entry.terms:
            for name in page.clues.get("keywords", ()):
                add_term(page.address.entry, Term(name))


def _items_of(feed: Item) -> list[etree._Element]:
    with suppress(ItemError):
        return list(parse_xml(feed.content.lstrip(), feed.charset).iter("{*}item", "{*}entry"))
    return []


def _text(item: etree._Element, *paths: str) -> str:
    return next(filter(None, (squeeze(item.findtext(path) or "") for path in paths)), "")


def _categories(item: etree._Element) -> list[str]:
    names = (each.get("label") or each.get("term") or each.text or "" for each in item.iterfind("{*}category"))
    return list(filter(None, map(squeeze, names)))


def _page_of(site: CrawledSite, feed_url: str, item: etree._Element) -> SourceUrl | None:
    """Return the page that an item links to. A copy of a site often has feeds that name the original's host."""
    links = (each for each in item.iterfind("{*}link") if each.get("rel", "alternate") == "alternate")
    url = next((resolve(feed_url, each.get("href") or (each.text or "").strip()) for each in links), None)
    return site.find_page(url) or site.find_page(site.origin + url.removeprefix(origin_of(url))) if url else None


def _announce(page: SourceUrl, item: etree._Element) -> bool:
    """Give a page what its item says, if the item is the page's own and not, say, a comment on it."""
    written, date = _text(item, "{*}pubDate", "{*}published", "{*}date"), ""
    with suppress(ValueError):
        date = read_date(parsedate_to_datetime(written).isoformat()) if read_date(written) else ""
    if not (date := date or read_date(written)) or not is_titled(page, _text(item, "{*}title")):
        return False
    make_post(page, date)
    if is_post(page) and has_gaps(page) and not page.address.entry.author:
        author = _text(item, "{*}creator", "{*}author/{*}name", "{*}author")
        page.address.entry.author = re.sub(r"^\S+@\S+\s*", "", author).strip("()")
    return True
