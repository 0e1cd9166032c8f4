"""The files that an HTML site has for machines: its sitemap and its feed."""

from collections.abc import Iterator
from datetime import UTC, datetime
from email.utils import format_datetime
from html import escape

from pipelines.html.trees import xml_text
from pipelines.websites.export.targets.base import FEED_LENGTH, File, Target, is_unlisted, summary_of
from projects.db.bulk import chunks

SITEMAP_LIMIT = 50_000
_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def sitemaps(site: Target) -> Iterator[File]:
    pages = [page for page in site.tree.walk() if not (is_unlisted(page) or page.entry.part_of)]
    entries = [(page.target_url, page.entry.modified or page.entry.date) for page in pages]
    if len(entries) <= SITEMAP_LIMIT:
        yield "site/sitemap.xml", _sitemap(site, "urlset", "url", entries)
        return
    parts = {f"/sitemap_{number}.xml": part for number, part in enumerate(chunks(entries, SITEMAP_LIMIT), 1)}
    for url, part in parts.items():
        yield f"site{url}", _sitemap(site, "urlset", "url", part)
    yield "site/sitemap.xml", _sitemap(site, "sitemapindex", "sitemap", [(url, "") for url in parts])


def _sitemap(site: Target, outer: str, inner: str, entries: list[tuple[str, str]]) -> Iterator[str]:
    yield f'{_DECLARATION}<{outer} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'
    for url, date in entries:
        changed = f"<lastmod>{date[:10]}</lastmod>" if date else ""
        yield f"<{inner}><loc>{escape(site.migration.site_url)}{url[1:]}</loc>{changed}</{inner}>\n"
    yield f"</{outer}>\n"


def feed(site: Target) -> Iterator[str]:
    """Yield RSS 2.0 with the newest posts."""
    home = site.migration.site_url
    yield f'{_DECLARATION}<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/">\n<channel>\n'
    yield _elements(
        ("title", site.name), ("link", home), ("description", site.tree.home.entry.description or site.name)
    )
    for post in site.topics.posts.members[:FEED_LENGTH]:
        url, date = home + post.target_url[1:], post.entry.date and datetime.fromisoformat(post.entry.date)
        yield "<item>\n"
        yield _elements(
            ("title", post.title),
            ("link", url),
            ("guid", url),
            ("pubDate", format_datetime(date.replace(tzinfo=date.tzinfo or UTC)) if date else ""),
            ("dc:creator", post.entry.author),
            *(("category", each.name) for each in post.entry.terms),
            ("description", escape(summary_of(post), quote=False)),  # Readers take it for HTML.
        )
        yield "</item>\n"
    yield "</channel>\n</rss>\n"


def _elements(*values: tuple[str, str]) -> str:
    return "".join(f"<{name}>{escape(xml_text(text), quote=False)}</{name}>\n" for name, text in values if text)
