"""DokuWiki, whose API is off by default. Its index lists the pages, and each page names itself."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self
from urllib.parse import parse_qsl, unquote, urlsplit

from pipelines.html.page import ANY_HEADING, head_title, line_of
from pipelines.http.urls import folder_of, resolve
from pipelines.sdk import Item, Skip
from pipelines.websites.crawler.family_judge import UNWRITTEN, VIEW
from pipelines.websites.extraction.rules import select_all
from pipelines.websites.models import Entry, Term
from pipelines.websites.readers.api import ApiError, SiteApi
from pipelines.websites.readers.base import Reader, Record, generator_of, stated

# A snippet's download is the only action that a page's own text links to.
_MACHINERY = re.compile(
    r"[?&](?:do=(?!show\b|export_code\b)|(?:rev|idx|at)=)|/_export/(?!code/)|/feed\.php"
    r"|/lib/exe/(?:ajax|indexer|manifest|mediamanager|opensearch|taskrunner)\.php"
)
_MEDIA = re.compile(r"/lib/exe/(?:fetch|detail)\.php|/_(?:media|detail)/")
_PAGE_ID = re.compile(r'JSINFO\s*=\s*\{.*?"id":\s*("(?:[^"\\]|\\.)*")')
_MODIFIED = re.compile(r"(\d{4})/(\d\d)/(\d\d)")


@dataclass
class DokuWiki(Reader):
    system = "dokuwiki"
    has_namespaces = True
    label = "DokuWiki"
    content = ("//comment()[normalize-space() = 'wikipage start']/..",)
    boilerplate = ("#dw__toc", ".secedit", "div.tags")

    start: str = "start"  # The name of each namespace's own page.

    @classmethod
    def recognise(cls, page: Item) -> Self | None:
        styles = page.html.select_one("link[href*='lib/exe/css.php']")
        if not (styles or "DokuWiki" in generator_of(page)):
            return None
        address = (styles and resolve(page.uri, styles.attr("href") or "")) or folder_of(page.uri)
        search = page.html.select_one("link[rel=search][title]")
        reader = cls(address.partition("lib/exe/")[0], name=(search and search.attr("title")) or "")
        if page.uri == reader.home:
            reader.start = _id_of(page) or reader.start
        return reader

    def read(self, api: SiteApi) -> Iterator[Record]:
        """Yield the wiki's pages, from its index, which shows one namespace open at a time."""
        waiting, opened, pages = [f"{self.home}doku.php?do=index"], set(), set()
        while waiting:
            response = api.get(waiting.pop())
            if not (tree := response.html().select_one("#index__tree")):
                raise ApiError("Its index is turned off")
            for link in tree.select("a[href]"):
                url = resolve(response.url, link.attr("href") or "") or ""
                if namespace := dict(parse_qsl(urlsplit(url).query)).get("idx"):
                    waiting += [] if namespace in opened else [url]
                    opened.add(namespace)
                elif url not in pages:
                    pages.add(url)
                    yield Record(url, counted_as="pages")
        self.counts, self.has_every_entry = {"pages": len(pages)}, True

    def skip_reason(self, url: str) -> str | None:
        return VIEW if url.startswith(self.home) and _MACHINERY.search(url) else None

    def stands_for(self, url: str) -> str | None:
        """Return the picture that a size or a page of details stands for. It may be on another site."""
        if not (url.startswith(self.home) and _MEDIA.search(url)):
            return None
        path, _, query = url.replace("/detail.php", "/fetch.php").replace("/_detail/", "/_media/").partition("?")
        media = "".join(pair for pair in query.split("&") if pair.startswith("media="))
        if (name := unquote(media.removeprefix("media="))).startswith(("http://", "https://")):
            return name
        return f"{path}?{media}" if media else path

    def describe(self, page: Item, record: Record | None) -> Record | None:
        if not (name := _id_of(page)):
            return record
        if page.html.select_one(".dokuwiki.notFound") and page.uri != self.home:
            raise Skip(UNWRITTEN)
        roots = select_all(page.html, self.content)
        heading = roots[0].select_one(f":is({ANY_HEADING}):not(#dw__toc *)") if roots else None
        tags = page.html.select("div.tags a[rel~=tag]")
        names = name.split(":")
        entry = Entry(
            title=line_of(heading) if heading else head_title(page.html).removesuffix(f" [{self.name}]"),
            slug="" if name == self.start else "/" + "/".join(names[:-1] if names[-1] == self.start else names),
            terms=[Term(line_of(each), url=resolve(page.uri, each.attr("href") or "") or "") for each in tags],
        )
        if (info := page.html.select_one(".docInfo")) and (date := _MODIFIED.search(info.text)):
            entry.modified = "-".join(date.groups())
        # Every page is marked noindex for some days after an edit, and its footer names only the last editor.
        return Record(page.uri, stated(entry, "noindex", "author", "date", "image"))


def _id_of(page: Item) -> str:
    found = _PAGE_ID.search("".join(each.text for each in page.html.select("script")))
    return json.loads(found[1]) if found else ""
