"""Where blocks, sentences and tokens begin and end, in any script."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import regex
from turbohtml import Element, Node, Text

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BLOCKS = HEADINGS | frozenset(
    """address article aside blockquote body button caption center dd details dir div dl dt fieldset figcaption figure
    footer form header hr legend li main menu nav ol option p pre section summary table td th tr ul""".split()  # noqa: SIM905
)
UNSEEN = frozenset({"head", "script", "style", "template", "noscript", "svg", "iframe"})

# Scripts that put no spaces between words. Each Han character is a token, as is each run of the others.
_UNSPACED = ["Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar"]
_LETTER = rf"[\w--[\p{{Han}}{''.join(rf'[:{script}:]' for script in _UNSPACED)}]]"
EMAIL = r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+"
URL = r"""(?:https?://|www\.)[^\s<>"]*[\w/]"""
NUMBER = r"\d+(?:[.,:]\d+)*"
TOKEN = regex.compile(
    "|".join(
        [
            r"[A-Za-z]++(?=[ ,)]|$)",  # Most tokens of most pages, found before the longer ways are tried.
            f"(?a:{EMAIL})",
            URL,
            rf"{NUMBER}(?!{_LETTER})",
            rf"{_LETTER}+(?:['’-]{_LETTER}+)*",
            *(rf"\p{{{script}}}[\p{{{script}}}\p{{M}}ー]*" for script in _UNSPACED),
            r"(?=\S)\X",
        ]
    ),
    regex.V1,
)
_CLOSERS = r"""[\p{Pe}\p{Pf}"']*+"""
_SENTENCE_END = regex.compile(
    # A full stop ends nothing after an initial or a short title, or before a small letter.
    rf"(?<!\b(?:\p{{Lu}}|Mrs?|Ms|Dr|Prof|St|No|Fig|vs|e\.g|i\.e))(?<![.!?…])[.!?…]++{_CLOSERS}(?=\s++\P{{Ll}})"
    rf"|[!?]++{_CLOSERS}(?=\s)|[\p{{Sentence_Terminal}}--[.!?]]++{_CLOSERS}|\n",
    regex.V1,
)
_PARAGRAPH_END = regex.compile(r"\n[^\S\n]*+\n")


def _between(ends: regex.Pattern[str], text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for end in [*(found.end() for found in ends.finditer(text)), len(text)]:
        piece = text[start:end]
        if kept := len(piece.strip()):
            start += len(piece) - len(piece.lstrip())
            yield start, start + kept
        start = end


def paragraphs(text: str) -> Iterator[tuple[int, int]]:
    return _between(_PARAGRAPH_END, text)


def sentences(text: str, *, wrapped: bool = False) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each sentence. A line's end also ends a sentence, unless the text is wrapped."""
    return _between(_SENTENCE_END, text.replace("\n", " ") if wrapped else text)


@dataclass
class PageBlock:
    tag: str
    pieces: list[str] = field(default_factory=list)
    length: int = 0
    links: list[tuple[int, int, str]] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.pieces).rstrip()

    def add(self, text: str, link: str | None) -> None:
        if not self.pieces or self.pieces[-1][-1] in " \n":
            text = text if self.tag == "pre" and self.pieces else text.lstrip(" \n")
        if not text:
            return
        if link is not None:
            joins = self.links and self.links[-1][1:] == (self.length, link)
            self.links.append((self.links.pop()[0] if joins else self.length, self.length + len(text), link))
        self.pieces.append(text)
        self.length += len(text)


def blocks(page: Node) -> list[PageBlock]:
    """Return a page's visible text in reading order, with white space as a browser shows it."""
    found = [PageBlock("body")]
    # Each entry is an element's remaining children, its nearest block's tag, its link, and whether it is that block.
    stack: list[tuple[Iterator[Node], str, str | None, bool]] = [(iter(page), "body", None, False)]
    while stack:
        children, tag, link, is_block = stack[-1]
        for node in children:
            if isinstance(node, Text):
                text = node.data
                found[-1].add(text if tag == "pre" else " ".join(f"<{text}>".split())[1:-1], link)
            elif isinstance(node, Element) and (name := node.tag) not in UNSEEN:
                if name == "br":
                    found[-1].add("\n", None)
                    continue
                if name in BLOCKS:
                    found.append(PageBlock(name))
                inner = node.attr("href", link) if name == "a" else link
                stack.append((iter(node), name if name in BLOCKS else tag, inner, name in BLOCKS))
                break
        else:
            stack.pop()
            if is_block:
                found.append(PageBlock(stack[-1][1]))
    return [block for block in found if block.pieces]
