"""What WordPress's importer needs, as learnt from importing into a real one."""

import re
from datetime import UTC, datetime

import pytest
from lxml import etree

from pipelines.websites.export.targets.wordpress import wxr
from pipelines.websites.export.targets.wordpress.blocks import to_blocks
from pipelines.websites.planning.overruling import History
from tests.support.samples.gazette import gazette
from tests.support.samples.site_plans import OLD, export, file, listing, page, plan, post, site, targets

WP = {"wp": "http://wordpress.org/export/1.2/", "content": "http://purl.org/rss/1.0/modules/content/"}


@pytest.fixture
def items(tmp_path):
    def written(*inventory, content="<p>Text</p>"):
        planned = site(page("/", "Home"), *inventory, to="wordpress", include_private=True)
        root = etree.parse(export(planned, tmp_path, content) / "wordpress.xml").getroot()
        assert root.findtext("channel/wp:wxr_version", namespaces=WP) == "1.2"
        return [{etree.QName(field).localname if field.prefix != "excerpt" else "excerpt": field.text for field in item}
                for item in root.iter("item")]  # fmt: skip

    return written


def test_parents_come_before_their_children_and_a_missing_one_lists_them(items):
    _, section, child = items(page("/news/fair.html", "Fair"))
    assert (section["post_parent"], child["post_parent"], child["post_name"]) == ("0", section["post_id"], "fair")
    assert section["encoded"].count('<li><a href="/news/fair/">Fair</a></li>') == 1


def test_pages_with_one_title_get_different_dates_that_are_past_and_do_not_change(items):
    def dates():
        twins = [page(f"/{n}a", "Minutes" if n % 2 else "MINUTES", date="2012-03-04T10:00:00") for n in range(4)]
        return [each["post_date"] for each in items(*twins, page("/soon", "Soon", date="2999-01-01"))]

    assert len(set(dates())) == 6
    assert max(dates()) < f"{datetime.now(UTC):%F}"
    assert sum(date.startswith("2012-03-04 10:00") for date in dates()) == 4
    assert dates() == dates()


def test_slugs_that_wordpress_would_rename_or_answer_itself_are_avoided():
    paths = ["/2009/feed.html", "/search.html", "/help/search.html", "/wp-admin/"]
    assert [targets(plan(page("/"), *map(page, paths), to="wordpress"))[path] for path in paths] == [
        "/2009-page/feed-page/", "/search-page/", "/help/search/", "/wp-admin-page/",
    ]  # fmt: skip


def test_only_files_that_the_library_accepts_are_attachments_and_the_rest_lie_in_another_folder(items):
    found = (
        page("/a", links=["/i/a.png", "/i/about.svg"]),
        file("/i/a.png", "image/png"),
        file("/i/about.svg", "image/svg+xml"),
    )
    assert [each["attachment_url"] for each in items(*found) if each["post_type"] == "attachment"] == [
        "https://new.example/media/library/i/a.png"
    ]
    assert found[2].address.target_path == "media/files/i/about.svg"


def test_text_is_not_taken_for_shortcodes_line_breaks_or_the_end_of_the_data(items):
    content = '<p title="a\nb">Use [gallery]\nwith --force ]]></p><pre>x[1]\n\n--y</pre>'
    assert items(content=content)[0]["encoded"] == (
        '<!-- wp:html -->\n<p title="a b">Use &#91;gallery] with -&#45;force ]]&gt;</p>\n<!-- /wp:html -->\n\n'
        '<!-- wp:preformatted -->\n<pre class="wp-block-preformatted">x&#91;1]\n\n--y</pre>\n<!-- /wp:preformatted -->'
    )


def test_a_private_page_that_was_asked_for_stays_private(items):
    assert [each["status"] for each in items(page("/staff", private=True))] == ["publish", "private"]


def test_a_title_is_html_with_no_backslash_and_every_item_has_an_author(items):
    written = items(page("/a", "R&D <b> in C:\\"), file("/map.pdf"))
    assert written[1]["title"] == "R&amp;D &lt;b&gt; in C:&#092;"
    assert {each["creator"] for each in written} == {"migration"}


