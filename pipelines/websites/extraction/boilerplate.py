"""Recognising the boilerplate around a page's content by its tags, roles and usual class names."""

import re
from enum import IntEnum
from functools import lru_cache

from turbohtml import Element

LANDMARKS = (
    "nav, dialog, [role=navigation], [role=banner], [role=contentinfo], [role=complementary], [role=search], "
    "[role=dialog], [role=alertdialog], [role=menu], [role=menubar]"
)


class Hint(IntEnum):
    NONE = 0
    FRAME = 1
    """Usually part of the frame, though content uses the same words: a header, a menu, a sidebar."""
    NAVIGATION = 2
    """Leads elsewhere, or asks for something: breadcrumbs, a pager, sharing buttons, a footer."""
    EXTRA = 3
    """Has prose of its own, yet is not what the page is about: comments, teasers, advertisements."""


def _names(anywhere: str, whole_words: str) -> re.Pattern[str]:
    return re.compile(rf"{'|'.join(anywhere.split())}|\b(?:{'|'.join(whole_words.split())})\b")


_NAMES = {
    Hint.EXTRA: _names(
        "related recommend newsletter subscri advert sponsor cookie consent popup signup disqus",
        r"comments? commentlist respond ads? promo modal popular trending author.(?:bio|box|info) about.author",
    ),
    Hint.NAVIGATION: _names(
        r"(?<!u)nav(?![ya]) breadcrumb footer copyright pagination masthead toolbar sharing social skip.?(?:to|link)",
        "crumbs? pager share prev next noprint editsection",
    ),
    Hint.FRAME: _names("sidebar header menu banner search topbar", "aside side logo rail foot tools"),
}
_NAVIGATION = _names(
    r"(?<!u)nav(?![ya]) breadcrumb pagination toolbar sharing skip.?(?:to|link) menubar",
    "crumbs? pager share prev next menu toc editsection",
)
_TAGS = {"nav": Hint.NAVIGATION, "footer": Hint.NAVIGATION, "header": Hint.FRAME, "aside": Hint.FRAME}
# These describe the layout or the subject of a wrapper, not its purpose: "has-sidebar", "tag-social-care".
_DESCRIPTIVE = re.compile(r"\b(?:has|no|with|without|is|tag|category|not)[-_]\S+|(?<!\S)\S*[:\[]\S+")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|_+|\d+")


def hint_of(element: Element) -> Hint:
    named = _hint_in(f"{element.attr('class') or ''} {element.attr('id') or ''}")
    declared = Hint.NAVIGATION if element.attr("role") and element.matches(LANDMARKS) else Hint.NONE
    return max(named, declared, _TAGS.get(element.tag, Hint.NONE))


@lru_cache(maxsize=4096)
def _hint_in(names: str) -> Hint:
    spelt = _spelt(names)
    return next((hint for hint, pattern in _NAMES.items() if pattern.search(spelt)), Hint.NONE)


def is_navigation(element: Element) -> bool:
    """Return whether its tag, role or names mark it as navigation. A footer's do not, as it may hold footnotes."""
    names = f"{element.attr('class') or ''} {element.attr('id') or ''} {element.attr('role') or ''}"
    return element.tag == "nav" or _names_navigation(names)


@lru_cache(maxsize=4096)
def _names_navigation(names: str) -> bool:
    return _NAVIGATION.search(_spelt(names)) is not None


def _spelt(names: str) -> str:
    return _WORD_START.sub("-", _DESCRIPTIVE.sub("", names)).lower()
