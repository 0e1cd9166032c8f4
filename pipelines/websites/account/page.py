"""One page's account: its source compared with what was written for it.

The comparison trusts no rule. Extraction only names the blocks that it took, so that they can be listed, and whether
what they held is the template's is judged later, by how many pages had it.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any
from zlib import crc32

from turbohtml import Document, Element, Text, parse

from pipelines.html.links import parse_srcset
from pipelines.html.long_runs import cut_longest_run, is_huge
from pipelines.html.page import BLOCKS, body_of, line_of, squeeze, words
from pipelines.http.urls import origin_of
from pipelines.sdk import Item, Project
from pipelines.websites.account.concerns import Concern, concerns_in
from pipelines.websites.account.tally import DEAD, MAX_QUOTED, Tally
from pipelines.websites.account.written import BREAK, Written, file_name, letters, letters_of_each
from pipelines.websites.entries.parts import PARTS
from pipelines.websites.export.links import relink
from pipelines.websites.export.targets import Target
from pipelines.websites.extraction.cleaning import SHORTCUT
from pipelines.websites.extraction.meaning.links import read_links
from pipelines.websites.extraction.meaning.pictures import is_tracker, source_of
from pipelines.websites.extraction.meaning.text import open_fallback, presents_content
from pipelines.websites.extraction.pieces import EMBEDS, Kind, Pieces, is_file
from pipelines.websites.extraction.regions import Why
from pipelines.websites.extraction.templates import as_fetched, as_shown
from pipelines.websites.models import MappedUrl, Reason

_UNSEEN = """script, style, template, noscript, noframes, title:not(svg *), select, textarea, datalist, canvas,
    label:has(input, select, textarea), iframe *, dialog:has(form), annotation-xml, svg metadata"""
_BREAKING = (*(BLOCKS - {"dl", "ol", "tbody", "thead", "tr", "ul"}), "svg", "math", "button", "iframe")
_CUT = "\x1e"  # Where a long run was. Parsing leaves no control character in a page.
_SAMPLED_PAGES, _AT_EACH_END = 100, 20


class Accountant:
    """Gives the account of each page of a site, as JSON. None depends on the pages that came before it."""

    def __init__(self, site: Target, project: Project) -> None:
        self.site, self.project = site, project
        self._step = 1 + len(site.by_target) // _SAMPLED_PAGES

    def is_sampled(self, url: str) -> bool:
        """Return whether the page is one of those whose first and last passages are compared with each other."""
        return crc32(url.split("/", 3)[-1].encode()) % self._step == 0

    def account(self, item: Item, address: MappedUrl, written: Written) -> dict[str, Any]:
        tally = Tally()
        for page in (item, *self.project.load(address.measures.get(PARTS, []))):  # An article may join several.
            links = page.metadata.get("survey", {}).get("links", [])
            source = _Source(as_shown(self.project, as_fetched(page)), links, self.site, address, written, tally)
            source.take_out_blocks(page.metadata.get("removed_blocks", []))
            source.compare_the_rest()
            source.find_old_links()
        account = {
            "kept": tally.kept,
            "moved": tally.moved,
            "blocks": [[*name, each.navigation, each.pieces] for name, each in tally.blocks.items()],
            "concerns": list(dict.fromkeys((str(code), tally.quote(text, key)) for code, text, key in tally.concerns)),
        }
        if self.is_sampled(item.uri):
            ends = tally.passages[:_AT_EACH_END] + tally.passages[-_AT_EACH_END:]
            account["ends"] = sorted({tally.quote(text) for text in map(squeeze, ends) if text.count(" ") > 1})
        return account | {"texts": tally.texts}


def is_accountable(page: Item) -> bool:
    """Return whether the page's extraction recorded what it removed. That of 0.1.0, known by its survey, did not."""
    return "survey" not in page.metadata or "pictures" in page.metadata["survey"]


def removed_blocks(source: Document, removed: list[list[str]]) -> Iterator[tuple[str, str, Element]]:
    """Yield why each block went, its rule and its element, from what extraction recorded."""
    return ((why, rule, element) for why, rule, path in removed if (element := source.select_one(path)))


