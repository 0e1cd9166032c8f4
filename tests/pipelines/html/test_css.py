"""CSS selectors find in lxml's tree what the HTML parser's own matcher finds."""

import pytest
import turbohtml
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from pipelines.html.queries import Query

TAGS = st.sampled_from(["div", "span", "section"])
TREES = st.recursive(
    st.sampled_from(["", "text", "<!-- note -->"]),
    lambda inner: st.builds(lambda tag, inside: f"<{tag}>{''.join(inside)}</{tag}>", TAGS, st.lists(inner, max_size=6)),
    max_leaves=30,
)
PSEUDOS = """ :first-child :last-child :only-child :nth-child(2) :nth-child(12) :nth-child(2n+1) :nth-last-child(-n+2)
    :first-of-type :last-of-type :only-of-type :nth-of-type(2) :nth-of-type(n) :nth-last-of-type(odd) :has(~span)
    :has(+div) :has(>span) :has(~div>span) :not(span~*) :not(div>:first-child)""".split()  # noqa: SIM905
COMPOUNDS = st.builds(str.__add__, TAGS | st.just("*"), st.just("") | st.sampled_from(PSEUDOS))
SELECTORS = st.recursive(
    COMPOUNDS, lambda left: st.builds("{} {} {}".format, left, st.sampled_from(" >+~,"), COMPOUNDS), max_leaves=3
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(TREES, min_size=2, max_size=6), SELECTORS)
def test_a_selector_finds_what_a_browser_would(trees, css):
    markup = f"<html><head></head><body>{''.join(trees)}</body></html>"
    page, root = turbohtml.parse(markup), etree.fromstring(markup)
    theirs, ours = page.select("*"), list(root.iter(etree.Element))
    assert [ours.index(each) for each in Query(css).find(root)] == [theirs.index(each) for each in page.select(css)]


@pytest.mark.parametrize(
    ("css", "count"),
    [("h2 ~ p ~ p", 19_999), ("p:nth-child(2n)", 10_000), ("p:has(~ hr)", 0), ("div:has(hr) > p", 0)],
)
def test_siblings_are_many(css, count):
    assert len(Query(css).find(etree.fromstring(f"<div><h2/>{'<p/>' * 20_000}</div>"))) == count


def test_a_sibling_may_have_a_prefix_and_a_value_may_look_like_xpath():
    root = etree.fromstring('<r xmlns:x="urn:x"><b/><x:a/><b c="count(preceding-sibling::*)"/></r>')
    assert Query('x|a ~ b[c="count(preceding-sibling::*)"]').find(root) == [root[2]]
