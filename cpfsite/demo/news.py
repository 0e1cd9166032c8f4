"""The demo site's news: dated stories with authors, terms, comments and pictures, and their listings and feed."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.utils.feedgenerator import Rss201rev2Feed
from django.utils.text import slugify

INDEX = "/news/index.asp"
_STORIES_PER_PAGE = 6

Story = dict[str, Any]


def linked(stories: Sequence[Story]) -> list[Story]:
    """Return the stories, which come newest first, each with its path and those of its terms' listings."""
    return [
        story
        | {
            "path": f"/news/story.asp?id={100 - place}",
            "category": (f"/news/list.asp?category={slugify(story['category'])}", story["category"]),
            "tags": [(f"/news/list.asp?tag={slugify(tag)}", tag) for tag in story["tags"]],
        }
        for place, story in enumerate(stories)
    ]


def pages(stories: Sequence[Story]) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Yield the path, the template and the context of each page of the section."""
    for story in stories:
        for path, context in _paged(story["path"], story["text"]):
            yield path, "story", context | {"title": story["title"], "story": story, "latest": stories[:4]}
    starts = range(0, len(stories), _STORIES_PER_PAGE)
    for path, context in _paged(INDEX, [stories[start : start + _STORIES_PER_PAGE] for start in starts]):
        yield path, "stories", context | {"title": "News", "is_index": True}
    for term in dict.fromkeys(term for story in stories for term in (story["category"], *story["tags"])):
        members = [story for story in stories if term in (story["category"], *story["tags"])]
        yield term[0], "stories", {"title": f"News: {term[1]}", "part": members}


def _paged(first: str, parts: Sequence[object]) -> Iterator[tuple[str, dict[str, Any]]]:
    sign = "&" if "?" in first else "?"
    paths = [first, *(f"{first}{sign}page={number}" for number in range(2, len(parts) + 1))]
    for path, part in zip(paths, parts, strict=True):
        yield path, {"part": part, "here": path, "pager": paths if len(paths) > 1 else []}


def feed(stories: Sequence[Story], origin: str) -> tuple[str, bytes]:
    rss = Rss201rev2Feed("Alder Vale Canal news", origin + INDEX, "News from along the line")
    for story in stories:
        rss.add_item(story["title"], origin + story["path"], story["text"][0], pubdate=story["date"])
    return "application/rss+xml", rss.writeString("utf-8").encode()
