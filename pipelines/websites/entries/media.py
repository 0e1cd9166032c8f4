"""One file for each picture, however many sizes the old site made of it, with its alt text and caption."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from pipelines.html.page import body_of, line_of
from pipelines.websites.entries.crawled_site import CrawledSite, has_gaps, source_page
from pipelines.websites.entries.regions import ARTICLE_BODY, count_words
from pipelines.websites.entries.url_shapes import original_of, size_in
from pipelines.websites.models import EntryType, MappedUrl, Media, Reason
from pipelines.websites.planning.inventory import SourceUrl
from projects.models import Version

_MIN_RESIZED = 3  # With fewer pictures so named, `banner-728x90.png` may be another picture than `banner.png`.
_MAX_ATTACHMENT_WORDS = 100


def merge_sizes(site: CrawledSite) -> None:
    """Merge each picture into its largest size. Sizes are those of one `srcset`, and those named after an original."""
    stored = (each for each in site.files if each.media_type.startswith("image/") and not each.address.entry.private)
    unfetched = (each for each in site.by_url.values() if each.address.reason_code == Reason.SMALLER_SIZE)
    pictures = {each.url: each for each in (*stored, *unfetched)}
    offers = [each["sizes"] for page in site.pages for each in page.pictures]
    offers += [page.clues["image_sizes"] for page in site.pages if "image_sizes" in page.clues]
    widths = {url: width for each in offers for url, width in each.items() if width}
    sets = (sizes for each in offers if len(sizes := {url for url in each if url in pictures}) > 1)
    groups: dict[str, set[str]] = {}
    for sizes in (*sets, *_sizes_by_name(pictures)):
        joined = set[str]().union(*(groups.get(url, {url}) for url in sizes))
        groups |= dict.fromkeys(joined, joined)
    if not groups:
        return
    versions = Version.objects.current(site.project.id).filter(media_type__startswith="image/")
    lengths = dict(versions.values_list("document__uri", "size"))
    for sizes in {id(each): each for each in groups.values()}.values():
        if fetched := {url for url in sizes if pictures[url].address.is_written}:
            largest = _largest(fetched, widths, lengths)
            for url in sizes - {largest}:
                pictures[url].merge_into(largest, Reason.OTHER_SIZE)


def _sizes_by_name(pictures: Mapping[str, SourceUrl]) -> list[set[str]]:
    """Return the sets of pictures whose addresses name sizes of one original."""
    by_original = defaultdict[str, set[str]](set)
    for url in pictures:
        by_original[original_of(url)].add(url)
    named = [urls for urls in by_original.values() if len(urls) > 1 and any(size_in(url) == (0, 0) for url in urls)]
    return [urls for urls in named if len(named) >= _MIN_RESIZED or "/uploads/" in min(urls) or "?" in max(urls)]


def _largest(sizes: set[str], widths: Mapping[str, float], lengths: Mapping[str, int]) -> str:
    """Return the original, unless it is far smaller than a copy. Otherwise the stated width decides, then the bytes."""
    longest = max(lengths.get(url, 0) for url in sizes)

    def rank(url: str) -> tuple[object, ...]:
        is_original = original_of(url) == url and 8 * lengths.get(url, 0) >= longest
        return is_original, widths.get(url) or size_in(url)[0], lengths.get(url, 0), url

    return max(sizes, key=rank)


def describe_pictures(site: CrawledSite) -> None:
    """Give each picture the first alt text and caption that it is shown with, and each entry its picture's file."""
    pages = [each for each in site.pages if each.address.entry.type != EntryType.LISTING]
    shown = [Media(each["url"], each["alt"], each["caption"]) for page in pages for each in page.pictures]
    for entry in (each.address.entry for each in pages):
        if entry.image and (file := site.find(entry.image.url)):
            entry.image = replace(entry.image, url=file.url)
            shown.append(entry.image)
    for media in shown:
        if (media.alt or media.caption) and (file := site.find(media.url)) and not file.address.is_page:
            known = file.address.entry.image or Media(file.url)
            file.address.entry.image = Media(known.url, known.alt or media.alt, known.caption or media.caption)


def drop_default_images(site: CrawledSite) -> None:
    """Take from posts a picture for sharing that several name and none shows, since it is the site's."""
    offered = defaultdict[str, list[SourceUrl]](list)
    for page in site.pages:
        if page.address.entry.image and page.clues.get("unshown_image") and has_gaps(page):
            offered[page.address.entry.image.url].append(page)
    for url, pages in offered.items():
        for page in pages if len({each.wording for each in pages}) > 1 or not site.find(url) else ():
            page.address.entry.image, page.links = None, tuple(link for link in page.links if link != url)


def fold_attachment_pages(site: CrawledSite) -> None:
    """Let a page that only shows one file stand for that file. Its few words become the file's caption."""
    pages = [each for each in site.pages if each.clues.get("kind") == "attachment" and not each.has_type]
    for page, stored in site.load(each for each in pages if not each.address.entry.comments):
        source = source_page(page, stored)
        body = source.body.select_one(ARTICLE_BODY) or body_of(stored.html)
        files = (site.find(source.address_in(each)) for each in body.select("a, [src]"))
        file = next((each for each in files if each and each.address.kind == MappedUrl.Kind.FILE), None)
        if file and count_words(body) <= _MAX_ATTACHMENT_WORDS:
            lines = (each for each in body.select("p, figcaption") if not each.select_one("a"))
            page.address.entry.type = EntryType.MEDIA
            page.address.entry.image = Media(file.url, caption=" ".join(filter(None, map(line_of, lines))))
