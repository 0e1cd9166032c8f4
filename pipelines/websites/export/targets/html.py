"""Static HTML, ready for any web server."""

from collections.abc import Iterator
from html import escape

from pipelines.websites.export.folder import Staging
from pipelines.websites.export.targets.base import THEME, File, Target
from pipelines.websites.models import MappedUrl
from pipelines.websites.planning.slugs import relative
from projects.db.bulk import chunks

SITEMAP_LIMIT = 50_000
_LAYOUT = (THEME / "page.html").read_text("utf-8")
_META = {
    "description": 'name="description"',
    "author": 'name="author"',
    "robots": 'name="robots"',
    "date": 'property="article:published_time"',
    "modified": 'property="article:modified_time"',
}


class Html(Target):
    label = "Static HTML"
    files_folder = "site"

    @classmethod
    def page_path(cls, url: str, has_children: bool) -> str:
        return f"site{url}index.html" if url.endswith("/") else f"site{url}"

    def page(self, page: MappedUrl, content: str) -> str:
        def link(to: MappedUrl, relation: str = "") -> str:
            return f'<a{relation} href="{self.link(page, to)}">{escape(to.title)}</a>'

        def nav(name: str, label: str, pages: list[MappedUrl], each: str = "{}\n", around: str = "{}") -> str:
            links = around.format("".join(each.format(link(to)) for to in pages))
            return f'<nav class="{name}" aria-label="{label}">\n{links}</nav>\n' if pages else ""

        tree, entry = self.tree, page.entry
        previous, following = tree.neighbours(page)
        language = entry.language or tree.home.entry.language
        said = entry.as_metadata() | {"robots": "noindex" if _is_unlisted(page) else ""}
        # A template engine would take as long as all the rest of the writing.
        return _LAYOUT.format(
            language=f' lang="{escape(language)}"' if language else "",
            full_title=escape(page.title if page.title == self.name else f"{page.title} – {self.name}"),
            meta="".join(
                f'<meta {key} content="{escape(said[name])}">\n' for name, key in _META.items() if said.get(name)
            ),
            root=relative(page.target_url, "/"),
            site=escape(self.name),
            menu=nav("menu", "Main", tree.menu),
            trail=nav("trail", "Breadcrumb", tree.ancestors(page)),
            title=escape(page.title),
            content=content,
            children=nav("children", "In this section", tree.children(page), "<li>{}</li>\n", "<ul>\n{}</ul>"),
            previous=link(previous, ' rel="prev"') if previous else "",
            date=f"<time>{entry.date[:10]}</time>" if entry.date else "",
            following=link(following, ' rel="next"') if following else "",
        )

    def site_files(self, staging: Staging) -> Iterator[File]:
        yield from super().site_files(staging)
        yield "site/robots.txt", [f"User-agent: *\nAllow: /\nSitemap: {self.migration.site_url}sitemap.xml\n"]
        pages = [page for page in self.tree.walk() if not _is_unlisted(page)]
        entries = [(page.target_url, page.entry.modified or page.entry.date) for page in pages]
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


def _is_unlisted(page: MappedUrl) -> bool:
    return page.entry.noindex or page.entry.private