def test_only_a_page_with_something_to_carry_has_custom_fields(items):
    written = items(page("/a", description="Fees"), page("/b", noindex=True))
    assert [("postmeta" in each, each["excerpt"]) for each in written[1:]] == [(False, "Fees"), (True, None)]


NEWS = {"name": "News", "taxonomy": "category"}


@pytest.mark.parametrize(
    ("path", "structure", "tag"),
    [
        ("/2013/01/05/{}/", "/%year%/%monthnum%/%day%/%postname%/", "/tag/boats/"),
        ("/2013/01/{}.html", "/%year%/%monthnum%/%postname%.html", "/tag/boats/"),
        ("/blog/{}/", "/blog/%postname%/", "/blog/tag/boats/"),
        ("/{}/", "/%postname%/", "/tag/boats/"),
    ],
)
def test_posts_keep_their_urls_and_the_report_names_the_setting(path, structure, tag):
    paths = [path.format(name) for name in ("fair", "high_tide")]
    planned = site(page("/"), *(post(each, terms=["Boats"]) for each in paths), to="wordpress")
    assert [planned.by_source[OLD + each].target_url for each in paths] == paths
    assert next(planned.report_parts()).text.endswith(f": {structure}")
    assert planned.by_target[tag].kind == "listing"


def test_a_category_in_posts_urls_is_kept():
    sport = {"name": "Sport", "taxonomy": "category"}
    planned = site(page("/"), post("/news/a/", terms=[NEWS]), post("/sport/b/", terms=[sport]), to="wordpress")
    assert planned.permalinks.structure == "/%category%/%postname%/"
    assert planned.by_source[f"{OLD}/sport/b/"].target_url == "/sport/b/"


def test_a_post_that_breaks_the_pattern_or_repeats_a_slug_gets_the_url_that_wordpress_will_give():
    posts = post("/2013/01/fair/"), post("/2014/02/fair/", date="2014-02-03"), post("/?p=7", "Bins")
    assert list(targets(plan(page("/"), *posts, to="wordpress")).values()) == [
        "/", "/2013/01/fair/", "/2014/02/fair-2/", "/2013/01/bins/",
    ]  # fmt: skip


def test_a_post_that_an_earlier_export_made_a_page_keeps_its_url_and_stays_one():
    history = History(targets={f"{OLD}/2013/fair/": "/2013-page/fair/"})
    planned = site(page("/"), post("/2013/fair/"), post("/2013/bins/"), to="wordpress", history=history)
    assert (planned.by_target["/2013-page/fair/"].is_post, planned.by_target["/2013/bins/"].is_post) == (False, True)


def test_a_listing_that_an_earlier_export_made_a_page_keeps_its_url_and_its_parent(tmp_path):
    history = History(targets={f"{OLD}/tag/boats/": "/tag-page/boats/"})
    found = page("/"), listing("/tag/boats/", "Boats"), post("/fair/", terms=["Boats"])
    written = etree.parse(export(site(*found, to="wordpress", history=history), tmp_path) / "wordpress.xml")
    by_slug = {item.findtext("{*}post_name"): item for item in written.iter("item")}
    assert by_slug["boats"].findtext("{*}post_parent") == by_slug["tag-page"].findtext("{*}post_id")
    assert 'href="/fair/"' in by_slug["boats"].findtext("{*}encoded")


def test_a_post_keeps_a_date_after_the_first_export_and_is_never_scheduled(items):
    written = items(post("/a/", date="2025-02-03T04:05:06+02:00"), post("/b/", date="2999-01-01T10:00:00"))[-2:]
    assert [(each["post_date"], each["post_date_gmt"]) for each in written] == [
        ("2025-02-03 04:05:06", "2025-02-03 02:05:06"), ("2999-01-01 10:00:00", "2024-05-04 00:00:00"),
    ]  # fmt: skip


def meta(item):
    return {each.findtext("{*}meta_key"): each.findtext("{*}meta_value") for each in item.iterfind("{*}postmeta")}


