"""WordPress's reader against an API that misbehaves. The acceptance tests have a real one."""

import json
from math import ceil
from urllib.parse import parse_qsl, urlsplit

import pytest

from pipelines.websites.deciding.changes import decide
from pipelines.websites.deciding.selection import Selection, crawled_site
from pipelines.websites.extraction.learning import Learnt
from pipelines.websites.extraction.rules import Rules
from pipelines.websites.extraction.templates import save_learnt
from pipelines.websites.readers.reconciliation import lines_of
from tests.support.loopback import Reply, page

pytestmark = pytest.mark.databases


class Blog:
    """Posts that only the API lists, but for the first. `spoil` may answer a request for a route instead."""

    def __init__(self, site, count, root="/wp-json/"):
        self.site, self.spoil, self.headers = site, lambda route, query: None, True
        self.posts = [self.post(number) for number in range(1, count + 1)]
        head = f'<link rel="https://api.w.org/" href="{site.origin}{root}">'
        site.routes |= {"/": page("Home", "/post-1/", head=head), "/wp-json/*": self.api, "/?rest_route=*": self.api}

    def post(self, number):
        body = f"<p>This is what post number{number} says, at some length.</p>"
        self.site.routes[f"/post-{number}/"] = page(f"Post {number}", body=body)
        return {
            "id": number, "link": f"{self.site.url}post-{number}/", "slug": f"post-{number}", "author": 1,
            "date": "2020-03-04T23:00:00", "date_gmt": "2020-03-05T04:00:00", "categories": [7],
            "title": {"rendered": f"Post&#160;{number} &amp; more"}, "content": {"rendered": body},
        }  # fmt: skip

    def api(self, asked):
        query = dict(parse_qsl(urlsplit(asked.path).query))
        route = query.get("rest_route", urlsplit(asked.path).path).removeprefix("/wp-json").removeprefix("/wp/v2")
        if reply := self.spoil(route, query):
            return reply
        found = {
            "/": {"name": "Tom &amp; Co", "home": self.site.origin},
            "/types": {"post": {"slug": "post", "rest_base": "posts", "name": "Posts"}},
            "/taxonomies": {"category": {"slug": "category", "rest_base": "categories", "name": "Categories"}},
            "/users": [{"id": 1, "name": "The editor", "slug": "editor", "link": f"{self.site.url}author/editor/"}],
            "/categories": [{"id": 7, "name": "News", "slug": "news", "count": 1, "link": f"{self.site.url}news/"}],
            "/posts": self.posts,
        }.get(route, [])
        if isinstance(found, dict):
            return Reply(json.dumps(found), "application/json")
        size, number = int(query["per_page"]), int(query["page"])
        if found and number > ceil(len(found) / size):
            return Reply("{}", "application/json", 400)
        totals = {"X-WP-Total": str(len(found)), "X-WP-TotalPages": str(ceil(len(found) / size))}
        members = json.dumps(found[(number - 1) * size : number * size])
        return Reply(members, "application/json", headers=totals if self.headers else {})


@pytest.mark.parametrize("headers", [True, False])
def test_every_page_of_a_collection_is_read_with_or_without_its_counts(site, migrate, headers):
    Blog(site, 101).headers = headers
    assert "101 of 101 posts" in migrate().summary
    assert len([each for each in site.asked if "/posts?" in each.path]) == 2


def test_an_entry_is_filled_from_the_api_and_its_listings_cost_no_request(site, migrate, project):
    Blog(site, 2)
    migrated = migrate()
    entry = migrated.entry("/post-2/")
    assert (entry.type, entry.title, entry.author) == ("post", "Post 2 & more", "The editor")
    assert (entry.date, [term.name for term in entry.terms]) == ("2020-03-04T23:00:00-05:00", ["News"])
    assert migrated.rows["/news/"]["target_url"]
    assert not site.requests("/news/")
    project.site.refresh_from_db()
    assert (project.site.system, project.site.name) == ("wordpress", "Tom & Co")


def test_pages_that_are_made_from_records_are_never_the_main_layout(site, migrate, project):
    Blog(site, 2)
    migrate()
    posts, listings = [site.url + "post-1/", site.url + "post-2/"], [site.url + "news/"] * 3
    project.page_templates.all().delete()
    layouts = [Learnt(frozenset({name}), uris, Rules()) for name, uris in (("bare", listings), ("theme", posts))]
    assert [each.name for each in save_learnt(project.pk, layouts)] == ["Listed by the CMS", "Main layout"]


def test_a_post_that_was_dropped_by_decision_is_counted_as_such_and_is_no_warning(site, migrate, project):
    Blog(site, 2)
    migrate()
    decide(Selection(crawled_site(project), ["/post-1/"]), "drop")
    counts, left, *_ = lines_of(migrate(offline=True).plan)
    assert "1 of 2 posts" in counts.text and not counts.is_warning
    assert left.text == "Left behind by decision (posts: 1)."


