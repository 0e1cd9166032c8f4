"""The sanitiser, judged by what a second parser and a second sanitiser make of its output."""

import re

import nh3
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from turbohtml import parse

from pipelines.html.page import body_of
from pipelines.html.sanitising import sanitise

TAGS = [
    "p", "a", "div", "table", "td", "select", "textarea", "title", "style", "script", "noscript", "xmp", "template",
    "form", "svg", "math", "mi", "mtext", "mglyph", "foreignObject", "desc", "image", "use", "animate",
    "annotation-xml", "iframe", "object", "embed", "cpf-iframe", "img", "video", "base", "meta",
    "semantics", "apply", "set", "switch", "flowRoot",
]  # fmt: skip
ADDRESSES = ["javascript:x()", " JAVA\tscript:x()", "vbscript:x()", "data:text/html,x()", "data:image/png,", "man:ls"]
NAMES = ["href", "xlink:href", "src", "data", "srcdoc", "onerror", "id", "title", "poster"]
VALUES = [*ADDRESSES, "</title><img src=a onerror=x()>", "</iframe><img src=a onerror=x()>", "--><script>x()</script>"]
attributes = st.builds(' {}="{}"'.format, st.sampled_from(NAMES), st.sampled_from(VALUES))
opening = st.builds("<{}{}>".format, st.sampled_from(TAGS), st.lists(attributes, max_size=2).map("".join))
closing = st.sampled_from(TAGS).map("</{}>".format)
others = st.sampled_from(["text", "<!--", "-->", "<![CDATA[", "&lt;script&gt;x()&lt;/script&gt;"])


def sanitised(markup):
    return sanitise(body_of(parse(f"<body>{markup}")))


@settings(max_examples=150)
@given(st.lists(st.one_of(opening, opening, closing, others), max_size=10).map("".join))
def test_nothing_that_runs_is_left_when_a_browser_parses_the_result(markup):
    result, seen = sanitised(markup), []
    nh3.clean(
        result,
        tags={*TAGS} - {"script", "style"},
        attributes={"*": {*NAMES}},
        url_schemes={"javascript", "vbscript", "data"},
        attribute_filter=lambda *found: seen.append(found),
    )
    for element in body_of(page := parse(f"<body>{result}")).select("*"):
        seen += ((element.tag, name, element.attr(name)) for name in element.attrs)
    assert not page.select("script, style, base, meta, form, animate, cpf-iframe")
    for tag, name, value in seen:
        assert name not in ("onerror", "srcdoc")
        if name not in ("id", "title"):
            scheme = re.sub(r"\s", "", value).lower().partition(":")[0]
            assert not scheme.endswith("script")
            assert scheme != "data" or tag in ("img", "image") or name == "poster"


@pytest.mark.parametrize(
    "markup",
    [
        '<iframe src="https://video.example/1"></iframe><embed src="a.swf">',
        '<object data="a.pdf"><param name="a" value="b">The leaflet</object>',
        '<a href="man:ls">ls</a><img src="data:image/png;base64,AA">',
        '<svg><title>A map</title><use xlink:href="#a"></use><path style="fill:red" d="M0"></path></svg>',
        "<math><mi>x</mi></math>",
        '<svg><foreignObject width="40"><div>The <a href="pier.html">pier</a></div></foreignObject></svg>',
        '<svg><switch><text systemLanguage="cy">Pier</text></switch><a xlink:href="b.html"></a></svg>',
        '<svg><text style="visibility:hidden; writing-mode:tb">Pier</text></svg>',
        "<math><maction><mi>x</mi></maction><mtable><mlabeledtr><mtd>1</mtd></mlabeledtr></mtable></math>",
        '<img srcset="https://a.example/a.png 1x, data:image/png;base64,AA 2x">',
        '<math><apply><plus></plus><ci>a</ci><cn type="rational">1<sep></sep>2</cn></apply></math>',
        '<svg><switch><foreignObject requiredExtensions="urn:editor"></foreignObject><g></g></switch></svg>',
        '<a href="Catégorie:Ports.html">Ports</a>',
    ],
)
def test_embeds_drawings_and_links_to_programs_stay(markup):
    assert sanitised(markup) == markup


def test_a_page_in_an_address_does_not_hide_behind_a_character_that_xml_drops():
    picture = '<img src="data:image/png,">'
    assert sanitised(f'{picture}<embed src="&#xFFFE;data:text/html,x()">') == f"{picture}<embed>"


def test_a_drawings_label_that_has_a_plain_alternative_keeps_its_whole_text():
    drawing = '<svg><switch>{}<text x="5">{}</text></switch></svg>'
    label = '<foreignObject><div style="margin-left:5px">The old<br>pier</div></foreignObject>'
    assert sanitised(drawing.format(label, "The o...")) == drawing.format("", "The old pier")


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("<mfrac><sum-of><mi>a</mi></sum-of><mn>2</mn></mfrac>", "<mfrac><mrow><mi>a</mi></mrow><mn>2</mn></mfrac>"),
        ('<mi><mglyph alt="braid"></mglyph></mi><style>mi {}</style>', "<mi>braid</mi>"),
        ("<mi>a</mi><annotation-xml><ci>a</ci></annotation-xml>", "<mi>a</mi>"),
        ('<mi><img src="a.png"></mi><annotation-xml><ci>a</ci></annotation-xml>', '<mi><img src="a.png"></mi>'),
        ("<ci>a</ci><annotation-xml><mi>a</mi></annotation-xml>", "<mrow><mi>a</mi></mrow><ci>a</ci>"),
        ('<annotation-xml encoding="text/html"><b>a</b></annotation-xml>', "<mtext><b>a</b></mtext>"),
    ],
)
def test_a_formula_keeps_what_a_browser_draws_and_its_only_form(given, kept):
    formula = "<math><semantics>{}</semantics></math>"
    assert sanitised(formula.format(given)) == formula.format(kept)


def test_an_empty_formula_shows_its_alternative_text():
    assert sanitised('<math alttext="a < b"></math>') == "<math><mtext>a &lt; b</mtext></math>"


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("{}<metadata>image/svg+xml</metadata><set></set>", "<desc>The old pier</desc>"),
        ("<switch>{}<text>Pier</text></switch>", "<switch><text>Pier</text><desc>The old pier</desc></switch>"),
    ],
)
def test_a_drawings_text_that_no_browser_draws_becomes_a_description(given, kept):
    flowed = (
        "<flowRoot><flowRegion><rect/></flowRegion><flowPara>The old</flowPara><flowPara>pier</flowPara></flowRoot>"
    )
    assert sanitised(f"<svg>{given.format(flowed)}</svg>") == f"<svg>{kept}</svg>"


def test_a_misplaced_tag_is_not_shown_as_text():
    body = body_of(parse("<table><col><tr><td><p>One</table>"))
    for element in body.select("table, colgroup, tbody"):
        element.tag = "div"
    assert parse(sanitise(body)).text == "One"


def test_an_unknown_tag_leaves_its_text_and_its_anchor():
    assert sanitised('<text id="a">One</text> <o:p>two</o:p>') == '<span id="a"></span>One two'
