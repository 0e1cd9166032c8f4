import json
from urllib.parse import parse_qsl, urlsplit

from pipelines.websites.audits.summary import audited_urls, branches
from pipelines.websites.forms.page_templates import TemplateForm
from pipelines.websites.models import Site
from tests.support.loopback import Reply, image

SIDEBAR = '<div id="side"><a href="/wiki/Special:Random">Random</a> <a href="/w/index.php?title=Otter&action=history">Past</a></div>'  # fmt: skip  # noqa: E501


def article(title, text, namespace=0, **settings):
    settings = json.dumps(
        {"wgPageName": title.replace(" ", "_"), "wgNamespaceNumber": namespace, "wgArticleId": 1} | settings
    )
    return Reply(
        f"<title>{title} - Fauna</title><script>RLCONF={settings};</script>"
        '<link rel="EditURI" href="/w/api.php?action=rsd">'
        f'<body class="mediawiki">{SIDEBAR}<h1>{title}</h1><div id="mw-content-text"><div class="mw-parser-output">'
        f'<h2>Habits<span class="mw-editsection">[edit]</span></h2><p>{text}</p></div></div>'
    )


def mediawiki(site):
    otter = '<img src="/images/thumb/a/ab/O.png/90px-O.png"> It eats <a href="/w/index.php?title=Eel&action=edit&redlink=1">eels</a>.'  # fmt: skip  # noqa: E501
    site.routes |= {
        "/wiki/Main_Page": article("Main Page", 'Start at the <a href="/wiki/Lutra">otter</a>.'),
        "/wiki/Otter": article("Otter", otter),
        "/wiki/Lutra": article("Otter", otter, wgRedirectedFrom="Lutra", wgInternalRedirectTargetUrl="/wiki/Otter"),
        "/wiki/Help:Editing_tips": article("Help:Editing tips", "Nothing links to this page.", 12),
        "/images/a/ab/O.png": image(),
    }


def api(asked):
    """Its answers are as short as the API may make them: one page's categories are split between two."""
    query = dict(parse_qsl(urlsplit(asked.path).query))
    if query.get("meta"):
        general = {"sitename": "Fauna", "mainpage": "Main Page", "articlepath": "/wiki/$1"}
        names = {-1: "Special", 0: "", 10: "Template", 12: "Help"}
        answer = {"query": {"general": general, "namespaces": {id: {"id": id, "name": names[id]} for id in names}}}
    elif query.get("list"):
        answer = {"query": {"allimages": [{"url": "/images/a/ab/O.png", "timestamp": "2020-01-01T00:00:00Z"}]}}
    elif query["gapnamespace"] == "12":
        answer = {"query": {"pages": [{"title": "Help:Editing tips", "ns": 12}]}}
    elif "gapcontinue" in query:
        answer = {"query": {"pages": [{"title": "Main Page", "ns": 0}, {"title": "Lutra", "ns": 0, "redirect": True}]}}
    elif "clcontinue" in query:
        otter = {
            "title": "Otter",
            "ns": 0,
            "categories": [{"title": "Category:Rivers"}],
            "redirects": [{"title": "Lutra"}],
        }
        answer = {"batchcomplete": True, "continue": {"gapcontinue": "M"}, "query": {"pages": [otter]}}
    else:
        otter = {"title": "Otter", "ns": 0, "categories": [{"title": "Category:Mammals"}]}
        answer = {"continue": {"clcontinue": "1|R"}, "query": {"pages": [otter]}}
    return Reply(json.dumps(answer), "application/json")


def test_a_wikis_namespaces_are_branches_of_the_tree(project):
    site = Site.objects.create(project=project, start_url="https://wiki.example/", system="dokuwiki")
    for name in ("start", "town:bins", "town:roads:gritting"):
        site.urls.create(key=name, path=f"/doku.php?id={name}", type="page")

    def below(section):
        return {each["branch"]: each["urls"] for each in branches(site, audited_urls(site), section)}

    assert below("/") == {"/doku.php?id=town:": 2, "/doku.php?id=start": 1}
    assert below("/doku.php?id=town:") == {"/doku.php?id=town:bins": 1, "/doku.php?id=town:roads:": 1}


def test_the_template_editor_starts_from_the_rules_of_the_cms_which_the_export_used(site, migrate, project):
    mediawiki(site)
    site.routes["/w/api.php*"] = api
    migrate("/wiki/Main_Page")
    form = TemplateForm(instance=(template := project.page_templates.first()))
    assert ".mw-editsection" in form.initial["remove"]
    unedited = TemplateForm({field.name: field.value() for field in form}, instance=template)
    assert unedited.is_valid() and unedited.save().own_rules is None


