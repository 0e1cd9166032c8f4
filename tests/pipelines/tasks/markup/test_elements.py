import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.html.queries import Query
from projects.errors import CpfError
from tests.support.tasks import after, body, page, xml

STAMP = {"markup": "<last-updated>{{now}}</last-updated>", "existing": "replace"}


@pytest.mark.parametrize(
    ("task", "options", "result"),
    [
        ("remove-elements", {"select": "b"}, '<p class="x">1 4<!--c--> 5</p>'),
        ("remove-elements", {"select": "p > b, p i"}, '<p class="x">1 4<!--c--> 5</p>'),
        ("remove-elements", {"select": "//@class | //comment()"}, "<p>1<b>2<i>3</i></b> 4 5</p>"),
        ("unwrap-elements", {"select": ".x b, i"}, '<p class="x">123 4<!--c--> 5</p>'),
        ("rename-elements", {"select": "//B | //b", "to": "em"}, '<p class="x">1<em>2<i>3</i></em> 4<!--c--> 5</p>'),
    ],
)
@pytest.mark.parametrize("tidy", [False, True])
def test_edits_keep_the_text_around_them(task, options, result, tidy):
    item = page('<p class="x">1<b>2<i>3</i></b> 4<!--c--> 5</p>')
    assert body(after(task, after("tidy", item) if tidy else item, **options)) == result


@pytest.mark.parametrize(
    ("position", "result"),
    [
        ("start", "<r>1<a>©<n/>.2</a>3</r>"),
        ("end", "<r>1<a>2©<n/>.</a>3</r>"),
        ("before", "<r>1©<n/>.<a>2</a>3</r>"),
        ("after", "<r>1<a>2</a>©<n/>.3</r>"),
        ("instead", "<r>1©<n/>.3</r>"),
    ],
)
def test_markup_is_inserted_at_any_side_of_a_match(position, result):
    assert (
        after("insert-element", xml("<r>1<a>2</a>3</r>"), markup="&copy;<n/>.", select="a", position=position).text
        == result
    )


@pytest.mark.parametrize("root", ["<book>", '<book xmlns="urn:books">'])
def test_a_book_gains_the_current_time_exactly_once(root):
    item = xml(f"{root}<last-updated>old</last-updated><title>A</title></book>")
    for _ in range(2):
        after("insert-element", item, **STAMP)
    assert re.fullmatch(rf"{root}<last-updated>\d{{4}}-[\d:.T-]+Z</last-updated><title>A</title></book>", item.text)


def test_only_an_element_with_the_same_fixed_attributes_counts_as_present():
    item = page("", '<meta name="robots" content="all"><meta name="author" content="Old">', author="New")
    options = {"markup": '<meta name="author" content="{{author}}"/>', "select": "head"}
    assert "Old" in after("insert-element", item, existing="keep", **options).text
    after("insert-element", item, existing="replace", **options)
    assert [meta.get("content") for meta in item.tree.iter("meta")] == ["all", "New"]


@given(st.text(st.sampled_from("<>&\"'{}ab/"), min_size=1))
def test_inserted_values_stay_text(value):
    item = after("insert-element", page("", v=value), markup='<p title="{{v}}">{{v}}</p><script>"{{v}}"</script>')
    paragraph = item.html.select_one("p")
    assert (paragraph.text, paragraph.attr("title"), item.html.select_one("script").text) == (value, value, '"{{v}}"')


def test_a_value_cannot_become_a_script_link():
    with pytest.raises(CpfError, match="would run a script"):
        after("insert-element", page("", link=" Java\nScript:alert(1)"), markup='<a href="{{link}}">Go</a>')


@pytest.mark.parametrize(
    "select", ["title", "book > title", "//default:title", "dc|title, title", "//default:book/*[1]"]
)
def test_queries_reach_into_namespaces(select):
    item = xml('<book xmlns="urn:b" xmlns:dc="urn:dc"><title/><note/></book>')
    assert "title" not in after("remove-elements", item, select=select).text


def test_a_page_in_which_nothing_matches_keeps_its_bytes():
    item = page("<P>Sloppy<br>")
    before = item.content
    assert after("remove-elements", item, select="nav").content == before


@pytest.mark.parametrize(
    ("task", "options", "cause"),
    [
        ("remove-elements", {"select": "div..a"}, "not a CSS selector"),
        ("remove-elements", {"select": "p::text"}, "Pseudo-elements"),
        ("remove-elements", {"select": "//p["}, "XPath 1.0"),
        ("remove-elements", {"select": "html"}, "root element"),
        ("remove-elements", {"select": "count(//p)"}, "gives a value"),
        ("unwrap-elements", {"select": "//text()"}, "must select elements"),
        ("rename-elements", {"select": "p", "to": "<b>"}, "element's name"),
        ("insert-element", {"markup": "<br>"}, "Close every tag"),
        ("insert-element", {"markup": "{{author}}"}, "no value for {{author}}"),
    ],
)
def test_mistakes_are_named(task, options, cause):
    with pytest.raises(CpfError, match=cause):
        after(task, page("<p>Text"), **options)


compounds = st.tuples(
    st.sampled_from(["div", "span", "*"]),
    st.sampled_from(["", ".x", ":first-child", ":last-child", ":nth-child(2)", ":nth-last-child(odd)", ":not(.x)"]),
).map("".join)
selectors = st.tuples(compounds, st.sampled_from([" ", " > ", " + ", " ~ ", ", "]), compounds).map("".join)


@given(st.lists(st.sampled_from(["<div", "<span", '<div class="x"', "</div", "</span"]), max_size=14), selectors)
def test_css_finds_what_the_html_parsers_own_selectors_find(tags, css):
    item = page("".join(f'{tag} id="{number}">' for number, tag in enumerate(tags)))
    theirs = [(each.tag, each.attr("id")) for each in item.html.select(css) if each.tag != "html"]
    assert [(each.tag, each.get("id")) for each in Query(css).find(item.tree) if each.tag != "html"] == theirs
