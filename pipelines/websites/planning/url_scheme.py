"""Where a target puts posts, listings and the feed."""

import re
from collections.abc import Container, Sequence
from math import ceil
from typing import ClassVar, NamedTuple

from pipelines.websites.models import MappedUrl
from pipelines.websites.planning import slugs
from pipelines.websites.planning.topics import DATE, Topic


class PostUrl(NamedTuple):
    post: MappedUrl
    wish: str  # Its old URL, made safe.
    given: str = ""  # The URL that a decision or an earlier export gave it.


class UrlScheme:
    """The scheme of a site that can put anything anywhere, and so keeps the old addresses."""

    page_size: ClassVar[int] = 20
    feed_url: ClassVar[str] = "/feed.xml"

    def __init__(self, posts: Sequence[PostUrl]) -> None:
        self.posts = posts

    def post_urls(self) -> list[str]:
        """Return each post's URL. With an empty one, the post becomes a page."""
        return [each.given or each.wish for each in self.posts]

    def listing_url(self, topic: Topic, wish: str) -> str:
        """Return the URL of a topic's listing, or nothing if it has none. `wish` is its old URL, if that is plain."""
        if topic.taxonomy == DATE:
            return wish or slugs.join(topic.slug.split("-"), folder=True)
        return wish or slugs.join([slugs.slug(topic.taxonomy), *(each.slug for each in topic.lineage())], folder=True)

    def page_count(self, topic: Topic) -> int:
        return ceil(len(topic.members) / self.page_size)

    def has_feed_at(self, url: str, pages: Container[str]) -> bool:
        """Return whether the new site, which has these pages, answers the URL with a feed."""
        return url == self.feed_url


def further_page(listing_url: str, number: int) -> str:
    """Return the URL of a listing's page, counted from 1."""
    return f"{listing_url.removesuffix('.html').rstrip('/')}/page/{number}/" if number > 1 else listing_url


def page_number(url: str) -> int:
    return int(found[1]) if (found := re.search(r"/page/(\d{1,9})/$", url)) else 1
