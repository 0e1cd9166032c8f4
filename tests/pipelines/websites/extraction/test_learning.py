import random

import pytest
import turbohtml

from pipelines.websites.extraction.features import best_fit, features_of
from pipelines.websites.extraction.learning import learn, sample_pages
from tests.support.samples.sites import NAMES, extracted, in_tables, learnt, prose, said, site, text_of, uri_of, wrapped

NAME = NAMES[3]


def with_no_wrapper(name, before, after):
    bar = f'<div class="bar"><a href="p" title="{before}">Back</a> {before} <a href="n">On</a> {after}</div>'
    return f"<title>{name}</title>{bar}<h2>{name}</h2>{text_of(name)}{bar}"


def with_a_loose_menu(name, before, after):
    menu = '<a href="/">Home</a> | <a href="/news">News</a> | <a href="/jobs">Jobs</a>'
    return f"<title>{name}</title>{menu}<hr><h1>{name}</h1>{text_of(name)}<hr>Last changed 3 May {len(name) + 1990}"


def with_landmarks(name, before, after):
    return f"""<title>Ottermouth: {name}</title><header><a href="/">Ottermouth</a></header>
    <main><h1>{name}</h1>{text_of(name)}
      <div class="share-bar"><a href="//a.example/?{name}">Post it</a> <a href="mailto:?{name}">Mail it</a></div>
      <section id="comments"><p>Comments are closed.</p></section></main>
    <aside><h2>Latest</h2><p>{prose("news")}</p></aside><footer>Ottermouth</footer>"""


def with_one_title_for_all(name, before, after):
    return f"""<title>Ottermouth</title><div id="menu"><a href="/">Home</a></div>
    <div class="page-title">{name}</div><div id="text">{text_of(name)}</div>"""


def with_a_copyright_line(name, before, after):
    return f"<title>{name}</title><h1>{name}</h1>{text_of(name)}<p>Copyright © {1990 + len(after)} The society</p>"


def after_learning(layout, name=NAME, names=NAMES):
    pages = site(layout, names)
    (template,) = learnt(pages)
    return extracted(pages[uri_of(name)], template.rules)


@pytest.mark.parametrize(
    "layout",
    [
        wrapped,
        in_tables,
        with_no_wrapper,
        with_a_loose_menu,
        with_landmarks,
        with_one_title_for_all,
        with_a_copyright_line,
    ],
)
def test_the_title_and_the_text_are_kept_and_nothing_else(layout):
    content, metadata = after_learning(layout)
    assert metadata["title"] == NAME
    assert said(content) == said(turbohtml.parse(text_of(NAME)))
    assert [heading.text for heading in content.select("h1, h2")] == [f"More on {NAME}"]


def test_two_pages_are_enough():
    content, _ = after_learning(wrapped, NAMES[0], NAMES[:2])
    assert said(content) == said(turbohtml.parse(text_of(NAMES[0])))


def test_an_index_keeps_its_links_though_they_are_all_names_of_pages():
    index = "<ul>" + "".join(f'<li><a href="{uri_of(name)}">{name}</a>' for name in NAMES) + "</ul>"
    pages = site(wrapped) | {uri_of("Index"): wrapped("Index", content=index)}
    content, _ = extracted(pages[uri_of("Index")], learnt(pages)[0].rules)
    assert [link.text for link in content.select("li a")] == NAMES


def test_sections_that_every_page_repeats_are_still_content():
    closing = '<div class="part"><h3>Licence</h3><div><p>Part of the <a href="/guide">town guide</a>.</p></div></div>'

    def layout(name, *_):
        return wrapped(name, content=f'<h3>Description</h3><div class="part">{text_of(name)}</div>{closing}')

    text = said(after_learning(layout)[0])
    assert text.startswith("Description")
    assert text.endswith("Licence Part of the town guide .")


def test_a_sidebar_that_speaks_of_its_page_stays():
    def layout(name, *_):
        aside = f'<div class="sidebar"><p>{prose("fact " + name, 1)}</p></div>'
        return f'<title>{name}</title><div id="text"><h1>{name}</h1>{text_of(name)}</div>{aside}'

    assert prose("fact " + NAME, 1) in said(after_learning(layout)[0])


def test_a_bar_that_stands_above_the_text_also_goes_from_between_its_sections():
    def layout(name, before, after):
        bar = f'<p class="go">Next: <a href="n">{after}</a>, Previous: <a href="p">{before}</a></p>'
        return f"<title>{name}</title>{bar}<h1>{name}</h1>{text_of(name)}{bar}{text_of(name + ' again')}"

    assert "Next" not in said(after_learning(layout)[0])


def test_a_long_section_that_opens_like_a_nameless_menu_is_kept():
    pages = site(with_a_loose_menu)
    markup = pages[uri_of(NAME)].replace("<h2>", f"<div>Home rule. {prose('rule', 9)}</div><h2>")
    assert "Home rule." in said(extracted(markup, learnt(pages)[0].rules)[0])


