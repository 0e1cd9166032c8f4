"""Small stand-ins for texts, which tell how much two of them share."""

from array import array
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from pipelines.html.page import words

SIZE = 256


class Sketch(NamedTuple):
    """How many different pairs of neighbouring words a text has, and the lowest of their hashes, in order."""

    pairs: int = 0
    lowest: Sequence[int] = ()


def sketch_of(text: str) -> Sketch:
    # The hash of a text differs from one process to the next. That of numbers does not.
    hashes = set(map(hash, pairwise(map(crc32, map(str.encode, words(text))))))
    return Sketch(len(hashes), array("q", sorted(hashes)[:SIZE]))


def shared(one: Sketch, other: Sketch) -> float:
    """Return the share of the longer text that the other has too. It is exact for short texts, and else a sample's."""
    if not (one.pairs and other.pairs):
        return 0
    cuts = [each.lowest[-1] for each in (one, other) if each.pairs > SIZE]
    ours, theirs = (
        {value for value in each.lowest if value <= min(cuts)} if cuts else set(each.lowest) for each in (one, other)
    )
    likeness = len(ours & theirs) / len(ours | theirs)
    return min(likeness * (one.pairs + other.pairs) / (1 + likeness), one.pairs, other.pairs) / max(
        one.pairs, other.pairs
    )
