"""Small stand-ins for texts, which tell how much two of them share."""

from array import array
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from sys import maxsize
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
    # Up to this value, each sketch has every hash of its text.
    cut = min(each.lowest[-1] if each.pairs > SIZE else maxsize for each in (one, other))
    ours, theirs = (each.lowest[: bisect_right(each.lowest, cut)] for each in (one, other))
    both = (one.pairs + other.pairs) * len(set(ours).intersection(theirs)) / (len(ours) + len(theirs))
    return min(both, one.pairs, other.pairs) / max(one.pairs, other.pairs)
