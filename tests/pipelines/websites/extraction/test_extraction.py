import pytest
import turbohtml
from hypothesis import given
from hypothesis import strategies as st

from pipelines.websites.extraction.extract import extract
from pipelines.websites.extraction.rules import Rules, SelectorError, check_selector
from tests.support.samples.sites import cleaned, extracted, learnt, said


@pytest.mark.parametrize(
    "markup",
    [
        "<h2>High</h2><h3>Low</h3><h2>Slack</h2>",
        '<ol start="3"><li>One<ul><li>Two</li></ul></li></ol><dl><dt>Neap</dt><dd>Small</dd></dl>',
        '<table><tbody><tr><th scope="col">A</th><th>B</th></tr><tr><td colspan="2">1</td></tr></tbody></table>',
        "<table><tbody><tr><td>Single</td><td>£2</td></tr></tbody></table>",
        "<p>x<sup>2</sup> <code>a &lt; b</code> <em>now</em></p><blockquote><p>So it is.</p></blockquote>",
        '<figure><img src="a.png" alt="Pier" srcset="b.png 2x"><figcaption>The pier</figcaption></figure>',
        '<p><a href="../x?y=1#z">There</a> <a href="man:tide">manual</a> <a href="tel:123">ring</a></p>',
        '<iframe src="https://video.example/1" title="Film"></iframe>',
        '<video src="a.mp4" controls=""><track src="a.vtt"></video>',
        '<svg viewBox="0 0 9 9"><path d="M0 0L9 9" style="stroke:red"></path><text x="1">Sea</text></svg>',
        "<math><mfrac><mi>a</mi><mn>2</mn></mfrac></math>",
        "<details><summary>Why?</summary><p>The moon.</p></details>",
        '<p><img src="data:image/gif;base64,R0lGODlh" alt=""></p>',
    ],
)
def test_structure_is_kept_as_it_is(markup):
    assert cleaned(markup) == markup


@pytest.mark.parametrize(
    ("markup", "result"),
    [
        ('<div class="a"><center><p align="left"><font color="red">Hi</font></p></center></div>', "<p>Hi</p>"),
        ("<list><p>One</p></list><text>Two</text>", "<p>One</p>Two"),
        ("<div>One</div><div>Two</div>", "<div>One</div><div>Two</div>"),
        ("<p>&nbsp;</p><p>Text<o:p></o:p></p><!-- note --><style>p {}</style>", "<p>Text</p>"),
        ('<p><span style="font-weight: 700">Bold</span> <tt>x</tt></p>', "<p><strong>Bold</strong> <code>x</code></p>"),
        ("<table><tr><td><p>Left</p></td><td><p>Right</p></td></tr></table>", "<p>Left</p><p>Right</p>"),
        ('<div class="highlight-python"><pre><span>if</span></pre></div>', '<pre class="language-python">if</pre>'),
        ('<p>A</p><h2 id="s">Sea<a href="#s">¶</a></h2>', '<p>A</p><h2 id="s">Sea</h2>'),
        ('<p>End <a href="#banner">Back to top</a></p>', "<p>End </p>"),
        ('<p>A</p><h2><button>Why?</button></h2><button>Copy</button>', "<p>A</p><h2>Why?</h2>"),
        ("<textarea>a &lt; b</textarea>", "<pre>a &lt; b</pre>"),
        ('<img src="data:," data-src="a.png" class="lazy">', '<img src="a.png">'),
        ('<img src="blank.gif"><noscript><img src="a.png"></noscript>', '<img src="a.png">'),
    ],
)  # fmt: skip
def test_presentation_and_clutter_go(markup, result):
    assert cleaned(markup) == result


@pytest.mark.parametrize(
    "markup",
    [
        '<p onclick="run()">Text</p><script>run()</script>',
        '<a href=" Java\tScript:run()">Text</a>',
        '<a href="da\nta:text/html,run()">Text</a><img src="data:image/gif,x">',
        '<iframe srcdoc="run()" src="data:text/html,run()"></iframe><object data="javascript:run()"></object>',
        '<svg onload="run()"><script>run()</script><a xlink:href="javascript:run()"><text>Text</text></a></svg>',
    ],
)
def test_nothing_that_runs_is_kept(markup):
    assert "run()" not in cleaned(markup)


def test_code_keeps_its_lines():
    content, _ = extracted("<main><pre>  a\n\n\tb <b>c</b>\n</pre></main>", content=["main"])
    assert content.select_one("pre").text == "  a\n\n\tb c\n"


def test_anchors_outlive_the_elements_that_carried_them():
    markup = """<title>Tides</title><div id="outer"><main><h1 id="title"><a name="old"></a>Tides</h1><p>Text</p>
    <section id="part"><h2><a href="#mark" id="mark">#</a>Part</h2><a name="one" id="two"></a></section>
    <p id="empty"></p><tide-table id="custom">Soon</tide-table></main></div>"""
    content, _ = extracted(markup, content=["main"])
    names = [each.attr("id") for each in content.select("[id]")]
    assert sorted(names) == ["custom", "empty", "mark", "old", "one", "outer", "part", "title", "two"]


