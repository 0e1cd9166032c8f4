"""A learnt rule takes only what is the template's."""

from dataclasses import asdict, replace

import pytest
import turbohtml

from pipelines.websites.extraction import learning
from pipelines.websites.extraction.extract import extract
from pipelines.websites.extraction.templates import Classifier
from pipelines.websites.models import PageTemplate
from tests.support.samples.sites import NAMES, extracted, learnt, prose, said, site, text_of, uri_of, wrapped

NAME = NAMES[3]
OWN = prose("own", 1)


def boxed(name, *_, box="", inside=""):
    return f"""<title>{name}</title><div class="columns"><a href="/">Home</a> <a href="/news">News</a></div>
    <main><h1>{name}</h1>{text_of(name)}{inside}<footer><a href="/a">Print</a> <a href="/b">Mail</a></footer></main>
    <aside><p>Open from nine to five.</p>{box}<ul><li><a href="/jobs">Jobs</a></ul></aside>
    <div class="foot">Last changed {len(name)} {name.split()[1]} 2019 by the clerk.</div>"""


@pytest.fixture(scope="module")
def rules():
    return learnt(site(boxed))[0].rules


def beside_the_text(markup, rules):
    return said(extracted(markup, rules)[0]).replace(said(turbohtml.parse(text_of(NAME))), "").strip()


def test_the_template_goes_though_its_date_differs_on_each_page(rules):
    assert beside_the_text(boxed(NAME).replace("2019", "2024"), rules) == ""


@pytest.mark.parametrize(
    "box",
    [
        f"<p>{OWN}</p>",
        "<h3>Fees</h3><table><tbody><tr><th>Adult</th><td>£5</td></tr></tbody></table>",
        '<p><img src="pier.jpg"></p>',
        '<p><img src="award.png" width="16"></p>',
        '<p><a href="accounts.pdf">Accounts</a></p>',
        '<iframe src="https://video.example/1"></iframe>',
    ],
)
def test_what_one_page_has_in_the_sidebar_stays_and_the_sidebar_goes(rules, box):
    content, _ = extracted(boxed(NAME, box=box), rules)
    assert box in content.inner_html
    assert not {"Open", "Jobs"} & set(said(content).split())


@pytest.mark.parametrize(
    "box",
    [
        f'<div><h3><a href="/other">Another story</a></h3><img src="other.jpg"><p>{OWN}</p></div>',
        '<nav><p>You are in Harbours</p><a href="page.txt">Source</a></nav>',
        '<h3>In Harbours</h3><ul><li><a href="/quay">The quay</a><li>The slip<li><a href="/pier">The pier</a></ul>',
        '<img src="count.gif?page=7" width="1" height="1">',
        '<nav><a href=""><img src="logo.png"></a></nav>',
        '<div class="pager"><a href="/1"><img src="left.png"></a><img src="no-right.png" width="16"></div>',
    ],
)
def test_what_only_leads_elsewhere_goes_though_no_other_page_has_it(rules, box):
    assert extracted(boxed(NAME, box=box), rules)[0].inner_html == extracted(boxed(NAME), rules)[0].inner_html


@pytest.mark.parametrize("picture", ['<img src="map.png" width="320">', '<a href="big.png"><img src="map.png"></a>'])
def test_a_page_s_own_picture_stays_even_in_a_menu(rules, picture):
    assert picture in extracted(boxed(NAME, box=f"<nav>{picture}</nav>"), rules)[0].inner_html


def test_a_rule_from_the_header_leaves_a_block_of_that_name_in_the_content(rules):
    assert beside_the_text(boxed(NAME, inside='<div class="columns"><a href="/x">Book</a></div>'), rules) == "Book"


def test_footnotes_in_a_footer_stay(rules):
    assert (
        beside_the_text(boxed(NAME, inside="<footer><ol><li>Ibid., page 4.</ol></footer>"), rules) == "Ibid., page 4."
    )


def test_a_written_rule_takes_everything_and_a_kept_block_overrules_all(rules):
    page = boxed(NAME, box=f"<p>{OWN}</p>")
    assert beside_the_text(page, replace(rules, remove=[*rules.remove, "body > aside"])) == ""
    assert beside_the_text(page, replace(rules, keep=["aside"])) == f"Open from nine to five. {OWN} Jobs"


def test_a_closing_line_within_the_content_stays_though_every_page_has_it():
    pages = site(lambda name, *_: wrapped(name, content=f"{text_of(name)}<p>Contains nuts.</p>"))
    assert said(extracted(pages[uri_of(NAME)], learnt(pages)[0].rules)[0]).endswith("Contains nuts.")


def test_rules_and_corrections_from_the_released_version_take_what_they_took(rules):
    old = {name: asdict(rules)[name] for name in ("content", "remove", "fields", "site_names")}
    templates = [
        PageTemplate(id=1, name="learnt", signature=["main"], learnt_rules=old),
        PageTemplate(id=2, name="corrected", signature=["main"], learnt_rules=asdict(rules), own_rules=old),
    ]
    for template in templates:
        assert beside_the_text(boxed(NAME, box=f"<p>{OWN}</p>"), Classifier(templates, []).rules(template.name)) == ""


def test_a_page_of_a_site_that_fits_no_template_keeps_what_a_guess_would_take():
    page = f'<title>{NAME}</title><h1>{NAME}</h1>{text_of(NAME)}<div class="promo">{OWN}</div>'
    assert beside_the_text(page, Classifier([]).rules("")) == ""
    assert beside_the_text(page, Classifier([], []).rules("")) == OWN


def test_huge_pages_are_abridged_and_give_the_same_rules(rules, monkeypatch):
    monkeypatch.setattr(learning, "_MAX_PAGE_STUDIED", 20_000)
    pages = site(lambda name, *_: boxed(name, inside="".join(f"<p>{prose(name + str(n))}" for n in range(200))))
    assert len(learning._abridged(turbohtml.parse(pages[uri_of(NAME)])).html) <= 20_000
    assert learnt(pages)[0].rules == rules


def test_a_closing_stamp_and_a_shortcut_to_the_template_go_even_from_main():
    def layout(name, *_):
        stamp = f'<div class="info"><b>{name}.txt</b> Last modified: 2020/01/{len(name)}</div>'
        return boxed(name, inside=f'<a href="#menu">Jump to navigation</a>{stamp}')

    assert beside_the_text(layout(NAME), learnt(site(layout))[0].rules) == ""


def test_a_body_from_the_cms_does_not_replace_a_copy_that_has_links_of_its_own(rules):
    calendar = "<table><tr><td>12</td><td>{}</td></tr></table>"
    shown = text_of(NAME) + calendar.format('<a href="/2023/01/13/">13</a>')
    page = boxed(NAME).replace(text_of(NAME), f'<div class="entry">{shown}</div>')
    assert "/2023/01/13/" in extract(turbohtml.parse(page), rules, body=text_of(NAME) + calendar.format(13)).html


def test_a_body_from_the_cms_replaces_its_copy_and_not_what_the_theme_adds(rules):
    page = boxed(NAME).replace(text_of(NAME), f'<p>{OWN}</p><div class="entry">{text_of(NAME)}</div>')
    body = text_of(NAME).replace("<h2>", '<h2 id="given">')
    content = extract(turbohtml.parse(page), rules, body=body).html
    assert (content.count(OWN), content.count(prose(NAME)), content.count('id="given"')) == (1, 1, 1)
