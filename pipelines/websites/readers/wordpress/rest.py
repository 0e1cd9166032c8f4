"""Reading WordPress's REST API into a library."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import unquote

from pipelines.html.page import words
from pipelines.http.urls import folder_of
from pipelines.websites.models import Comment, Entry, EntryType, Media, Term
from pipelines.websites.readers.api import MALFORMED, ApiError, SiteApi, json_of
from pipelines.websites.readers.base import plain_text
from pipelines.websites.readers.wordpress.library import (
    INTERNAL,
    PRIVATE_FIELD,
    TAXONOMIES,
    File,
    Library,
    Post,
    moment,
    safe_html,
)
from pipelines.websites.readers.wordpress.paging import Collection, route_url

Json = dict[str, Any]
_POST_FIELDS = "id,link,slug,date,date_gmt,modified,modified_gmt,title,content,excerpt,author,parent,featured_media"
_COMMENT_FIELDS = "id,post,parent,author_name,author_url,date,date_gmt,content"
_FILE_FIELDS = "id,link,date,date_gmt,title,caption,alt_text,media_type,media_details,source_url"
# Pagers and login blocks make their links from the address that was asked for.
_LINK_TO_OUR_REQUEST = re.compile(r""" href=["'][^"']*_fields(?:=|%3D)[^"']*["']""")
_USUAL = {"types": {"post": "posts", "page": "pages"}, "taxonomies": {"category": "categories", "post_tag": "tags"}}


