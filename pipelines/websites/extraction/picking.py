"""The selectors that are offered for a block which someone has clicked in the template editor."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from turbohtml import Axis, Document, Element

from pipelines.html.page import lineage
from pipelines.websites.extraction.rules import select
from pipelines.websites.extraction.selectors import by_opening, names_of, selectors_for

MAX_CHOICES = 6
_BEFORE_NUMBER = re.compile(r"[A-Za-z][A-Za-z_-]+(?=\d)")


class Choice(NamedTuple):
    selector: str
    samples: int  # On how many it matches.
    here: int  # How many blocks it matches on the page that was clicked.


def choices_for(block: Element, page: Document, samples: Sequence[Document], copies: int = 1) -> list[Choice]:
    """Return selectors for the block, the best first. `copies` of the samples equal this page, and prove nothing.

    The best names nothing else on this page, and one block on most samples. An id that other pages have too beats any
    class, which other kinds of block may share. A mere position is the last resort, since anything may stand there.
    """
    named, ranked = dict.fromkeys(_by_name(block)), []
    for order, selector in enumerate({**named, **dict.fromkeys(_by_position(block))}):
        if block in (here := select(page, selector)):
            counts = [len(select(sample, selector)) for sample in samples]
            found = len(counts) - counts.count(0)
            is_good = len(here) == 1 and found > copies
            is_id = selector == f"{block.tag}#{block.attr('id')}"
            rank = (not is_good, selector not in named, not (is_id and is_good), len(here), -counts.count(1), order)
            ranked.append((rank, Choice(selector, found, len(here))))
    return [choice for _, choice in sorted(ranked)[:MAX_CHOICES]]


def _by_name(block: Element) -> Iterator[str]:
    yield from names_of(block)
    if block.tag.isalnum() and (stem := _BEFORE_NUMBER.match(block.attr("id") or "")):
        yield f'{block.tag}[id^="{stem[0]}"]'
    yield from selectors_for(block)
    yield from by_opening(block)


def _by_position(block: Element) -> Iterator[str]:
    """Yield its path from each of the nearest elements that have a name. No step of it names an id."""
    path, found = "", 0
    for element in lineage(block):
        if path and found < 3:
            names = names_of(element)[:3]
            found += bool(names)
            yield from (name + path for name in names)
        place = 1 + len(element.find_all(element.tag, axis=Axis.PREVIOUS_SIBLINGS))
        step = f"{element.tag}:nth-of-type({place})" if re.fullmatch(r"[\w-]+", element.tag) else "*"
        path = f" > {step}{path}"
