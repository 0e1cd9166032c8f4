import pytest
import turbohtml

from pipelines.formats.markdown import to_markdown
from pipelines.websites.extraction.extract import extract
from pipelines.websites.extraction.rules import Rules
from pipelines.websites.extraction.working_copy import main_frame
from tests.support.samples.sites import cleaned, extracted

VEILED = bytes([7, *(byte ^ 7 for byte in b"a@b.example")]).hex()
FILM = '<iframe src="https://www.youtube.com/embed/abcdefghijk"></iframe>'


@pytest.mark.parametrize(
    ("markup", "result"),
    [
        ('<div style="background:url(a.jpg)" aria-label="Pier"></div>', '<div><img src="a.jpg" alt="Pier"></div>'),
        ('<div style="background: url(dot.gif) repeat-x">Hi</div>', "<div>Hi</div>"),
        ('<div data-thumbnail="a.jpg"></div>', '<div><img src="a.jpg" alt=""></div>'),
        ('<noscript><img src="a.png"></noscript><img data-src="a.png">', '<img src="a.png">'),
        ('<img src="s/a.jpg?blur"><img><noscript><img src="l/a.jpg"></noscript>', '<img src="l/a.jpg">'),
        ('<img src="b.jpg"><noscript><img src="a.jpg"></noscript>', '<img src="b.jpg"><img src="a.jpg">'),
        ('Hi<noscript><img src="count.gif" width="1"></noscript>', "Hi"),
        ('<img src="a.svg" class="icon smiley">', '<img src="a.svg" width="18">'),
        ('<amp-img src="a.png"></amp-img>', '<img src="a.png">'),
        ('<lite-youtube videoid="abcdefghijk"></lite-youtube>', FILM),
        ("""<p data-settings='{"url":"https:\\/\\/youtu.be\\/abcdefghijk"}'></p>""", f"<p>{FILM}</p>"),
        ('<p data-src="a.mp3"></p>', '<p><audio src="a.mp3" controls=""></audio></p>'),
        ('<p class="d-none d-md-block">Hi</p><p class="d-md-none">Hi</p>', "<p>Hi</p>"),
        ('<p class="desktop">Hi</p><p class="mobile">Ho</p>', "<p>Hi</p><p>Ho</p>"),
    ],
)  # fmt: skip
def test_each_picture_player_and_block_shows_once(markup, result):
    assert cleaned(markup) == result


@pytest.mark.parametrize(
    ("markup", "result"),
    [
        ('<button role="tab" aria-controls="n">North</button><div id="n" hidden><p>Monday</p></div>',
         '<span id="n"></span><p><strong>North</strong></p><p>Monday</p>'),
        ('<button role="tab">North</button><div role="tabpanel"><p>Monday</p></div>',
         "<p><strong>North</strong></p><p>Monday</p>"),
        ('<button aria-expanded="false">Why so?</button><button aria-expanded="false">Menu</button>', "Why so?"),
        ('<b style="font-weight:normal"><span style="text-decoration: line-through">£9</span></b>', "<s>£9</s>"),
        ('<p>x<span style="vertical-align:super">2</span></p>', "<p>x<sup>2</sup></p>"),
        ('<p style="white-space:pre-line">a\nb</p>', "<p>a<br>b</p>"),
        ('<div style="white-space: pre">a\n b</div>', "<pre>a b</pre>"),
        ('<ol style="list-style-type: lower-roman"><li>a</li></ol>', '<ol type="i"><li>a</li></ol>'),
        ('<p style="direction:rtl">שלום</p><p dir="ltr">Hi</p>', '<p dir="rtl">שלום</p><p>Hi</p>'),
        ('<p>a</p><div role="heading" aria-level="3">Sea</div>', "<p>a</p><h3>Sea</h3>"),
        ('<i class="tick" role="img" aria-label="Yes"></i>', "<i>Yes</i>"),
        ('<span class="MathJax_Preview">x</span><script type="math/tex">x^2</script>', r"\(x^2\)"),
        ('a <script type="math/mml"><math><mi>x</mi></math></script>', "a <math><mi>x</mi></math>"),
        ('a <script type="math/asciimath">x/y</script>', "a `x/y`"),
        ('<span class="katex-mathml"><math><mi>x</mi></math></span><span class="katex-html">x</span>',
         "<math><mi>x</mi></math>"),
        ('<table><tr><td class="gutter"><pre>1\n2</pre><td><pre>a = 1</pre></table>', "<pre>a = 1</pre>"),
        ('<pre>f <span><span class="annottext">x :: Int\n</span>x</span> = 1</pre>',
         '<pre>f <abbr title="x :: Int">x</abbr> = 1</pre>'),
        ('<div><template shadowrootmode="open"><p>Hi</p></template></div>', "<p>Hi</p>"),
    ],
)  # fmt: skip
def test_what_styles_and_roles_say_is_put_into_tags(markup, result):
    assert cleaned(markup) == result


def test_code_with_a_block_for_each_line_keeps_its_indentation_and_verse_is_not_code():
    lines = '<div class="line"><span class="lineno">1</span>if a:</div>\n<div class="line">    b()</div>'
    markup = f'<div class="fragment">{lines}<p>A note</p></div><div class="verse">{lines}</div>'
    content, _ = extracted(markup, content=["body"])
    assert [each.text for each in content.select("pre, pre ~ p")] == ["if a:\n    b()\n", "A note"]


@pytest.mark.parametrize(
    ("markup", "result"),
    [
        ("""<a href="javascript:window.open('map.html')">Map</a>""", '<a href="map.html">Map</a>'),
        ("""<button onclick="location.href='/apply'">Apply</button>""", '<a href="/apply">Apply</a>'),
        ('<select onchange="go()"><option>Choose<option value="a.html">Cove</select>',
         '<ul><li><a href="a.html">Cove</a></li></ul>'),
        (f'<a href="/cdn-cgi/l/email-protection#{VEILED}"><span data-cfemail="{VEILED}">[hidden]</span></a>',
         '<a href="mailto:a@b.example">a@b.example</a>'),
        ('<span data-cfemail="z">[hidden]</span>', "[hidden]"),
    ],
)  # fmt: skip
def test_links_that_scripts_make_are_plain_links(markup, result):
    assert cleaned(markup) == result


def test_the_direction_is_stated_only_where_the_title_does_not_give_it():
    def content(title):
        page = f'<html dir="rtl"><title>{title}</title><main><p>שלום</p><p dir="ltr">1 + 2</p></main>'
        return to_markdown(extract(turbohtml.parse(page), Rules(["main"])).html).split()

    inner = ["שלום", "<div", 'dir="ltr">', "1", "+", "2", "</div>"]
    assert content("ים") == inner
    assert content("PDF ים") == ["<div", 'dir="rtl">', *inner, "</div>"]


def test_the_main_frame_is_the_one_with_most_room():
    inner = '<frameset cols="70%,30%"><frame src="text"><frame src="menu"></frameset>'
    assert main_frame(turbohtml.parse(f'<frameset rows="90,*,20"><frame src="top">{inner}<frame src="foot">')) == "text"


def test_a_page_that_scripts_draw_gives_the_text_that_it_has_for_other_browsers():
    text = "The tide turns at noon. " * 10
    assert text.strip() in cleaned(f'<p>Loading</p><noscript><p>{text}</p><a href="/">Home</a></noscript>')
