"""What a page says about itself in its head. Every crawl runs this, so it reads the parser's tree and no more."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

from turbohtml import Document

from pipelines.html.dates import read_date
from pipelines.html.page import head_title, line_of, squeeze

# For each field, the names of the `<meta>` elements and JSON-LD properties that give it, the most trusted first.
_SOURCES = {
    "description": ("description", "og:description", "dc.description", "dcterms.description", "twitter:description"),
    "keywords": ("keywords", "dc.subject"),
    "author": ("author", "dc.creator", "dcterms.creator", "ld:author", "article:author"),
    "date": (
        "article:published_time", "ld:datePublished", "datepublished", "dcterms.issued", "dc.date.issued",
        "dcterms.created", "dc.date.created", "dc.date", "dcterms.date", "date", "pubdate",
    ),
    "modified": (
        "article:modified_time", "ld:dateModified", "datemodified", "og:updated_time", "dcterms.modified",
        "dc.date.modified", "last-modified", "revised",
    ),
    "language": ("lang", "content-language", "dc.language", "dcterms.language", "og:locale"),
}  # fmt: skip
FIELDS = ("title", *_SOURCES, "noindex", "canonical")


def read_metadata(page: Document, uri: str) -> dict[str, Any]:
    """Return the fields that the page has. The title is `<title>`, else the one for sharing, else the first heading."""
    said = statements(page)
    language = next((said[name] for name in _SOURCES["language"] if name in said), "")
    found: dict[str, Any] = {"title": head_title(page) or said.get("og:title") or _first_heading(page)}
    for field, names in _SOURCES.items():
        for name in names:
            if name in said and (value := _read(field, said[name], language)):
                found[field] = value
                break
    found["noindex"] = "noindex" in said
    if link := page.select_one("link[rel~=canonical i][href]"):
        with suppress(ValueError):
            found["canonical"] = urljoin(page.base_url(uri), (link.attr("href") or "").strip())
    return {field: value for field, value in found.items() if value}


def statements(page: Document) -> dict[str, str]:
    """Return the first value of each `<meta>` by its name in lower case, and what JSON-LD says as `ld:NAME`."""
    return dict(reversed(list(_statements(page))))


def _read(field: str, value: str, language: str) -> str:
    if field in ("date", "modified"):
        return read_date(value, language)
    if field == "language":
        return value.partition(",")[0].strip().replace("_", "-")
    return "" if field == "author" and "://" in value else value


def _statements(page: Document) -> Iterator[tuple[str, str]]:
    if page.root and (language := page.root.attr("lang") or page.root.attr("xml:lang")):
        yield "lang", language
    for meta in page.select("meta"):
        name = meta.attr("name") or meta.attr("property") or meta.attr("http-equiv") or meta.attr("itemprop")
        if name and (value := squeeze(meta.attr("content") or "")):
            name = name.strip().lower()
            if name != "robots":
                yield name, value
            elif {"noindex", "none"}.intersection(value.lower().replace(",", " ").split()):
                yield "noindex", value
    if page.select_one("script[type='application/ld+json' i]"):
        yield from _linked_data(list(_things(page.json_ld())))


def _linked_data(things: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    """Yield what the things say. In a graph, an author or a picture is often only the `@id` of another thing."""
    by_id = {thing["@id"]: thing for thing in things if isinstance(thing.get("@id"), str)}

    def text_of(value: object, key: str) -> str:
        if inner := next(_things(value), None):
            value = (by_id.get(str(inner.get("@id")), {}) | inner).get(key)
        value = value[0] if isinstance(value, list) and value else value
        return squeeze(value) if isinstance(value, str) else ""

    for thing in things:
        kind = text_of(thing.get("@type"), "")
        stated = {name: text_of(thing.get(name), "name") for name in ("author", "datePublished", "dateModified")}
        if kind == "WebSite":
            stated["site"] = text_of(thing.get("name"), "")
        elif kind.endswith(("Article", "Posting")):
            stated |= {"type": kind, "image": text_of(thing.get("image"), "url")}
        yield from ((f"ld:{name}", value) for name, value in stated.items() if value)


def _things(data: object) -> Iterator[dict[str, Any]]:
    if isinstance(data, list):
        for each in data:
            yield from _things(each)
    elif isinstance(data, dict):
        yield data
        yield from _things(data.get("@graph"))


def _first_heading(page: Document) -> str:
    heading = page.select_one("h1") or page.select_one("h2")
    return line_of(heading) if heading else ""
