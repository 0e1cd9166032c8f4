"""The picture that a theme shows with an entry, apart from its text."""

import re
from itertools import takewhile

from turbohtml import Element

from pipelines.html.page import line_of, squeeze, wrappers_of
from pipelines.html.references import LAZY_ATTRIBUTES
from pipelines.http.urls import resolve
from pipelines.websites.entries.pictures import widths_in
from pipelines.websites.entries.regions import Page, is_whole_entry, name_of
from pipelines.websites.entries.url_shapes import original_of
from pipelines.websites.models import Media

_STATED = "img.wp-post-image, img.u-featured"
_NAMED = re.compile(
    r"featured?[-_]*(?:image|img|media|photo)|(?:post|entry|article)[-_]+(?:thumbnail|image|cover|hero)"
    r"|(?:cover|lead|hero|intro|full)[-_]image|field-(?:name-field-)?image|item-image"
)


def take_featured_image(page: Page, shared: str, *, is_post: bool) -> Media | None:
    """Return the picture that is marked as featured. `shared` is the one that the head offers for sharing.

    A post's picture for sharing serves too, unless it is one of the pictures in its text.
    """
    for image in page.own("img" if is_post else _STATED, most=12):
        if not (media := media_of(page, image)) or "avatar" in name_of(image):
            continue
        wrappers = [image, *(each for each in wrappers_of(image)[:3] if not is_whole_entry(each))]
        is_named = image.matches(f"{_STATED}, [itemprop~=image]") or _NAMED.search(" ".join(map(name_of, wrappers)))
        if is_named and not image.closest("[itemprop~=author], [itemprop~=publisher]"):
            page.taken[list(takewhile(_is_only_a_picture, wrappers))[-1]] = "image"
            return media
    if not (is_post and shared):
        return None
    shown = (media_of(page, image) for image in page.body.select("img"))
    return None if any(each and original_of(each.url) == original_of(shared) for each in shown) else Media(shared)


def featured_sizes(page: Page) -> dict[str, float]:
    """Return the width of each size in which the page offers the featured image that has been taken."""
    taken = (each for each, name in page.taken.items() if name == "image")
    image = next((each.select_one("img") or each for each in taken), None)
    return _sizes(page, image) if image else {}


def _sizes(page: Page, image: Element) -> dict[str, float]:
    shown = next(filter(None, (page.target(image, name) for name in (*LAZY_ATTRIBUTES[:4], "src"))), "")
    offered = widths_in(image.attr("data-srcset") or image.attr("srcset") or "")
    sizes = {shown: 0.0} | {resolve(page.base, url) or "": width for url, width in offered.items()}
    return {url: width for url, width in sizes.items() if url}


def _is_only_a_picture(element: Element) -> bool:
    caption = element.select_one("figcaption")
    is_alone = len(element.select("img:not(noscript *), iframe, video, audio")) <= 1
    return is_alone and line_of(element) == (line_of(caption) if caption else "")


def media_of(page: Page, image: Element) -> Media | None:
    """Return the picture that an `img` shows, in its largest size and with the caption of its figure."""
    if not (sizes := _sizes(page, image)):
        return None
    figure = image.closest("figure")
    caption = figure and figure.select_one("figcaption")
    return Media(
        max(sizes, key=sizes.__getitem__), squeeze(image.attr("alt") or ""), line_of(caption) if caption else ""
    )