class RestSource:
    """Fills a library with all that a visitor may list. What fails is noted in `faults`, and the rest is still read."""

    def __init__(self, api: SiteApi, root: str, library: Library) -> None:
        self._api, self._root, self._library = api, root, library
        self.counts: dict[str, int] = {}
        self.faults: dict[str, str] = {}  # Why each collection is incomplete.
        self.protected: list[str] = []
        self.lists_every_post = True
        self._authors: dict[int, str] = {}
        self._terms: dict[str, dict[int, Term]] = {}  # By the field of a post that holds their ids.

    def read(self) -> None:
        types, taxonomies = (self._registered(name) for name in ("types", "taxonomies"))
        self._collect("authors", "wp/v2/users", "id,name,slug,link,description", self._add_author)
        for taxonomy in taxonomies:
            self._read_terms(taxonomy)
        for kind in types:
            if kind["slug"] != "attachment":
                self._read_posts(kind)
        if self._collect("comments", "wp/v2/comments", _COMMENT_FIELDS, self._add_comment, counted=True):
            self._library.certain.add("comments")
        self._collect("media files", "wp/v2/media", _FILE_FIELDS, self._add_file, counted=True)
        self._library.certain.add("image")

    def _registered(self, name: str) -> list[Json]:
        """Return the site's types or taxonomies. If it will not name them, it still has the usual ones."""
        try:
            found = json_of(self._api.get(route_url(self._root, f"wp/v2/{name}"))).values()
            return [each for each in found if not INTERNAL.fullmatch(each["slug"]) and each["rest_base"]]
        except (ApiError, *MALFORMED) as error:
            self.faults[f"custom {name}"] = str(error)
            self.lists_every_post &= name != "types"
            return [{"slug": slug, "rest_base": base, "name": base} for slug, base in _USUAL[name].items()]

    def _read_terms(self, taxonomy: Json) -> None:
        found: dict[int, Json] = {}
        fields = "id,name,slug,link,parent,count,description"
        route = _route_of(taxonomy)
        self._collect(taxonomy["name"].lower(), route, fields, lambda each: found.update({each["id"]: each}))
        terms = self._terms[taxonomy["rest_base"]] = {}
        for id, each in found.items():
            parent = plain_text(found.get(each.get("parent", 0), {}).get("name", ""))
            name = TAXONOMIES.get(taxonomy["slug"]) or taxonomy["slug"]
            terms[id] = Term(plain_text(each["name"]), name, unquote(each["slug"]), each["link"], parent)
            description = plain_text(each.get("description", ""))
            self._library.add_listing(terms[id], description, is_used=bool(each.get("count")))

    def _read_posts(self, kind: Json) -> None:
        name = {"post": "posts", "page": "pages"}.get(kind["slug"]) or kind["name"].lower()
        fields = ",".join([_POST_FIELDS, "template,meta,acf", *self._terms])
        add = partial(self._add_post, kind, name)
        self.lists_every_post &= self._collect(name, _route_of(kind), fields, add, counted=True)

    def _add_author(self, user: Json) -> None:
        self._authors[user["id"]] = name = plain_text(user["name"])
        author = Term(name, "author", unquote(user["slug"]), user["link"])
        self._library.add_listing(author, plain_text(user.get("description", "")))

    def _add_post(self, kind: Json, counted_as: str, post: Json) -> None:
        slug, content = kind["slug"], post.get("content", {})
        terms = [known.get(id) for name, known in self._terms.items() for id in post.get(name) or ()]
        entry = Entry(
            EntryType.PAGE if slug == "page" or kind.get("hierarchical") else EntryType.POST,
            post_type="" if slug in ("post", "page") else slug,
            title=plain_text(post.get("title", {}).get("rendered", "")),
            slug=unquote(post["slug"]),
            date=moment(post.get("date"), post.get("date_gmt")),
            modified=moment(post.get("modified"), post.get("modified_gmt")),
            author=self._authors.get(post.get("author", 0), ""),
            description=_written_excerpt(post),
            terms=list(filter(None, terms)) if all(terms) else [],
            fields=_custom_fields(post),
        )
        if content.get("protected"):
            self.protected.append(post["link"])
        # A theme shows more than the body for a custom type, template or field, and a visitor's body may be a teaser.
        is_whole = not (entry.post_type or post.get("template") or post.get("acf") or self._api.is_signed_in)
        body = content.get("rendered", "") if is_whole and post["link"] != self._library.home else ""
        body = _LINK_TO_OUR_REQUEST.sub("", body)
        parent, image = post.get("parent", 0), post.get("featured_media", 0)
        self._library.add(Post(post["id"], post["link"], entry, counted_as, body, parent, image), post["id"])

    def _add_comment(self, comment: Json) -> None:
        found = Comment(
            safe_html(comment["content"]["rendered"]),
            plain_text(comment["author_name"]),
            moment(comment["date"], comment.get("date_gmt")),
            comment.get("author_url", ""),
            str(comment["id"]),
            str(comment.get("parent") or ""),
        )
        self._library.add(found, comment["post"])

    def _add_file(self, file: Json) -> None:
        details, served = file.get("media_details") or {}, file["source_url"]
        original = folder_of(served) + name if (name := details.get("original_image")) else served
        media = Media(original, file.get("alt_text", ""), plain_text(file.get("caption", {}).get("rendered", "")))
        # A PDF's or a video's sizes are pictures of it, which cannot stand for it.
        sizes = (details.get("sizes") or {}).values() if file.get("media_type") == "image" else ()
        found = File(
            file["id"], media, plain_text(file["title"]["rendered"]), moment(file["date"], file.get("date_gmt")),
            file["link"], served if served != original else "", [size["source_url"] for size in sizes],
        )  # fmt: skip
        self._library.add(found, file["id"])

    def _collect(self, name: str, route: str, fields: str, add: Callable[[Json], None], counted: bool = False) -> bool:
        """Pass each member of a collection to `add`, once. Return whether those were all that WordPress counts."""
        collection, seen = Collection(self._api, self._root, route, fields), set[int]()
        for member in collection:
            try:
                if member["id"] not in seen:
                    add(member)
                    seen.add(member["id"])
            except MALFORMED as error:
                collection.fault = f"An answer has an unknown shape: {error!r}"
        if collection.fault:
            self.faults[name] = collection.fault
        if counted:
            self.counts[name] = max(collection.total, len(seen))
        return not collection.fault and len(seen) >= collection.total


def _route_of(registered: Json) -> str:
    return f"{registered.get('rest_namespace') or 'wp/v2'}/{registered['rest_base']}"


def _written_excerpt(post: Json) -> str:
    """Return the excerpt if someone wrote it. WordPress otherwise makes one of the body's first words."""
    excerpt = plain_text(re.sub(r"(?s)<a .*?</a>", "", post.get("excerpt", {}).get("rendered", "")))
    if "…" in excerpt:
        return ""
    return excerpt if set(words(excerpt)) - set(words(plain_text(post.get("content", {}).get("rendered", "")))) else ""


def _custom_fields(post: Json) -> Json:
    """Return a post's custom fields. PHP writes an empty mapping as a list."""
    fields = {**(post.get("meta") or {}), **(post.get("acf") or {})}
    return {name: value for name, value in fields.items() if value and not PRIVATE_FIELD.match(name)}
