import pytest
import turbohtml
from django.urls import reverse

from pipelines.websites.models import Site
from tests.support import step, work
from tests.support.samples.sites import NAMES, site, uri_of, wrapped

pytestmark = pytest.mark.databases
URI = uri_of(NAMES[0])


@pytest.fixture
def template(put, run, project):
    for uri, markup in site(wrapped).items():
        put(uri, markup)
    put("https://town.example/shop", '<div class="hero">Buy</div>')
    run(step("learn-templates"), step("repository-selector"), step("extract-content"), step("store"))
    return project.page_templates.get()


@pytest.fixture
def designer(client, user_in):
    client.force_login(user_in("Designer"))
    return client


def address(name, template):
    return reverse(name, args=[template.project.slug, template.pk])


def as_shown(client, url):
    """What the editor's form would send unchanged."""
    return dict(turbohtml.parse(client.get(url).content).select_one("#rules").form_data())


def frame(response, name):
    return turbohtml.parse(turbohtml.parse(response.content).select_one(f"#{name}").attr("srcdoc"))


def test_the_list_counts_each_template_s_pages_and_the_unclassified(template, designer, project):
    text = turbohtml.parse(designer.get(reverse("page-templates", args=[project.slug])).content).text
    assert "12 pages" in text
    assert "1 unclassified page fits" in text
    listed = designer.get(reverse("page-template-pages", args=[project.slug])).text
    assert "town.example/shop" in listed
    assert URI not in listed


def test_the_list_and_the_editor_show_the_rules_of_the_cms_until_they_are_corrected(designer, project, put):
    Site.objects.create(project=project, start_url=URI, system="mediawiki")
    put(f"{URI}/search", "<p>A special page")
    put(URI, '<div id="mw-content-text"><div class="mw-parser-output">Otters</div></div>', metadata={"cms": {}})
    learnt = {"content": ["div#learnt"]}
    template = project.page_templates.create(
        name="Wiki", signature=["plain"], samples=[f"{URI}/search", URI], learnt_rules=learnt
    )
    listed = reverse("page-templates", args=[project.slug])
    for text in (designer.get(listed).text, designer.get(address("page-template", template)).text):
        assert "From MediaWiki" in text and ".mw-editsection" in text and "div#learnt" not in text
    project.page_templates.update(own_rules={"content": ["div#mine"]})
    text = designer.get(listed).text
    assert "div#mine" in text and "MediaWiki" not in text


def test_the_editor_marks_the_source_though_the_stored_page_is_extracted(template, designer):
    source = frame(designer.get(address("page-template", template), {"uri": URI}), "source")
    assert [each.attr("id") for each in source.select("[data-region=kept]")] == ["copy"]
    assert source.select_one("#bottom").attr("data-region") == "removed"
    assert source.select_one("h2[data-region=field]").text == NAMES[0]


def test_a_stored_page_can_neither_run_nor_fetch_in_the_editor(template, designer, put):
    put(
        "https://town.example/town.css",
        '@import "town.css"; a { color: red } </style><script>run()</script>',
        "text/css",
    )
    hostile = """<script>run()</script><a href="//x.example" onclick="run()" style="background: url(//x.example)">Go</a>
    <iframe src="//x.example"></iframe><img src="//x.example/a.png">
    <meta http-equiv="refresh" content="0;//x.example">"""
    put(URI, wrapped(NAMES[0], content=hostile))
    response = designer.get(address("page-template", template), {"uri": URI})
    for page in (frame(response, "source"), frame(response, "result")):
        assert not page.select("script, iframe, [onclick]")
        assert "x.example" not in page.html
        assert "default-src 'none'" in page.select_one("head meta[http-equiv]").attr("content")


def test_renaming_is_no_correction(template, designer):
    url = address("page-template", template)
    designer.post(url, as_shown(designer, url) | {"name": "Services"})
    template.refresh_from_db()
    assert (template.name, template.own_rules) == ("Services", None)
    assert URI in designer.get(reverse("page-template-pages", args=[template.project.slug]), {"name": "Services"}).text


@pytest.mark.parametrize("which", [{"uri_pattern": "/shop$"}, {"marker": ".hero"}])
def test_a_template_has_its_pages_as_soon_as_it_is_defined(template, designer, project, which):
    designer.post(reverse("new-page-template", args=[project.slug]), {"name": "Shop"} | which)
    assert "/shop" in designer.get(reverse("page-template-pages", args=[project.slug]), {"name": "Shop"}).text
    text = turbohtml.parse(designer.get(reverse("page-templates", args=[project.slug])).content).text
    assert "12 pages" in text and "1 page" in text and "unclassified page" not in text


