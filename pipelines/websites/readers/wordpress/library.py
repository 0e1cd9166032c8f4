"""What a WordPress holds, gathered in any order from its API or its export file, and then joined into records."""

from __future__ import annotations

import pickle
import re
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from typing import Any

from pipelines.html.page import body_of
from pipelines.html.sanitising import sanitise
from pipelines.sdk.markup import parse_html
from pipelines.websites.models import Comment, Entry, EntryType, Media, Term
from pipelines.websites.readers.base import Record, stated

TAXONOMIES = {"post_tag": "tag"}  # Where an entry's name for one is not WordPress's.
# The types and taxonomies in which WordPress and its plug-ins keep menus, templates, settings and submitted forms.
INTERNAL = re.compile(
    r"(?:wp|jp|elementor|flamingo|wpcf7|shop)_\w+|nav_menu\w*|acf-[\w-]+|post_format|revision|custom_css|feedback"
    r"|customize_changeset|oembed_cache|user_request|e-floating-buttons"
)
PRIVATE_FIELD = re.compile(r"_|jetpack_|footnotes$|enclosure$")
_NEXT_PAGE = re.compile(r"<!--nextpage-->")


@dataclass
class Post:
    """A post of any type. Its `entry` lacks what the ids beside it name."""

    id: int
    url: str
    entry: Entry
    counted_as: str
    body: str = ""
    parent: int = 0
    image: int = 0
    other_urls: list[str] = field(default_factory=list)


@dataclass
class File:
    id: int
    media: Media
    title: str = ""
    date: str = ""
    page: str = ""  # The page on which WordPress shows it.
    scaled: str = ""  # The copy that WordPress serves in place of a very large original.
    sizes: list[str] = field(default_factory=list)


class Library:
    """Keeps posts, files and comments on disk, so that memory does not grow with their number."""

    def __init__(self, home: str) -> None:
        self.home = home
        self.listings: list[Record] = []
        self.certain: set[str] = set()  # The fields of an entry that were read whole.
        self._spool = sqlite3.connect("")
        self._spool.executescript("CREATE TABLE things (kind, id, value); CREATE INDEX place ON things (kind, id)")

    def close(self) -> None:
        self._spool.close()

    def add(self, thing: Post | File | Comment, id: int) -> None:
        """Keep a post or a file under its id, or a comment under that of its post."""
        self._spool.execute("INSERT INTO things VALUES (?, ?, ?)", (type(thing).__name__, id, pickle.dumps(thing)))

    def find(self, kind: type, id: int | None = None) -> Iterator[Any]:
        """Yield the things of a kind that were kept under an id, or else all of them."""
        sql = f"SELECT value FROM things WHERE kind = ? {'' if id is None else 'AND id = ?'} ORDER BY id, rowid"
        rows = self._spool.execute(sql, (kind.__name__,) if id is None else (kind.__name__, id))
        return (pickle.loads(value) for (value,) in rows)

    def add_listing(self, term: Term, description: str = "", *, is_used: bool = True) -> None:
        entry = Entry(EntryType.LISTING, title=term.name, description=description, terms=[term])
        self.listings.append(Record(term.url, stated(entry), is_listed=is_used))

    def records(self, *, make_posts: bool, make_listings: bool) -> Iterator[Record]:
        for post in self.find(Post):
            yield from self._of_post(post, make_posts)
        for file in self.find(File):
            yield from self._of_file(file)
        yield from (replace(listing, is_made=make_listings) for listing in self.listings)

    def _of_post(self, post: Post, is_made: bool) -> Iterator[Record]:
        entry = post.entry
        entry.comments = self._comments_on(post.id)
        entry.parent = next((each.url for each in self.find(Post, post.parent)), "")
        entry.image = next((each.media for each in self.find(File, post.image)), None)
        certain = sorted(self.certain - ({"image"} if post.image else set()))
        first, *further = [post.body] if is_made else _NEXT_PAGE.split(post.body)
        yield Record(post.url, stated(entry, *certain), first, counted_as=post.counted_as, is_made=is_made)
        for number, body in enumerate(further, 2):
            part = Entry(entry.type, title=entry.title, part_of=post.url)
            yield Record(_further_page(post.url, number), stated(part, "comments"), body)
        for url in (f"{self.home}?p={post.id}", f"{self.home}?page_id={post.id}", _further_page(post.url, 1)):
            yield Record(url, leads_to=post.url, is_listed=False)
        yield from (Record(url, leads_to=post.url) for url in post.other_urls)

    def _of_file(self, file: File) -> Iterator[Record]:
        url = file.media.url
        known = stated(Entry(EntryType.MEDIA, title=file.title, date=file.date, image=file.media))
        yield Record(url, known, counted_as="media files")
        if file.scaled:  # It is fetched, since plug-ins delete originals to save space.
            yield Record(file.scaled, known, is_listed=False)
        yield from (Record(size, leads_to=file.scaled or url, is_listed=False) for size in file.sizes)
        if comments := self._comments_on(file.id):
            entry = Entry(title=file.title, date=file.date, comments=comments, image=file.media)
            yield Record(file.page, stated(entry), counted_as="discussed files", is_made=True)
        else:
            yield Record(file.page, leads_to=url)

    def _comments_on(self, id: int) -> list[Comment]:
        return sorted(self.find(Comment, id), key=lambda comment: comment.date)


def _further_page(url: str, number: int) -> str:
    if "?" in url:
        return f"{url}&page={number}"
    return f"{url}{number}/" if url.endswith("/") else f"{url}/{number}"


def moment(local: str | None, utc: str | None) -> str:
    """Return the site's local time with its offset, from the two times that WordPress keeps. Either may be unset."""
    try:
        when = datetime.fromisoformat(local or "")
    except ValueError:
        return ""
    try:
        return when.replace(tzinfo=timezone(when - datetime.fromisoformat(utc or ""))).isoformat()
    except (TypeError, ValueError):
        return when.isoformat()


def safe_html(markup: str) -> str:
    return sanitise(body_of(parse_html(f"<body>{markup}".encode(errors="replace"), "utf-8")))
