"""Learning a site's templates from a bounded sample of its pages."""

import hashlib
import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from turbohtml import Document, Element, Text, parse

from pipelines.html.page import MAIN, body_of, head_title, holds, lineage, outermost
from pipelines.websites.entries.reading import read_page
from pipelines.websites.extraction import fields
from pipelines.websites.extraction.features import features_of, layouts
from pipelines.websites.extraction.meaning.pictures import source_of
from pipelines.websites.extraction.pieces import EMBEDS
from pipelines.websites.extraction.regions import locate, pieces_of
from pipelines.websites.extraction.removal import learn_removal
from pipelines.websites.extraction.rules import Rules, select, select_first
from pipelines.websites.extraction.sample_page import SamplePage, phrases_in
from pipelines.websites.extraction.selectors import selectors_for
from pipelines.websites.extraction.titles import candidates, find_title, site_names, without_site_name
from pipelines.websites.extraction.working_copy import WorkingCopy
from projects.db.bulk import chunks

PAGES_SAMPLED = 400
_MAX_STUDIED = 60  # Pages of each layout.
_MAX_TEXT_STUDIED = 1_500_000
_MAX_PAGE_STUDIED = 500_000  # Characters of markup.
_MIN_WEIGHT = 150  # Characters of a page's own.
_MIN_STUDIED = 20


@dataclass(frozen=True)
class Learnt:
    signature: frozenset[str]
    uris: list[str]
    """The sampled pages that fit."""
    rules: Rules


def sample_pages(uris: Iterable[str], size: int = PAGES_SAMPLED) -> list[str]:
    """Return a sample that depends on the pages' paths alone: not on their order, nor on where the site is served."""
    return heapq.nsmallest(size, uris, key=lambda uri: (hashlib.sha256(uri.split("/", 3)[-1].encode()).digest(), uri))


def learn(uris: Sequence[str], load: Callable[[list[str]], Iterable[tuple[str, Document]]]) -> list[Learnt]:
    """Return the templates of these pages, largest first. Pages are loaded a few at a time, and some of them twice."""

    def pages(wanted: Sequence[str]) -> Iterator[tuple[str, Document]]:
        for chunk in chunks(wanted, _MIN_STUDIED):
            yield from load(chunk)

    features, titles, seen = {}, {}, set()
    for uri, page in pages(uris):
        # Copies of one page would make all its text look like boilerplate.
        body = body_of(page)
        shown = hash((body.text, *(source_of(each).rpartition("/")[2] for each in body.select(f"img, {EMBEDS}"))))
        if shown not in seen:
            seen.add(shown)
            features[uri], titles[uri] = frozenset(features_of(page)), head_title(page)
    return [
        Learnt(signature, members, learn_rules(pages(members), [titles[uri] for uri in members]))
        for signature, members in layouts(features).items()
    ]


def learn_rules(pages: Iterable[tuple[str, Document]], titles: Sequence[str]) -> Rules:
    """Return the rules for pages of one layout. `titles` has the `<title>` of each; only the first pages are read."""
    names, copies = site_names(titles), _first_copies(pages)
    min_repeats = 2 if len(copies) < 6 else 3
    sample = _study(copies, min_repeats, names, {without_site_name(title, names) for title in titles})
    informative = _informative(sample)
    remove, removed = learn_removal(informative)
    found = {"title": _field_rule({page: page.title for page in sample})}
    for name, find in fields.FINDERS.items():
        found[name] = _field_rule({page: find(page.body) for page in sample})
    # A date that every page has in its frame is the site's, such as the day on which it was built.
    if len({each.text for page in sample if (each := select_first(page.page, found["date"]))}) == 1:
        del found["date"]
    content = _content_rule(informative, removed)
    roots = [root for page in sample for root in select(page.page, content)]
    inside = [each for each in remove if each.startswith("/") or any(root.select_one(each) for root in roots)]
    frame = [each for each in remove if each not in inside]
    rules = Rules([content], inside, {name: rule for name, rule in found.items() if rule}, names, frame)
    rules = replace(rules, learnt=[content, *inside])
    return replace(rules, shared=_shared_keys(copies, rules, min_repeats))


def _first_copies(pages: Iterable[tuple[str, Document]]) -> list[WorkingCopy]:
    copies, text = [], 0
    for uri, page in pages:
        copies.append(copy := WorkingCopy(_abridged(page), uri))
        # Bylines and comments are neither boilerplate nor text to weigh it against.
        for element in copy.counterparts(read_page(copy.source, uri).moved):
            element.extract()
        text += len(copy.body.text)
        if len(copies) == _MAX_STUDIED or (len(copies) >= _MIN_STUDIED and text > _MAX_TEXT_STUDIED):
            break
    return copies


