"""Joining the several pages of one article, or of its comments."""

from collections import defaultdict
from collections.abc import Mapping
from hashlib import blake2b

from pipelines.html.page import words
from pipelines.html.trees import readable_text
from pipelines.sdk import Item, Project
from pipelines.websites.entries.crawled_site import CrawledSite
from pipelines.websites.entries.url_shapes import first_pages, page_number, pages_an_inner_list
from pipelines.websites.models import EntryType, MappedUrl, Reason
from pipelines.websites.planning.inventory import SourceUrl

PARTS = "parts"  # The measure that lists, in order, the further pages that an article takes in.


def merge_parts(site: CrawledSite) -> None:
    """Merge each further page into its article, which gains its comments, links and anchors."""
    parts = defaultdict[str, list[SourceUrl]](list)
    for page in site.pages:
        if (first := _first_page(site, page)) and first is not page:
            one, other = first.address.entry, page.address.entry
            if EntryType.LISTING not in (one.type, other.type) and one.private == other.private:
                parts[first.url].append(page)
    for url, further in parts.items():
        first = site.by_url[url]
        further.sort(key=lambda each: page_number(each.url))
        pages, address = [first, *further], first.address
        for page in further:
            page.merge_into(url, Reason.PART)
        address.measures[PARTS] = [
            each.url for each in further if each.wording != first.wording and not pages_an_inner_list(each.url)
        ]
        address.measures["words"] += sum(site.by_url[url].address.measures["words"] for url in address.measures[PARTS])
        address.anchors = "\n".join(dict.fromkeys(name for each in pages for name in each.address.anchors.splitlines()))
        address.digest = blake2b("".join(each.address.digest for each in pages).encode(), digest_size=16).hexdigest()
        first.links = tuple(dict.fromkeys(link for each in pages for link in each.links))
        first.has_content = any(each.has_content for each in pages)
        if any(each.address.entry.comments for each in further):
            comments = (comment for each in pages for comment in each.address.entry.comments)
            once = {(each.id or each.content, each.author, each.date): each for each in comments}
            address.entry.comments = sorted(once.values(), key=lambda each: each.date)


def _first_page(site: CrawledSite, page: SourceUrl) -> SourceUrl | None:
    """Return the page that this one continues. It has that page's URL and title with a number, and a pager."""
    if page.address.entry.part_of:
        return site.find_page(page.address.entry.part_of)
    if not (page.clues.get("pages") or page.address.entry.comments or page.clues.get("kind") in ("post", "page")):
        return None
    if (first := next(filter(None, map(site.find_page, first_pages(page.url))), None)) is None:
        return None
    title, own = words(first.address.title), words(page.address.title)
    is_linked = page.clues.get("pages") or page.url in first.clues.get("pages", ())
    is_linked = is_linked or pages_an_inner_list(page.url) or page.wording == first.wording
    return first if is_linked and own[: len(title)] == title and len(own) <= len(title) + 4 else None


def append_parts(item: Item, address: MappedUrl, by_source: Mapping[str, MappedUrl], project: Project) -> None:
    """Add to an article the content of the further pages that are merged into it, unless it has that already."""
    urls = [url for url in address.measures.get(PARTS, ()) if by_source[url].reason_code == Reason.PART]
    if not urls or (body := item.tree.find("body")) is None:
        return
    parts = {each.uri: each for each in project.load(urls)}
    for part in (each for url in urls if url in parts for each in parts[url].tree.iterfind("body")):
        known, pictures = readable_text(body), set(body.xpath(".//@src"))
        if readable_text(part) in known and pictures.issuperset(part.xpath(".//@src")):
            continue
        # Each page may open with the same introduction.
        while len(part) and (text := readable_text(part[0])) and text in known and not (part[0].tail or "").strip():
            part.remove(part[0])
        part.tag = "div"
        body.append(part)