def test_a_title_that_is_printed_twice_leaves_the_content_both_times():
    content, metadata = extracted("<title>Tides</title><h1>Tides</h1><h2>TIDES</h2><p>Text", content=["body"])
    assert (metadata["title"], said(content)) == ("Tides", "Text")


@pytest.mark.parametrize("rule", [{}, {"title": [".title"]}])
def test_a_block_within_the_title_s_element_stays_in_the_content(rule):
    markup = '<title>Tides</title><div class="title">Tides<div><a href="/sea">The sea</a></div></div><p>Text'
    content, metadata = extracted(markup, content=["body"], fields=rule)
    assert (metadata["title"], content.select_one("a[href='/sea']").text) == ("Tides", "The sea")
    assert "Tides" not in content.text


def test_a_first_section_is_not_taken_for_the_title():
    markup = "<title>Tides - Town</title><h2>Springs</h2><p>Large.<h2>Neaps</h2><p>Small."
    content, metadata = extracted(markup, content=["body"], site_names=[" - Town"])
    assert (metadata["title"], len(content.select("h2"))) == ("Tides", 2)


def test_forms_and_scripts_are_counted_in_the_content_only():
    markup = """<form id="search"><input></form><script>a()</script>
    <main><p>Book here.</p><form><input><select><option>One</select></form><script>b()</script>
    <script type="application/ld+json">{}</script></main>"""
    content, metadata = extracted(markup, content=["main"])
    assert (said(content), metadata["left_behind"]) == ("Book here.", {"forms": 1, "scripts": 1})


def test_a_page_that_is_one_large_form_keeps_its_text():
    assert said(extracted("<form><h1>Tides</h1><p>Twice a day.</p><input name=state></form>")[0]) == "Twice a day."


def test_rules_keep_several_regions_in_the_page_s_order_and_read_fields():
    markup = """<meta name="ref" content="A-17"><div id="a">First <i>advert</i></div><p>Between</p><b>4 June 2019</b>
    <div id="b">Second <div id="c">inner</div></div><u>Harbour office</u>"""
    content, metadata = extracted(
        markup,
        content=["#b", "#c", "//div[@id='a']"],
        remove=["i"],
        fields={"title": [".none", "u"], "date": ["b"], "reference": ["meta[name=ref]"], "absent": ["q"]},
    )
    assert said(content) == "First Second inner"
    assert (metadata["title"], metadata["date"]) == ("Harbour office", "2019-06-04")
    assert metadata["fields"] == {"reference": "A-17"}


def test_a_content_rule_that_matches_nothing_loses_nothing():
    content, _ = extracted('<nav><a href="/">Home</a></nav><p>Twice a day.</p>', content=["#gone"])
    assert said(content) == "Twice a day."


def test_the_share_of_text_that_was_kept_is_recorded():
    assert extracted("<nav>abc</nav><main>d</main>", content=["main"])[1]["kept_share"] == 0.25


def test_the_source_is_not_changed():
    page = turbohtml.parse("<title>Tides</title>Loose<h1>Tides</h1><p class=a>Text<script>a()</script>")
    before = page.html
    extract(page, Rules())
    assert page.html == before


@pytest.mark.parametrize("selector", ["div >", "p:contains(x)", "//p[", "(1 + 1)", "//p[nonesuch()]"])
def test_a_bad_selector_is_named(selector):
    with pytest.raises(SelectorError, match="is not a CSS selector or an XPath"):
        check_selector(selector)


TAGS = "a b body button div font form frameset h1 h2 li main nav noscript p pre section svg table td title tr ul"
SOUP = st.lists(
    st.sampled_from([f"<{tag}>" for tag in TAGS.split()] + [f"</{tag}>" for tag in TAGS.split()])
    | st.sampled_from(['<a href="#x">', "<a name=x>", "<img src=a>", '<div class="menu">', "<p id=comments>", "<hr>"])
    | st.sampled_from(["Tides", " ", "Related posts", "A sentence that is long enough to count as prose. " * 3]),
    max_size=40,
).map("".join)


@given(SOUP, st.sampled_from([[], ["body"], ["html"], ["td", "h1", "title"]]), st.sampled_from([[], ["div"], ["*"]]))
def test_any_soup_can_be_extracted(markup, content, remove):
    assert 0 <= extracted(markup, content=content, remove=remove)[1]["kept_share"] <= 1


@given(st.lists(SOUP, min_size=2, max_size=4))
def test_any_soups_can_be_learnt_from(soups):
    pages = {str(number): soup for number, soup in enumerate(soups)}
    for template in learnt(pages):
        for selector in template.rules.content + template.rules.remove:
            check_selector(selector)
