"""What has been published to one WordPress, and the one rule by which anything there is made or changed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from typing import Any

from pipelines.sdk import ItemError
from pipelines.websites.export.publishing.client import Json, WordPressClient
from pipelines.websites.models import PublishedItem
from projects.db import bulk
from projects.db.storable import storable_json, uri_key

ADVICE = "so it was left as it is. To replace it, publish with --overwrite."
# What a person can change there, and publishing would replace.
_WATCHED = (
    "title", "content", "excerpt", "slug", "status", "date", "parent", "author", "featured_media", "categories", "tags",
    "name", "description", "alt_text", "caption", "author_name", "author_url", "menu_order", "object_id",
)  # fmt: skip
_ADDRESSED = ("wp/v2/comments", "wp/v2/menus", "wp/v2/menu-items", "")  # Nothing links to these.


class Effect(StrEnum):
    CREATED = "created"
    UPDATED = "updated"
    UNCHANGED = "unchanged"

    @classmethod
    def of(cls, parts: set[Effect]) -> Effect:
        """Return the effect on a whole, from those on its parts."""
        return next(iter(parts)) if len(parts) == 1 else cls.UPDATED


class Published:
    """`wordpress` tells one installation from any other, even from an earlier one at the same address."""

    def __init__(self, site_id: int, wordpress: str, client: WordPressClient, *, overwrite: bool = False) -> None:
        self._site_id, self._wordpress, self._client, self._overwrite = site_id, wordpress, client, overwrite
        self.rows = PublishedItem.objects.filter(site=site_id, wordpress=wordpress)

    def get(self, name: str) -> PublishedItem | None:
        return next(iter(self.rows.filter(key=self._key(name))), None) if name else None

    def id_of(self, name: str) -> int:
        """Return the id of something that WordPress has, or else 0."""
        return row.remote_id if (row := self.get(name)) and row.url else 0

    def _key(self, name: str) -> str:
        return uri_key(f"{self._wordpress} {name}")

    def refresh(self, checkpoint: Callable[[], None]) -> None:
        """Learn each item's present address, which the permalink setting changes. A deleted one is left with none."""
        for route in self.rows.exclude(route__in=_ADDRESSED).order_by().values_list("route", flat=True).distinct():
            urls = {}
            statuses = {} if route == "wp/v2/media" else {"status": "any"}
            for each in self._client.members(route, _fields="id,link,source_url", **statuses):
                checkpoint()
                urls[each["id"]] = _url_of(each)
            rows = self.rows.filter(route=route).values_list("pk", "remote_id", "url")
            bulk.update(PublishedItem, "url", [(pk, urls.get(id, "")) for pk, id, url in rows if urls.get(id) != url])

    def sync(
        self,
        name: str,
        route: str,
        wanted: Json,
        *,
        twins: Callable[[], Iterable[Json]],
        create: Callable[[], Json] | None = None,
        is_shared: bool = False,
    ) -> Effect:
        """Make WordPress hold `wanted` under a name, unless someone has edited or deleted that there.

        Before anything is created, `twins` looks for it in WordPress: an earlier run may have been killed before it
        could note its work. One that `is_shared`, such as a category, is used as it is found.
        """
        row, sent = self.get(name), digest(wanted)
        if row and row.url and row.sent == sent:
            return Effect.UNCHANGED
        if row and (remote := self._client.find(f"{route}/{row.remote_id}")):
            is_untouched = row.held == _held(remote)
        elif row and not (self._overwrite or is_shared):
            raise ItemError(f"It has been deleted in WordPress, {ADVICE}")
        else:
            taken = self.rows.filter(route=route)
            remote = next(
                (each for each in twins() if is_shared or not taken.filter(remote_id=each["id"]).exists()), None
            )
            is_untouched = bool(remote and not is_shared and remote.get("modified") in (None, remote.get("date")))
        if remote is None:
            remote, effect = create() if create else self._client.post(route, wanted), Effect.CREATED
        elif is_shared and not is_untouched:  # With nothing noted of its fields, it is never taken for untouched.
            remote, effect = {"id": remote["id"], "link": _url_of(remote)}, Effect.UNCHANGED
        elif _matches(remote, wanted):
            effect = Effect.UNCHANGED
        elif is_untouched or self._overwrite:
            remote, effect = self._client.post(f"{route}/{remote['id']}", wanted), Effect.UPDATED
        else:
            raise ItemError(f"It has been edited in WordPress, {ADVICE}")
        self.note(name, route, remote, sent)
        return effect

    def note(self, name: str, route: str = "", remote: Mapping[str, Any] = {}, sent: str = "") -> None:
        """Remember an item as WordPress now has it, or with no route that a step has been done."""
        row = self._site_id, self._wordpress, self._key(name), name, route, remote.get("id", 0), _url_of(remote), sent
        changes = ", ".join(f"{each} = excluded.{each}" for each in ("route", "remote_id", "url", "sent", "held"))
        columns = "site_id wordpress key name route remote_id url sent held"
        bulk.insert(
            PublishedItem, columns, [(*row, _held(remote))], f'ON CONFLICT (site_id, "key") DO UPDATE SET {changes}'
        )

    def withdraw(self, row: PublishedItem) -> None:
        """Delete an item in WordPress, unless someone has edited it there."""
        remote = self._client.find(route := f"{row.route}/{row.remote_id}")
        if remote and (self._overwrite or row.held == _held(remote)):
            self._client.delete(route)
        row.delete()


def digest(value: object) -> str:
    return uri_key(storable_json(value))


def _url_of(remote: Mapping[str, Any]) -> str:
    return str(remote.get("source_url") or remote.get("link") or "#")


def _raw(value: Any) -> Any:
    return value.get("raw") if isinstance(value, dict) else sorted(value) if isinstance(value, list) else value


def _held(remote: Mapping[str, Any]) -> str:
    return digest([_raw(remote.get(name)) for name in _WATCHED])


def _matches(remote: Json, wanted: Json) -> bool:
    """Return whether WordPress holds just what would be sent. It may have numbered the slug."""
    return all(_raw(remote.get(name)) == _raw(value) for name, value in wanted.items() if name != "slug")
