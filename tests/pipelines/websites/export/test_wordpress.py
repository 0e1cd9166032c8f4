"""What WordPress's importer needs, as learnt from importing into a real one."""

from datetime import UTC, datetime

import pytest
from lxml import etree

from tests.support.samples.site_plans import export, file, page, plan, site, targets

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