def test_the_file_has_the_whole_model_and_none_of_what_wordpress_makes_itself(tmp_path):
    channel = etree.parse(export(gazette("wordpress"), tmp_path) / "wordpress.xml").find("channel")
    by_title = {(item.findtext("{*}post_type"), item.findtext("title")): item for item in channel.iter("item")}
    flood, picture = by_title["post", "Flood &amp; fire"], by_title["attachment", "pier.png"]
    assert {title for kind, title in by_title if kind == "page"} == {
        "Welcome",
        "News",
        "About",
        "Staff",
        "Locks",
        "Categories",
    }
    assert channel.find("{*}base_site_url") is None
    assert channel.findtext("{*}author/{*}author_display_name") == "The clerk"
    assert [each.findtext("{*}category_parent") for each in channel.iterfind("{*}category")] == ["", "town"]
    assert [(each.get("domain"), each.text) for each in flood.iter("category")] == [
        ("category", "River"),
        ("post_tag", "Boats"),
    ]
    assert meta(flood) == {"ward": "East", "_thumbnail_id": picture.findtext("{*}post_id")}
    assert (meta(picture), picture.findtext("{*}encoded")) == ({"_wp_attachment_image_alt": "The pier"}, "At low tide")
    question, answer = flood.iterfind("{*}comment")
    assert answer.findtext("{*}comment_parent") == question.findtext("{*}comment_id")
    assert 'href="/about/"' in answer.findtext("{*}comment_content")
    about, staff, boats = (by_title["nav_menu_item", title] for title in ("About us", "Staff", "Boats"))
    assert meta(staff)["_menu_item_menu_item_parent"] == about.findtext("{*}post_id")
    assert meta(about)["_menu_item_object_id"] == by_title["page", "About"].findtext("{*}post_id")
    assert meta(boats)["_menu_item_object_id"] == channel.findtext("{*}tag/{*}term_id")


def test_a_large_file_also_comes_in_parts_each_of_which_names_the_items_that_it_refers_to(tmp_path, monkeypatch):
    monkeypatch.setattr(wxr, "MAX_UPLOAD", 3000)
    planned = gazette("wordpress")
    folder, ids = export(planned, tmp_path), set()
    for part in sorted((folder / "wordpress-parts").iterdir()):
        items = list(etree.parse(part).iter("item"))
        ids |= (own := {item.findtext("{*}post_id") for item in items})
        assert {item.findtext("{*}post_parent") for item in items} - {"0", None} <= own
        assert {meta(item).get("_thumbnail_id") for item in items} - {None} <= own
    assert ids == {each.text for each in etree.parse(folder / "wordpress.xml").iter("{*}post_id")}
    assert any("wordpress-parts/" in line.text for line in planned.report_parts())


def test_a_wikis_categories_are_terms_and_not_pages(tmp_path):
    found = page("/", "Home", terms=[NEWS]), listing("/index.php/Category:News", "News", "category")
    folder = export(site(*found, to="wordpress"), tmp_path)
    assert [item.findtext("title") for item in etree.parse(folder / "wordpress.xml").iter("item")] == ["Home"]
    assert (folder / "page-terms.php").is_file()


@pytest.mark.parametrize(
    ("markup", "blocks"),
    [
        ("Loose <b>text</b><h3 id=a>Title</h3><hr>", "paragraph heading separator"),
        ("<ol start=3><li><p>One</p><ul><li>Two</ul></ol>", "list list-item list list-item"),
        ("<blockquote>Said</blockquote><pre><code>x</code></pre><pre>y</pre>", "quote paragraph code preformatted"),
        ("<figure><div><a href=a><img src=b></a></div><figcaption id=c>Pier</figcaption></figure>", "image"),
        (
            "<figure><ul><li><figure><img src=a></figure><li><figure><img src=b></figure></ul></figure>",
            "gallery image image",
        ),
        ("<p><video controls src=a></video></p><table><tr><td>1</table>", "video table"),
        ("<table><tr><td colspan=2>1</table><ul><li><p>a<p>b</ul><dl><dt>a</dl><p lang=fr>Oui", "html html html html"),
    ],
)
def test_content_becomes_the_blocks_that_can_hold_all_of_it(markup, blocks):
    assert re.findall(r"<!-- wp:(\S+)", to_blocks(markup)) == blocks.split()


def test_an_anchor_between_blocks_joins_the_next_and_one_at_the_top_goes():
    blocks = to_blocks('<span id="top"></span><p>One</p><span id="two"></span><h2>Two</h2>')
    assert ('id="top"' in blocks, '<h2><span id="two"></span>Two</h2>' in blocks) == (False, True)
