"""WordPress's reader."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Self

from pipelines.http.urls import absolute, folder_of, origin_of, resolve
from pipelines.sdk import Item
from pipelines.websites.crawler.family_judge import FEED, VIEW
from pipelines.websites.models import EntryType
from pipelines.websites.readers.api import ApiError, SiteApi, json_of
from pipelines.websites.readers.base import Reader, Record, body_classes, generator_of, plain_text
from pipelines.websites.readers.wordpress.library import Library
from pipelines.websites.readers.wordpress.paging import route_url
from pipelines.websites.readers.wordpress.rest import RestSource

API_RELATION = "https://api.w.org/"
_API_ROOT = re.compile(r"(?:index\.php/?)?(?:wp-json/|\?rest_route=/)$")
_OWN_FILE = re.compile(r"(?<=/)wp-(?:includes|content)/.*")
_MACHINERY = re.compile(r"/wp-json(?:/|$)|/wp-admin/|/(?:wp-login|xmlrpc)\.php|[?&](?:rest_route|replytocom|s)=")
# These only show again what the API has listed: the feeds of terms and comments, and the pagers of query blocks.
_LESSER_FEED = re.compile(r"./feed/(?:\w+/)?$|[?&]feed=\w+&|[?&]feed=comments")
_INNER_PAGER = re.compile(r"[?&]query-(?:\d+-)?page=")
_FURTHER_PAGE = re.compile(r"page/\d+/?(?=\?|$)|[?&]paged=\d+$|(?<=[?&])paged=\d+&")
_FURTHER_COMMENTS = re.compile(r"comment-page-\d+/?$|&cpage=\d+$")
_LISTS_POSTS = frozenset({"blog", "date", "category", "tag", "author"})  # Classes of the body.


def _api_root_in(page: Item) -> str | None:
    """Return the root of the REST API that a page or its Link header announces."""
    link = page.html.select_one(f'link[rel="{API_RELATION}"]')
    links = page.origin.get("headers", {}).get("link", "")
    header = re.search(rf'<([^>]+)>;\s*rel="{re.escape(API_RELATION)}"', links)
    announced = (link and link.attr("href")) or (header and header[1])
    return resolve(page.uri, announced) if announced else None


def _language_of(page: Item) -> str:
    return (root.attr("lang") or "") if (root := page.html.select_one("html")) else ""


@dataclass
class WordPress(Reader):
    system = "wordpress"
    label = "WordPress"

    api_root: str = ""
    language: str = ""  # The start page's.
    has_every_comment: bool = False

    @classmethod
    def recognise(cls, page: Item) -> Self | None:
        root, language = _api_root_in(page), _language_of(page)
        if root:
            return cls(_API_ROOT.sub("", root), api_root=root, language=language)
        for link in page.html.select("link[href*='/wp-includes/'], link[href*='/wp-content/themes/']"):
            if (address := resolve(page.uri, link.attr("href") or "")) and origin_of(address) == origin_of(page.uri):
                return cls(_OWN_FILE.sub("", address), language=language)
        return cls(folder_of(page.uri), language=language) if "WordPress" in generator_of(page) else None

    def read(self, api: SiteApi) -> Iterator[Record]:
        try:
            self._open(api)
        except ApiError as error:
            self.notices.append(
                f"WordPress's API is closed ({error}), so the site was read from its pages. To be sure of every post,"
                " open the API, or migrate WordPress's export file."
            )
            return
        with closing(Library(self.home)) as library:
            source = RestSource(api, self.api_root, library)
            source.read()
            self.counts, self.has_every_entry = source.counts, source.lists_every_post
            self.has_every_comment = "comments" in library.certain
            self.notices += [
                f"WordPress did not list all its {name} ({cause}), so those were read from its pages."
                for name, cause in source.faults.items()
            ]
            if source.protected:
                self.notices.append(
                    f"Posts with a password have come over without their text: {len(source.protected):,}, such as"
                    f" {source.protected[0]}. WordPress's export file has the text."
                )
            # What a listing shows to a signed-in user may be private, which only fetching it can tell.
            yield from library.records(make_posts=False, make_listings=self.has_every_entry and not api.is_signed_in)

    def _open(self, api: SiteApi) -> None:
        """Find a root that answers. A server with no rewrite rules still serves `?rest_route=`."""
        roots = dict.fromkeys(filter(None, (self.api_root, f"{self.home}?rest_route=/")))
        for number, root in enumerate(roots, 1):
            try:
                index = json_of(api.get(route_url(root, "", _fields="name,home")))
                if not (isinstance(index, dict) and "name" in index):
                    raise ApiError("Its answer does not name the site")
            except ApiError:
                if number == len(roots):
                    raise
            else:
                self.api_root, self.name = root, plain_text(index["name"])
                self.home = absolute(f"{str(index.get('home')).rstrip('/')}/") or self.home
                return

    def skip_reason(self, url: str) -> str | None:
        if not url.startswith(self.home):
            return None
        path = url[len(self.home) - 1 :]
        if self.has_every_entry and _LESSER_FEED.search(path):
            return FEED
        return VIEW if _MACHINERY.search(path) or (self.has_every_entry and _INNER_PAGER.search(path)) else None

    def stands_for(self, url: str) -> str | None:
        return _FURTHER_COMMENTS.sub("", url) if self.has_every_comment else None

    def describe(self, page: Item, record: Record | None) -> Record | None:
        """Return a page's record. A listing's further pages are not followed once the API has listed every post.

        A multilingual site's API may list only its first language, so the listings of others are followed.
        """
        classes = body_classes(page)
        is_further = "paged" in classes and classes & _LISTS_POSTS and _FURTHER_PAGE.search(page.uri)
        if is_further and self.has_every_entry and _language_of(page) == self.language:
            return Record(page.uri, leads_to=_FURTHER_PAGE.sub("", page.uri))
        if record and "blog" in classes and "page" not in classes:  # The page that was chosen to show the posts.
            return replace(record, entry=record.entry | {"type": EntryType.LISTING})
        return record