@pytest.mark.parametrize(
    ("block", "offered"),
    [
        ('<div id="box{n}" class="n{n} offer">{word}</div>', "12 of 12 samples: div.offer"),
        ('<div id="box{n}">{word}</div>', '12 of 12 samples: div[id^="box"]'),
        ('<div id="x{n}">{word}</div>', "12 of 12 samples: div#copy > div:nth-of-type(1)"),
        ('<div id="offer{third}" class="box">{word}</div>', "4 of 12 samples: div#offer0"),
    ],
)
def test_a_clicked_block_gets_the_selector_that_holds_across_the_samples(template, designer, put, block, offered):
    for n, name in enumerate(NAMES):
        put(uri_of(name), wrapped(name, content=block.format(n=n, third=n % 3, word=f"{chr(97 + n)}word")))
    url = address("page-template", template)
    blocks = frame(designer.get(url, {"uri": URI}), "source").select("[data-block]")
    clicked = {"uri": URI, "block": next(each.attr("data-block") for each in blocks if each.text == "aword")}
    response = designer.post(url, as_shown(designer, url) | clicked, headers={"HX-Request": "true"})
    assert turbohtml.parse(response.content).select_one("option").text == f"On {offered}"


def test_a_copy_of_the_clicked_page_does_not_bear_out_its_id(template, designer, put):
    for n, name in enumerate(NAMES):
        own = max(n, 1)
        put(uri_of(name), wrapped(NAMES[own], content=f'<div id="box{own}" class="offer">{chr(97 + own)}word</div>'))
    url = address("page-template", template)
    blocks = frame(designer.get(url, {"uri": URI}), "source").select("[data-block]")
    clicked = {"uri": URI, "block": next(each.attr("data-block") for each in blocks if each.text == "bword")}
    response = designer.post(url, as_shown(designer, url) | clicked, headers={"HX-Request": "true"})
    assert turbohtml.parse(response.content).select_one("option").text == "On 12 of 12 samples: div.offer"


def test_a_correction_is_saved_shown_again_and_can_be_discarded(template, designer):
    url = address("page-template", template)
    designer.post(url, as_shown(designer, url) | {"remove": "h2\r\n\r\n //p[2] ", "other_fields": "section=.trail a"})
    template.refresh_from_db()
    assert template.rules["remove"] == ["h2", "//p[2]"]
    assert template.rules["site_names"] == [" | Ottermouth"]
    assert as_shown(designer, url)["other_fields"] == "section = .trail a"
    designer.post(address("discard-page-template", template))
    template.refresh_from_db()
    assert not template.is_edited


def test_a_template_is_defined_by_hand_and_deleted(template, designer, project):
    given = {"name": "Shop", "marker": ".hero", "content": ".hero"}
    response = designer.post(reverse("new-page-template", args=[project.slug]), given, follow=True)
    assert frame(response, "result").select_one("body").text == "Buy"
    designer.post(address("discard-page-template", project.page_templates.get(name="Shop")))
    assert list(project.page_templates.all()) == [template]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"name": "Main layout"}, "is taken"),
        ({"name": "Unclassified"}, "is taken"),
        ({"uri_pattern": ""}, "Say which pages"),
        ({"uri_pattern": "(?=x)"}, "not a regular expression"),
        ({"marker": "p["}, "is not a CSS selector"),
        ({"title": "//h1["}, "is not a CSS selector"),
        ({"other_fields": "span.price"}, "a name, an equals sign and a selector"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_saved(template, designer, project, mistake, message):
    given = {"name": "Shop", "uri_pattern": "/shop", "content": "div.typed"} | mistake
    response = designer.post(reverse("new-page-template", args=[project.slug]), given)
    assert message in response.text
    assert "div.typed" in response.text
    assert project.page_templates.count() == 1


def test_viewers_look_operators_learn_and_only_designers_correct(template, client, user_in, project):
    url, learn = address("page-template", template), reverse("learn-templates", args=[project.slug])
    client.force_login(user_in("Viewer"))
    assert (client.get(url).status_code, client.post(learn).status_code) == (200, 403)
    client.force_login(user_in("Operator"))
    assert (client.post(url).status_code, client.post(learn).status_code) == (403, 302)
    work()
    assert project.jobs.latest("pk").status == "finished"