def test_mediawikis_api_gives_orphans_categories_redirects_and_sections(site, migrate):
    mediawiki(site)
    site.routes["/w/api.php*"] = api
    migrated = migrate("/wiki/Main_Page")
    assert "3 of 3 pages, 1 of 1 redirects, 1 of 1 files" in migrated.summary
    assert [term.name for term in migrated.entry("/wiki/Otter").terms] == ["Mammals", "Rivers"]
    assert migrated.rows["/wiki/Help:Editing_tips"]["target_url"] == "/help/editing-tips/"
    assert (migrated.rows["/wiki/Lutra"]["status"], migrated.rows["/wiki/Lutra"]["target_url"]) == (
        "redirected",
        "/otter/",
    )
    assert migrated.text("/wiki/Otter") == "Habits It eats eels."
    assert site.origin not in (migrated.out / "site/otter/index.html").read_text().partition("<body")[2]
    wasted = ("Lutra", "Special", "index.php", "thumb", "gapnamespace=10")
    assert not [each.path for each in site.asked if any(word in each.path for word in wasted)]


def test_a_lagging_mediawiki_is_asked_again(site, migrate):
    mediawiki(site)
    lag = [Reply('{"error": {"code": "maxlag"}}', "application/json", headers={"Retry-After": "0"})]
    site.routes["/w/api.php*"] = lambda asked: lag.pop() if lag else api(asked)
    assert "3 of 3 pages" in migrate("/wiki/Main_Page", crawling={"retries": 1}).summary


def test_with_its_api_closed_mediawikis_own_list_and_pages_serve(site, migrate):
    mediawiki(site)
    site.routes |= {
        "/w/api.php*": Reply('{"error": {"info": "You need read permission."}}', "application/json"),
        "/w/index.php?title=Special:AllPages": Reply(
            '<select name="namespace"><option value="0"><option value="12"></select><ul class="mw-allpages-chunk">'
            '<li class="allpagesredirect"><a href="/wiki/Lutra">L</a><li><a href="/wiki/Otter">O</a></ul>'
        ),
        "/w/index.php?title=Special:AllPages&namespace=12": Reply(
            '<ul class="mw-allpages-chunk"><li><a href="/wiki/Help:Editing_tips">E</a></ul>'
        ),
    }
    migrated = migrate("/wiki/Main_Page")
    assert "You need read permission" in migrated.summary
    assert migrated.rows["/wiki/Help:Editing_tips"]["target_url"] == "/help/editing-tips/"
    assert migrated.rows["/wiki/Lutra"]["status"] == "redirected"


def dokuwiki_page(name, content):
    return Reply(
        f'<title>{name} [Club]</title><meta name="generator" content="DokuWiki"><meta name="robots" content="noindex">'
        f'<link rel="search" title="Club" href="/lib/exe/opensearch.php">'
        f'<script>var JSINFO = {{"id":"{name}"}};</script>'
        f'<div class="dokuwiki"><a href="/doku.php?id={name}&do=edit">Edit</a>'
        f"<div><!-- wikipage start -->{content}<!-- wikipage stop --></div></div>"
    )


def test_dokuwikis_index_gives_orphans_and_its_namespaces_are_sections(site, migrate):
    picture = '<a href="/lib/exe/detail.php?id=start&media=map.png"><img src="/lib/exe/fetch.php?w=9&tok=1&media=map.png"></a>'  # fmt: skip  # noqa: E501
    home = dokuwiki_page("start", f'<h1 class="sectionedit1">Welcome</h1><p>We row on Sundays. {picture}')
    index = '<div id="index__tree"><a href="/doku.php?id=start">s</a><a href="/doku.php?idx=boats">b</a>'
    site.routes |= {
        "/": home,
        "/doku.php?id=start": home,
        "/doku.php?do=index": Reply(index),
        "/doku.php?idx=boats": Reply(
            f'{index}<a href="/doku.php?id=boats:start">s</a><a href="/doku.php?id=boats:gig">g</a>'
        ),
        "/doku.php?id=boats:start": dokuwiki_page(
            "boats:start", '<h1 class="sectionedit1">Our boats</h1><p>We have one.'
        ),
        "/doku.php?id=boats:gig": dokuwiki_page("boats:gig", "<p>It has six oars."),
        "/lib/exe/fetch.php?media=map.png": image(),
    }
    migrated = migrate()
    assert "3 of 3 pages" in migrated.summary
    targets = [migrated.rows[f"/doku.php?id={name}"]["target_url"] for name in ("start", "boats:start", "boats:gig")]
    assert targets == ["/", "/boats/", "/boats/gig/"]
    entry = migrated.entry("/doku.php?id=boats:start")
    assert (entry.title, entry.noindex) == ("Our boats", False)
    assert [each.path for each in site.asked if "lib/exe" in each.path or "do=edit" in each.path] == [
        "/lib/exe/fetch.php?media=map.png"
    ]


def test_a_page_that_is_named_like_a_script_is_no_part_of_the_design(site, migrate):
    site.routes |= {
        "/wiki/Main_Page": article("Main Page", "Welcome."),
        "/w/index.php?title=Special:AllPages": Reply('<ul class="mw-allpages-chunk"><li><a href="/wiki/Node.js">N</a>'),
        "/wiki/Node.js": article("Node.js", "It runs scripts."),
    }
    assert migrate("/wiki/Main_Page").rows["/wiki/Node.js"]["status"] == "migrated"
