"""A page of the export, read back: does it have this passage, this link, this picture?"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from html import escape
from urllib.parse import unquote

from turbohtml import parse

from pipelines.html.links import parse_srcset
from pipelines.html.long_runs import is_huge
from pipelines.html.page import body_of, words

BREAK = "\x1f"
_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum() and chr(code) != BREAK)
_SHOWN = "[src], [srcset], object[data]"
_RUN = 3  # Words.

_CODE = r"`(?P<ticks>`*+)(?P<code>[^\n]*?[^`\n])`(?P=ticks)(?!`)"
_TARGET = r"\((?:<[^>\n]*>|(?:\\.|\([^()\s]*\)|[^\s()\\])*+)(?: \"(?:\\.|[^\"\\])*+\")?\)"
_LABEL = rf"(?:\\.|`[^`\n]*`|!\[(?:\\.|[^\]\\])*+\]{_TARGET}|[^\[\]\\])*+"
_LINE_START = r"\n(?:[ >]|[-*:] |\d+\. )*+"
# Each alternative starts with a plain character, so that the search can skip to those.
_MARKDOWN = re.compile(
    rf"{_LINE_START}(?:(?P<fence>`{{3,}}|~{{3,}})[^`\n]*\n(?P<listing>.*?)^[ >]*(?P=fence)"
    r"|(?P<raw><pre\b.*?</pre>|</?(?:t[abdfhr]|d[delt]|li|ol|fig|summary|caption|col)[^\n]*))"
    rf"|\\(?P<escaped>.)|{_CODE}|\[(?P<bang>(?<=!\[)(?<!\\!\[))?(?P<label>{_LABEL})\](?P<target>{_TARGET})"
    r"|<(?P<address>[a-z]+:[^\s<>]+)>|<(?P<tag>/?[a-z][^<>]*>)|\{#[^}\n]*\}|\{\{% gap %\}\}",
    re.MULTILINE | re.DOTALL,
)


def letters(text: str) -> bytes:
    """Return the text without the spaces and punctuation that an export may respell."""
    if not text.isascii():
        text = text.replace("\xa0", "").replace("¶", "")
    return text.encode(errors="replace").translate(None, _SIGNS)


def letters_of_each(texts: Iterable[str]) -> list[bytes]:
    return letters(BREAK.join(texts)).split(BREAK.encode())


def file_name(address: str) -> str:
    return unquote(address.partition("#")[0].partition("?")[0].rstrip("/").rpartition("/")[2])


class Written:
    """The content of a page as a target wrote it, in HTML or in Markdown."""

    def __init__(self, text: str, *, is_markdown: bool = False) -> None:
        markup = _MARKDOWN.sub(_as_html, "\n" + text.partition("\n---\n")[2]) if is_markdown else text
        page = parse(markup, positions=False)
        self.content = page.select_one("main") or body_of(page)
        self._text = self.content.text
        self._letters, self._place = letters(self._text), 0
        if is_huge(len(text)):  # Its tree makes room for the source's, and only what has an address stays.
            addressed = "".join(each.html for each in self.content.select(f"a[href], {_SHOWN}"))
            self.content = body_of(parse(addressed, positions=False))

    def has_letters(self, wanted: bytes) -> bool:
        """Return whether it has this text anywhere. Asking in the page's order is quickest."""
        place = self._letters.find(wanted, self._place)
        if place < 0:
            return wanted in self._letters
        self._place = place + len(wanted) if place - self._place < 1000 or len(wanted) > 30 else self._place
        return True

    def has_words(self, passage: str) -> bool:
        """Return whether it has nine tenths of the passage's words, each beside its neighbours."""
        wanted = words(passage)
        starts = range(max(1, len(wanted) - _RUN + 1))
        runs = (range(start, start + _RUN) for start in starts if "".join(wanted[start : start + _RUN]) in self._words)
        return len({place for run in runs for place in run}) >= 0.9 * len(wanted)

    @cached_property
    def _words(self) -> str:
        return "".join(words(self._text))

    def link_texts(self) -> Counter[bytes]:
        return Counter(letters_of_each([link.text for link in self.content.select("a[href]")]))

    @cached_property
    def linked(self) -> set[str]:
        """The names of the files that it links to."""
        return {file_name(link.attr("href") or "") for link in self.content.select("a[href]")}

    @cached_property
    def shown(self) -> set[str]:
        """The names of the files that it shows or plays."""
        addresses: list[str] = []
        for element in self.content.select(_SHOWN):
            addresses += filter(None, (element.attr("src"), element.attr("data")))
            addresses += (address for address, _ in parse_srcset(element.attr("srcset") or ""))
        return set(map(file_name, addresses))


def _as_html(found: re.Match[str]) -> str:
    """Return enough HTML for a piece of Markdown's syntax to tell its text, its links and its pictures."""
    if text := found["listing"]:
        return f"\n{escape(text)}"
    if text := found["code"] or found["escaped"]:
        return escape(text)
    if target := found["target"]:
        address = escape(target[1:-1].partition(' "')[0].strip("<>").replace("\\", ""))
        label = _MARKDOWN.sub(_as_html, found["label"])
        return f'<img src="{address}">' if found["bang"] is not None else f'<a href="{address}">{label}</a>'
    if address := found["address"]:
        return f'<a href="{escape(address)}">{escape(address)}</a>'
    return (f"\n{found['raw']}" if found["raw"] else found[0] if found["tag"] else "").replace("{{% gap %}}", "")
