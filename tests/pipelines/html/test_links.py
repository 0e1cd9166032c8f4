import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from turbohtml import parse

from pipelines.html.links import parse_srcset, rewrite_fragment
from pipelines.html.references import in_page
from tests.support.samples.sites import cleaned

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


@pytest.mark.parametrize(
    "markup",
    ['<del cite="Deleted it.">So</del>', '<q cite="Anon">So</q>', '<object><param name="url" value="true"></object>'],
)
def test_a_remark_a_name_or_a_flag_is_no_address(markup):
    assert rewrite_fragment(markup, lambda _: None) == markup


def test_the_source_of_a_quotation_is_rewritten_but_not_fetched():
    markup = '<q cite="b.html">So</q>'
    assert rewrite_fragment(markup, {"b.html": "/new/"}.get) == '<q cite="/new/">So</q>'
    assert not (found := in_page(parse(markup))).linked | found.embedded


@pytest.mark.parametrize(
    "markup",
    [
        '<a href=" a.html ">Pier</a> <img src=c.png srcset="d,1.png 300, e.png 2x">',
        "<object data=a.swf><param name=Movie value=b.swf><param name=loop value=true></object>",
        """<svg><text style="fill:url('a.svg')"><textPath href=b.svg>Pier</textPath></text></svg>""",
        "<svg><a xlink:href=pier.html><text>Pier</text></a></svg>",
        "<div data-url=a.mp3></div><div data-embed-url=b.mp4></div><div data-thumbnail=c.jpg></div>",
        """<p onclick="location.href='/fair/'">The fair</p>""",
        "<select onchange=go()><option value=/fair/>The fair<option value=7>None</select>",
    ],
)
def test_what_a_migration_rewrites_is_what_the_crawl_fetches(markup):
    found, rewritten = in_page(parse(markup)), set()
    content = rewrite_fragment(cleaned(markup), lambda address: rewritten.add(address) or f"new/{address}")
    assert rewritten == found.linked | found.embedded != set()
    assert all(f"new/{address}" in content for address in rewritten)
