import random

import pytest

from pipelines.websites.audits.findings.near_duplicates import alike
from pipelines.websites.audits.sketches import shared, sketch_of


def text(seed, length):
    dice = random.Random(seed)
    return [f"w{dice.randrange(5000)}" for _ in range(length)]


@pytest.mark.parametrize("length", [50, 250, 3000])
@pytest.mark.parametrize("share", [0.5, 0.85, 0.95, 1])
def test_the_share_that_two_texts_have_in_common_is_told_to_a_few_hundredths(length, share):
    words = text("one", length)
    other = words[: round(share * length)] + text("other", length - round(share * length))
    assert shared(sketch_of(" ".join(words)), sketch_of(" ".join(other))) == pytest.approx(share, abs=0.04)


def test_pairs_are_found_among_many_pages_that_share_most_of_their_words():
    common = text("common", 140)
    pages = [common + text(number, 60) for number in range(300)]
    twins = {number: len(pages) + place for place, number in enumerate(range(0, 300, 30))}
    pages += [[*pages[number][:-3], "and", "so", "on"] for number in twins]
    assert sorted(map(sorted, alike([sketch_of(" ".join(page)) for page in pages]))) == list(map(list, twins.items()))
