"""Every place in a page or a stylesheet where a browser finds an address."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from turbohtml import Document, Element, Text, parse

from pipelines.html.links import parse_srcset
from pipelines.http.urls import resolve

LAZY_ATTRIBUTES = (
    "data-src", "data-original", "data-lazy", "data-lazy-src", "data-echo", "data-bg", "data-background",
    "data-background-image", "data-poster", "lowsrc", "dynsrc",
)  # fmt: skip
# Page builders name a frame's picture or recording so. On a picture itself, these may be other sizes of it.
FRAME_ATTRIBUTES = ("data-image", "data-thumbnail", "data-video-src", "data-video-url")
LAZY_SRCSETS = ("data-srcset", "data-lazy-srcset", "data-bgset")
HANDLERS = ("onclick", "onmouseover", "onmouseout", "onchange")
UNUSUAL_ATTRIBUTES = frozenset((*LAZY_ATTRIBUTES, *FRAME_ATTRIBUTES, *LAZY_SRCSETS, *HANDLERS))
UNUSUAL_ELEMENTS = ("meta", "param", "applet", "iframe", "option", "style")
MAY_BE_UNUSUAL = ", ".join(f"[{name}]" for name in sorted(UNUSUAL_ATTRIBUTES))

PAGE_ATTRIBUTES = frozenset({"cite", "longdesc"})
UNFOLLOWED_ATTRIBUTES = frozenset({"action", "formaction", "ping"})
EMBEDDING_RELATIONS = re.compile(r"stylesheet|icon|image|preload|manifest")
UNFOLLOWED_RELATIONS = re.compile(r"dns-prefetch|preconnect|pingback|edituri|wlwmanifest|webmention|api\.w\.org")
SHARED_IMAGES = frozenset({"og:image", "og:image:url", "og:image:secure_url", "twitter:image"})
MEDIA_PARAMETERS = frozenset({"movie", "src", "filename", "url"})

REFRESH = re.compile(r"(?is)\s*(\d{1,9})[\d.]*[\s;,]+(?:url\s*=)?(.*)")
IMAGE_SET = re.compile(r"image-set\(((?:[^()]|\([^()]*\))*)\)", re.IGNORECASE)
IMAGE_SET_OPTION = re.compile(r"""(?:^|,)\s*(?:"([^"]*)"|'([^']*)')""")
ADDRESS = r"""(?:[^\s'"?#]*\.(?:[sx]?html?|php\d?|aspx?|jsp|cfm|cgi|pdf|docx?|jpe?g|gif|png|webp))(?:[?#][^\s'"]*)?"""
WHOLE_ADDRESS = re.compile(ADDRESS, re.IGNORECASE)
# A string that is joined to another is only part of an address.
QUOTED_ADDRESS = re.compile(rf"""(?:^|[(,=])\s*(['"])({ADDRESS})\1(?!\s*\+)""", re.IGNORECASE)
NAVIGATION = re.compile(r"""\blocation(?:(?:\.href)?\s*=|\.(?:replace|assign)\()\s*(['"])([^'"\s\\]+)\1(?!\s*\+)""")


@dataclass(slots=True)
class References:
    """Addresses as they are written, less their fragments: those that are linked to, and those that are embedded."""

    linked: set[str] = field(default_factory=set)
    embedded: set[str] = field(default_factory=set)
    base: str | None = None
    refresh: str | None = None
    refresh_seconds: float = 0

    def base_url(self, url: str, encoding: str | None) -> str:
        """What the addresses are relative to, in the page at `url`."""
        return (self.base and resolve(url, self.base, encoding)) or url

    def add_refresh(self, instruction: str) -> None:
        """Read a Refresh header, or the content of the meta element that stands for it."""
        if (parts := REFRESH.match(instruction)) and (address := parts[2].strip().strip("'\"")):
            self.refresh, self.refresh_seconds = address, float(parts[1])
            self.linked.add(address.partition("#")[0])


def in_stylesheet(css: str) -> References:
    found = {link.url.partition("#")[0] for link in Element("style", children=[Text(css)]).links()}
    return References(embedded=found | set(_image_sets(css)))


def in_page(page: Document) -> References:
    found = References()
    linked, embedded = found.linked, found.embedded
    for element, attribute, address in page.links():
        tag = element.tag
        if attribute == "href" and tag == "a":
            linked.add(address.partition("#")[0])
        elif tag == "base":
            found.base = address if found.base is None else found.base
        elif tag == "meta":
            found.add_refresh(element.attr("content") or "")
        elif tag == "link" and attribute == "href":
            relation = (element.attr("rel") or "").lower()
            if not UNFOLLOWED_RELATIONS.search(relation):
                (embedded if EMBEDDING_RELATIONS.search(relation) else linked).add(address.partition("#")[0])
        elif attribute in PAGE_ATTRIBUTES or (tag in ("a", "area") and attribute in ("href", "xlink:href")):
            linked.add(address.partition("#")[0])
        elif attribute not in UNFOLLOWED_ATTRIBUTES and tag != "applet":
            embedded.add(address.partition("#")[0])
    for element in page.iter_elements(UNUSUAL_ELEMENTS):
        _read_element(element, found)
    for element in page.select(MAY_BE_UNUSUAL):
        _read_attributes(element, found)
    for script in [address for address in linked if address[10:11] == ":" and address[:10].lower() == "javascript"]:
        linked.remove(script)
        linked.update(_quoted_addresses(script))
    return found


def in_scripts(page: Document) -> set[str]:
    """Where the page's own scripts send the browser."""
    return {address for script in page.iter_elements("script") for _, address in NAVIGATION.findall(script.text)}


def _read_element(element: Element, found: References) -> None:
    match element.tag:
        case "meta" if (element.attr("property") or element.attr("name")) in SHARED_IMAGES:
            found.embedded.add(element.attr("content") or "")
        case "param" if (element.attr("name") or "").lower() in MEDIA_PARAMETERS:
            found.embedded.add(element.attr("value") or "")
        case "applet":
            folder = (element.attr("codebase") or ".").rstrip("/")
            files = (element.attr("archive") or element.attr("code") or "").split(",")
            found.embedded.update(f"{folder}/{name.strip()}" for name in files if name.strip())
        case "iframe" if markup := element.attr("srcdoc"):
            inner = in_page(parse(markup))
            found.linked |= inner.linked
            found.embedded |= inner.embedded
        case "option" if WHOLE_ADDRESS.fullmatch(value := element.attr("value") or ""):  # A jump menu.
            found.linked.add(value)
        case "style":
            found.embedded.update(_image_sets(element.text))


def _read_attributes(element: Element, found: References) -> None:
    for name in UNUSUAL_ATTRIBUTES.intersection(element.attrs):
        value = (element.attr(name) or "").strip()
        if name in HANDLERS:
            found.linked.update(_quoted_addresses(value))
        elif name in LAZY_SRCSETS:
            found.embedded.update(url for url, _ in parse_srcset(value))
        elif name in FRAME_ATTRIBUTES and element.tag == "img":
            continue
        elif value.startswith("url("):
            found.embedded |= in_stylesheet(value).embedded
        elif ("/" in value or "." in value) and "{" not in value:  # These attributes also hold flags and templates.
            found.embedded.add(value)


def _quoted_addresses(script: str) -> Iterator[str]:
    return (address for _, address in QUOTED_ADDRESS.findall(script))


def _image_sets(css: str) -> Iterator[str]:
    for options in IMAGE_SET.findall(css):
        yield from (double or single for double, single in IMAGE_SET_OPTION.findall(options))
