"""One page's account: its source compared with what was written for it.

The comparison trusts no rule. Extraction only names the blocks that it took, so that they can be listed, and whether
what they held is the template's is judged later, by how many pages had it.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from turbohtml import Document, Element, Text

from pipelines.engine.project import StoredProject
from pipelines.html.links import parse_srcset
from pipelines.html.page import BLOCKS, body_of, line_of, squeeze, words
from pipelines.http.urls import origin_of
from pipelines.sdk import Item
from pipelines.websites.account.concerns import Concern, concerns_in
from pipelines.websites.account.written import BREAK, Written, file_name, letters, letters_of_each
from pipelines.websites.export.targets import Target
from pipelines.websites.extraction.cleaning import SHORTCUT
from pipelines.websites.extraction.meaning.links import read_links
from pipelines.websites.extraction.meaning.pictures import is_tracker, source_of
from pipelines.websites.extraction.meaning.text import open_fallback, presents_content
from pipelines.websites.extraction.pieces import EMBEDS, Kind, Pieces, is_file, key_of
from pipelines.websites.extraction.regions import Why
from pipelines.websites.extraction.templates import as_fetched, as_shown
from pipelines.websites.models import MappedUrl

MAX_QUOTED = 160  # Characters.
DEAD = "dead"  # Why a link or a picture went whose address is dead or was dropped.
_UNSEEN = """script, style, template, noscript, noframes, title:not(svg *), select, textarea, datalist, canvas,
    label:has(input, select, textarea), iframe *, dialog:has(form), annotation-xml"""
_BREAKING = (*(BLOCKS - {"dl", "ol", "tbody", "thead", "tr", "ul"}), "svg", "math", "button", "iframe")
_SAMPLED_PAGES, _AT_EACH_END = 100, 20


@dataclass
class Block:
    """What one rule took from a page. Pieces that only lead elsewhere are counted, and the others named."""

    why: str
    rule: str
    navigation: Counter[str] = field(default_factory=Counter)
    pieces: dict[str, str] = field(default_factory=dict)  # Each one's kind, by its key.


class Accountant:
    """Gives the account of each page of a site, as JSON. The words behind a key are only told the first time."""

    def __init__(self, site: Target) -> None:
        self.project = StoredProject(site.migration.site.project)
        self.site, self._told = site, set[str]()
        self._step = 1 + len(site.by_target) // _SAMPLED_PAGES

    def account(self, item: Item, address: MappedUrl, written: Written) -> dict[str, Any]:
        source = as_shown(self.project, as_fetched(item))
        page = _Page(self.site, source, address, written, item.metadata.get("survey", {}).get("links", []))
        page.take_out_blocks(item.metadata.get("removed", []))
        page.concerns += concerns_in(page.body, item.uri)
        page.compare_the_rest()
        page.find_old_links()
        account = {
            "kept": page.kept,
            "moved": page.moved,
            "blocks": [[each.why, each.rule, each.navigation, each.pieces] for each in page.blocks.values()],
            "concerns": list(dict.fromkeys((str(code), page.quote(text, key)) for code, text, key in page.concerns)),
        }
        if int(key_of(item.uri.split("/", 3)[-1]), 16) % self._step == 0:
            ends = page.passages[:_AT_EACH_END] + page.passages[-_AT_EACH_END:]
            account["ends"] = list({page.quote(text) for text in map(squeeze, ends) if text.count(" ") > 1})
        account["texts"] = {key: text for key, text in page.texts.items() if key not in self._told}
        self._told.update(page.texts)
        return account


def block_key(why: str, rule: str) -> str:
    return key_of(f"{why} {rule}")


def removed_blocks(source: Document, removed: list[list[str]]) -> Iterator[tuple[str, str, Element]]:
    """Yield why each block went, its rule and its element, from what extraction recorded."""
    return ((why, rule, element) for why, rule, path in removed if (element := source.select_one(path)))


class _Page:
    def __init__(self, site: Target, source: Item, address: MappedUrl, written: Written, links: list[str]) -> None:
        self.site, self.address, self.written, self.source = site, address, written, source.html
        self.links = links  # Those of its content, as the crawl spelled them.
        self.body, self.pieces = body_of(self.source), Pieces(self.source, source.uri, address.title)
        self.kept, self.moved = Counter[str](), Counter[str]()
        self.blocks: dict[tuple[str, str], Block] = {}
        self.concerns: list[tuple[Concern, str, str]] = []
        self.passages: list[str] = []  # Those that were kept.
        self.texts: dict[str, str] = {}

    def quote(self, text: str, key: str = "") -> str:
        """Keep the words for the report, and return their key."""
        key = key or key_of(text)
        self.texts[key] = text if len(text) <= MAX_QUOTED or "://" in text[:9] else f"{text[:MAX_QUOTED]}…"
        return key

    def gone(self, kind: Kind, text: str, key: str = "", why: str = "", rule: str = "") -> None:
        self.block(why, rule).pieces[self.quote(text, key)] = kind.value

    def block(self, why: str, rule: str) -> Block:
        return self.blocks.get((why, rule)) or self.blocks.setdefault((why, rule), Block(why, rule))

    def take_out_blocks(self, removed: list[list[str]]) -> None:
        """Note what each named block holds, and cut it out of the source, inner ones first."""
        found = list(removed_blocks(self.source, removed))
        for why, rule, element in sorted(found, key=lambda each: -len(list(each[2].ancestors))):
            if element.parent is None:
                continue
            if why == Why.FIELD:
                self._note_field(rule, element)
            elif why != Why.REPEAT:
                self._note_block(why, rule, element)
            element.replace_with(Text(" "))

    def _note_block(self, why: str, rule: str, element: Element) -> None:
        pieces, links = self.pieces.of(element), len(element.select("a[href]")) + element.matches("a[href]")
        if not pieces and not links:
            return
        block = self.block(why, rule)
        self.texts.setdefault(block_key(why, rule), squeeze(" ".join(element.stripped_strings)[:MAX_QUOTED]))
        block.navigation[Kind.LINK.value] += links - sum(piece.kind is Kind.LINK for piece in pieces)
        for kind, text, key, _ in pieces:
            if self._has_passage(text) if kind is Kind.PASSAGE else self._has_file(kind, [text]):
                self.kept[kind.value] += 1
            else:
                self.gone(kind, text, key, why, rule)

    def _note_field(self, name: str, element: Element) -> None:
        """A short line is respelled as a field. Whole sentences and the featured picture must be in the entry."""
        if name == "title":
            self.moved[Kind.PASSAGE.value] += 1
            return
        entry = self.address.entry
        said = Written(" ".join([*(each.content for each in entry.comments), *map(str, entry.fields.values())]))
        pieces = self.pieces.of(element)
        self.moved[Kind.LINK.value] += len(element.select("a[href]"))
        for kind, text, key, holder in pieces:
            if kind is Kind.PASSAGE:
                is_sentence = name == "comments" and holder.tag == "p" and len(words(text)) > 20
                is_missing = is_sentence and not said.has_words(line_of(holder)) and not holder.closest("form")
            else:
                is_missing = name == "image" and entry.image is None
            if is_missing:
                self.gone(kind, text, key, Why.FIELD, name)
            elif kind is not Kind.LINK:
                self.moved[kind.value] += 1

    def compare_the_rest(self) -> None:
        """Look in the export for everything that no block took."""
        open_fallback(self.body)
        read_links(self.body)
        self.body.remove(_UNSEEN)
        for button in self.body.select("button:not([role=tab])"):
            if not presents_content(button):
                button.extract()
        self._compare_files()
        self._compare_links()
        self._compare_passages()

    def _compare_files(self) -> None:
        for element in self.body.select(f"img:not(a[href^='#'] *), {EMBEDS}"):
            kind = Kind.PICTURE if element.tag == "img" else Kind.EMBED
            sizes = (address for address, _ in parse_srcset(element.attr("srcset") or ""))
            urls = list(filter(None, map(self.pieces.address, filter(None, (source_of(element), *sizes)))))
            if urls and not is_tracker(element):
                self._compare_file(kind, urls, is_frame=element.tag == "iframe")
            if kind is Kind.EMBED:
                element.clear()  # What it holds is for browsers that cannot play it.

    def _compare_file(self, kind: Kind, urls: list[str], *, is_frame: bool = False) -> None:
        if not self._has_file(kind, urls):
            self.gone(kind, urls[0], why=DEAD if self._is_dead(urls[0]) else "")
            return
        self.kept[kind.value] += 1
        mapped = self._mapped(urls[0])
        if not (mapped and mapped.target_url) and origin_of(urls[0]) != origin_of(self.address.source_url):
            code = Concern.FRAME if is_frame else Concern.LINKED_FILE if kind is Kind.LINK else Concern.SHOWN_FILE
            self.concerns.append((code, urls[0], ""))

    def _compare_links(self) -> None:
        """A link is known by its words, since its address changes, and a link to a file by the file."""
        links, present = self.body.select("a[href]:not(svg *)"), self.written.link_texts()
        kept = 0
        for link, text in zip(links, letters_of_each([link.text for link in links]), strict=False):
            if present[text] and not is_file(link.attr("href") or ""):
                present[text] -= 1
                kept += 1
                continue
            reference = (link.attr("href") or "").strip()
            url = self.pieces.address(reference)
            if url and is_file(reference):
                self._compare_file(Kind.LINK, [url])
            elif reference.startswith("#") and SHORTCUT.fullmatch(link.text):
                link.extract()
            elif (url or reference.startswith(("mailto:", "tel:"))) and text:
                self.gone(Kind.LINK, f"{squeeze(link.text)} ({url or reference})", why=DEAD * self._is_dead(url))
        self.kept[Kind.LINK.value] += kept

    def _compare_passages(self) -> None:
        for block in list(self.body.iter_elements(_BREAKING)):
            block.insert_before(Text(BREAK))
            block.append(Text(BREAK))
        text = self.body.text
        title = letters(self.address.title)
        for passage, wanted in zip(text.split(BREAK), letters(text).split(BREAK.encode()), strict=True):
            if not wanted:
                continue
            if self.written.has_letters(wanted) or wanted.lower() == title.lower() or self.written.has_words(passage):
                self.passages.append(passage)
            else:
                self.gone(Kind.PASSAGE, squeeze(passage))
        self.kept[Kind.PASSAGE.value] += len(self.passages)

    def find_old_links(self) -> None:
        home = origin_of(self.address.source_url) + "/"
        for url in self.links:
            mapped = self.site.by_source.get(url)
            if (url if mapped is None else mapped.elsewhere).startswith(home):
                self.concerns.append((Concern.OLD_LINK, url, ""))

    def _has_passage(self, text: str) -> bool:
        """A few words may well stand elsewhere on the page by chance."""
        return len(wanted := letters(text)) > 30 and self.written.has_letters(wanted)

    def _has_file(self, kind: Kind, urls: list[str]) -> bool:
        names = self.written.linked if kind is Kind.LINK else self.written.shown
        return bool(names) and any(
            file_name((mapped and (mapped.target_url or mapped.elsewhere)) or url) in names
            for url, mapped in zip(urls, map(self._mapped, urls), strict=True)
        )

    def _is_dead(self, url: str) -> bool:
        """Return whether the URL failed or was dropped, which the report lists with the pages that link to it."""
        mapped = self._mapped(url) if url else None
        return mapped is not None and not mapped.target_url and not mapped.elsewhere and mapped.reason_code != "design"

    def _mapped(self, url: str) -> MappedUrl | None:
        """Return the URL's row. The crawl may have spelled it with another name of the host, or a shorter query."""
        if url in self.site.by_source:
            return self.site.by_source[url]
        path = _path(url)
        return next((self.site.by_source.get(link) for link in self.links if _path(link) == path), None)


def _path(url: str) -> str:
    return url.split("/", 3)[-1].partition("?")[0].partition(";")[0]
