"""What the targets share."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import ClassVar
from urllib.parse import unquote

from pipelines.websites.export.folder import Staging
from pipelines.websites.models import MappedUrl, SiteMigration
from pipelines.websites.planning import slugs
from pipelines.websites.planning.page_tree import PageTree

THEME = Path(__file__).parent.parent / "theme"
File = tuple[str, Iterable[str]]  # A path in the export folder, and its text in pieces.


class Target:
    """A kind of new site. Class methods serve planning; an instance writes one planned site."""

    label: ClassVar[str]
    static: ClassVar[bool] = True  # It ends up as files, each page an `index.html`.
    files_folder: ClassVar[str]  # Where the site's root lies in the export folder, for what is copied as it is.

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
    def path(cls, address: MappedUrl, has_children: bool) -> str:
        """Its file, relative to the export folder."""
        if address.is_page:
            return cls.page_path(unquote(address.target_url), has_children)
        return (cls.files_folder + unquote(address.target_url)).lstrip("/")

    @classmethod
    def page_path(cls, url: str, has_children: bool) -> str:
        raise NotImplementedError

    def staged_name(self, address: MappedUrl) -> str:
        """Where what is written for it waits until the export is published."""
        return address.target_path

    def link(self, page: MappedUrl, to: MappedUrl) -> str:
        return slugs.relative(page.target_url, to.target_url)

    def page(self, page: MappedUrl, content: str) -> str:
        """A page, from its content as HTML."""
        raise NotImplementedError

    def site_files(self, staging: Staging) -> Iterator[File]:
        """Everything besides the old site's own pages and files. A page that failed keeps its place, empty."""
        for section in self.tree.walk():
            if section.kind == MappedUrl.Kind.SECTION or not section.is_written:
                yield section.target_path, [self.page(section, "")]
        yield f"{self.files_folder}/style.css", [(THEME / "style.css").read_text("utf-8")]
