from html import escape

import pytest
import turbohtml
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from pipelines.formats.markdown import to_markdown

READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def read_back(html):
    return turbohtml.parse(READER.render(to_markdown(html)))


def test_ordinary_content_needs_no_raw_html():
    html = """<h2>Fees</h2><p>Pay <b>now</b>, <a href="/pay/">online</a>.</p><ol start="3"><li>one<ul><li>two</ul></ol>
    <pre class="language-sh">ls  -l</pre><table><tr><th>Day<th>Fee<tr><td><p>Monday</p><td>2</table>"""
    assert to_markdown(html) == (
        "## Fees\n\nPay **now**, [online](/pay/).\n\n3. one\n   - two\n\n```sh\nls  -l\n```\n\n"
        "| Day | Fee |\n| --- | --- |\n| Monday | 2 |\n"
    )


def test_a_table_with_merged_cells_is_raw_html_but_its_paragraphs_are_markdown():
    html = '<table><tr><td rowspan="2"><p>By <i>ferry</i></p><p>or bus</p><td>*2*<tr><td>3</table>'
    assert "By *ferry*\n\nor bus" in to_markdown(html)
    page = read_back(html)
    assert page.select_one("td[rowspan='2'] em").text == "ferry"
    assert [cell.text for cell in page.select("td")[1:]] == ["*2*", "3"]


def test_a_table_without_headings_does_not_gain_any():
    assert not any(cell.text for cell in read_back("<table><tr><td>a<td>b<tr><td>c<td>d</table>").select("th"))


@pytest.mark.parametrize(
    "html",
    [
        "<p>x<sup>2</sup> and H<sub>2</sub>O, <kbd>Esc</kbd></p>",
        '<iframe src="https://video.example/1"></iframe>',
        '<p><video controls="" src="a.mp4"></video></p>',
        "<p><svg><text>*a_b_*</text></svg></p>",
        '<p>See <img srcset="a.png 1x, b.png 2x" src="a.png"></p>',
        '<p><code>see <a href="/f/">f()</a></code></p>',
        '<pre>call <a href="/f/">f</a>\n\n  *twice*</pre>',
        '<ol type="a">\n<li>first</li>\n</ol>',
        "<dl>\n<dt>term</dt>\n<dd>meaning</dd>\n</dl>",
    ],
)
def test_what_markdown_cannot_say_comes_back_as_it_was(html):
    assert read_back(html).select_one("body").inner_html.strip() == html


def test_the_extended_form_has_definition_lists_and_heading_ids():
    html = '<div id="fees"><h2>Fees</h2><dl><dt>Day<dt>Week<dd><p>one</p><p>two</p></dl></div><p>: not a definition</p>'
    assert to_markdown(html, extended=True) == (
        "## Fees {#fees}\n\nDay\nWeek\n\n:   one\n\n    two\n\n\\: not a definition\n"
    )


def test_items_and_terms_outside_a_list_are_still_items_and_terms():
    html = "<li>one</li> <li>two</li><dt>a</dt><dd>b</dd><hr><dl><div><dt>c</dt><dd>d</dd></div></dl>"
    assert to_markdown(html, extended=True) == "- one\n- two\n\na\n\n:   b\n\n---\n\nc\n\n:   d\n"


def test_a_table_after_a_list_in_a_list_is_still_a_table():
    assert read_back("<ol><li><ol><li>a</ol><table><tr><td>b<td>c</table></ol>").select_one("li > table")


texts = st.lists(st.sampled_from([*'*_`[]()<>&#|\\!~-+=:."', "word", " ", "1", "é", "&amp;"]), min_size=1, max_size=5)
phrases = st.recursive(
    texts.map(lambda parts: escape("".join(parts))),
    lambda inner: st.one_of(
        st.lists(inner, min_size=2, max_size=3).map("".join),
        st.builds("<{0}>{1}</{0}>".format, st.sampled_from(["b", "em", "code", "sup", "span"]), inner),
        st.builds('<span id="ID"></span>{}'.format, inner),
        st.builds("{}<br>{}".format, inner, inner),
    ),
    max_leaves=4,
)
LEAVES = ["<p>{}</p>", '<p id="ID">{}</p>', '<h3 id="ID">{}</h3>', "<pre>{}</pre>", '<p><a href="/a">{}</a></p>']
HOLDERS = [
    "<ul><li>{}</li><li>{}</li></ul>", '<ol id="ID"><li>{}{}</li></ol>', "<blockquote>{}{}</blockquote>",
    "<table><tr><td>{}</td><td>{}</td></tr></table>", "<dl><dt>t</dt><dd>{}{}</dd></dl>", '<div id="ID">{}{}</div>',
]  # fmt: skip
blocks = st.recursive(
    st.builds(str.format, st.sampled_from(LEAVES), phrases),
    lambda inner: st.builds(str.format, st.sampled_from(HOLDERS), inner, inner),
    max_leaves=4,
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(blocks)
def test_any_content_keeps_its_text_and_its_anchors(html):
    for number in range(html.count("ID")):
        html = html.replace("ID", f"place{number}", 1)
    before, after = turbohtml.parse(html), read_back(html)
    assert "".join(after.text.split()) == "".join(before.text.split())
    assert {each.attr("id") for each in after.select("[id]")} == {each.attr("id") for each in before.select("[id]")}


def test_white_space_that_browsers_ignore_is_no_part_of_an_address():
    html = '<p><a href=" https://example.org/a\n/b ">Tides</a> <img src="\tpier.png " alt="Pier"></p>'
    assert to_markdown(html) == "[Tides](https://example.org/a/b) ![Pier](pier.png)\n"
