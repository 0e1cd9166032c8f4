from http.client import HTTPConnection

import pytest

from pipelines.websites.export.redirects import Redirects, read_plain_rules
from pipelines.websites.planning.overruling import History
from tests.support.samples.site_plans import OLD, file, page, redirect, site
from tests.support.web_servers import deployed

MOVED = [
    "/CARE.html", "/Care.html", "/news.php", "/news.php?id=1", "/news.php?id=10", "/?p=1", "/index.php?p=2",
    "/list.cgi?only=query", "/about", "/old%20page%22;%7D.html", "/price$host.html?cost=$5&q=%22;{}", "/a%5Cb%0A.html",
    "/Orl%E9ans.asp?ville=Orl%E9ans", "/%CE%B1%CE%B2.html", "/a+b(1)*.html", "/100%25.html", "/team/index.htm",
    "/a%2Fb.html", "/wiki/Help:Me",
]  # fmt: skip


def write(root, files):
    for name, pieces in files:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("".join(pieces), "utf-8")


def ask(origin, path):
    connection = HTTPConnection(origin.removeprefix("http://"))
    connection.request("GET", path)
    answer = connection.getresponse()
    connection.close()
    return answer.status, (answer.getheader("location") or "").removeprefix(origin)


@pytest.mark.parametrize("server", ["nginx", "apache2"])
def test_a_real_server_sends_every_old_url_to_its_new_page_in_one_hop(server, program, tmp_path):
    pages = [page(path, f"Page {number}") for number, path in enumerate(MOVED)]
    others = page("/"), page("/help/index.html"), redirect("/shop", "https://shop.example/?ref=$1&a=%20")
    planned = site(*pages, *others)
    write(tmp_path, [*Redirects(planned).files(), *((each.target_path, "page") for each in planned.by_target.values())])
    with deployed(program(server), tmp_path / "site", tmp_path / "redirects") as origin:
        for path in MOVED:
            new = planned.by_source[OLD + path].target_url
            assert (path, ask(origin, path), ask(origin, new)) == (path, (301, new), (200, ""))
        assert ask(origin, "/Care.html?utm_source=letter") == ask(origin, "/Care.html")
        for path in ("/news.php?id=10", "/?p=1"):
            tracked = f"{path}&utm_source=a&fbclid=b", path.replace("?", "?UTM_medium=c&")
            assert [ask(origin, each) for each in tracked] == [ask(origin, path)] * 2
        assert ask(origin, "/shop") == (301, "https://shop.example/?ref=%241&a=%20")
        # A redirect from an index file would loop, since that is what answers its folder.
        assert [ask(origin, path)[0] for path in ("/", "/?p=2", "/help/", "/help/index.html")] == [200] * 4
        assert ask(origin, "/list.cgi")[0] == 404


def rules(planned):
    return "".join(dict(Redirects(planned).files())["redirects/_redirects"]).splitlines()


def test_the_plain_file_puts_queries_before_their_path_and_has_no_wildcards():
    assert rules(site(page("/"), page("/n.php"), page("/n.php?id=1", "Fair"), page("/a*:b"))) == [
        "# Netlify follows every line. Cloudflare follows only 1 of the 3.",
        "/n.php id=1 /n/fair/ 301", "/a%2A:b /a-b/ 301!", "/n.php /n/ 301",
    ]  # fmt: skip


def test_the_plain_file_says_what_it_cannot_spell_and_gives_back_what_it_can():
    lines = rules(site(page("/"), page("/n.php?fair", "Fair"), page("/?a=1&b=x:y", "Fees")))
    assert lines[0].startswith("# This format cannot spell 1 of")
    assert list(read_plain_rules("\n".join(lines))) == [("/?a=1&b=x:y", "/fees/")]


def test_a_url_that_an_earlier_export_gave_out_leads_on_when_its_page_is_merged():
    planned = site(page("/"), page("/a.html", same="a"), page("/copy.html", same="a"))
    planned.migration.urls = {f"{OLD}/copy.html": "/copy/"}
    assert "/copy/ /a/ 301" in rules(planned)


def test_redirects_follow_the_folder_in_which_the_new_site_will_be():
    assert rules(site(page("/"), page("/a.html"), site_url="https://new.example/archive/")) == [
        "/ /archive/ 301", "/a.html /archive/a/ 301",
    ]  # fmt: skip


def test_wordpress_keeps_its_front_controller_and_files_go_to_where_the_media_is():
    planned = site(
        page("/index.php"), page("/index.php?p=1", "Fair"), file("/map.pdf"), to="wordpress", start="/index.php"
    )
    assert rules(planned)[1:] == [
        "/index.php p=1 /fair/ 301!",
        "/map.pdf https://new.example/media/library/map.pdf 301",
    ]
    assert 'location = "/index.php"' not in "".join(dict(Redirects(planned).files())["redirects/nginx.conf"])


def test_an_old_url_that_is_now_another_page_is_reported_rather_than_redirected():
    history = History(targets={f"{OLD}/a.html": "/a/"})
    redirects = Redirects(site(page("/"), page("/a.html"), page("/a/"), history=history))
    assert [rule.old for rule in redirects.rules] == ["/a.html"]
    assert [each.source_url for each in redirects.unserved] == [f"{OLD}/a/"]
