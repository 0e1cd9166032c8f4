"""The date and the author that a page, a teaser or a comment shows."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from turbohtml import Element

from pipelines.html.dates import find_date, read_date
from pipelines.html.page import HEADINGS, has_text, line_of, lineage, squeeze, words
from pipelines.websites.entries.regions import is_whole_entry, line_around, name_of

DATES = (
    "time, [itemprop^=date], .published, .dt-published, [class*=date i], [class*=posted], [class*=byline],"
    " [class*=meta], .submitted, .created, .timestamp, h1 + :is(p, div, small, span, em)"
)
_STATED_AUTHOR = "[rel~=author], [itemprop~=author], .p-author, .fn, a[href*='/author/'], a[href*='/authors/']"
AUTHORS = f"{_STATED_AUTHOR}, [class*=author i], [class*=byline], .username"
_NOT_A_NAME = re.compile(r"avatar|bio|desc|social|share|label")
_ONLY_A_LABEL = re.compile(r"(?i)(?:\w+ )?(?:by|von|par|por|authors?|e-?mail|follow.*)|.*\b(?:about|posts|profile)\b.*")
_NAMES = (
    "[itemprop~=name], .fn, .p-name, [class*=name],"
    " a:not([rel~=tag], [href*=categor], [href^=mailto], [href*='/tag/'], :has(time))"
)
_CHANGED = re.compile(
    r"(?i)updat|modif|edited|revis|changed|lastmod|generated|built|reviewed|aktualis|ge[aä]ndert|bearbeitet|à jour"
    r"|actualiz|atualiz|aggiorn|bijgewerkt|gewijzigd|uppdater|обновл|измен|更新|수정"
)
_AGE = re.compile(r"(?i)\d\s\w+\s(?:ago|geleden|fa)\b|\b(?:vor|il y a|hace|há)\s\d+\s[^\W\d]")
_PUBLISHED = re.compile(r"(?i)publish|creat|pubdate")
_OTHER_DATE = re.compile(r"event|expir|deadline|start|birth|copyright|release")
_BY = r"\b(?:by|von|par|por|door|av|af|przez|author:|autor:|auteur ?:|автор:)\s+"
_LABEL = re.compile(rf"(?i)^.{{0,40}}?{_BY}")
_SIGNATURE = re.compile(rf"(?i:{_BY})(\w.{{1,60}})")
_AFTER_THE_NAME = re.compile(
    r"\s+(?:on|in|at|am|le|[|·•—–/-])\s.*|"
    r",\s.*\d{4}.*|\s+\d.*\d{4}.*|\s+(?:says|said|wrote|sagt|dit) ?:?$"
)
_MAX_LINE = 160


class Shown(NamedTuple):
    value: str
    element: Element


def find_dates(candidates: Iterable[Element], language: str) -> dict[str, Shown]:
    """Return the first `date` and the first `modified` among matches of `DATES`."""
    found: dict[str, Shown] = {}
    for element in candidates:
        inner = (each for each in element.select(DATES)[:12] if _read(each, language))
        if (value := _read(element, language)) and not any(inner) and (kind := _kind_of(element)):
            found.setdefault(kind, Shown(value, element))
    return found


def find_age(candidates: Iterable[Element]) -> Shown | None:
    """Return a byline such as "3 years ago", which gives no date but shows that the page has one."""
    named = (each for each in candidates if name_of(each).strip() and len(each.text) < 8 * _MAX_LINE)
    lines = ((each, line_of(each)) for each in named)
    ages = (each for each, line in lines if len(line) <= _MAX_LINE and _AGE.search(line) and not _CHANGED.search(line))
    return next((Shown("", each) for each in ages), None)


def _read(element: Element, language: str) -> str:
    text = element.text
    if len(text) > 8 * _MAX_LINE or len(text := line_of(element)) > _MAX_LINE:
        return ""
    shown = find_date(text, language)
    if shown and len(words(text)) > 10 and not name_of(element).strip():
        return ""  # It is the first sentence of the text.
    written = element.attr("datetime") or element.attr("content") or (element.tag == "abbr" and element.attr("title"))
    exact = read_date(written, language) if written else ""
    # Some systems state the time in UTC, which may fall on another day than the one that readers see.
    return exact if exact and exact.startswith(shown) else shown or exact


def _kind_of(element: Element) -> str:
    """Return `date`, `modified`, or nothing for a date that is neither, such as an event's."""
    near = [each for each in lineage(element)[:3] if not is_whole_entry(each)]
    for each in near:
        name = f"{name_of(each)} {each.attr('itemprop') or ''}"
        if _PUBLISHED.search(name) and not _CHANGED.search(_label_of(element)):
            return "date"
        if _OTHER_DATE.search(name.lower()):
            return ""
        if _CHANGED.search(name) and "entry-date" not in name:
            return "modified"
    return "modified" if _CHANGED.search(_label_of(element)) else "date"


def speaks_of_change(text: str) -> bool:
    return _CHANGED.search(text) is not None


def _label_of(element: Element) -> str:
    """Return the words between the date and the number before it on its line."""
    line, own = line_of(line_around(element)), line_of(element)
    return re.split(r"\d", line.partition(own)[0] if own else "")[-1][-40:] + re.split(r"\d", own)[0]


def find_author(candidates: Iterable[Element]) -> Shown | None:
    """Return the first name among matches of `AUTHORS`, with the element that holds no more than the name."""
    return next(_authors(candidates), None)


def choose_author(candidates: Iterable[Element], declared: str) -> Shown | None:
    """Return the name that the head has `declared` too. Another overrules that only if it is plainly marked."""
    shown = list(islice(_authors(candidates), 8))
    agreed = (each for each in shown if words(each.value) == words(declared))
    marked = (each for each in shown if each.element.closest(_STATED_AUTHOR))
    return next(agreed, None) or next(marked, None) or (shown[0] if shown and not declared else None)


def _authors(candidates: Iterable[Element]) -> Iterator[Shown]:
    for element in candidates:
        if element.tag == "img" or is_whole_entry(element) or _NOT_A_NAME.search(name_of(element)):
            continue
        if not element.matches(_STATED_AUTHOR) and has_text(element.select(AUTHORS)):
            continue  # That one comes next.
        named = next((each for each in element.select(_NAMES)[:4] if each.text.strip()), element)
        if named is element and element.select_one("time"):
            continue
        if name := _name_in(squeeze(named.attr("content") or "") or line_of(named)):
            yield Shown(name, named)


def link_of(author: Shown) -> Element | None:
    return author.element.closest("a[href]") or author.element.select_one("a[href]")


def signature_beside(date: Element) -> str:
    """Return the name after "by" on a date's line, where no markup says that it is one."""
    line = line_around(date)
    found = None if line.tag in HEADINGS or len(text := line_of(line)) > _MAX_LINE else _SIGNATURE.search(text)
    return _name_in(found[1]) if found else ""


def _name_in(text: str) -> str:
    name = _AFTER_THE_NAME.sub("", _LABEL.sub("", text)).strip(" ,:|·-")
    is_name = 0 < len(name.split()) <= 6 and len(name) <= 80 and words(name) and not find_date(text[: len(name) + 12])
    return name if is_name and not _ONLY_A_LABEL.fullmatch(name) else ""
