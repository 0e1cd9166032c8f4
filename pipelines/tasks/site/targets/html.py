"""Static HTML, ready for any web server."""

from collections.abc import Iterable, Iterator
from html import escape

from pipelines.tasks.site.folder import Staging
from pipelines.tasks.site.slugs import relative
from pipelines.tasks.site.targets.base import File, Target, render
from projects.bulk import chunks
from projects.models.address import Address

SITEMAP_LIMIT = 50_000


class Html(Target):
    label = "Static HTML"
    files_folder = "site"

    @classmethod
    def page_path(cls, url: str, has_children: bool) -> str:
        return f"site{url}index.html" if url.endswith("/") else f"site{url}"

    def page(self, page: Address, content: str) -> str:
        def links(pages: Iterable[Address | None]) -> list[tuple[str, str]]:
            return [(self.link(page, each), each.title) for each in pages if each]

        outline = self.outline
        previous, following = outline.neighbours(page)
        return render(
            "page.html",
            title=page.title,
            facts=page.facts,
            language=page.facts.get("language") or outline.home.facts.get("language"),
            content=content,
            site=self.name,
            root=relative(page.target_url, "/"),
            menu=links(outline.menu),
            ancestors=links(outline.ancestors(page)),
            children=links(outline.children(page)),
            previous=links([previous]),
            following=links([following]),
        )

    def site_files(self, staging: Staging) -> Iterator[File]:
        yield from super().site_files(staging)
        yield "site/robots.txt", [f"User-agent: *\nAllow: /\nSitemap: {self.migration.site_url}sitemap.xml\n"]
        pages = [page for page in self.outline.walk() if not page.facts.keys() & {"noindex", "private"}]
        entries = [(page.target_url, page.facts.get("modified") or page.facts.get("date", "")) for page in pages]
        if len(entries) <= SITEMAP_LIMIT:
            yield "site/sitemap.xml", self._sitemap("urlset", "url", entries)
            return
        parts = {f"/sitemap_{number}.xml": part for number, part in enumerate(chunks(entries, SITEMAP_LIMIT), 1)}
        for url, part in parts.items():
            yield f"site{url}", self._sitemap("urlset", "url", part)
        yield "site/sitemap.xml", self._sitemap("sitemapindex", "sitemap", [(url, "") for url in parts])

    def _sitemap(self, outer: str, inner: str, entries: list[tuple[str, str]]) -> Iterator[str]:
        yield f'<?xml version="1.0" encoding="UTF-8"?>\n<{outer} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'
        for url, date in entries:
            changed = f"<lastmod>{date[:10]}</lastmod>" if date else ""
            yield f"<{inner}><loc>{escape(self.migration.site_url)}{url[1:]}</loc>{changed}</{inner}>\n"
        yield f"</{outer}>\n"
