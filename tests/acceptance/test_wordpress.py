"""Migrating a real WordPress, and publishing the result into another."""

from pathlib import Path

import pytest

from pipelines.grants import COMMAND_LINE
from pipelines.websites.export.publishing.starting import start_publishing
from pipelines.websites.export.verification import verify
from projects.resources import save_secret
from tests.support import work
from tests.support.migration import Migrated
from tests.support.wordpress import wordpress_host

pytestmark = pytest.mark.slow

REPAIRS = "/2021/05/quay-repairs-begin/"
DATED = "/%year%/%monthnum%/%postname%/"
EVERYTHING = """
    $posts = [];
    foreach (get_posts(['post_type' => ['post', 'page'], 'post_status' => 'any', 'numberposts' => -1]) as $post) {
        $comments = get_comments(['post_id' => $post->ID, 'order' => 'ASC']);
        $posts[$post->post_title][] = [
            'id' => $post->ID, 'path' => wp_make_link_relative(get_permalink($post)), 'date' => $post->post_date,
            'body' => $post->post_content, 'author' => get_userdata($post->post_author)->display_name,
            'terms' => wp_get_object_terms($post->ID, ['category', 'post_tag'], ['fields' => 'names']),
            'featured' => get_post_meta(get_post_thumbnail_id($post), '_wp_attachment_image_alt', true),
            'comments' => array_map(fn ($each) => [$each->comment_author, $each->comment_parent > 0], $comments),
        ];
    }
    $menu = wp_get_nav_menu_items(get_nav_menu_locations()['primary'] ?? 0) ?: [];
    return [
        'posts' => $posts, 'files' => (int) wp_count_posts('attachment')->inherit, 'users' => count(get_users()),
        'menu' => array_map(fn ($each) => [$each->title, $each->menu_item_parent > 0], $menu),
    ];"""


@pytest.fixture(scope="module")
def new_site(program):
    with wordpress_host(program) as new_site:
        yield new_site


@pytest.fixture(scope="module")
def parish(new_site):
    site = new_site("Ottermouth Parish", DATED)
    site.fill()
    return site


@pytest.fixture
def out(tmp_path):
    return tmp_path / "export"


@pytest.fixture
def publish(project, out):
    def publish(site, *, password=None, overwrite=False):
        save_secret(project, "wordpress", site.url, password or site.password)
        job = start_publishing(project, COMMAND_LINE, out, site.url, "admin", "wordpress", overwrite=overwrite)
        work()
        job.refresh_from_db()
        return job

    return publish


def errors_of(job):
    return list(job.items.exclude(error="").values_list("uri", "error"))