class _Source:
    """One old page, which is cut up as it is compared. `links` are those of its content, as the crawl spelled them."""

    def __init__(
        self, page: Item, links: list[str], site: Target, address: MappedUrl, written: Written, tally: Tally
    ) -> None:
        self.source, self.links, self.site, self.address = page.html, links, site, address
        self.written, self.tally, self.size = written, tally, page.size
        self.body, self.pieces = body_of(self.source), Pieces(self.source, page.uri, address.title)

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
        block = self.tally.blocks[why, rule]
        element.remove("script, style")
        self.tally.quote_block(why, rule, squeeze(" ".join(element.stripped_strings)[:MAX_QUOTED]))
        block.navigation[Kind.LINK.value] += links - sum(piece.kind is Kind.LINK for piece in pieces)
        for kind, text, key, _ in pieces:
            if self._has_passage(text) if kind is Kind.PASSAGE else self._has_file(kind, [text]):
                self.tally.kept[kind.value] += 1
            else:
                self.tally.gone(kind, text, key, why, rule)

    def _note_field(self, name: str, element: Element) -> None:
        """Count a block as moved to a field. Whole sentences and the featured picture must be in the entry."""
        if name == "title":
            self.tally.moved[Kind.PASSAGE.value] += 1
            return
        entry = self.address.entry
        pieces = self.pieces.of(element)
        self.tally.moved[Kind.LINK.value] += len(element.select("a[href]"))
        for kind, text, key, holder in pieces:
            if kind is Kind.PASSAGE:
                is_sentence = name == "comments" and holder.tag == "p" and len(words(text)) > 20
                is_missing = (
                    is_sentence and not self._in_fields.has_words(line_of(holder)) and not holder.closest("form")
                )
            else:
                is_missing = name == "image" and entry.image is None
            if is_missing:
                self.tally.gone(kind, text, key, Why.FIELD, name)
            elif kind is not Kind.LINK:
                self.tally.moved[kind.value] += 1

    @cached_property
    def _in_fields(self) -> Written:
        entry = self.address.entry
        return Written(" ".join([*(each.content for each in entry.comments), *map(str, entry.fields.values())]))

    def compare_the_rest(self) -> None:
        """Look in the export for everything that no block took."""
        self.tally.concerns += concerns_in(self.body, self.address.source_url)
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
            self.tally.gone(kind, urls[0], why=DEAD if self._is_dead(urls[0]) else "")
            return
        self.tally.kept[kind.value] += 1
        mapped = self._mapped(urls[0])
        if not (mapped and mapped.target_url) and origin_of(urls[0]) != origin_of(self.address.source_url):
            code = Concern.FRAME if is_frame else Concern.LINKED_FILE if kind is Kind.LINK else Concern.SHOWN_FILE
            self.tally.concerns.append((code, urls[0], ""))

    def _compare_links(self) -> None:
        """Look for each link by its words, since its address changes, and for a link to a file by the file."""
        links, present = self.body.select("a[href]:not(svg *)"), self.written.link_texts()
        kept, texts = 0, letters_of_each([link.text for link in links])
        short = Counter(texts) - present

        def is_expected_to_go(pair: tuple[Element, bytes]) -> bool:
            return pair[1] in short and self._is_dead(self.pieces.address((pair[0].attr("href") or "").strip()))

        # Where the page now has fewer links with some words, those that are missing are the dead ones, if any are.
        for link, text in sorted(zip(links, texts, strict=False), key=is_expected_to_go):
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
                self.tally.gone(Kind.LINK, f"{squeeze(link.text)} ({url or reference})", why=DEAD * self._is_dead(url))
        self.tally.kept[Kind.LINK.value] += kept

    def _compare_passages(self) -> None:
        if not (cut := is_huge(self.size) and cut_longest_run(self.body)):
            self._compare_text(_broken_text(self.body))
            return
        run, slices = cut
        run.append(Text(_CUT))
        before, _, after = _broken_text(self.body).partition(_CUT)
        self._compare_text(before)
        for markup, _ in slices:
            self._compare_text(_broken_text(body_of(parse(("<table>" if run.tag == "tbody" else "<ul>") + markup))))
            del self.tally.passages[_AT_EACH_END:-_AT_EACH_END]
        self._compare_text(after)

    def _compare_text(self, text: str) -> None:
        title, earlier = letters(self.address.title), len(self.tally.passages)
        for passage, wanted in zip(text.split(BREAK), letters(text).split(BREAK.encode()), strict=True):
            if not wanted:
                continue
            if self.written.has_letters(wanted) or wanted.lower() == title.lower() or self.written.has_words(passage):
                self.tally.passages.append(passage)
            else:
                self.tally.gone(Kind.PASSAGE, squeeze(passage))
        self.tally.kept[Kind.PASSAGE.value] += len(self.tally.passages) - earlier

    def find_old_links(self) -> None:
        home = origin_of(self.address.source_url) + "/"
        for url in self.links:
            mapped = self.site.by_source.get(url)
            if (mapped is None or mapped.elsewhere) and (relink(self.site, self.address, url) or "").startswith(home):
                self.tally.concerns.append((Concern.OLD_LINK, url, ""))

    def _has_passage(self, text: str) -> bool:
        """Return whether the page has the passage. A few words may stand elsewhere by chance, and do not count."""
        return len(wanted := letters(text)) > 30 and self.written.has_letters(wanted)

    def _has_file(self, kind: Kind, urls: list[str]) -> bool:
        names = self.written.linked if kind is Kind.LINK else self.written.shown
        return bool(names) and any(
            file_name((mapped and (mapped.target_url or mapped.elsewhere)) or url) in names
            for url, mapped in zip(urls, map(self._mapped, urls), strict=True)
        )

    def _is_dead(self, url: str) -> bool:
        """Return whether the URL failed or was dropped, which the report lists. Content is never the old design's."""
        mapped = self._mapped(url) if url else None
        if mapped is None or mapped.reason_code == Reason.DESIGN:
            return False
        return relink(self.site, self.address, mapped.source_url) is None

    def _mapped(self, url: str) -> MappedUrl | None:
        """Return the URL's row. The crawl may have spelled it with another name of the host, or a shorter query."""
        if url in self.site.by_source:
            return self.site.by_source[url]
        return self.site.by_source.get(link) if (link := self._links_by_path.get(_path(url))) else None

    @cached_property
    def _links_by_path(self) -> dict[str, str]:
        return {_path(link): link for link in reversed(self.links)}


def _broken_text(body: Element) -> str:
    """Return the text, with a `BREAK` wherever a passage ends."""
    for block in list(body.iter_elements(_BREAKING)):
        block.insert_before(Text(BREAK))
        block.append(Text(BREAK))
    return body.text


def _path(url: str) -> str:
    return url.split("/", 3)[-1].partition("?")[0].partition(";")[0]
