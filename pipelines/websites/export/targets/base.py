"""What the targets share."""

from collections.abc import Container, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import ClassVar
from urllib.parse import unquote

from pipelines.websites.export.folder import Staging
from pipelines.websites.export.hash_routes import route_script, routes_by_page
from pipelines.websites.export.menu import MenuLink, menu_of
from pipelines.websites.export.report_parts import Part
from pipelines.websites.models import MappedUrl, SiteMigration
from pipelines.websites.planning import slugs
from pipelines.websites.planning.page_tree import PageTree
from pipelines.websites.planning.topics import CATEGORY, DATE, TAG, Topic, Topics
from pipelines.websites.planning.url_scheme import UrlScheme, further_page
from projects.db.storable import uri_key

THEME = Path(__file__).parent.parent / "theme"
File = tuple[str, Iterable[str]]  # A path in the export folder, and its text in pieces.
Kind = MappedUrl.Kind
FEED_LENGTH = 20
_HEADINGS = {CATEGORY: "Categories", TAG: "Tags", DATE: "Years"}


class Target:
    """A kind of new site. Class methods serve planning; an instance writes one planned site."""

    label: ClassVar[str]
    static: ClassVar[bool] = True  # It ends up as files, each page an `index.html`.
    files_folder: ClassVar[str]  # Where the site's root lies in the export folder, for what is copied as it is.
    one_file: ClassVar[str] = ""  # The file that holds every page, if one does.
    url_scheme: ClassVar[type[UrlScheme]] = UrlScheme

    def __init__(self, migration: SiteMigration, addresses: list[MappedUrl]) -> None:
        self.migration, self.addresses, self.tree = migration, addresses, PageTree(addresses)
        self.name = migration.site_name or self.tree.home.title
        self.by_source = {each.source_url: each for each in addresses}
        self.by_target = {each.target_url: each for each in addresses if each.is_written}

    @classmethod
    def page_url(cls, names: list[str]) -> str:
        return slugs.join(names, folder=True)

    @classmethod
    def file_url(cls, names: list[str]) -> str:
        url = slugs.join(names, folder=False)
        return slugs.numbered(url, 2) if url in ("/robots.txt", "/sitemap.xml", "/style.css") else url

    @classmethod
    def set_paths(cls, addresses: list[MappedUrl], parents: Container[str]) -> None:
        """Give each address its file, relative to the export folder. `parents` are the URLs that have children."""
        for each in addresses:
            each.target_path = cls.path(each.target_url, each.kind)

    @classmethod
    def path(cls, url: str, kind: str) -> str:
        if cls.one_file and kind != Kind.FILE:
            return cls.one_file
        return (cls.files_folder + unquote(url) + ("index.html" if url.endswith("/") else "")).lstrip("/")

    @classmethod
    def further_path(cls, first: MappedUrl, url: str) -> str:
        """Return the file that a listing's further page comes from."""
        return first.target_path

    @cached_property
    def topics(self) -> Topics:
        return Topics(self.by_target.values())

    @cached_property
    def listings(self) -> dict[Topic, MappedUrl]:
        """The first page of each topic's listing."""
        first = (each for each in self.tree.walk() if each.kind == Kind.LISTING and not each.entry.part_of)
        return {self.topics.listed_by(each): each for each in first}

    @cached_property
    def feed(self) -> MappedUrl | None:
        return next(
            (each for each in self.by_target.values() if each.kind == Kind.FEED and not each.entry.part_of), None
        )

    @cached_property
    def menu(self) -> list[MenuLink]:
        """The old site's main menu, or else the top of the page tree."""
        return menu_of(self) or [MenuLink(page.title, page) for page in self.tree.top()]

    @cached_property
    def language(self) -> str:
        return next(filter(None, (each.entry.language for each in self.tree.walk())), "")

    @cached_property
    def routes(self) -> dict[str, list[tuple[str, MappedUrl]]]:
        """The old site's hash routes, by the new URL that must send a browser on from them."""
        return routes_by_page(self.by_source, self.by_target)

    def route_script(self, page: MappedUrl) -> str:
        routes = self.routes.get(page.target_url)
        return route_script(routes, lambda to: self.link(page, to)) if routes else ""

    def pages_of(self, topic: Topic) -> list[tuple[str, list[MappedUrl]]]:
        """Return the URL and the entries of each page of a topic's listing."""
        size, first = self.url_scheme.page_size, self.listings[topic].target_url
        starts = enumerate(range(0, len(topic.members) or 1, size), 1)
        return [(further_page(first, number), topic.members[start : start + size]) for number, start in starts]

    def is_part(self, address: MappedUrl) -> bool:
        """Return whether what is written for it is only a part of the one file."""
        return bool(self.one_file) and address.is_page

    def staged_name(self, address: MappedUrl) -> str:
        """Return where what is written for it waits until the export is published."""
        return Staging.PARTS + uri_key(address.target_url) if self.is_part(address) else address.target_path

    def link(self, page: MappedUrl, to: MappedUrl) -> str:
        return slugs.relative(page.target_url, to.target_url)

    def image_of(self, page: MappedUrl) -> MappedUrl | None:
        """Return the file that is the page's featured image, if the new site has it."""
        old = self.by_source.get(page.entry.image.url) if page.entry.image else None
        file = self.by_target.get(old.target_url) if old else None
        return file if file and file.kind == Kind.FILE else None

    def page(self, page: MappedUrl, content: str) -> str:
        """Return a page in the target's form, from its content as HTML."""
        raise NotImplementedError

    def frame(self) -> object:
        """Return, as JSON, all that `page` and `link` take from the site as a whole.

        A page is written again when this, its row, its `surroundings` or a row that it looked up by URL has changed.
        A target whose own class does not define this has all its pages written every time.
        """
        return None

    def surroundings(self, page: MappedUrl) -> object:
        """Return, as JSON, what `page` takes from the tree, the topics and the routes for this page."""
        return None

    def topics_of(self, page: MappedUrl) -> list[object]:
        """Return the page's topics as JSON, each with its listing, for `surroundings`."""
        if not (page.entry.terms or page.is_post):
            return []
        return [(each.taxonomy, each.name, each.slug, named(self.listings.get(each))) for each in self.topics.own(page)]

    def site_files(self, staging: Staging) -> Iterator[File]:
        """Yield everything besides the old site's own pages and files. Each is written before the next is asked for."""
        raise NotImplementedError

    def report_parts(self) -> Iterable[Part]:
        """Return what the report must say about setting up the new site."""
        return ()


