"""Publishing a menu."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cache

from pipelines.websites.export.publishing.client import Json
from pipelines.websites.export.publishing.destination import Destination
from pipelines.websites.export.publishing.published import Effect
from projects.models.project import free_name


def publish_menu(to: Destination, piece: Json) -> Effect:
    """Publish a menu and its items. One that the site's owner made is left alone, even if it has the same name."""
    published, name = to.published, piece["name"]
    wanted = {"description": f"{piece['title']}, as published by CPF."}
    there = cache(lambda: list(to.client.members("wp/v2/menus")))

    def create() -> Json:
        places = to.client.get("wp/v2/menu-locations") or {}
        free = sorted((each for each in places if not places[each]["menu"]), key=lambda each: each != "primary")
        if piece["is_main"] and not free:
            published.note("unplaced menu")
        title = free_name(piece["title"], lambda title: any(each["name"].lower() == title.lower() for each in there()))
        return to.client.post("wp/v2/menus", wanted | {"name": title, "locations": free[: piece["is_main"]]})

    def twins() -> Iterator[Json]:
        return (each for each in there() if each["description"] == wanted["description"])

    effects = {published.sync(name, "wp/v2/menus", wanted, twins=twins, create=create, is_shared=True)}
    names = dict(_each_menu_item(to, piece, published.id_of(name)))
    for stale in published.rows.filter(route="wp/v2/menu-items", name__startswith=f"{name}: ").exclude(name__in=names):
        published.withdraw(stale)
        effects.add(Effect.UPDATED)
    return Effect.of(effects | set(names.values()))


def _each_menu_item(to: Destination, piece: Json, menu_id: int) -> Iterator[tuple[str, Effect]]:
    there = cache(lambda: list(to.client.members("wp/v2/menu-items", menus=menu_id)))
    objects = {route: slug for slug, route in (to.site.types | to.site.taxonomies).items()}
    ids: dict[int, int] = {}
    repeats = Counter[str]()
    for order, entry in enumerate(piece["entries"], 1):
        repeats[end := entry["to"] or entry["url"]] += 1
        name, row = f"{piece['name']}: {end} {repeats[end]}", to.published.get(entry["to"])
        wanted = {"menus": menu_id, "title": entry["title"], "menu_order": order, "parent": ids.get(entry["parent"], 0)}
        if entry["type"] == "custom":
            wanted |= {"type": "custom", "url": to.address_of(entry["to"]) or entry["url"] or "#"}
        elif row and row.url:
            wanted |= {"type": entry["type"], "object": objects[row.route], "object_id": row.remote_id}
        else:
            continue  # What it leads to was not published, and is reported for that.

        def twins(wanted: Json = wanted) -> Iterator[Json]:
            return (
                each
                for each in there()
                if all(each[key] == wanted.get(key, each[key]) for key in ("url", "object_id", "type"))
            )

        yield name, to.published.sync(name, "wp/v2/menu-items", wanted, twins=twins)
        ids[entry["id"]] = to.published.id_of(name)
