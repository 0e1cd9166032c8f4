"""What the pages that may be listings list, what else they have, and what that tells of the posts."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from turbohtml import Element, Text

from pipelines.html.page import ANY_HEADING, line_of, words
from pipelines.html.references import LAZY_ATTRIBUTES
from pipelines.websites.entries.crawled_site import CrawledSite, has_gaps, is_post, make_post, source_page
from pipelines.websites.entries.regions import LinkPath, Page, line_around
from pipelines.websites.entries.teasers import Teaser, find_items, read_teaser
from pipelines.websites.entries.terms import add_term
from pipelines.websites.entries.url_shapes import first_pages, has_shape_of_listing, original_of, period_of
from pipelines.websites.planning.inventory import SourceUrl

_MIN_DATED = 3  # Teasers, for a list that has no further pages to make posts of what it lists.
_MIN_SHARING = 3  # Listings that have a line, for that to be their template's.
_POSTS_SAMPLED = 3
_ADDRESSED = "a[href], [src]"
_COUNT = re.compile(r"(?<=\D)\s*\(?\d+\)?$")  # Of the posts, after the name of a term.


@dataclass(slots=True)
class Overview:
    teasers: list[Teaser]
    own_text: list[str]  # The lines of its content that are in no teaser,
    own_links: dict[str, str]  # and the links, with their texts. Pictures and players are among these.


class Overviews(dict[str, Overview]):
    """The pages that have been read, by URL."""

    def __init__(self, site: CrawledSite) -> None:
        super().__init__()
        self._site, self._sampled = site, set[str]()
        self._template_links, self._template_text = set[LinkPath](), set[str]()
        self._sampled_urls = Counter[str]()

    def read(self, pages: Iterable[SourceUrl]) -> None:
        for found, stored in self._site.load(each for each in pages if each.url not in self):
            page = source_page(found, stored)
            items = find_items(self._site, page, self._template_links)
            if self._sample_template([target for target, _ in items]):
                items = find_items(self._site, page, self._template_links)
            content, listed = Page(stored.html, found.url), [part for _, item in items for part in item]
            teasers = [read_teaser(page, target, item) for target, item in items]
            self[found.url] = Overview(teasers, _own_text(content, listed), _own_links(content, page, listed))
        lines = {(line, (*first_pages(url), url)[0]) for url, each in self.items() for line in each.own_text}
        counts = Counter(line for line, _ in lines)
        self._template_text |= {line for line, count in counts.items() if count >= _MIN_SHARING}
        for overview in self.values():
            overview.own_text = [line for line in overview.own_text if line not in self._template_text]

    def is_in_template(self, url: str) -> bool:
        """Return whether posts link to the URL or show it too, which tells a sidebar that extraction has left."""
        return self._sampled_urls[url] > 1

    def _sample_template(self, listed: list[SourceUrl]) -> bool:
        """Note the links that the first few listed pages have, since "Latest posts" on each page makes no listing."""
        wanted = [each for each in listed if each.url not in self._sampled and not has_shape_of_listing(each.url)]
        wanted = wanted[: _POSTS_SAMPLED - len(self._sampled)]
        self._sampled.update(each.url for each in wanted)
        for found, stored in self._site.load(wanted):
            page = source_page(found, stored)
            self._template_links |= {each for each in page.link_paths() if each[0] != found.url}
            self._sampled_urls.update(set(map(page.address_in, page.body.select(_ADDRESSED))))
        return bool(wanted)

    def complete_posts(self) -> set[str]:
        """Give posts what only their teasers say, and return the URLs of those that have one.

        Pages that are listed by their titles, with dates and in the order of these, are posts.
        """
        for url, overview in self.items():
            dated = [each for each in overview.teasers if each.date]
            steps = Counter((one.date > other.date) - (one.date < other.date) for one, other in pairwise(dated))
            is_ordered = max(steps[1], steps[-1]) >= max(1, 0.7 * (steps[1] + steps[-1]))
            is_of_posts = is_ordered and len(dated) >= _MIN_DATED
            is_of_posts |= any(
                is_post(t.target) for first in first_pages(url) if first in self for t in self[first].teasers
            )
            for teaser in dated:
                if is_of_posts or is_post(teaser.target):
                    make_post(teaser.target, teaser.date)
        self._date_by_archives()
        teasers = [each for overview in self.values() for each in overview.teasers if is_post(each.target)]
        uses = Counter(url for url, _ in {(each.image.url, each.target.url) for each in teasers if each.image})
        for teaser in teasers:
            _fill(teaser, has_own_picture=bool(teaser.image and uses[teaser.image.url] == 1))
        return {each.target.url for each in teasers}

    def _date_by_archives(self) -> None:
        """Date a post that has no date by the day, or else the start of the month, on whose archive it is."""
        archives = sorted(((period_of(url), each) for url, each in self.items()), key=lambda pair: -len(pair[0]))
        for period, overview in archives:
            for post in (each.target for each in overview.teasers if len(period) > len("2021")):
                if is_post(post) and not post.address.entry.date:
                    make_post(post, f"{period}-01"[:10])


def _own_text(content: Page, teasers: list[Element]) -> list[str]:
    """Return the content's lines that are in no teaser. Headings, links and short labels do not count."""
    known, lines = "".join(words(" ".join(each.text for each in teasers))), dict[Element, None]()
    for node in content.body.descendants:
        if isinstance(node, Text) and isinstance(parent := node.parent, Element):
            said = words(node.data)
            is_own = sum(not word.isdecimal() for word in said) >= 3 and "".join(said) not in known
            if is_own and not parent.closest(f"a[href], {ANY_HEADING}"):
                lines[line_around(parent)] = None
    return list(map(line_of, lines))


def _own_links(content: Page, source: Page, teasers: list[Element]) -> dict[str, str]:
    carriers = (each for part in teasers for each in (part, *part.select("[href], [src], img")))
    attributes = ("href", "src", *LAZY_ATTRIBUTES[:4])
    shown = {original_of(url) for each in carriers for name in attributes if (url := source.target(each, name))}
    links = {}
    for each in content.body.select(_ADDRESSED):
        url = content.address_in(each)
        if url and url != source.url and original_of(url) not in shown:
            text = line_of(each)
            links[url] = _COUNT.sub("", text) if text.endswith(")") or each.select_one("sup, span, small") else text
    return links


def _fill(teaser: Teaser, *, has_own_picture: bool) -> None:
    """Complete a post from its teaser. The picture is often the text's first, so it serves only if that has none."""
    post, entry = teaser.target, teaser.target.address.entry
    if not has_gaps(post):
        return
    entry.author, entry.description = entry.author or teaser.author, entry.description or teaser.summary
    for term in teaser.terms:
        add_term(entry, term)
    if teaser.image and has_own_picture and not entry.image and not post.address.measures.get("embeds"):
        entry.image, post.links = teaser.image, (*post.links, teaser.image.url)
