"""Completing entries with what only the whole site shows, before their URLs are planned."""

from collections.abc import Collection, Iterable
from dataclasses import asdict

from pipelines.sdk import Project
from pipelines.websites.entries.crawled_site import CrawledSite, has_gaps, is_open, is_post, source_page
from pipelines.websites.entries.feeds import add_keywords, set_feeds_apart
from pipelines.websites.entries.listings import Listings
from pipelines.websites.entries.media import describe_pictures, drop_default_images, fold_attachment_pages, merge_sizes
from pipelines.websites.entries.menus import find_menu
from pipelines.websites.entries.parts import merge_parts
from pipelines.websites.entries.site_name import find_name
from pipelines.websites.entries.terms import nest_categories
from pipelines.websites.entries.url_shapes import is_dated, is_in_news
from pipelines.websites.models import EntryType, Site
from pipelines.websites.planning.inventory import SourceUrl

_PAGES_SAMPLED = 9


def complete_entries(site: Site, project: Project, inventory: Iterable[SourceUrl]) -> None:
    """Settle the type of each page, join parts and sizes, and give the site its name and menu. Nothing is saved."""
    crawled = CrawledSite(project, inventory, site.start_url)
    _read_name_and_menu(site, crawled)
    drop_default_images(crawled)
    announced = set_feeds_apart(crawled)
    listed = Listings(crawled).listed
    in_menu = {page.url for each in site.menu() if (page := crawled.find_page(each.url))}
    _doubt_posts(crawled, listed, announced, in_menu)
    add_keywords(crawled)
    nest_categories([each.address.entry for each in crawled.pages if has_gaps(each)])
    merge_parts(crawled)
    merge_sizes(crawled)
    fold_attachment_pages(crawled)
    describe_pictures(crawled)


def _read_name_and_menu(site: Site, crawled: CrawledSite) -> None:
    """Read them from the home page and a spread of the others, unless the site's reader knows them."""
    known = site.reading.get("reader", {})
    others = [each for each in crawled.pages if each is not crawled.home and each.has_content and has_gaps(each)]
    others = others or [
        each for each in crawled.pages if each is not crawled.home and each.address.entry.type != EntryType.LISTING
    ]
    sample = [*filter(None, [crawled.home]), *others[:: len(others) // _PAGES_SAMPLED + 1]]
    loaded = {found.url: source_page(found, stored) for found, stored in crawled.load(sample) if stored.is_page}
    pages = [loaded[each.url] for each in sample if each.url in loaded]
    site.name, site.menus = known.get("name") or find_name(pages), dict(known.get("menus") or {})
    if "main" not in site.menus and (menu := find_menu(pages)):
        site.menus["main"] = [asdict(each) for each in menu]


def _doubt_posts(
    crawled: CrawledSite, listed: Collection[str], announced: Collection[str], in_menu: Collection[str]
) -> None:
    """Take back the guess that a dated page is a post, where the rest of the site speaks against it.

    The home page is none, nor is an unlisted page in the menu. With no listing and no feed, a date alone makes none.
    """
    posts = [each for each in crawled.pages if is_post(each) and is_open(each)]
    listed_entries = {id(crawled.by_url[url].address.entry) for url in listed}
    for page in posts:
        entry = page.address.entry
        is_known = id(entry) in listed_entries or entry.terms or is_dated(page.url)
        is_doubted = page.url in in_menu or not (listed or announced or is_in_news(page.url) or entry.comments)
        if page is crawled.home or (is_doubted and not is_known):
            entry.type = EntryType.PAGE
