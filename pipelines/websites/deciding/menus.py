"""Editing the new site's main menu."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction

from pipelines.http.urls import absolute, bare_host
from pipelines.websites.deciding.selection import latest_rows, old_url, shown_path
from pipelines.websites.deciding.storage import begin_change
from pipelines.websites.models import MappedUrl, MenuItem, Site, SiteChange
from pipelines.websites.models.entry import read_values
from projects.db.storable import storable_text
from projects.errors import CpfError

MAX_ITEMS, MAX_LEVELS, MAX_TEXT = 300, 6, 2000


def main_menu(site: Site) -> list[MenuItem]:
    """Return the menu as it has been edited, or else as the old site has it."""
    return site.menu() if site.own_menu is None else read_values(MenuItem, site.own_menu)


@transaction.atomic
def save_menu(site: Site, items: Sequence[MenuItem] | None) -> SiteChange:
    """Make these the main menu of every later export. With None, it follows the old site's again."""
    if items and len(items) > MAX_ITEMS:
        raise CpfError(f"A menu has at most {MAX_ITEMS} items.")
    menu, known, depth = [], {each.url for each in main_menu(site)}, -1
    for number, item in enumerate(items or (), 1):
        title, url = storable_text(" ".join(item.title.split())), storable_text(item.url.strip())
        if not title or max(len(title), len(url)) > MAX_TEXT:
            raise CpfError(f"Item {number} of the menu needs a title, of at most {MAX_TEXT:,} characters.")
        depth = max(0, min(item.depth, depth + 1, MAX_LEVELS - 1))
        menu.append(asdict(MenuItem(title, _address(site, url, title, known), depth)))
    deed = "reset" if items is None else "edited"
    change = begin_change(site, SiteChange.Kind.MENU, "main", deed, f"{deed.capitalize()} the menu")
    change.earlier_menu = Site.objects.values_list("own_menu", flat=True).get(pk=site.pk)
    change.save()
    site.own_menu = None if items is None else menu
    site.save(update_fields=["own_menu"])
    return change


def _address(site: Site, written: str, title: str, known: set[str]) -> str:
    """Return what an item leads to: a page by its old URL, which follows it if it moves, or another site.

    A page that only the new site has is given by its new path.
    """
    if not written or written.startswith(("mailto:", "tel:")):
        return written
    if url := next((each for each in known if written in (each, shown_path(site, each))), ""):
        return url
    if url := old_url(site, written):
        return url + ("#" + written.partition("#")[2] if "#" in written and "cpf-route" not in url else "")
    path, sign, fragment = written.partition("#")
    pages = latest_rows(site).filter(status=MappedUrl.Status.MIGRATED, target_url__in=(path, f"{path}/"))
    if page := pages.values_list("source_url", "target_url").first():
        return (page[0] or page[1]) + sign + fragment
    if (url := absolute(path) or "") and bare_host(url) != bare_host(site.start_url):
        return url + sign + fragment
    raise CpfError(f"{title}: the site has no {written[:200]}. Give a page's old or new URL, or a whole address.")