def named(page: MappedUrl | None) -> tuple[str, str] | None:
    """Return what a link to the page shows."""
    return (page.target_url, page.title) if page else None


def summary_of(page: MappedUrl) -> str:
    """Return what a listing or a feed says of a page beneath its title."""
    return page.entry.description or page.measures.get("summary", "")


def is_unlisted(page: MappedUrl) -> bool:
    return page.entry.noindex or page.entry.private


def browsable(site: Target) -> Iterator[tuple[str, list[MappedUrl]]]:
    """Yield the listings that each listing offers, under headings: the largest of each taxonomy, and every year."""
    groups: dict[str, list[Topic]] = {}
    for topic in site.listings:
        if topic.is_term or (topic.taxonomy == DATE and not topic.parent):
            groups.setdefault(topic.taxonomy, []).append(topic)
    for taxonomy, topics in sorted(groups.items(), key=lambda group: (group[0] == DATE, group[0])):
        largest = sorted(topics, key=lambda each: (-len(each.members), each.slug))[: None if taxonomy == DATE else 20]
        largest.sort(key=lambda each: each.name.casefold(), reverse=taxonomy == DATE)
        yield _HEADINGS.get(taxonomy) or taxonomy.replace("_", " ").capitalize(), [site.listings[t] for t in largest]