def test_a_wordpress_moves_whole_into_another_and_later_changes_follow(project, parish, new_site, out, publish):
    new = new_site("Ottermouth Parish", DATED)
    migrated = Migrated(project, parish.url, out, target="wordpress", site_url=new.url)
    assert "4 of 4 posts, 3 of 3 pages, 1 of 1 events, 2 of 2 comments, 3 of 3 media files" in migrated.summary
    assert not [each for each in parish.requests() if "/category/" in each or "-300x" in each or "replytocom" in each]
    assert "application password" in publish(new, password="wrong").error

    new.php("wp_create_nav_menu('Main menu'); wp_insert_term('money', 'post_tag', ['slug' => 'funds']);")
    job = publish(new)
    assert (job.status, errors_of(job)) == ("finished", [])
    there = new.php(EVERYTHING)
    [repairs], [review], [about] = (
        there["posts"][name] for name in ("Quay repairs begin", "The year in review", "About")
    )
    assert (repairs["path"], repairs["date"], repairs["author"]) == (REPAIRS, "2021-05-03 22:30:00", "Parish Clerk")
    assert sorted(repairs["terms"]) == ["Roads &amp; paths", "harbour", "money"]
    assert (repairs["featured"], repairs["comments"]) == (
        "The village green",
        [["A resident", False], ["Parish Clerk", True]],
    )
    assert 'src="/wp-content/uploads/' in repairs["body"]
    assert all(words in review["body"] for words in (f'href="{REPAIRS}"', "Autumn brought floods"))
    assert there["posts"]["Meetings"][0]["path"] == "/about/meetings/"
    assert there["posts"].keys() >= {"Byelaws", "Summer fair"}
    assert "Half written" not in there["posts"]
    assert "4711" not in str(there)
    assert (there["files"], there["menu"]) == (3, [["About", False], ["Meetings", True], ["News", False]])
    assert new.php("return wp_get_nav_menu_items('Main menu');") == []
    assert not [fault for fault in verify(out, new.url).faults if "should redirect" not in fault[1]]

    new.requests()
    assert publish(new).tallies["bins"].keys() == {"unchanged"}
    assert not [each for each in new.requests() if each.startswith("POST")]

    # New permalinks change the links in two pages, and someone has meanwhile edited one of them.
    new.php(f"wp_update_post(['ID' => {about['id']}, 'post_content' => 'Our own words.']);")
    new.set_permalinks("")
    job = publish(new)
    there = new.php(EVERYTHING)
    assert {error.partition(",")[0] for _, error in errors_of(job)} == {"It has been edited in WordPress"}
    assert there["posts"]["About"][0]["body"] == "Our own words."
    assert f'href="/?p={repairs["id"]}"' in there["posts"]["The year in review"][0]["body"]
    assert migrated.rows[REPAIRS]["target_url"] == f"/?p={repairs['id']}"
    assert f"{REPAIRS} /?p={repairs['id']} 301" in (out / "redirects/_redirects").read_text()

    assert errors_of(publish(new, overwrite=True)) == []
    assert 'href="/?page_id=' in new.php(EVERYTHING)["posts"]["About"][0]["body"]
    assert not (out / "set-aside").exists()


def test_publishing_that_never_learns_what_it_made_adds_nothing_twice(project, parish, new_site, out, publish):
    """Losing the answer to each creation leaves the same state as a kill just before each was noted."""
    new = new_site("Ottermouth Parish", DATED)
    Migrated(project, parish.url, out, target="wordpress", site_url=new.url)
    new.php("update_option('lose_answers', true);")
    assert errors_of(publish(new))
    assert any(not errors_of(publish(new)) for _ in range(10))
    there = new.php(EVERYTHING)
    assert {len(posts) for posts in there["posts"].values()} == {1}
    assert (there["files"], there["users"], len(there["menu"])) == (3, 2, 3)
    assert len(there["posts"]["Quay repairs begin"][0]["comments"]) == 2


def test_wordpresss_own_export_file_is_a_source_and_its_drafts_stay_private(project, parish, out, tmp_path):
    file = Path(tmp_path, "parish.xml")
    file.write_text(parish.php("ob_start(); export_wp(); return ob_get_clean();"))
    parish.requests()
    migrated = Migrated(project, parish.url, out, crawling={"wordpress_export_file": file})
    for figure in ("3 of 3 posts", "3 of 3 pages", "2 of 2 comments", "3 of 3 media files", "0 of 2 private posts"):
        assert figure in migrated.summary
    assert all("/uploads/" in each or "robots.txt" in each for each in parish.requests())
    entry = migrated.entry(REPAIRS)
    assert (entry.date, entry.author, entry.image.alt) == (
        "2021-05-03T22:30:00-03:00",
        "Parish Clerk",
        "The village green",
    )
    assert [(each.title, each.depth) for each in migrated.plan.site.menu()] == [
        ("About", 0),
        ("Meetings", 1),
        ("News", 0),
    ]
    written = "".join(path.read_text() for path in (out / "site").rglob("*.html"))
    assert "Autumn brought floods" in written
    assert not [secret for secret in ("4711", "Not ready", "Cheap watches", "private@example") if secret in written]
