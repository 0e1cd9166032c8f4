"""All that a page or a stylesheet leads to: its links, and the addresses that only a script would make links of.

Extraction uses the same definitions to turn the latter into plain links and pictures.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from turbohtml import Document, Element, parse

from pipelines.html.links import addresses_in, is_address, parse_css, walk
from pipelines.http.urls import resolve

LAZY_ATTRIBUTES = (
    "data-src", "data-original", "data-lazy", "data-lazy-src", "data-echo", "data-bg", "data-background",
    "data-background-image", "data-poster",
)  # fmt: skip
# Page builders name a frame's picture or recording so. On a picture itself, these may be other sizes of it.
FRAME_ATTRIBUTES = ("data-image", "data-thumbnail", "data-video-src", "data-video-url")
LAZY_SRCSETS = ("data-srcset", "data-lazy-srcset", "data-bgset")
PLAYER_ATTRIBUTES = ("data-embed-url", "data-url", "data-settings")  # Often no address, or a page's own.
HANDLERS = ("onclick", "onmouseover", "onmouseout", "onchange")
OLD_ATTRIBUTES = (*HANDLERS, "lowsrc", "dynsrc")
UNUSUAL_ATTRIBUTES = {*LAZY_ATTRIBUTES, *FRAME_ATTRIBUTES, *PLAYER_ATTRIBUTES, *LAZY_SRCSETS, *OLD_ATTRIBUTES}
UNUSUAL_ELEMENTS = ("applet", "iframe", "meta", "object", "option", "style")
MAY_BE_OLD, MAY_BE_UNUSUAL = (", ".join(map("[{}]".format, names)) for names in (OLD_ATTRIBUTES, UNUSUAL_ATTRIBUTES))
DATA_PREFIX = re.compile(rb"(?i)-(?<=\bdata-)")  # A pattern that starts with a letter in either case is far slower.

EMBEDDING_RELATIONS = re.compile(r"stylesheet|icon|image|preload|manifest")
UNFOLLOWED_RELATIONS = re.compile(r"dns-prefetch|preconnect|pingback|edituri|wlwmanifest|webmention|api\.w\.org")
SHARED_IMAGES = frozenset({"og:image", "og:image:url", "og:image:secure_url", "twitter:image"})

REFRESH = re.compile(r"(?is)\s*(\d{1,9})[\d.]*[\s;,]+(?:url\s*=)?(.*)")
RECORDING = re.compile(r"[^\s{]+\.(?:mp4|webm|mov|m4v|(mp3|m4a|ogg|wav))(?:\?\S*)?", re.IGNORECASE)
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
        """Return what the addresses are relative to, in the page at `url`."""
        return (self.base and resolve(url, self.base, encoding)) or url

    def add_refresh(self, instruction: str) -> None:
        """Read a Refresh header, or the content of the meta element that stands for it."""
        if (parts := REFRESH.match(instruction)) and (address := parts[2].strip().strip("'\"")):
            self.refresh, self.refresh_seconds = address, float(parts[1])
            self.linked.add(address.partition("#")[0])


def in_stylesheet(css: str) -> References:
    return References(embedded={address.partition("#")[0] for address in parse_css(css)})


def in_page(page: Document, markup: bytes = b"") -> References:
    """Return a page's references. With the `markup` that it was parsed from, that is quicker."""
    found = References()
    linked = found.linked
    for element, name, value in walk(page):
        if name == "href" and element.tag == "a":
            linked.add(value.partition("#")[0])
        elif (kept := _kept_in(found, element, name)) is not None:
            for address in addresses_in(name, value):
                kept.add(address.partition("#")[0])
    for element in page.iter_elements(UNUSUAL_ELEMENTS):
        _read_element(element, found)
    # Each attribute costs a search of the tree. UTF-16 spells their names otherwise.
    may_have_data = not markup or DATA_PREFIX.search(markup) or b"\0" in markup
    for element in page.select(MAY_BE_UNUSUAL if may_have_data else MAY_BE_OLD):
        _read_attributes(element, found)
    for script in [address for address in linked if address[10:11] == ":" and address[:10].lower() == "javascript"]:
        linked.remove(script)
        linked.update(_quoted_addresses(script))
    return found


def in_scripts(page: Document) -> set[str]:
    """Return where the page's own scripts send the browser."""
    return {address for script in page.iter_elements("script") for _, address in NAVIGATION.findall(script.text)}


def jump_address(option: Element) -> str:
    """Return the address that a choice in a menu jumps to, if it does."""
    value = option.attr("value") or ""
    is_path = value.startswith(("/", "http://", "https://")) and option.closest("select[onchange]")
    return value if is_path or WHOLE_ADDRESS.fullmatch(value) else ""


def _kept_in(found: References, element: Element, name: str) -> set[str] | None:
    """Return the set that an attribute's addresses belong in, or None if they are not followed."""
    if name == "cite":  # No browser follows it.
        return None
    if name not in ("href", "xlink:href"):
        return found.linked if name == "longdesc" else found.embedded
    if element.tag == "base":
        found.base = found.base or element.attr("href")
        return None
    if element.tag != "link":
        return found.linked if element.tag in ("a", "area") else found.embedded
    if UNFOLLOWED_RELATIONS.search(relation := (element.attr("rel") or "").lower()):
        return None
    return found.embedded if EMBEDDING_RELATIONS.search(relation) else found.linked


def _read_element(element: Element, found: References) -> None:
    match element.tag:
        case "meta" if (element.attr("property") or element.attr("name")) in SHARED_IMAGES:
            found.embedded.add(element.attr("content") or "")
        case "meta" if (element.attr("http-equiv") or "").lower() == "refresh" and not element.closest("template"):
            found.add_refresh(element.attr("content") or "")
        case "applet":
            folder = (element.attr("codebase") or ".").rstrip("/")
            files = (element.attr("archive") or element.attr("code") or "").split(",")
            found.embedded.update(f"{folder}/{name.strip()}" for name in files if name.strip())
        case "object":
            found.embedded.update((element.attr("archive") or "").split())
        case "iframe" if markup := element.attr("srcdoc"):
            inner = in_page(parse(markup))
            found.linked |= inner.linked
            found.embedded |= inner.embedded
        case "option" if address := jump_address(element):
            found.linked.add(address)
        case "style":
            found.embedded |= in_stylesheet(element.text).embedded


def _read_attributes(element: Element, found: References) -> None:
    for name in UNUSUAL_ATTRIBUTES.intersection(element.attrs):
        value = (element.attr(name) or "").strip()
        if name in HANDLERS:
            found.linked.update(_quoted_addresses(value))
        elif name in LAZY_SRCSETS:
            found.embedded.update(addresses_in("srcset", value))
        elif name in FRAME_ATTRIBUTES and element.tag == "img":
            continue
        elif value.startswith("url("):
            found.embedded |= in_stylesheet(value).embedded
        elif RECORDING.fullmatch(value) if name in PLAYER_ATTRIBUTES else is_address(value):
            found.embedded.add(value)


def _quoted_addresses(script: str) -> list[str]:
    """Return the addresses that a script spells out. One that asks "are you sure?" first is a command, and has none."""
    found = (*QUOTED_ADDRESS.findall(script), *NAVIGATION.findall(script))
    return [] if "confirm(" in script else [address for _, address in found]
