"""The parts of an HTML page that stand around its content."""

from collections.abc import Iterable
from functools import cache
from html import escape

from pipelines.websites.export.comments import Thread, threads_of
from pipelines.websites.export.menu import MenuLink
from pipelines.websites.export.targets.base import Target, browsable, summary_of
from pipelines.websites.models import MappedUrl
from pipelines.websites.planning.slugs import relative
from pipelines.websites.planning.topics import Topic, written_date


class Parts:
    """Each method takes the URL of the page that is being written, from which its links are relative."""

    def __init__(self, site: Target) -> None:
        self.site = site
        # These are the same on all pages at one depth.
        self.menu, self.browse, self.footer = cache(self._menu), cache(self._browse), cache(self._footer)

    def link(self, here: str, to: MappedUrl, relation: str = "") -> str:
        said = f' rel="{relation}"' if relation else ""
        return f'<a{said} href="{relative(here, to.target_url)}">{escape(to.title)}</a>'

    def topic(self, here: str, topic: Topic, relation: str = "") -> str:
        listing = self.site.listings.get(topic)
        return self.link(here, listing, relation) if listing else f"<span>{escape(topic.name)}</span>"

    def time(self, date: str) -> str:
        return f'<time datetime="{date}">{written_date(date, self.site.language)}</time>' if date else ""

    def byline(self, here: str, page: MappedUrl) -> str:
        if not page.is_post:
            return ""
        author = self.site.topics.author_of(page)
        said = " · ".join(
            filter(None, (self.time(page.entry.date), self.topic(here, author, "author") if author else ""))
        )
        return f'<p class="byline">{said}</p>\n' if said else ""

    def image(self, here: str, page: MappedUrl, content: str = "") -> str:
        """Return the featured image, unless the content shows that picture itself."""
        file, media = self.site.image_of(page), page.entry.image
        if not (file and media) or f'src="{(url := relative(here, file.target_url))}"' in content:
            return ""
        title = f' title="{escape(media.caption)}"' if media.caption else ""
        return f'<img class="featured" src="{url}" alt="{escape(media.alt)}"{title}>\n'

    def terms(self, here: str, page: MappedUrl) -> str:
        links = [self.topic(here, each, "tag") for each in self.site.topics.terms_of(page)] if page.entry.terms else []
        return nav("terms", "Topics", links)

    def teaser(self, here: str, page: MappedUrl) -> str:
        image = self.image(here, page).replace('class="featured"', 'loading="lazy"', 1)
        summary = f"<p>{escape(text)}</p>\n" if (text := summary_of(page)) else ""
        heading = f"<h2>{self.link(here, page)}</h2>\n"
        return f'<article class="teaser">\n{image}{heading}{self.byline(here, page)}{summary}</article>\n'

    def comments(self, page: MappedUrl) -> str:
        if not page.entry.comments:
            return ""
        threads = self._threads(threads_of(self.site, page))
        return f'<section id="comments" class="comments">\n<h2>Comments</h2>\n{threads}</section>\n'

    def _threads(self, threads: list[Thread]) -> str:
        return "<ol>\n" + "".join(map(self._thread, threads)) + "</ol>\n" if threads else ""

    def _thread(self, thread: Thread) -> str:
        comment = thread.comment
        author = f"<b>{escape(comment.author)}</b>" if comment.author else ""
        if author and comment.url:
            author = f'<a rel="nofollow ugc" href="{escape(comment.url)}">{author}</a>'
        return (
            f'<li id="{escape(thread.anchor)}"><p class="byline">{author} {self.time(comment.date)}</p>\n'
            f'<div dir="auto">{comment.content}</div>\n{self._threads(thread.replies)}</li>\n'
        )

    def _menu(self, root: str) -> str:
        def item(link: MenuLink) -> str:
            url = (root + link.to.target_url[1:] if link.to else "") + link.url
            label = f'<a href="{escape(url)}">' if url else '<a tabindex="0">'
            return f"<li>{label}{escape(link.title)}</a>{items(link.children)}</li>\n"

        def items(links: list[MenuLink]) -> str:
            return f"<ul>\n{''.join(map(item, links))}</ul>" if links else ""

        return f'<nav class="menu" aria-label="Main">{items(self.site.menu)}</nav>\n' if self.site.menu else ""

    def _browse(self, root: str) -> str:
        groups = (
            f"<h2>{escape(heading)}</h2>\n" + nav("terms", heading, [self._from_root(root, each) for each in listings])
            for heading, listings in browsable(self.site)
        )
        return f'<aside class="browse">\n{markup}</aside>\n' if (markup := "".join(groups)) else ""

    def _footer(self, root: str) -> str:
        posts, feed = self.site.listings.get(self.site.topics.posts), self.site.feed
        links = [self._from_root(root, posts)] if posts and posts is not self.site.tree.home else []
        return "\n".join([*links, *([f'<a href="{root}{feed.target_url[1:]}">RSS</a>'] if feed else [])])

    def _from_root(self, root: str, to: MappedUrl) -> str:
        return f'<a href="{root}{to.target_url[1:]}">{escape(to.title)}</a>'


def nav(name: str, label: str, links: Iterable[str]) -> str:
    items = "".join(f"<li>{link}</li>\n" for link in links)
    return f'<nav class="{name}" aria-label="{escape(label)}"><ul>\n{items}</ul></nav>\n' if items else ""