def _abridged(page: Document) -> Document:
    """Return a huge page without the middle of its long runs of blocks and of text. Its template is at its ends."""
    if len(markup := page.html) <= _MAX_PAGE_STUDIED:
        return page
    page = parse(markup, positions=False)
    for most in (60, 20, 6):
        waiting = [body_of(page)]
        while waiting:
            children = list(waiting.pop().children)
            for node in children[most:-most]:
                node.extract()
            for node in children if len(children) <= 2 * most else children[:most] + children[-most:]:
                if isinstance(node, Element):
                    waiting.append(node)
                elif isinstance(node, Text):
                    node.data = node.data[: 100 * most]
        if len(markup := page.html) <= _MAX_PAGE_STUDIED:
            break
    # A tree holds on to the memory of what was taken from it.
    return parse(markup, positions=False)


def _study(copies: Sequence[WorkingCopy], min_repeats: int, names: list[str], page_names: set[str]) -> list[SamplePage]:
    counts = Counter(phrase for copy in copies for phrase in phrases_in(copy.body))
    repeats = {phrase for phrase, count in counts.items() if count >= min_repeats}
    headings = Counter(text for copy in copies for text in {text for _, text in candidates(copy.body)})

    def title_of(page: Document) -> Element | None:
        stated, most = without_site_name(head_title(page), names), max(min_repeats, len(copies) / 15)
        return find_title(body_of(page), [stated], lambda _, text: text != stated and headings[text] >= most)

    return [SamplePage(copy.page, title_of(copy.page), repeats, page_names) for copy in copies]


def _informative(sample: list[SamplePage]) -> list[SamplePage]:
    """Return the pages whose own text shows where the content is. On a short one, the sidebar weighs as much."""
    long = [page for page in sample if page.weight[page.body] >= _MIN_WEIGHT]
    return long if len(long) >= max(3, len(sample) / 10) else sample


def _shared_keys(copies: Sequence[WorkingCopy], rules: Rules, min_repeats: int) -> list[str]:
    """Return the keys of the pieces that the rules take from several pages, which are thus the template's."""
    counts = Counter(
        key
        for copy in copies
        for key in {piece.key for _, pieces in pieces_of(locate(copy, rules), copy) for piece in pieces}
    )
    return sorted(key for key, count in counts.items() if count >= min_repeats)


def _content_rule(sample: Sequence[SamplePage], removed: set[Element]) -> str:
    """Return the innermost wrapper that every page has, and that leaves out nothing but boilerplate."""

    def left_out(page: SamplePage, selector: str) -> float:
        """Return the share of the page's weight, less the boilerplate's, that is outside the selector's only match."""
        matches = outermost(select(page.page, selector))
        if len(matches) != 1 or not removed.isdisjoint(lineage(matches[0])):
            return 1
        gone = outermost(each for each in removed if each in page.weight)
        rest = page.share(page.body) - sum(map(page.share, gone))
        kept = page.share(matches[0]) - sum(page.share(each) for each in gone if holds(matches[0], each))
        return 1 - kept / rest if rest > 1e-9 else 0

    for landmark in MAIN.split(", "):
        if fmean(left_out(page, landmark) for page in sample) < 0.15:
            return landmark
    # A class alone could match a part of the content on pages that were not sampled.
    wrappers = (each for page in sample for each in lineage(page.article) if each.tag != "body")
    support = Counter(name for each in wrappers for name in selectors_for(each) if "#" in name or ">" in name)
    for name, count in support.items():
        if count >= 0.8 * len(sample) and fmean(left_out(page, name) < 0.02 for page in sample) >= 0.97:
            return name
    return "body"


def _field_rule(found: Mapping[SamplePage, Element | None]) -> list[str]:
    """Return the few selectors that, tried in turn, pick the element that was found on each page."""
    rule: list[str] = []
    size = len(found)
    while len(rule) < 4:
        support = Counter(name for element in found.values() if element for name in selectors_for(element))
        for selector, count in support.most_common(12):
            picks = {page: pick for page in found if (pick := select_first(page.page, [selector]))}
            right = fmean([pick is found[page] for page, pick in picks.items()] or [0])
            # On pages that were not sampled, a bare `h2` may be any section's.
            is_named = "#" in selector or "." in selector or "[" in selector
            if count > 1 and (right >= 0.85 if is_named else right == 1 and count > 0.6 * size):
                rule.append(selector)
                found = {page: element for page, element in found.items() if page not in picks}
                break
        else:
            break
    return rule
