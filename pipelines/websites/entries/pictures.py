"""The pictures in a page's content: noted when the page is surveyed, and given one size when it is written."""

from collections.abc import Mapping
from typing import Any

from turbohtml import Axis, Element

from pipelines.html.links import parse_srcset
from pipelines.html.page import line_of, squeeze
from pipelines.websites.entries.url_shapes import size_in
from pipelines.websites.models import MappedUrl


def widths_in(srcset: str) -> dict[str, float]:
    """Return the width or the density that each address has."""
    numbers = ((url, size[:-1]) for url, size in parse_srcset(srcset))
    return {url: float(number) if number.replace(".", "", 1).isdecimal() else 1 for url, number in numbers}


def pictures_in(body: Element) -> list[dict[str, Any]]:
    """Return the `url`, `alt`, `caption` and `sizes` of each picture that has more than an address."""
    found = dict[str, dict[str, Any]]()
    for image in body.iter_elements(("img", "source")):
        url, sizes = image.attr("src") or "", widths_in(image.attr("srcset") or "")
        figure = image.closest("figure")
        caption = figure and len(figure.select("img")) <= 1 and figure.find("figcaption", axis=Axis.CHILDREN)
        said = {"alt": squeeze(image.attr("alt") or ""), "caption": line_of(caption) if caption else ""}
        if (sizes or any(said.values())) and not url.startswith("data:"):
            found.setdefault(url or min(sizes, default=""), {"url": url, **said, "sizes": sizes and {url: 0} | sizes})
    return list(found.values())


def show_one_size(root: Element, by_source: Mapping[str, MappedUrl]) -> None:
    """Drop the choice among sizes that are now one file. A thumbnail keeps its width, though its file is larger."""
    for image in root.iter_elements(("img", "source")):
        source = by_source.get(image.attr("src") or "")
        if urls := [url for url, _ in parse_srcset(image.attr("srcset") or "")]:
            files = {each.target_url for each in (source, *map(by_source.get, urls)) if each and each.target_url}
            if len(files) == 1 and (source is None or source.target_url):
                image.attrs.pop("sizes", None)
                if source:
                    del image.attrs["srcset"]
                else:
                    image.attrs["srcset"] = next(url for url in urls if url in by_source and by_source[url].target_url)
        if source and source.target_url and not source.is_written and (width := size_in(source.source_url)[0]):
            # The small size may have been cropped, so its height would distort the whole picture.
            image.attrs.setdefault("width", str(width))
            image.attrs.pop("height", None)
