"""The WordPress target: what it plans, and what its report says."""

import re
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import urlsplit

from pipelines.websites.export.folder import Staging
from pipelines.websites.export.report_parts import Line, Part
from pipelines.websites.export.targets.base import THEME, File, Target
from pipelines.websites.export.targets.wordpress.blocks import to_blocks
from pipelines.websites.export.targets.wordpress.channel import PARTS_FOLDER, Channel
from pipelines.websites.export.targets.wordpress.permalinks import Permalinks, usable
from pipelines.websites.models import MappedUrl
from pipelines.websites.planning import slugs
from pipelines.websites.planning.url_scheme import PostUrl

PAGE_TERMS = "page-terms.php"
# What WordPress accepts into its media library without further set-up.
_LIBRARY_TYPES = re.compile(
    r"\.(?:jpe?g|gif|png|bmp|tiff?|webp|pdf|docx?|xlsx?|pptx?|pps|od[tspg]|rtf|txt|csv|ics|zip|tar|gz|7z"
    r"|mp[34]|m4[av]|mpe?g|mov|avi|wm[av]|webm|og[gv]|wav|flac)$"
)
_NAMED_SETTINGS = {
    "/%postname%/": "Post name",
    "/%year%/%monthnum%/%postname%/": "Month and name",
    "/%year%/%monthnum%/%day%/%postname%/": "Day and name",
}


class WordPress(Target):
    label = "WordPress"
    static = False
    files_folder = ""
    one_file = "wordpress.xml"
    url_scheme = Permalinks
    part_count = 0  # How many smaller files have been written, if the whole one is too large to upload.

    @classmethod
    def page_url(cls, names: list[str]) -> str:
        return super().page_url([usable(name, at_root=not depth) for depth, name in enumerate(names)])

    @classmethod
    def file_url(cls, names: list[str]) -> str:
        """The importer replaces an image's URL less its extension wherever it stands, even inside a longer URL.

        That cannot harm another file that it imports, so those that it refuses are kept in a folder apart.
        """
        if names[:2] in (["media", "library"], ["media", "files"], ["wp-content", "uploads"]):
            names = names[2:] or names
        return slugs.join(["media", "library" if _LIBRARY_TYPES.search(names[-1]) else "files", *names], folder=False)

    @cached_property
    def permalinks(self) -> Permalinks:
        posts = (each for each in self.tree.pages.values() if each.is_post)
        return Permalinks([PostUrl(each, each.target_url, each.target_url) for each in posts])

    def link(self, page: MappedUrl, to: MappedUrl) -> str:
        if to.kind == MappedUrl.Kind.FILE:
            return self.migration.media_url + to.target_url.removeprefix("/media/")
        return urlsplit(self.migration.site_url).path + to.target_url[1:]

    def frame(self) -> object:
        return self.migration.site_url, self.migration.media_url

    def page(self, page: MappedUrl, content: str) -> str:
        return to_blocks(content)

    def site_files(self, staging: Staging) -> Iterator[File]:
        yield from Channel(self, staging).files()
        if self._has_page_terms():
            yield PAGE_TERMS, [(THEME / PAGE_TERMS).read_text("utf-8")]

    def _has_page_terms(self) -> bool:
        return any(page.entry.terms and page.is_carried_over and not page.is_post for page in self.tree.pages.values())

    def report_parts(self) -> Iterator[Part]:
        structure, home, posts = self.permalinks.structure, self.tree.home, self.listings.get(self.topics.posts)
        setting = _NAMED_SETTINGS.get(structure, "Custom Structure")
        yield Line(f"In WordPress, under Settings, Permalinks, choose “{setting}”: {structure}", is_warning=True)
        if self.part_count:
            yield Line(
                f"{self.one_file} is more than PHP accepts by default. Import the {self.part_count} files in"
                f" {PARTS_FOLDER}/ in its place, in their order."
            )
        if self._has_page_terms():
            yield Line(
                f"Some pages have categories or tags, which WordPress lists only for posts. Copy {PAGE_TERMS} into its"
                " folder wp-content/mu-plugins/, and it lists the pages too.",
                is_warning=True,
            )
        if posts is not home:
            second = f", and “{posts.title}” the posts page" if posts else ""
            yield Line(f"After the import, under Settings, Reading, make “{home.title}” the homepage{second}.")
