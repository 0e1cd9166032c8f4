"""RSS and Atom."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from hashlib import blake2b
from html import escape
from io import BytesIO
from typing import Any
from urllib.parse import urljoin, urlsplit

from django import forms

from pipelines.formats.archives import MAX_FILE_BYTES
from pipelines.html.page import body_of
from pipelines.http.client import FetchError
from pipelines.http.options import Requester, RequestOptions
from pipelines.sdk import AddressField, Item, ItemError, JobError, Selector
from pipelines.sdk.content_types import HTML
from pipelines.sdk.decoding import decode
from pipelines.sdk.markup import parse_html

# Hours ahead of UTC, for the usual abbreviations that are not North America's.
_ZONES = {
    "UTC": 0, "WET": 0, "WEST": 1, "BST": 1, "WAT": 1, "CET": 1, "MEZ": 1, "CEST": 2, "CEDT": 2, "MESZ": 2, "EET": 2,
    "SAST": 2, "CAT": 2, "EEST": 3, "MSK": 3, "EAT": 3, "IDT": 3, "PKT": 5, "ICT": 7, "WIB": 7, "HKT": 8, "SGT": 8,
    "AWST": 8, "JST": 9, "KST": 9, "ACST": 9.5, "AEST": 10, "ACDT": 10.5, "AEDT": 11, "NZST": 12, "NZDT": 13,
    "NDT": -2.5, "BRT": -3, "ART": -3, "NST": -3.5, "AKDT": -8, "AKST": -9, "HST": -10,
}  # fmt: skip


class FeedSelector(Selector):
    """Select the entries of an RSS or Atom feed.

    An entry is a page with its content or summary. Its URI is its link, or else its id. Its metadata has what the feed
    gives of `title`, `link`, `id`, `author`, `date`, `modified`, `keywords`, `enclosures` and `feed`.
    """

    name = "feed-selector"

    class Options(RequestOptions):
        url = AddressField(label="URL", help_text="The feed's address.")
        follow_links = forms.BooleanField(
            initial=False, help_text="Fetch each entry's link, and take that page instead of the feed's text."
        )
        field_order = ["url", "follow_links"]

    def open(self) -> None:
        self.requester = Requester(self, MAX_FILE_BYTES)

    def close(self) -> None:
        self.requester.close()

    def select(self) -> Iterator[Item]:
        try:
            response = self.requester.fetch(self.options["url"])
        except FetchError as error:
            raise JobError(f"The feed {self.options['url']} could not be fetched: {error}") from None
        feed = parse_feed(response.body, response.url, response.charset or "")
        if not feed.get("version") and not feed.entries:
            raise JobError(f"{response.url} is not an RSS or Atom feed. It is served as {response.media_type}.")
        if feed.bozo:
            self.log.warning("The feed is not well-formed, so entries may be missing: %s", feed.bozo_exception)
        yield from entries_of(feed, response.url)

    def load(self, item: Item) -> None:
        if self.options["follow_links"] and (link := item.metadata.get("link")):
            try:
                response = self.requester.fetch(link)
            except FetchError as error:
                raise ItemError(str(error)) from None
            item.replace(response.body, response.headers.get("content-type", HTML))


def parse_feed(content: bytes, url: str, charset: str = "") -> Any:
    import feedparser

    text = decode(content, "application/xml", charset).lstrip()
    headers = {"content-type": "application/xml; charset=utf-8", "content-location": url}
    # Entries are kept as they were published, as crawled pages are. The step `sanitise` cleans either.
    source = BytesIO(text.encode(errors="replace"))
    return feedparser.parse(source, response_headers=headers, sanitize_html=False, resolve_relative_uris=False)


def entries_of(feed: Any, url: str) -> Iterator[Item]:
    """Yield an item for each entry. Entries that share a link, as a podcast's often do, get a fragment each."""
    taken: dict[str, str] = {}
    feed_title = _text(feed.feed.get("title_detail"))
    for entry in feed.entries:
        facts = dict(entry)  # feedparser's own dictionary stands some fields in for others.
        title, link = _text(facts.get("title_detail")), _resolved(facts.get("link", ""), url)
        bodies = [*facts.get("content", ()), facts.get("summary_detail") or {"value": facts.get("summary", "")}]
        body = _body(next((each for each in bodies if each["value"]), {}), url)
        identity = facts.get("id") or f"{title} {body} {facts.get('published')}"
        uri = link or facts.get("id") or ""
        if not uri or taken.setdefault(uri, identity) != identity:
            uri = f"{uri or url}#{blake2b(identity.encode(errors='replace'), digest_size=6).hexdigest()}"
        metadata = {
            "link": link,
            "id": facts.get("id"),
            "author": facts.get("author"),
            "date": _moment(facts, "published") or _moment(facts, "updated"),
            "modified": _moment(facts, "updated"),
            "keywords": [tag["term"] for tag in facts.get("tags", ()) if tag.get("term")],
            "enclosures": [_resolved(each["href"], url) for each in entry.get("enclosures", ()) if each.get("href")],
            "feed": feed_title,
        }
        page = f'<!DOCTYPE html>\n<html><head><meta charset="utf-8"><title>{escape(title)}</title></head><body>{body}'
        known = {name: value for name, value in metadata.items() if value}
        yield Item(uri, f"{page}</body></html>", HTML, {"title": title, **known}, {"referrer": url})


def _resolved(link: str, base: str) -> str:
    try:
        parts = urlsplit(urljoin(base, link.strip()))
    except ValueError:
        return link.strip()
    return parts._replace(netloc=parts.netloc.lower()).geturl() if link.strip() else ""


def _markup(detail: Any) -> str:
    value: str = detail["value"] if detail else ""
    return escape(value) if value and detail.get("type") == "text/plain" else value


def _body(detail: Any, url: str) -> str:
    """Return an entry's HTML with absolute links, since the page will have another address than the feed."""
    body = body_of(parse_html(f"<body>{_markup(detail)}".encode(errors="replace"), "utf-8"))
    base = detail.get("base") or url
    body.rewrite_links(lambda link: link if link.startswith("#") else _resolved(link, base) or link)
    return body.inner_html


def _text(detail: Any) -> str:
    page = parse_html(_markup(detail).encode(errors="replace"), "utf-8")
    return " ".join(page.root.text.split()) if page.root else ""


def _moment(facts: dict[str, Any], name: str) -> str:
    """Return a date of an entry in UTC. If its zone could be several, as IST can, it is left without one."""
    if not (parsed := facts.get(f"{name}_parsed")):
        return ""
    from feedparser.datetimes.rfc822 import timezone_names

    try:
        moment = datetime(*parsed[:5], min(parsed[5], 59), tzinfo=UTC)  # type: ignore[misc]
        zone = re.search(r"\d:\d\d +([A-Za-z]{3,5})$", facts.get(name, "").strip())
        if zone and zone[1].lower() not in timezone_names:  # feedparser has read it as UTC.
            hours = _ZONES.get(zone[1].upper())
            moment = moment.replace(tzinfo=None) if hours is None else moment - timedelta(hours=hours)
    except (ValueError, OverflowError):
        return ""
    return moment.isoformat()
