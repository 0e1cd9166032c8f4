"""The new site as its export folder holds it, a page at a time, for the console's sandboxed frames."""

import mimetypes
import mmap
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import orjson
from lxml import etree
from turbohtml import Element, Text, parse

from pipelines.formats.documents.text import convert_markdown
from pipelines.html.preview import MAX_BYTES, Preview
from pipelines.sdk import Item
from pipelines.websites.export.targets import TARGETS
from pipelines.websites.export.targets.base import THEME, Kind
from pipelines.websites.export.targets.html import Html
from pipelines.websites.export.targets.wordpress import wxr
from pipelines.websites.models import MappedUrl, SiteMigration
from pipelines.websites.planning.store import remembered_site
from pipelines.websites.planning.url_scheme import further_page, page_number
from projects.errors import NotFoundError

_HEADING_ID = re.compile(r"<(h\d)>(.*?) \{(?:#([\w.:-]+))?\}(?=</h\d>)")
_EMBED_STYLE = ".not-shown { display: block; padding: 1.5em; background: #8882; overflow-wrap: anywhere }"


class ExportedSite:
    """Paths are those of the manifest's `target_url`. Content that is not HTML is shown in the HTML site's layout."""

    def __init__(self, migration: SiteMigration) -> None:
        self.migration, self.root, self.target = migration, Path(migration.folder), TARGETS[migration.target]

    def row_at(self, path: str) -> MappedUrl | None:
        """Return the row of what the new site has at a path."""
        written = self.migration.addresses.filter(status=MappedUrl.Status.MIGRATED)
        return written.filter(target_url__in=[path, quote(path)]).first()

    def path_of(self, url: str) -> str:
        """Return the path that a whole URL has on the new site, or nothing if it leads elsewhere."""
        media = [] if self.target.static else [(self.migration.media_url, "/media/")]
        for root, path in [*media, (self.migration.site_url, "/")]:
            if url.startswith(root):
                return path + url.removeprefix(root).partition("?")[0]
        return ""

    def file(self, name: str) -> Path | None:
        """Return a file of the export, unless it is missing or lies outside the folder."""
        with suppress(OSError):  # Such as a name that is too long.
            if (path := self.root / name).is_file() and path.resolve().is_relative_to(self.root.resolve()):
                return path
        return None

    def load(self, uris: Iterable[str]) -> Iterator[Item]:
        """Yield the stylesheets and pictures that have these URLs."""
        for uri in uris:
            file = self.file(self.target.path(path, Kind.FILE)) if (path := self.path_of(uri)) else None
            file = file or (THEME / "style.css" if path == "/style.css" else None)
            if file and file.stat().st_size <= MAX_BYTES:
                yield Item(uri, file.read_bytes(), mimetypes.guess_type(file.name)[0] or "")

    def look(self, path: str, browser: str = "") -> str:
        """Return a page in one piece. Its links lead to `browser`, with their path as `at`, if that is given."""
        page = parse(self._markup(path))
        for embed in page.select("iframe, video, audio, object, embed"):
            source = embed.attr("src") or embed.attr("data") or (embed.select_one("[src]") or embed).attr("src")
            words = f"The preview does not play the {embed.tag} that is here: {source or 'it has no address'}"
            embed.replace_with(Element("span", {"class": "not-shown"}, [Text(words)]))
        return _Linked(self, path, browser).styled(page.html, _EMBED_STYLE)

    def _markup(self, path: str) -> str:
        if self.target is Html:
            name = Html.path(path, Kind.PAGE)
            file = self.file(name) if name.endswith((".html", ".htm")) and "/../" not in name else None
            markup = file and file.read_bytes().decode(errors="replace")
        else:
            markup = self._laid_out(path)
        if not markup:
            raise NotFoundError(f"The export in {self.root} has no page at {unquote(path)}.")
        return markup

    def _laid_out(self, path: str) -> str | None:
        layout = _layout(self.migration)
        if (page := layout.by_target.get(path)) and page.is_page and page.kind != Kind.LISTING:
            if not (read := _CONTENT.get(self.migration.target)):
                raise NotFoundError(f"The console cannot read an export to {self.target.label}. Download it.")
            file = self.file(page.target_path)
            content = read(file, page, self.migration) if file else None
            return None if content is None else layout.page(page, content)
        wanted, number = Html.path(path, Kind.LISTING), page_number(path)
        topics = (topic for topic, first in layout.listings.items() if further_page(first.target_url, number) == path)
        return next(("".join(text) for topic in topics for name, text in layout.listing(topic) if name == wanted), None)


class _Linked(Preview):
    def __init__(self, site: ExportedSite, path: str, browser: str) -> None:
        super().__init__(site, site.migration.site_url + path[1:])
        self.site, self.browser = site, browser

    def lead(self, link: Element, reference: str, url: str) -> None:
        if reference.startswith("#"):
            link.attrs["href"] = reference
        elif self.browser and (path := self.site.path_of(url)):
            place = path + "".join(reference.partition("#")[1:])
            link.attrs["href"], link.attrs["target"] = f"{self.browser}?at={quote(place)}", "_top"
        else:
            link.attrs["title"] = f"Leads to {url}"


@lru_cache(maxsize=1)
def _layout(migration: SiteMigration) -> Html:
    return Html(migration, remembered_site(migration).addresses)


def _from_hugo(file: Path, page: MappedUrl, migration: SiteMigration) -> str:
    markdown = Item(page.target_url, file.read_bytes().replace(b"{{% gap %}}", b""), "text/markdown; charset=utf-8")
    return _HEADING_ID.sub(r'<\1 id="\3">\2', convert_markdown(markdown).html)


def _from_wordpress(file: Path, page: MappedUrl, migration: SiteMigration) -> str | None:
    link = wxr.elements({"link": migration.site_url + page.target_url[1:]})
    if (item := _between(file, link.encode(), b"</content:encoded>\n<excerpt:encoded>")) is None:
        return None
    content = b"<content>%b</content>" % item.partition(b"<content:encoded>")[2]
    return etree.fromstring(content, etree.XMLParser(huge_tree=True)).text or ""


def _from_json(file: Path, page: MappedUrl, migration: SiteMigration) -> str | None:
    url = urlsplit(migration.site_url).path + page.target_url[1:]
    line = _between(file, b'{"url":%b,"source_url":' % orjson.dumps(url), b"\n")
    return None if line is None else str(orjson.loads(line.rstrip(b","))["content"])


def _between(file: Path, start: bytes, end: bytes) -> bytes | None:
    """Return the part of a file from `start` up to `end`. The file holds every page, so it is not read whole."""
    if not file.stat().st_size:
        return None
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as whole:
        first = whole.find(start)
        return whole[first:last] if first >= 0 and (last := whole.find(end, first)) >= 0 else None


_CONTENT: dict[str, Callable[[Path, MappedUrl, SiteMigration], str | None]] = {
    "hugo": _from_hugo,
    "wordpress": _from_wordpress,
    "json": _from_json,
}