def test_footnotes_and_a_table_of_contents_are_content():
    def layout(name, *_):
        contents = f'<div><a href="#a">Introduction</a> <a href="#b">{name} today</a></div>'
        notes = f'<div class="notes"><h4 class="label">Footnotes</h4><p>{name} is old.</p></div>'
        return f'<title>{name}</title><div class="text"><h1>{name}</h1>{contents}{text_of(name)}</div>{notes}'

    text = said(after_learning(layout)[0])
    assert text.startswith(f"Introduction {NAME} today")
    assert text.endswith(f"Footnotes {NAME} is old.")


def test_copies_of_a_page_do_not_make_its_text_part_of_the_template():
    pages = {f"https://town.example/?copy={number}": wrapped(NAME) for number in range(9)} | site(wrapped, NAMES[:2])
    content, _ = extracted(wrapped(NAME), learnt(pages)[0].rules)
    assert prose(NAME) in said(content)


def test_date_author_and_breadcrumb_are_found():
    def layout(name, *_):
        lines = f'<p class="date">{len(name)} March 2011</p><p class="byline">By the {name} officer</p>'
        return wrapped(name, content=lines + text_of(name))

    _, metadata = after_learning(layout)
    assert metadata["date"] == f"2011-03-{len(NAME)}"
    assert metadata["author"] == f"the {NAME} officer"
    assert metadata["breadcrumb"] == ["Home", "Services", NAME]


def test_the_day_on_which_the_site_was_built_is_no_page_s_date():
    _, metadata = after_learning(lambda name, *_: f"<header><time>2 May 2020</time></header>{wrapped(name)}")
    assert "date" not in metadata


def test_each_layout_becomes_a_template_and_a_stranger_fits_none():
    new, old = site(wrapped), site(in_tables, NAMES[:4], "old")
    templates = learnt(new | old)
    assert [template.uris for template in templates] == [list(new), list(old)]
    stranger = turbohtml.parse('<div class="hero"><div class="card">Shop</div></div>')
    assert best_fit(features_of(stranger), dict(enumerate(each.signature for each in templates))) is None


def test_layouts_that_share_only_a_stylesheet_and_a_footer_are_two_templates():
    def layout(kind):
        parts = "".join(f'<div class="{kind}-{part}">{{}}</div>' for part in ("top", "side", "text"))
        page = f'<link rel="stylesheet" href="town.css">{parts}<div class="foot">Ottermouth</div>'
        return lambda name, *_: page.format("Town", "Menu", text_of(kind + name))

    news, guide = site(layout("news"), folder="news"), site(layout("guide"), NAMES[:9], "guide")
    assert [template.uris for template in learnt(news | guide)] == [list(news), list(guide)]


def test_pages_with_nothing_in_common_make_no_template():
    assert learnt({uri_of(name): f'<div class="{name}"><p>{prose(name)}</div>' for name in NAMES}) == []


def test_the_sample_depends_neither_on_the_order_of_pages_nor_on_their_host():
    paths = [f"/page/{number}" for number in range(1000)]
    first = sample_pages((f"http://one.example{path}" for path in paths), 50)
    second = sample_pages((f"https://two.example:8443{path}" for path in random.Random(1).sample(paths, 1000)), 50)
    assert len(first) == 50
    assert [uri.split("/", 3)[3] for uri in first] == [uri.split("/", 3)[3] for uri in second]


def test_pages_are_loaded_a_few_at_a_time_and_only_some_are_studied():
    asked = []

    def load(uris):
        asked.append(len(uris))
        return [(uri, turbohtml.parse(wrapped(uri))) for uri in uris]

    learn([f"Page {number}" for number in range(300)], load)
    assert max(asked) <= 20
    assert sum(asked) <= 360


def test_a_sidebar_that_outweighs_many_short_pages_is_still_removed():
    def layout(name, text):
        latest = "".join(f'<li><a href="/{each}">{prose(each)}</a>' for each in "abcdef")
        main = f"<main><h1>{name}</h1>{text}</main>"
        return f"<title>{name}</title><div id=page>{main}<aside><h2>Latest</h2><ul>{latest}</ul></aside></div>"

    pages = {uri_of(name): layout(name, text_of(name)) for name in NAMES[:4]}
    pages |= {uri_of(f"Tag {letter}"): layout(f"Tag {letter}", "<p>One post.</p>") for letter in "abcdefgh"}
    content, _ = extracted(pages[uri_of(NAME)], learnt(pages)[0].rules)
    assert said(content) == said(turbohtml.parse(text_of(NAME)))


def test_a_majority_of_short_pages_does_not_pull_the_sidebar_into_the_content():
    def layout(name, *_):
        text = text_of(name) if name in NAMES else "<p>Nothing here yet.</p>"
        box = f'<div class="box"><h2>Recent comments</h2><p>{prose("comments", 12)}</p></div>'
        return f"""<title>{name}</title><div id="page"><div id="text"><h1>{name}</h1>{text}</div>
        <div class="widgets">{box}</div></div>"""

    content, _ = after_learning(layout, names=[*NAMES[:6], *(f"Tag {name}" for name in NAMES)])
    assert said(content) == said(turbohtml.parse(text_of(NAME)))
