"""The HTML target: pages, listings and the site's own files."""

from collections.abc import Iterator
from functools import cached_property
from html import escape

from pipelines.websites.export.folder import Staging
from pipelines.websites.export.targets.base import THEME, File, Kind, Target, is_unlisted, named
from pipelines.websites.export.targets.html import indexes
from pipelines.websites.export.targets.html.layout import FIELD, PageLayout
from pipelines.websites.export.targets.html.parts import Parts, nav
from pipelines.websites.models import MappedUrl
from pipelines.websites.planning.slugs import relative
from pipelines.websites.planning.topics import Topic

# A link to a folder opens its index.html on a server, but a list of files on a disk.
_FROM_DISK = (
    '<script>if (location.protocol == "file:") addEventListener("DOMContentLoaded", () => {'
    ' for (const link of document.links) if (link.protocol == "file:" && link.pathname.endsWith("/"))'
    ' link.pathname += "index.html" })</script>'
)


class Html(Target):
    label = "Static HTML"
    files_folder = "site"

    @classmethod
    def further_path(cls, first: MappedUrl, url: str) -> str:
        return cls.path(url, Kind.LISTING)

    @cached_property
    def layout(self) -> PageLayout:
        return PageLayout(self.migration.layout)

    @cached_property
    def parts(self) -> Parts:
        return Parts(self)

    @cached_property
    def _post_places(self) -> dict[str, int]:
        return {post.target_url: place for place, post in enumerate(self.topics.posts.members)}

    def _neighbours(self, page: MappedUrl) -> tuple[MappedUrl | None, MappedUrl | None]:
        if page.is_post and (place := self._post_places.get(page.target_url)) is not None:
            posts = self.topics.posts.members
            return posts[place + 1] if place + 1 < len(posts) else None, posts[place - 1] if place else None
        return self.tree.neighbours(page)

    def _trail(self, page: MappedUrl) -> list[MappedUrl]:
        if page.is_post or (page.entry.terms and page.kind == Kind.LISTING):
            posts = self.listings.get(self.topics.posts)
            return [self.tree.home, *([posts] if posts and posts is not self.tree.home else [])]
        return self.tree.ancestors(page)

    def frame(self) -> object:
        return self.migration.layout, self.name, self.language, self.parts.menu("/"), self.parts.footer("/")

    def surroundings(self, page: MappedUrl) -> object:
        linked = self._neighbours(page), self._trail(page), self.tree.children(page)
        return [list(map(named, pages)) for pages in linked], self.topics_of(page), self.route_script(page)

    def page(self, page: MappedUrl, content: str) -> str:
        here, parts = page.target_url, self.parts
        previous, following = self._neighbours(page)
        neighbours = (
            parts.link(here, previous, "prev") if previous else "",
            "" if page.is_post else parts.time(page.entry.date),
            parts.link(here, following, "next") if following else "",
        )
        return self._filled(
            page,
            here,
            byline=parts.byline(here, page),
            image=parts.image(here, page, content),
            content=content,
            terms=parts.terms(here, page),
            comments=parts.comments(page),
            neighbours=_steps(neighbours),
        )

    def listing(self, topic: Topic) -> Iterator[File]:
        """Yield each page of a topic's listing."""
        listing, pages = self.listings[topic], self.pages_of(topic)
        about = f"<p>{escape(listing.entry.description)}</p>\n" if listing.entry.description else ""
        for place, (here, members) in enumerate(pages):
            if place and (rival := self.by_target.get(here)) and not rival.entry.part_of:
                continue
            steps = (
                f'<a rel="prev" href="{relative(here, pages[place - 1][0])}">Newer</a>' if place else "",
                f"<span>{place + 1} / {len(pages)}</span>" if len(pages) > 1 else "",
                f'<a rel="next" href="{relative(here, pages[place + 1][0])}">Older</a>'
                if place + 1 < len(pages)
                else "",
            )
            content = ("" if place else about) + "".join(self.parts.teaser(here, each) for each in members)
            browse = self.parts.browse(relative(here, "/"))
            yield (
                self.path(here, Kind.LISTING),
                [self._filled(listing, here, content=content, browse=browse, neighbours=_steps(steps))],
            )

    def _filled(self, page: MappedUrl, here: str, **values: str) -> str:
        parts, root, entry = self.parts, relative(here, "/"), page.entry
        fields = {name: escape(_as_text(value)) for name, value in entry.fields.items()}
        children = self.tree.children(page) if here == page.target_url else []
        return self.layout.filled(
            values
            | {FIELD + name: text for name, text in fields.items()}
            | {
                "language": escape(entry.language or self.language),
                "head": self._head(page, root, fields) + self.route_script(page),
                "root": root,
                "site_name": escape(self.name),
                "menu": parts.menu(root),
                "trail": nav("trail", "Breadcrumb", (parts.link(here, each) for each in self._trail(page))),
                "title": escape(page.title),
                "children": nav("children", "In this section", (parts.link(here, each) for each in children)),
                "footer": parts.footer(root),
            }
        )

    def _head(self, page: MappedUrl, root: str, fields: dict[str, str]) -> str:
        entry = page.entry
        said = {
            'name="description"': entry.description,
            'name="author"': entry.author,
            'name="robots"': "noindex" if is_unlisted(page) else "",
            'property="article:published_time"': entry.date,
            'property="article:modified_time"': entry.modified,
        }
        lines = [
            f"<title>{escape(page.title if page.title == self.name else f'{page.title} – {self.name}')}</title>",
            *(f'<meta {key} content="{escape(text)}">' for key, text in said.items() if text),
            *(f'<meta name="{escape(name)}" content="{text}">' for name, text in fields.items() if text),
        ]
        if self.feed:
            lines.append(f'<link rel="alternate" type="application/rss+xml" href="{root}{self.feed.target_url[1:]}">')
        return "\n".join([*lines, _FROM_DISK])

    def site_files(self, staging: Staging) -> Iterator[File]:
        """Yield the sections, listings and the site's own files. A page that failed keeps its place, empty."""
        for page in self.tree.walk():
            if page.kind == Kind.SECTION or not page.is_written:
                yield page.target_path, [self.page(page, "")]
        for topic in self.listings:
            yield from self.listing(topic)
        if self.feed:
            yield self.feed.target_path, indexes.feed(self)
        yield "site/style.css", [(THEME / "style.css").read_text("utf-8")]
        yield "site/robots.txt", [f"User-agent: *\nAllow: /\nSitemap: {self.migration.site_url}sitemap.xml\n"]
        yield from indexes.sitemaps(self)


def _steps(links: tuple[str, str, str]) -> str:
    return f'<nav class="steps" aria-label="Previous and next">{"".join(links)}</nav>\n' if any(links) else ""


def _as_text(value: object) -> str:
    """Return a field's value as a line of text. Mappings are left to the targets that have a place for them."""
    if isinstance(value, list):
        return ", ".join(filter(None, map(_as_text, value)))
    return "" if isinstance(value, dict) else str(value)
