from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines.html.links import parse_srcset, rewrite_fragment

candidates = st.tuples(st.from_regex(r"[a-z/]([a-z,.]*[a-z])?", fullmatch=True), st.sampled_from(["", "2x", "640w"]))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(candidates, max_size=4), st.sampled_from([", ", " ,\n", ",, "]))
def test_a_srcset_gives_back_its_candidates_even_with_commas_in_their_addresses(written, separator):
    assert parse_srcset(separator.join(f"{url} {size}".strip() for url, size in written)) == written


def test_a_fragment_keeps_its_text_while_its_addresses_change_or_go():
    markup = 'Café &amp; <a href="a">one</a><br><a href="b">two</a> <img srcset="b 1x,a 2x" alt="x">'
    assert rewrite_fragment(markup, {"a": "/new/"}.get) == (
        'Café &amp; <a href="/new/">one</a><br><a>two</a> <img srcset="/new/ 2x" alt="x">'
    )
