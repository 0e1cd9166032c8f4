"""Finding the content of a page that has no siblings to compare it with.

Each step discards one kind of boilerplate, unless that would take so much prose that the guess must be wrong.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from turbohtml import Axis, Element

from pipelines.html.page import ANY_HEADING, HEADINGS, MAIN, children_of, has_text, holds, lineage, squeeze
from pipelines.websites.extraction.boilerplate import LANDMARKS, Hint, hint_of
from pipelines.websites.extraction.text_density import TextDensity
from pipelines.websites.extraction.threads import posts_of, with_bylines

_HIDDEN = (
    "[hidden], [aria-hidden=true], [style*='display:none' i], [style*='display: none' i], "
    ".sr-only, .screen-reader-text, .visually-hidden"
)
_COMMENTS = (
    ":is(div, section, ol):is([id^=comments i], [class~=comments], [class*=comments-area], [class*=comment-list])"
)
_REVIEWS = ":is(div, section):is([id*=reviews i], [class*=reviews i]):not([class*=previews i])"
_TEASER = f":is({ANY_HEADING}) a[href]:not([href^='#']), a[href] :is({ANY_HEADING})"
_EXTRA_HEADING = re.compile(
    r"(?:related|similar|recent|latest|popular|recommended|more|other) (?:\w+ )?"
    r"(?:posts?|articles?|stories|products|news|reading|content|blogs?|from)\b"
    r"|you (?:may|might) also|leave a (?:reply|comment)|about the author|share this|read (?:next|more)$"
    r"|subscribe to|sign up for|keep reading|recently viewed",
    re.IGNORECASE,
)
_TEXT_BLOCKS = frozenset(["blockquote", "dl", "li", "ol", "p", "pre", "ul", *HEADINGS])
_AN_ARTICLE = 1000  # Characters of prose.


def find_content(body: Element, title: Element | None) -> tuple[list[Element], list[Element]]:
    """Return the elements to keep, and those to remove from them."""
    if posts := posts_of(body):
        return with_bylines(posts), []
    guess = _Guess(body, title)
    guess.discard_landmarks()
    guess.discard_named()
    guess.discard_teasers()
    # A page that is mostly links is an index, and they are its content.
    if guess.density.linked[guess.root] * 1.5 < guess.density.prose[guess.root]:
        guess.narrow()
        if guess.root is not body or guess.density.discarded:
            guess.discard_link_boxes()
    guess.discard_extra_sections()
    guess.discard_copies()
    return [*guess.lead(), guess.root], list(guess.density.discarded)


class _Guess:
    """The content so far: what lies in `root`, and has not been discarded."""

    def __init__(self, body: Element, title: Element | None) -> None:
        self.root, self.title, self.density = body, title, TextDensity(body)
        self.protected = {each for element in (title, *body.select(MAIN)) if element for each in lineage(element)}

    def select(self, selector: str) -> list[Element]:
        return [each for each in self.root.select(selector) if each not in self.protected]

    def share(self, element: Element) -> float:
        return self.density.prose[element] / (self.density.prose[self.root] or 1)

    def discard_landmarks(self) -> None:
        for landmark in self.select(f"{LANDMARKS}, footer:not(blockquote *)"):
            self.density.discard_if_minor([landmark], self.root, 0.9)
        for comments in self.select(_COMMENTS):
            if self.density.prose[self.root] - self.density.prose[comments] > _AN_ARTICLE / 2:
                self.density.discard([comments])
        for main in filter(self.density.is_kept, self.root.select(MAIN)):
            if self.share(main) > 0.4 or (holds(main, self.title) and self.density.prose[main] > _AN_ARTICLE / 5):
                self.root = main

    def discard_named(self) -> None:
        named: dict[Hint, list[Element]] = {hint: [] for hint in Hint}
        for element in self.select(f":is([class], [id], header, aside):not({ANY_HEADING}, pre *, code *, svg *)"):
            if (hint := hint_of(element)) and not _is_text_despite_name(element, hint):
                named[hint].append(element)
        self._discard_groups(named[Hint.EXTRA], 0.7)
        self._discard_groups(named[Hint.NAVIGATION], 0.4)
        self._discard_groups(self.select(_REVIEWS), 0.6)
        self._discard_groups(named[Hint.FRAME], 0.4)
        self._discard_groups(self.select(_HIDDEN), 0.1)
        self._discard_groups(self.select("form"), 0.5)

    def _discard_groups(self, elements: Iterable[Element], most: float) -> None:
        """Discard blocks of one kind all or not at all: a page built of twenty `side` panels keeps them."""
        groups: dict[tuple[str, str], list[Element]] = {}
        for element in elements:
            first_class = (element.attr("class") or "").strip().partition(" ")[0]
            groups.setdefault((element.tag, first_class), []).append(element)
        for group in sorted(groups.values(), key=lambda group: sum(map(self.share, group))):
            self.density.discard_if_minor(group, self.root, most)

    def discard_teasers(self) -> None:
        """Discard rows of cards that lead to other pages, beside an article."""
        text, rows = self.density.text, []
        for row in self.select(":has(> * + * + *)"):
            cards = [each for each in children_of(row) if 0 < text[each] < 700 and _is_teaser(each)]
            if len(cards) >= 3 and sum(text[card] for card in cards) > 0.7 * text[row]:
                rows.append(row)
        if self.density.prose[self.root] > _AN_ARTICLE:
            self.density.discard_if_minor(rows, self.root, 0.3)

    def narrow(self) -> None:
        """Move the root inwards, to the smallest wrapper that has most of the prose."""
        article = self.title.closest("article") if self.title else None
        if article and holds(self.root, article) and self.share(article) > 0.4:
            self.root = article
        prose = self.density.prose
        most = 0.7 * prose[self.root]
        while inner := next((each for each in children_of(self.root) if prose[each] > most), None):
            if inner.tag in _TEXT_BLOCKS or self._has_more_text_around(inner):
                break
            self.root = inner
        # The cells of a data table belong together.
        while self.root.tag in ("tr", "tbody", "table") and isinstance(self.root.parent, Element):
            self.root = self.root.parent

    def _has_more_text_around(self, inner: Element) -> bool:
        """Return whether its siblings are further sections, or have few links on a page with no sign of boilerplate."""
        linked, text = self.density.linked, self.density.text
        if any(each is not inner and text[each] and _is_section_like(each, inner) for each in children_of(self.root)):
            return True
        around = text[self.root] - text[inner]
        return around > 0 and not self.density.discarded and linked[self.root] - linked[inner] <= 0.3 * around

    def discard_link_boxes(self) -> None:
        """Discard blocks that are nearly all links, except the lists and lines among the text's paragraphs."""
        boxes = []
        for block in self.select(":is(div, section, ul, ol, p):not(td *, dl *, li *)"):
            if self.density.linked[block] > 0.8 * self.density.text[block] and self.share(block) < 0.1:
                in_text = block.tag in _TEXT_BLOCKS and not block.select_one('a[href^="#"]')
                if not (in_text and isinstance(block.parent, Element) and self.share(block.parent) > 0.25):
                    boxes.append(block)
        self.density.discard(boxes)

    def discard_extra_sections(self) -> None:
        """Discard sections under headings such as "Related posts"."""
        for heading in self.select(ANY_HEADING):
            if len(text := squeeze(heading.text)) < 50 and _EXTRA_HEADING.match(text):
                self.density.discard_if_minor(self._section_under(heading), self.root, 0.6)

    def _section_under(self, heading: Element) -> Iterator[Element]:
        start = next(each for each in lineage(heading) if each.parent is self.root or has_text(each.previous_siblings))
        yield start
        if squeeze(start.text) == squeeze(heading.text):
            following = start.find_all(axis=Axis.NEXT_SIBLINGS)
            yield from takewhile(lambda each: each.tag not in HEADINGS or each.tag > heading.tag, following)

    def discard_copies(self) -> None:
        """Discard the second copy, where a page holds its text for both wide and narrow screens."""
        seen = set()
        for block in filter(self.density.is_kept, self.select(":is(p, h2, h3, h4):not(td *, dd *, li *)")):
            if len(text := squeeze(block.text)) > 40:
                if text in seen:
                    self.density.discard([block])
                seen.add(text)

    def lead(self) -> list[Element]:
        """Return the paragraphs that stand between the title and the text."""
        if not self.title or holds(self.root, self.title):
            return []
        between: list[Element] = []
        for node in self.title.following:
            if node is self.root:
                return between
            if (
                isinstance(node, Element)
                and node.tag == "p"
                and self.density.prose[node] > 80
                and self.density.is_kept(node)
            ):
                between.append(node)
        return []


def _is_text_despite_name(element: Element, hint: Hint) -> bool:
    """Return whether it is text despite its name, like a `comment` in a listing or a section's header."""
    if hint is Hint.EXTRA:
        return element.tag == "span"
    is_header = hint is Hint.FRAME and "header" in f"{element.tag} {element.attr('class')}".lower()
    return is_header and element.closest(f"article, {MAIN}") is not None


def _is_section_like(one: Element, other: Element) -> bool:
    is_same_kind = one.tag == other.tag and one.attr("class") == other.attr("class")
    return one.select_one("pre") is not None or (is_same_kind and bool(one.attr("class") or one.tag == "section"))


def _is_teaser(card: Element) -> bool:
    if card.tag not in ("a", "article", "div", "li", "section"):
        return False
    is_picture_card = card.select_one("a[href] img") and card.select_one(f"{ANY_HEADING}, [class*=title]")
    return bool(is_picture_card or card.select_one(_TEASER))
