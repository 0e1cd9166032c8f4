"""What a page is, whatever system made it. Readers and extraction fill entries, and targets write them.

An entry travels in its document's metadata, under the names of its fields, so that any step can read or change it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, fields
from datetime import datetime, time
from enum import StrEnum
from itertools import compress
from operator import attrgetter
from typing import Any, Self, TypeVar

from django.db import models

Value = TypeVar("Value", "Term", "Comment", "Media", "MenuItem")

CMS = "cms"  # The metadata field in which a reader leaves what its system knows of the entry.
CLUES = "clues"  # What a page suggests of its entry, for planning to judge with the whole site in view.
# What the steps of a migration tell each other. All other metadata belongs to the entry.
WORKING_METADATA = frozenset(
    {CMS, CLUES, "breadcrumb", "canonical", "extracted", "features", "gone", "javascript_shell", "kept_share",
     "left_behind", "removed_blocks", "survey", "template", "withheld"}
)  # fmt: skip


class EntryType(StrEnum):
    PAGE = "page"
    POST = "post"
    LISTING = "listing"  # It only lists other entries, so each target makes it anew.
    MEDIA = "media"


@dataclass(frozen=True, slots=True)
class Term:
    """A category or a tag. A listing may also list the taxonomy `author` or `date`, or with no term every post."""

    name: str
    taxonomy: str = "tag"
    slug: str = ""
    url: str = ""  # Its listing on the old site.
    parent: str = ""  # The name of the term above it.


@dataclass(frozen=True, slots=True)
class Comment:
    content: str  # Sanitised HTML.
    author: str = ""
    date: str = ""
    url: str = ""  # The author's own site.
    id: str = ""
    parent: str = ""  # The id of the comment that it answers.


@dataclass(frozen=True, slots=True)
class Media:
    """One picture or file, however many sizes the old site made of it."""

    url: str  # Of the largest size, on the old site.
    alt: str = ""
    caption: str = ""


@dataclass(frozen=True, slots=True)
class MenuItem:
    """A menu is a list of these in reading order. Each lies under the nearest earlier item that is less deep."""

    title: str
    url: str = ""  # On the old site, or on another.
    depth: int = 0


@dataclass(slots=True)
class Entry:
    type: EntryType = EntryType.PAGE
    post_type: str = ""  # The system's own name for a type other than post and page.
    title: str = ""
    slug: str = ""
    date: str = ""  # Like `modified`, an ISO date, with the time if that is known.
    modified: str = ""
    author: str = ""
    description: str = ""
    language: str = ""
    private: bool = False
    noindex: bool = False
    parent: str = ""  # The old URL of the page above it.
    part_of: str = ""  # If this is a further page of an article or a listing, the old URL of its first page.
    terms: list[Term] = field(default_factory=list)  # Of a listing: the term that it lists.
    image: Media | None = None  # The featured image. Of a media file: itself.
    comments: list[Comment] = field(default_factory=list)
    fields: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, Any]) -> Self:
        """Read an entry. Any step may have written the metadata, so a value that fits no field joins `fields`."""
        entry = cls()
        for name, value in metadata.items():
            if name not in WORKING_METADATA and value not in (None, "", [], {}):
                try:
                    if name == "fields":
                        entry.fields |= value
                    else:
                        setattr(entry, name, _READERS[name](value))
                except (KeyError, TypeError, ValueError):
                    entry.fields[name] = value
        return entry

    def as_metadata(self) -> dict[str, Any]:
        """Return the fields that are set, as JSON values."""
        values = _values_of(self)
        return dict(zip(compress(_NAMES, values), map(_plain, filter(None, values)), strict=True))


_NAMES = [each.name for each in fields(Entry)]
_values_of = attrgetter(*_NAMES)


def read_values(kind: type[Value], stored: object) -> list[Value]:
    """Return a list of values from JSON, in which a bare text stands for a value's first field."""
    return [kind(each) if isinstance(each, str) else kind(**each) for each in _members(stored)]


def _members(stored: Any) -> Iterator[Any]:
    return iter(stored if isinstance(stored, list) else [stored])


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [asdict(each) for each in value]
    return asdict(value) if isinstance(value, Media) else value


def _line(value: object) -> str:
    return " ".join((value if isinstance(value, str) else ", ".join(map(str, _members(value)))).split())


def _moment(value: object) -> str:
    moment = datetime.fromisoformat(str(value))
    return moment.isoformat(timespec="seconds") if moment.tzinfo or moment.time() != time.min else str(moment.date())


_READERS: dict[str, Any] = {
    **dict.fromkeys(("post_type", "title", "slug", "author", "description", "language", "parent", "part_of"), _line),
    "type": EntryType,
    "date": _moment,
    "modified": _moment,
    "private": bool,
    "noindex": bool,
    "terms": lambda stored: read_values(Term, stored),
    "image": lambda stored: read_values(Media, stored)[0],
    "comments": lambda stored: read_values(Comment, stored),
}


class EntryField(models.JSONField):
    """A column that holds an entry."""

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Entry:
        return Entry.from_metadata(super().from_db_value(value, expression, connection))

    def get_prep_value(self, value: Any) -> Any:
        return super().get_prep_value(value.as_metadata() if isinstance(value, Entry) else value)
