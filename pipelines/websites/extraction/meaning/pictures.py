"""Pictures and players that only a style or a script would show."""

import re
from collections.abc import Iterator

from turbohtml import Axis, Element

from pipelines.html.links import is_address, parse_srcset
from pipelines.html.references import (
    FRAME_ATTRIBUTES,
    LAZY_ATTRIBUTES,
    LAZY_SRCSETS,
    PLAYER_ATTRIBUTES,
    RECORDING,
)

_LAZY_SOURCES = [name for name in LAZY_ATTRIBUTES if name != "data-poster"]
_PLAYER_SOURCES = ("data-src", *FRAME_ATTRIBUTES, *PLAYER_ATTRIBUTES)
_VIDEO_IDS = ("videoid", "data-videoid", "data-video-id", "data-youtube-id", "data-vimeo-id", "data-id")
_PLAYERS = {"youtube": "https://www.youtube.com/embed/{}", "vimeo": "https://player.vimeo.com/video/{}"}
_MEDIA = ("img", "source", "iframe", "video", "audio", "embed")
_FRAMES = ("a", "div", "figure", "header", "section", "span")
_DESCRIBED = ", ".join(f"[{name}]" for name in {*_LAZY_SOURCES, *LAZY_SRCSETS, *_PLAYER_SOURCES, *_VIDEO_IDS})
_BACKGROUND = re.compile(r"""background(?:-image)?\s*:[^;]*?url\(\s*['"]?([^'")]+)""", re.IGNORECASE)
_TILED = re.compile(r"[\s:]repeat\b", re.IGNORECASE)
_PICTURE = re.compile(r"[^\s{]+\.(?:jpe?g|png|gif|webp|avif|svg)(?:\?\S*)?", re.IGNORECASE)
_EMBEDDED = re.compile(r"(?:https?:)?//(?:player\.\S+|\S+/(?:embed|player)\b\S*)")
_WATCHED = re.compile(r"(?:(youtu)(?:be\.com\\?/watch\?v=|\.be\\?/)|vimeo\.com\\?/(?=\d))([\w-]+)")


def source_of(element: Element) -> str:
    """Return the address of what a picture or an embed shows, once the page's scripts have run."""
    if address := next(filter(None, map(element.attr, _LAZY_SOURCES)), "") or element.attr("src"):
        return address if is_address(address) else element.attr("src") or ""
    if candidates := parse_srcset(next(filter(None, map(element.attr, (*LAZY_SRCSETS, "srcset"))), "")):
        return candidates[0][0]
    inner = element.select_one("source")
    return element.attr("data") or (source_of(inner) if inner else "")


def is_tracker(element: Element) -> bool:
    """Return whether a picture or a frame is too small to be seen: a counter or a spacer."""
    return element.attr("width") in ("0", "1") or element.attr("height") in ("0", "1")


def read_pictures(body: Element) -> Iterator[Element]:
    """Make each picture and player a plain element. Yield the stand-ins, which would show a picture twice."""
    for element in body.select("amp-img, amp-anim, amp-video, amp-audio, amp-iframe"):
        element.remove("noscript")
        element.tag = element.tag.removeprefix("amp-").replace("anim", "img")
    for fallback in body.select("noscript:has(img, iframe):not(:has(p))"):
        yield from _prefer_fallback(fallback)
    for element in body.select(_DESCRIBED):
        if element.tag in _MEDIA:
            _load(element)
        elif element.tag != "script" and not element.select_one("iframe, video, audio"):
            _show_described(element)
    for element in body.select("[style*='url(' i]"):
        style = element.attr("style") or ""
        if element.tag in _FRAMES and (found := _BACKGROUND.search(style)) and not _TILED.search(style):
            _show(element, found[1].strip())
    for smiley in body.select("img:is(.smiley, .wp-smiley, .emoji, .emoticon):not([width], [height])"):
        smiley.attrs["width"] = "18"  # Only the old stylesheet kept it small, and an SVG would fill the page.


def _load(element: Element) -> None:
    if (address := source_of(element)) and any(map(element.attr, _LAZY_SOURCES)):
        element.attrs["src"] = address
    if srcset := next(filter(None, map(element.attr, LAZY_SRCSETS)), None):
        element.attrs["srcset"] = srcset
    elif (element.attr("srcset") or "").startswith("data:"):
        del element.attrs["srcset"]


def _prefer_fallback(fallback: Element) -> Iterator[Element]:
    """Replace a lazy picture by the real one that is beside it for browsers with no scripts."""
    real, parent = fallback.select_one("img, iframe"), fallback.parent
    if real is None or is_tracker(real) or not isinstance(parent, Element) or parent.tag == "body":
        return
    earlier = fallback.find_all(axis=Axis.PREVIOUS_SIBLINGS, limit=2)
    for sibling in [*reversed(earlier), *fallback.find_all(axis=Axis.NEXT_SIBLINGS, limit=1)]:
        for other in [] if sibling.tag == "noscript" else [sibling, *sibling.select(real.tag)[:2]]:
            is_previous = other in earlier[:1] and not _name(other).endswith((".jpg", ".jpeg"))
            if other.tag == real.tag and (is_previous or _name(other) in ("", _name(real))):
                yield other
    if "none" not in (real.attr("style") or ""):
        fallback.unwrap()


def _name(picture: Element) -> str:
    address = source_of(picture)
    return "" if address.startswith("data:") else address.partition("?")[0].rpartition("/")[2]


def _show_described(element: Element) -> None:
    """Give a frame the picture or the player that its attributes name."""
    if player := _player(element):
        element.append(player)
        return
    named = (element.attr(name) or "" for name in (*_LAZY_SOURCES, *FRAME_ATTRIBUTES))
    address = next(filter(_PICTURE.fullmatch, (each.removeprefix("url(").strip("'\")") for each in named)), "")
    if address and element.tag in _FRAMES and not element.select_one("img"):
        _show(element, address)


def _player(element: Element) -> Element | None:
    for value in filter(None, map(element.attr, _PLAYER_SOURCES)):
        if recording := RECORDING.fullmatch(value):
            return Element("audio" if recording[1] else "video", {"src": value, "controls": ""})
        if _EMBEDDED.fullmatch(value):
            return Element("iframe", {"src": value})
        if watched := _WATCHED.search(value):
            return Element("iframe", {"src": _PLAYERS["youtube" if watched[1] else "vimeo"].format(watched[2])})
    names = f"{element.tag} {element.attr('class')} {' '.join(element.attrs)}".lower()
    video = next(filter(None, map(element.attr, _VIDEO_IDS)), "")
    for host, address in _PLAYERS.items():
        if host in names and re.fullmatch(r"[\w-]{11}" if host == "youtube" else r"\d{6,}", video):
            return Element("iframe", {"src": address.format(video)})
    return None


def _show(frame: Element, address: str) -> None:
    if not address.startswith("data:") and all(source_of(each) != address for each in frame.select("img")):
        frame.insert(0, Element("img", {"src": address, "alt": frame.attr("aria-label") or frame.attr("title") or ""}))
        frame.attrs.pop("role", None)
