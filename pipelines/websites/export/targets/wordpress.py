"""A WXR 1.2 file for WordPress's importer, and the media that it downloads."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from html import escape
from itertools import count
from urllib.parse import unquote, urlsplit
from zlib import crc32

from pipelines.websites.export.folder import Staging
from pipelines.websites.export.targets.base import File, Target
from pipelines.websites.models import MappedUrl
from pipelines.websites.planning import slugs
from projects.db.storable import uri_key

AUTHOR = "migration"  # The importer asks which user this is, and complains of every item that has none.
NOINDEX_FIELD = "_yoast_wpseo_meta-robots-noindex"  # WordPress itself has no such setting for a page.
FIRST_ID = 1001  # Above the sample content of a new installation.
_UNUSABLE_SLUG = re.compile(r"\d+|page-?\d+|atom|attachment|comment-page-\d+|embed|feed|rdf|rss2?|trackback")
_UNUSABLE_AT_ROOT = re.compile(r"author|category|comments|home|media|page|sample-page|search|tag|type|wp-[\w-]+")
# What WordPress accepts into its media library without further set-up.
_LIBRARY_TYPES = re.compile(
    r"\.(?:jpe?g|gif|png|bmp|tiff?|webp|pdf|docx?|xlsx?|pptx?|pps|od[tspg]|rtf|txt|csv|ics|zip|tar|gz|7z"
    r"|mp[34]|m4[av]|mpe?g|mov|avi|wm[av]|webm|og[gv]|wav|flac)$"
)
_VERBATIM_OR_TEXT = re.compile(r'(?s)(<pre\b.*?</pre>)|(<(?:"[^"]*"|[^">])*>)|([^<]+)')
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_HEAD = """\
<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:excerpt="http://wordpress.org/export/1.2/excerpt/" \
xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:dc="http://purl.org/dc/elements/1.1/" \
xmlns:wp="http://wordpress.org/export/1.2/">
<channel>
"""


class WordPress(Target):
    label = "WordPress"
    static = False
    files_folder = ""

    @classmethod
    def page_url(cls, names: list[str]) -> str:
        """WordPress would rename these slugs, or answer them itself."""
        return super().page_url(
            [
                f"{name}-page"
                if _UNUSABLE_SLUG.fullmatch(name) or (not depth and _UNUSABLE_AT_ROOT.fullmatch(name))
                else name
                for depth, name in enumerate(names)
            ]
        )

    @classmethod
    def file_url(cls, names: list[str]) -> str:
        """The importer replaces an image's URL less its extension wherever it stands, even inside a longer URL.

        That cannot harm another file that it imports, so those that it refuses are kept in a folder apart.
        """
        if names[:2] in (["media", "library"], ["media", "files"]):
            names = names[2:]
        return slugs.join(["media", "library" if _LIBRARY_TYPES.search(names[-1]) else "files", *names], folder=False)

    @classmethod
    def page_path(cls, url: str, has_children: bool) -> str:
        return "wordpress.xml"

    def staged_name(self, address: MappedUrl) -> str:
        return Staging.PARTS + uri_key(address.target_url) if address.is_page else address.target_path

    def link(self, page: MappedUrl, to: MappedUrl) -> str:
        if to.is_page:
            return urlsplit(self.migration.site_url).path + to.target_url[1:]
        return self.migration.media_url + to.target_url.removeprefix("/media/")

    def page(self, page: MappedUrl, content: str) -> str:
        """On display WordPress makes line breaks of newlines, runs `[shortcodes]`, and makes a dash of `--`."""

        def shielded(found: re.Match[str]) -> str:
            markup = found[0] if found[1] else re.sub(r"\s*[\r\n]\s*", " ", found[0], flags=re.ASCII)
            return markup if found[2] else markup.replace("[", "&#91;").replace("--", "-&#45;" if found[3] else "--")

        return _VERBATIM_OR_TEXT.sub(shielded, content)

    def site_files(self, staging: Staging) -> Iterator[File]:
        yield "wordpress.xml", self._channel(staging)

    def _channel(self, staging: Staging) -> Iterator[str]:
        home, site_url = self.tree.home, self.migration.site_url.rstrip("/")
        yield _HEAD + _elements(
            {
                "title": self.name,
                "link": site_url,
                "description": home.entry.description,
                "language": home.entry.language,
                "wp:wxr_version": "1.2",
                "wp:base_site_url": site_url,
                "wp:base_blog_url": site_url,
            }
        )
        author = {
            "wp:author_id": 1,
            "wp:author_login": AUTHOR,
            "wp:author_email": "",
            "wp:author_display_name": self.name,
        }
        yield f"<wp:author>\n{_elements(author)}</wp:author>\n"
        dates, ids = _Dates(staging.created), count(FIRST_ID)
        parents: dict[str, int] = {}
        # Parents come first: a child that is attached later has its slug made unique among the top-level pages.
        for page in self.tree.walk():
            url, post_id = page.target_url, next(ids)
            parents[url] = 0 if page is home else post_id
            yield _item(
                page.title,
                {
                    "link": site_url + url,
                    "content:encoded": self._content(page, staging),
                    "excerpt:encoded": escape(page.entry.description, quote=False),
                    "wp:post_id": post_id,
                    "wp:post_type": "page",
                    "wp:post_name": url.strip("/").rpartition("/")[2].lower() or "home",
                    "wp:post_parent": parents.get(slugs.parent_of(url), 0),
                    "wp:menu_order": self.tree.place(page) + (page is not home),
                    "wp:status": "private" if page.entry.private else "publish",
                    **dates.of(page, page.title),
                },
                self._custom_fields(page),
            )
        for file in self.addresses:
            if file.is_written and file.target_url.startswith("/media/library/") and not file.is_page:
                url, name = self.link(home, file), unquote(file.target_url.rpartition("/")[2])
                fields = {"guid": url, "wp:attachment_url": url, "wp:post_id": next(ids), "wp:post_type": "attachment"}
                # Left to itself it would take the slug of a page with the same name.
                fields |= {"wp:post_name": f"file-{slugs.slug(name)}", "wp:status": "inherit", "wp:post_parent": 0}
                yield _item(name, fields | dates.of(file, name))
        yield "</channel>\n</rss>\n"

    def _custom_fields(self, page: MappedUrl) -> dict[str, object]:
        """Only what has no other place, since a second import adds these again."""
        entry, usual = page.entry, self.tree.home.entry
        return {
            **entry.fields,
            "modified": entry.modified,
            **{
                name: value
                for name in ("author", "language")
                if (value := getattr(entry, name)) != getattr(usual, name)
            },
            NOINDEX_FIELD: int(entry.noindex),
        }

    def _content(self, page: MappedUrl, staging: Staging) -> str:
        if page.kind == MappedUrl.Kind.PAGE and page.is_written:
            return staging.read(self.staged_name(page))
        links = (f'<a href="{self.link(page, each)}">{escape(each.title)}</a>' for each in self.tree.children(page))
        return self.page(page, "<ul>" + "".join(f"<li>{link}</li>" for link in links) + "</ul>")


class _Dates:
    """The importer knows an item by its title and date. So dates differ where titles agree, and never change."""

    def __init__(self, first_export: datetime) -> None:
        # A date in the future, in any time zone, would leave a page unpublished.
        self.latest = first_export.replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=2)
        self.used: set[tuple[str, datetime]] = set()

    def of(self, address: MappedUrl, title: str) -> dict[str, object]:
        given = address.entry.date
        date = datetime.fromisoformat(given) if given else self.latest
        date = date if date.tzinfo else date.replace(tzinfo=UTC)
        if not datetime(1970, 1, 2, tzinfo=UTC) < date < datetime.now(UTC) - timedelta(days=2):
            date = self.latest
        if date.time() == datetime.min.time():
            date += timedelta(seconds=crc32(address.target_url.encode()) % 86_400)
        while (slugs.slug(title), date.replace(tzinfo=None)) in self.used:
            date += timedelta(seconds=1)
        self.used.add((slugs.slug(title), date.replace(tzinfo=None)))
        return {
            "wp:post_date": f"{date:%Y-%m-%d %H:%M:%S}",
            "wp:post_date_gmt": f"{date.astimezone(UTC):%Y-%m-%d %H:%M:%S}",
        }


def _item(title: str, fields: dict[str, object], custom: Mapping[str, object] = {}) -> str:
    # WordPress holds a title as HTML, and loses a backslash when it looks for an item that it already has.
    common = {"title": escape(title, quote=False).replace("\\", "&#092;"), "dc:creator": AUTHOR}
    closed = {"wp:comment_status": "closed", "wp:ping_status": "closed"}
    metas = (_elements({"wp:meta_key": name, "wp:meta_value": value}) for name, value in custom.items() if value)
    meta = "".join(f"<wp:postmeta>\n{each}</wp:postmeta>\n" for each in metas)
    return f"<item>\n{_elements({**common, **closed, **fields})}{meta}</item>\n"


def _elements(values: Mapping[str, object]) -> str:
    return "".join(f"<{name}>{_text(_NOT_XML.sub(' ', str(value)))}</{name}>\n" for name, value in values.items())


def _text(text: str) -> str:
    return f"<![CDATA[{text.replace(']]>', ']]]]><![CDATA[>')}]]>" if re.search("[<>&]", text) else text
