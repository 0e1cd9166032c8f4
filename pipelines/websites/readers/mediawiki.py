"""MediaWiki, through its Action API or, where that is closed, its list of all pages."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import parse_qs, quote, unquote, urlencode, urlsplit

from pipelines.html.page import line_of
from pipelines.http.urls import folder_of, resolve
from pipelines.sdk import Item, Skip
from pipelines.websites.crawler.family_judge import UNWRITTEN, VIEW
from pipelines.websites.models import Entry, EntryType, Media, Term
from pipelines.websites.readers.api import ApiError, SiteApi, json_of
from pipelines.websites.readers.base import Reader, Record, body_classes, generator_of, stated

CATEGORIES = 14
# Interface messages, templates, modules and gadgets only serve to make other pages. Below 0 are the special pages.
_MACHINE_NAMESPACES = frozenset({-2, -1, 8, 10, 828, 2300, 2302})
_VIEW = re.compile(r"[?&](?:action=(?!view\b)|(?:oldid|diff|printable|redirect|feed|search|mobileaction|useskin)=)")
_SCRIPT = re.compile(r"/(?:api|rest|opensearch_desc)\.php")
_THUMBNAIL = re.compile(r"(.+)/thumb(/(?:\w/\w\w/)?([^/]+))/\d+px-\3")
_SETTING = re.compile(r'"(wg\w+)":\s*("(?:[^"\\]|\\.)*"|-?\d+)')
_CERTAIN = ("author", "comments", "date", "image", "terms")
_PAGES = {
    "generator": "allpages", "gaplimit": "max", "prop": "info|categories|redirects|revisions", "cllimit": "max",
    "clshow": "!hidden", "rdlimit": "max", "rdprop": "title", "rvprop": "timestamp",
}  # fmt: skip


@dataclass
class MediaWiki(Reader):
    system = "mediawiki"
    has_namespaces = True
    label = "MediaWiki"
    content = ("#mw-content-text > #file", "#mw-content-text .mw-parser-output")
    boilerplate = (".mw-editsection", "#toc", ".mw-filepage-resolutioninfo", ".mw-empty-elt")

    scripts: str = ""  # The folder of index.php and api.php.
    articles: str = ""  # A page's address, with $1 for its title.
    main_page: str = ""
    machine_prefixes: list[str] = field(default_factory=lambda: ["Special:"])

    @classmethod
    def recognise(cls, page: Item) -> Self | None:
        if not ("MediaWiki" in generator_of(page) or "mediawiki" in body_classes(page)):
            return None
        script = page.html.select_one("link[rel=EditURI], link[href*='load.php'], form[action$='index.php']")
        address = resolve(page.uri, script.attr("href") or script.attr("action") or "") if script else None
        return cls(page.uri, scripts=folder_of(address or page.uri))

    def read(self, api: SiteApi) -> Iterator[Record]:
        try:
            site = next(self._query(api, meta="siteinfo", siprop="general|namespaces"))["query"]
        except ApiError as error:
            self.notices.append(f"MediaWiki's API is closed ({error}), so its list of all pages was read instead.")
            yield from self._read_list_of_pages(api)
            return
        general, namespaces = site["general"], {each["id"]: each["name"] for each in site["namespaces"].values()}
        self.name, self.main_page = general["sitename"], general["mainpage"]
        self.articles = resolve(self.home, general["articlepath"]) or ""
        self.home = self._url(self.main_page)
        self.machine_prefixes += [f"{name}:" for number, name in namespaces.items() if number in _MACHINE_NAMESPACES]
        counts, categories = Counter[str](), set[Term]()
        for namespace in sorted(namespaces.keys() - _MACHINE_NAMESPACES):
            for page in self._pages(api, namespace):
                categories.update(terms := [self._category(each["title"]) for each in page.get("categories", ())])
                for record in self._records_of(page, terms):
                    counts[record.counted_as] += 1
                    yield record
        for term in sorted(categories, key=lambda term: term.name):  # One with a text of its own has a record by now.
            yield Record(term.url, _listing(term), is_made=True)
        for answer in self._query(api, list="allimages", ailimit="max", aiprop="url|timestamp"):
            for file in answer["query"]["allimages"]:
                url = resolve(self.home, file["url"]) or ""
                known = Entry(EntryType.MEDIA, date=file["timestamp"], image=Media(url))
                counts["files"] += 1
                yield Record(url, stated(known), counted_as="files")
        self.counts = {name: counts[name] for name in ("pages", "redirects", "files")}
        self.has_every_entry = True

    def _query(self, api: SiteApi, **parameters: object) -> Iterator[dict[str, Any]]:
        """Yield a query's answers, one request after another as the API's etiquette asks."""
        asked = {"action": "query", "format": "json", "formatversion": 2, "maxlag": 5, **parameters}
        onward: dict[str, Any] = {"continue": ""}
        while onward:
            answer = json_of(api.get(f"{self.scripts}api.php?{urlencode(asked | onward)}"))
            if "error" in answer:
                raise ApiError(answer["error"].get("info", "It answers with an error"))
            if answer.get("continue") == onward:
                raise ApiError("It repeats its answer")
            yield answer
            onward = answer.get("continue", {})

    def _pages(self, api: SiteApi, namespace: int) -> Iterator[dict[str, Any]]:
        """Yield a namespace's pages. A page's lists may be spread over several answers, up to a `batchcomplete`."""
        batch: dict[str, dict[str, Any]] = {}
        for answer in self._query(api, gapnamespace=namespace, **_PAGES):
            for part in answer.get("query", {}).get("pages", ()):
                page = batch.setdefault(part["title"], {})
                for name, value in part.items():
                    page[name] = page.get(name, []) + value if isinstance(value, list) else value
            if "batchcomplete" in answer or "continue" not in answer:
                yield from batch.values()
                batch = {}

    def _records_of(self, page: dict[str, Any], terms: list[Term]) -> Iterator[Record]:
        url = self._url(page["title"])
        for redirect in page.get("redirects", ()):
            yield Record(self._url(redirect["title"]), leads_to=url, counted_as="redirects")
        if not page.get("redirect"):
            entry = self._entry(page["title"], page["ns"], terms)
            entry.modified = "".join(each["timestamp"] for each in page.get("revisions", ())[:1])
            yield Record(url, stated(entry, *_CERTAIN), counted_as="pages")

    def _entry(self, title: str, namespace: int, terms: list[Term]) -> Entry:
        path = title.replace(":", "/", 1) if namespace else title
        return Entry(title=title, slug="" if title == self.main_page else f"/{path}", terms=terms)

    def _category(self, title: str) -> Term:
        return Term(title.partition(":")[2], "category", url=self._url(title) if self.articles else "")

    def _url(self, title: str) -> str:
        """Return a page's address, escaped as MediaWiki's own links are."""
        return self.articles.replace("$1", quote(title.replace(" ", "_"), ";@$!*(),/~:"))

    def _read_list_of_pages(self, api: SiteApi) -> Iterator[Record]:
        first = f"{self.scripts}index.php?title=Special:AllPages"
        waiting, seen, pages = [first], {first}, set()
        while waiting:
            response = api.get(waiting.pop())
            listing = response.html()
            for link in listing.select(".mw-allpages-chunk a[href]"):
                if (url := resolve(response.url, link.attr("href") or "")) and url not in pages:
                    pages.add(url)
                    kind = "redirects" if link.closest(".allpagesredirect") else "pages"
                    self.counts[kind] = self.counts.get(kind, 0) + 1
                    yield Record(url, counted_as=kind)
            numbers = {int(each.attr("value") or 0) for each in listing.select("select[name=namespace] > option")}
            onward = {f"{first}&namespace={number}" for number in numbers - _MACHINE_NAMESPACES - {0}}
            pager = listing.select(".mw-allpages-nav a")
            onward |= {resolve(response.url, each.attr("href") or "") or first for each in pager}
            waiting += sorted(onward - seen)
            seen |= onward

    def skip_reason(self, url: str) -> str | None:
        if "redlink=1" in url:
            return UNWRITTEN
        is_view = url.startswith((self.scripts, folder_of(self.home))) and "/load.php" not in url and _VIEW.search(url)
        if is_view or _SCRIPT.search(url) or self._title_in(url).startswith(tuple(self.machine_prefixes)):
            return VIEW
        return None

    def _title_in(self, url: str) -> str:
        parts, before = urlsplit(url), self.articles.partition("$1")[0] or folder_of(self.home)
        named = parse_qs(parts.query).get("title")
        return (named[0] if named else unquote(url.partition("?")[0].removeprefix(before))).replace("_", " ")

    def stands_for(self, url: str) -> str | None:
        if thumbnail := _THUMBNAIL.fullmatch(url):
            return thumbnail[1] + thumbnail[2]
        query = parse_qs(urlsplit(url).query)
        return self._url(query["title"][0]) if self.articles and query.keys() == {"title"} else None

    def describe(self, page: Item, record: Record | None) -> Record | None:
        scripts = "".join(each.text for each in page.html.select("head > script"))
        settings = {name: json.loads(value) for name, value in _SETTING.findall(scripts)}
        if (record and record.entry) or "wgPageName" not in settings:
            return record
        if "wgRedirectedFrom" in settings:  # A wiki shows the other page at a redirect's own address.
            end = settings.get("wgInternalRedirectTargetUrl", "").replace("&redirect=no", "")
            return Record(page.uri, leads_to=resolve(page.uri, end) or "")
        title, namespace = settings["wgPageName"].replace("_", " "), settings.get("wgNamespaceNumber", 0)
        if namespace in _MACHINE_NAMESPACES:
            raise Skip(VIEW)
        if namespace == CATEGORIES and (not settings.get("wgArticleId") or "?" in page.uri.replace("?title=", "", 1)):
            term = Term(title.partition(":")[2], "category", url=page.uri)
            return Record(page.uri, _listing(term))
        terms = [Term(line_of(each), "category") for each in page.html.select("#mw-normal-catlinks li")]
        return Record(page.uri, stated(self._entry(title, namespace, terms), *_CERTAIN))


def _listing(category: Term) -> dict[str, Any]:
    return stated(Entry(EntryType.LISTING, title=category.name, slug=f"/category/{category.name}", terms=[category]))
