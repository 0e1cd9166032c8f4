"""Making HTML of a post as WordPress stores it. Only WordPress's own shortcodes are known."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from html import escape

from pipelines.html.page import ANY_BLOCK
from pipelines.websites.models import Media

_BLOCK = f"(?:{ANY_BLOCK.replace(',', '|')}|script|style)"
_OPENING, _CLOSING = re.compile(rf"(?i)<{_BLOCK}[\s/>]"), re.compile(rf"(?i)</{_BLOCK}>")
_VERBATIM = re.compile(r"(?is)(<(?:pre|script|style|svg)\b.*?</(?:pre|script|style|svg)>)")
_SHORTCODE = re.compile(r"(?s)(?<!\[)\[(caption|wp_caption|gallery|audio|video|embed)\b([^\]]*)\](?:([^\[]*)\[/\1\])?")
_CAPTION = re.compile(r"(?s)\[((?:wp_)?caption)\b([^\]]*)\](.{0,20000}?)\[/\1\]")
_UNKNOWN = re.compile(r"\[/([a-z][\w-]+)\]|\[([a-z][\w-]+) [\w-]+=")
_ATTRIBUTE = re.compile(r"""([\w-]+)=(?:"([^"]*)"|'([^']*)'|(\S+))""")
_PICTURE = re.compile(r"(?s)\s*((?:<a [^>]+>\s*)?<img [^>]+>(?:\s*</a>)?)(.*)")
_PATTERN = re.compile(r'<!-- wp:block \{"ref":(\d{1,18})[^>]*/-->')
_LONE_URL = re.compile(r"(?m)^[ \t]*(https?://[^\s<>\"]+)[ \t]*$")
MAX_PATTERN_DEPTH = 3


class Renderer:
    """Renders posts. `patterns` has the reusable blocks.

    `pictures` is given some ids and a post's id. It returns the files with those ids or, if there are none, the post's.
    """

    def __init__(self, pictures: Callable[[list[int], int], Iterable[Media]], patterns: Mapping[int, str]) -> None:
        self._pictures, self._patterns = pictures, patterns
        self.unknown = Counter[str]()  # The shortcodes of plug-ins, which stay as text.

    def render(self, stored: str, post_id: int) -> str:
        has_blocks = "<!-- wp:" in stored
        for _ in range(MAX_PATTERN_DEPTH):
            stored = _PATTERN.sub(lambda found: self._patterns.get(int(found[1]), ""), stored)
        parts = _VERBATIM.split(stored.replace("\r\n", "\n"))
        for place, part in enumerate(parts[::2]):
            part = _CAPTION.sub(_captioned, _LONE_URL.sub(r'<a href="\1">\1</a>', part))
            part = _SHORTCODE.sub(lambda found: self._expand(found, post_id), part)
            self.unknown.update({closing or opening for closing, opening in _UNKNOWN.findall(part)})
            parts[2 * place] = part if has_blocks else in_paragraphs(part)
        return "".join(parts)

    def _expand(self, shortcode: re.Match[str], post_id: int) -> str:
        name, given, inner = shortcode[1], _attributes(shortcode[2]), shortcode[3] or ""
        if name == "gallery":
            ids = [int(id) for id in re.findall(r"\d{1,18}", given.get("ids") or given.get("include", ""))]
            return "".join(
                _figure(f'<img src="{escape(each.url)}" alt="{escape(each.alt)}">', escape(each.caption))
                for each in self._pictures(ids, post_id)
            )
        if not (url := re.search(r"https?://[^\s\"'<>]+", shortcode[2] + inner)):
            return shortcode[0]
        if name in ("audio", "video"):
            return f'<{name} controls src="{url[0]}"></{name}>'
        return f'<a href="{url[0]}">{url[0]}</a>'


def _attributes(text: str) -> dict[str, str]:
    return {name: "".join(values) for name, *values in _ATTRIBUTE.findall(text)}


def _captioned(shortcode: re.Match[str]) -> str:
    picture, caption = found.groups() if (found := _PICTURE.match(shortcode[3])) else (shortcode[3], "")
    return _figure(picture, caption.strip() or _attributes(shortcode[2]).get("caption", ""))


def _figure(picture: str, caption: str) -> str:
    return f"<figure>{picture}{caption and f'<figcaption>{caption}</figcaption>'}</figure>"


def in_paragraphs(text: str) -> str:
    """Return classic content with the paragraphs and line breaks that its blank lines and newlines stand for."""
    text = re.sub(r"<[^<>]*>", lambda tag: tag[0].replace("\n", " "), text)
    text = _CLOSING.sub(r"\g<0>\n\n", _OPENING.sub(r"\n\n\g<0>", text))
    runs = (run.strip().replace("<br />\n", "\n").replace("<br>\n", "\n") for run in re.split(r"\n\s*\n", text))
    broken = (re.sub(r"(?<!>)\n(?!</)|(?<=>)\n(?!<)", "<br>\n", run) for run in runs if run)
    return "\n".join(run if _OPENING.match(run) or _CLOSING.search(run) else f"<p>{run}</p>" for run in broken)
