"""Publishing each kind of piece: what WordPress is sent for it, and how it is known again there."""

from __future__ import annotations

import re
import secrets
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from pathlib import PurePosixPath

from pipelines.sdk import ItemError
from pipelines.websites.export.publishing.client import Json, RefusedError
from pipelines.websites.export.publishing.comments import publish_comments
from pipelines.websites.export.publishing.destination import Destination
from pipelines.websites.export.publishing.menus import publish_menu
from pipelines.websites.export.publishing.published import Effect, digest
from pipelines.websites.planning import slugs
from pipelines.websites.readers.base import plain_text
from projects.large_files import LocalFile

SECOND = timedelta(seconds=1)


def publish_author(to: Destination, piece: Json) -> Effect:
    """Find the user with an author's name, or make one with a password that nobody knows."""
    login, name = piece["login"], piece["title"] or piece["login"]

    def users(text: str) -> Iterator[Json]:
        return to.client.members("wp/v2/users", search=text)

    def create() -> Json:
        taken = {each["username"].lower() for each in users(login)}
        free = next(each for each in (login, *(f"{login}-{n}" for n in range(2, len(taken) + 2))) if each not in taken)
        account = {"username": free, "email": f"{digest(free)[:12]}@authors.invalid", "roles": ["author"]}
        return to.client.post("wp/v2/users", account | {"name": name, "password": secrets.token_urlsafe(32)})

    def twins() -> Iterator[Json]:
        return (each for text in (login, name) for each in users(text) if plain_text(each["name"]) == plain_text(name))

    return to.published.sync(piece["name"], "wp/v2/users", {"name": name}, twins=twins, create=create, is_shared=True)


def publish_term(to: Destination, piece: Json) -> Effect:
    """Find or make a term. One of a taxonomy that this WordPress lacks becomes a tag."""
    route = to.site.taxonomies.get(piece["taxonomy"], "wp/v2/tags")
    wanted = {"name": piece["title"], "slug": piece["slug"], "description": piece["description"]}
    if route != "wp/v2/tags" and piece["parent"]:
        wanted["parent"] = to.published.id_of(piece["parent"])

    def twins() -> Iterable[Json]:
        return to.client.members(route, slug=piece["slug"])

    def create() -> Json:
        try:
            return to.client.post(route, wanted)
        except RefusedError as error:
            if error.code != "term_exists":  # Under another slug.
                raise
            found: Json = to.client.get(f"{route}/{error.details['term_id']}")
            return found

    return to.published.sync(piece["name"], route, wanted, twins=twins, create=create, is_shared=True)


def publish_file(to: Destination, piece: Json) -> Effect:
    """Upload a file. Its name has its digest, so a changed one is uploaded anew and the pages follow it."""
    path = PurePosixPath(piece["path"])
    stem = slugs.slug(path.stem) or "file"
    slug = f"{re.sub('[^a-z0-9]+', '-', stem)[:60].strip('-') or 'file'}-{digest(piece['name'])[:8]}"
    wanted = {"title": piece["title"] or path.name, "alt_text": piece["alt"], "caption": piece["caption"]}

    def create() -> Json:
        try:
            content = LocalFile((to.folder / path).open("rb")).as_content()
            return to.client.upload(f"{stem}.{slugs.slug(path.suffix)}", content, wanted | {"slug": slug})
        except OSError as error:
            raise ItemError(f"{path} cannot be read: {error.strerror}.") from None
        except RefusedError as error:
            raise ItemError(f"{error} Allow such files in WordPress, or host this one at its address.") from None

    def twins() -> Iterable[Json]:
        return to.client.members("wp/v2/media", slug=slug)

    return to.published.sync(piece["name"], "wp/v2/media", wanted, twins=twins, create=create)


def publish_post(to: Destination, piece: Json) -> Effect:
    """Publish a post or a page. A type that this WordPress lacks becomes a post."""
    values, published = piece["values"], to.published
    route, date = to.site.types.get(values["post_type"], "wp/v2/posts"), to.local_time(values, "post_date")
    wanted = {
        "title": values["title"],
        "content": to.relinked(values["content"], piece["links"]),
        "excerpt": values.get("excerpt", ""),
        "slug": values["post_name"],
        "status": values["status"],
        "date": date.isoformat(),
        "featured_media": published.id_of(piece["image"]),
    }
    if author := published.id_of(piece["author"]):
        wanted["author"] = author
    if values["post_type"] == "page":
        wanted |= {"parent": to.required_id(piece["parent"]), "menu_order": int(values.get("menu_order") or 0)}
    elif route == "wp/v2/posts":
        wanted["tags"] = []
    for term in filter(None, map(published.get, piece["terms"])) if values["post_type"] != "page" else ():
        wanted.setdefault(term.route.rpartition("/")[2], []).append(term.remote_id)

    def twins() -> Iterator[Json]:
        """Yield the posts with this title and date, by which WordPress's importer knows a post too."""
        moment = {"after": (date - SECOND).isoformat(), "before": (date + SECOND).isoformat()}
        found = to.client.members(route, status="any", **moment)
        return (each for each in found if plain_text(each["title"]["raw"]) == plain_text(values["title"]))

    def create() -> Json:
        statuses = {name: values.get(name) or "closed" for name in ("comment_status", "ping_status")}
        return to.client.post(route, wanted | statuses)

    effect = published.sync(piece["name"], route, wanted, twins=twins, create=create)
    if piece["setting"] and values["post_type"] == "page":
        _choose_page(to, piece["setting"], piece["name"])
    return effect


def _choose_page(to: Destination, setting: str, name: str) -> None:
    """Make a page the front page or the posts page. This is done once, and only if the site has chosen none."""
    if not to.published.get(setting):
        if not to.client.get("wp/v2/settings").get(setting):
            is_front = setting == "page_on_front"
            to.client.post(
                "wp/v2/settings", {setting: to.published.id_of(name)} | ({"show_on_front": "page"} if is_front else {})
            )
            if is_front:
                to.published.rows.filter(name=name).update(url=to.site.home)
        to.published.note(setting)


PUBLISHERS: dict[str, Callable[[Destination, Json], Effect]] = {
    "author": publish_author,
    "term": publish_term,
    "file": publish_file,
    "post": publish_post,
    "comments": publish_comments,
    "menu": publish_menu,
}
