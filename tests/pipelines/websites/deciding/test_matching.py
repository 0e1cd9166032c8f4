from itertools import product

import pytest

from pipelines.websites.crawler.families import family_of
from pipelines.websites.deciding.changes import decide
from pipelines.websites.deciding.matching import decided_by
from pipelines.websites.deciding.selection import Selection
from pipelines.websites.models import Reason, Site
from pipelines.websites.planning.patterns import Patterns
from projects.db.storable import uri_key

PATHS = [
    "/",
    "/a/",
    "/A/b",
    "/x/a/b",
    "/a/b.pdf",
    "/a_b",
    "/a[1]",
    "/%ce%b5/x",
    "/%CE%B5/y",
    "/p?id=1&do=edit",
    "/pxid=1",
]
PATTERNS = [
    "/*",
    "/a/*",
    "*.pdf",
    "/a_*",
    "/*[1]",
    "/%CE%B5/*",
    "/p?do=edit&id=*",
    "/p?id=*",
    "//cdn.example/a*",
    "/*/b",
]


@pytest.mark.databases
def test_the_database_and_the_planner_agree_on_which_pattern_decides(project):
    site = Site.objects.create(project=project, start_url="http://a/")
    urls = [origin + path for origin, path in product(("http://a", "https://cdn.example"), PATHS)]
    for url in urls:
        site.urls.create(url=url, key=uri_key(url), family=family_of(url))
    for patterns, wanted in [*(([each], each) for each in PATTERNS), *((PATTERNS, each) for each in PATTERNS)]:
        found = site.urls.filter(decided_by(site, "url", patterns, {wanted})).values_list("url", flat=True)
        assert set(found) == {url for url in urls if Patterns(patterns).find(url) == wanted}, wanted


def test_a_pattern_does_not_count_a_wikis_edit_pages_unless_it_matches_nothing_else(project):
    site = Site.objects.create(project=project, start_url="http://a/")
    reasons = {"Cat": "", "Dog": "", "Cat?action=edit": Reason.MACHINERY, "Unicorn": Reason.UNWRITTEN}
    for name, reason in reasons.items():
        site.urls.create(url=(url := f"http://a/wiki/{name}"), key=uri_key(url), reason=reason)
    assert decide(Selection(site, ["/wiki/*"]), "drop").change.summary == "Dropped /wiki/* (2 URLs)"
    assert str(Selection(site, ["/wiki/*=edit"])) == "/wiki/*=edit (1 URL)"


def test_a_pattern_does_not_stand_in_a_summary_for_a_url_that_was_chosen_beside_it(project):
    site = Site.objects.create(project=project, start_url="http://a/")
    for url in ("http://a/fishing", "http://a/locks/1", "http://a/locks/2"):
        site.urls.create(url=url, key=uri_key(url))
    assert str(Selection(site, ["/locks/*"])) == "/locks/* (2 URLs)"
    assert str(Selection(site, ["/fishing", "/locks/*"])) == "3 URLs"
