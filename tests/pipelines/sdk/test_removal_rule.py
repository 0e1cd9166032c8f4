from hypothesis import given
from hypothesis import strategies as st

from pipelines.sdk import Removal

listings = st.dictionaries(st.sampled_from("abcdefghijklmnopqrst"), st.integers(0, 9))


@given(listings, listings)
def test_adding_documents_is_never_a_removal(before, more):
    removal = Removal.between("documents", before, more | before)
    assert not removal.removed and not removal.flattened


@given(st.integers(0, 60), st.integers(0, 60))
def test_more_than_a_third_and_more_than_three_is_too_much(kept, lost):
    before = {str(number): number for number in range(kept + lost)}
    removal = Removal.between("documents", before, dict(list(before.items())[:kept]))
    assert removal.is_excessive == (lost > 3 and lost * 3 > kept + lost)


def test_documents_that_were_alike_may_change_together():
    assert not Removal.between("documents", dict.fromkeys("abcdef", 1), dict.fromkeys("abcdef", 2)).is_excessive
    assert Removal.between(
        "documents", dict(zip("abcdef", range(6), strict=True)), dict.fromkeys("abcdef", 2)
    ).is_excessive