def test_a_server_with_no_rewrite_rules_is_asked_by_rest_route(site, migrate):
    Blog(site, 2)
    del site.routes["/wp-json/*"]
    assert "2 of 2 posts" in migrate().summary


def test_a_post_that_crashes_the_api_loses_only_its_neighbours_and_the_report_says_so(site, migrate):
    def crash(route, query):
        holds_post_15 = route == "/posts" and (query["per_page"], query["page"]) in (("100", "1"), ("10", "2"))
        return Reply("Fatal error", status=500) if holds_post_15 else None

    Blog(site, 25).spoil = crash
    migrated = migrate()
    assert "15 of 25 posts" in migrated.summary
    assert "did not list all its posts (HTTP 500" in (migrated.out / "report.html").read_text()


@pytest.mark.parametrize(
    "reply", [Reply("{}", status=401), Reply("<p>Checking your browser"), Reply("[1]"), Reply('{"name": 5}')]
)
def test_a_closed_or_broken_api_leaves_the_site_to_its_pages(site, migrate, reply):
    Blog(site, 2).spoil = lambda route, query: reply
    migrated = migrate()
    assert "number1" in migrated.text("/post-1/")
    assert "read from its pages" in migrated.summary


def test_hidden_authors_cost_nothing_else(site, migrate):
    Blog(site, 2).spoil = lambda route, query: Reply(status=403) if route == "/users" else None
    migrated = migrate()
    assert "2 of 2 posts" in migrated.summary
    assert "did not list all its authors (HTTP 403" in migrated.summary


def test_a_cache_that_ignores_the_page_number_does_not_hold_the_crawl_for_ever(site, migrate):
    blog = Blog(site, 100)
    blog.spoil = lambda route, query: Reply(json.dumps(blog.posts)) if route == "/posts" else None
    assert "the same page again" in migrate(crawling={"max_pages": 3}).summary


def test_robots_txt_holds_for_the_api(site, migrate):
    Blog(site, 2)
    site.routes["/robots.txt"] = Reply("User-agent: *\nDisallow: /wp-json/\nDisallow: /?rest_route", "text/plain")
    assert "API is closed" in migrate().summary
    assert not [each for each in site.asked if "wp-json" in each.path or "rest_route" in each.path]


def test_text_that_the_api_has_and_the_page_withholds_is_not_published(site, migrate):
    Blog(site, 2).posts[1]["content"]["rendered"] += "<p>Only subscribers may ever read these further words.</p>"
    assert "subscribers" not in migrate().text("/post-2/")


def test_an_api_that_goes_down_takes_no_orphan_out_of_the_export(site, migrate):
    blog = Blog(site, 2)
    migrate()
    blog.spoil = lambda route, query: Reply(status=503)
    assert migrate().rows["/post-2/"]["status"] == "migrated"


def test_a_listed_post_that_is_not_exported_is_named_with_the_reason(site, migrate):
    Blog(site, 2)
    migrated = migrate(crawling={"exclude": "post-2"})
    assert "1 of 2 posts" in migrated.summary
    missing = (migrated.out / "report.html").read_text().partition('id="missing"')[2].partition("</table>")[0]
    assert "/post-2/" in missing
    assert "exclude pattern" in missing


def test_a_folder_of_the_site_is_counted_by_itself(site, migrate):
    Blog(site, 3)
    site.routes["/post-1/"] = page("Post 1", head=f'<link rel="https://api.w.org/" href="{site.url}wp-json/">')
    assert "1 of 1 posts" in migrate("/post-1/").summary


def test_the_api_is_not_asked_if_the_user_says_so(site, migrate):
    Blog(site, 2)
    assert not migrate(crawling={"read_cms": False}).summary
    assert not [each for each in site.asked if "wp/v2" in each.path]


@pytest.mark.parametrize(("language", "is_followed"), [("", False), ("fr", True)])
def test_further_pages_of_a_listing_are_followed_only_in_a_language_that_the_api_may_lack(
    site, migrate, language, is_followed
):
    Blog(site, 1)
    site.routes |= {
        "/post-1/": page("Post 1", "/blog/page/2/"),
        "/blog/": page("Blog"),
        "/blog/page/2/": Reply(f'<html lang="{language}"><body class="blog paged"><a href="/older/">Older</a>'),
        "/older/": page("Older"),
    }
    migrate()
    assert bool(site.requests("/older/")) == is_followed


def test_a_link_that_a_block_made_from_the_apis_address_becomes_text(site, migrate):
    post = Blog(site, 2).posts[1]["content"]
    post["rendered"] = post["rendered"].replace("length", '<a href="/wp-json/wp/v2/posts?_fields=id">length</a>')
    migrated = migrate()
    assert "some length" in migrated.text("/post-2/")
    assert migrated.documents["/post-2/"].metadata["survey"]["links"] == []
