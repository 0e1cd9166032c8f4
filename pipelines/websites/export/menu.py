"""The old site's menus, pointed at the new site."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pipelines.http.urls import Cleaner, absolute, folder_of
from pipelines.websites.export.links import landing
from pipelines.websites.models import MappedUrl, MenuItem, Reason
from pipelines.websites.models.entry import read_values

if TYPE_CHECKING:
    from pipelines.websites.export.targets import Target


@dataclass(slots=True)
class MenuLink:
    """An item of a menu. With neither `to` nor `url` it is only a heading for its children."""

    title: str
    to: MappedUrl | None = None  # On the new site.
    url: str = ""  # On another site; or, with `to`, a fragment with its sign.
    children: list["MenuLink"] = field(default_factory=list)


def menu_of(site: "Target", name: str = "main") -> list[MenuLink]:
    """Return a menu with its nesting.

    An item whose page the new site lacks is left out, unless it has children. So is one whose page was merged into
    that of an item above it.
    """
    top: list[MenuLink] = []
    above: list[tuple[int, MenuLink]] = []
    own = site.migration.menu if name == "main" else None
    for item in site.migration.site.menu(name) if own is None else read_values(MenuItem, own):
        while above and above[-1][0] >= item.depth:
            above.pop()
        link, old = _link(site, item), site.by_source.get(item.url)
        if old and old.reason_code == Reason.MERGED and any(each.to is link.to for _, each in above):
            continue
        (above[-1][1].children if above else top).append(link)
        above.append((item.depth, link))
    return _pruned(top)


def _link(site: "Target", item: MenuItem) -> MenuLink:
    written, _, fragment = item.url.partition("#")
    if written and (new := site.by_target.get(written)):  # A page that only the new site has.
        return MenuLink(item.title, new)
    if not (url := absolute(written)):
        return MenuLink(item.title, url=item.url if item.url.startswith(("mailto:", "tel:")) else "")
    old = site.by_source.get(url) or site.by_source.get(Cleaner()(url))
    if old and (new := site.by_target.get(old.target_url)):
        return MenuLink(item.title or new.title, new, landing(new, fragment))
    away = old.elsewhere if old else item.url
    is_old_site = away.startswith(folder_of(site.migration.site.start_url))
    return MenuLink(item.title, url="" if is_old_site else away)


def _pruned(links: list[MenuLink]) -> list[MenuLink]:
    for link in links:
        link.children = _pruned(link.children)
    return [link for link in links if link.to or link.url or link.children]
