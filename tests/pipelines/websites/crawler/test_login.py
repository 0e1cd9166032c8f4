import json
from base64 import b64encode
from urllib.parse import parse_qs

import pytest
from turbohtml import parse

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.http.cookies import parse_cookies
from pipelines.sdk.definition import Definition
from pipelines.websites.crawler.crawl import LOGOUT
from pipelines.websites.crawler.login_form import find_login_form
from projects.resources import save_secret
from tests.support import eventually, step
from tests.support.loopback import Reply, image, page, redirect

FORM = (
    "<form><input name=q></form><form method=post action=/session><input type=hidden name=token value='t &amp; 1'>"
    "<input name=who><input type=password name=word><input type=submit name=go value=Enter></form>"
)
MEMBERS = [f"/members/{name}" for name in "abcdefgh"]
PASSWORD = "päss word&1"
COOKIE_FILE = "# Netscape HTTP Cookie File\r\n#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\tgiven\r\n"


class Club:
    """A site with a public home page and members' pages. A session lasts for `life` of those."""

    def __init__(self, serve, refusal, life=1000):
        self.refusal, self.life, self.logins, self.sessions = refusal, life, 0, {"given": life}
        body = "<a href=/leave>Log out</a><img src=/crest.png><img src=/members/map.png>"
        self.site = serve({
            "/": page("Club", *MEMBERS, "/login", "/index.php?do=logout", body=body),
            "/crest.png": image(),
            "/login": Reply(FORM, headers={"Set-Cookie": "form=seen"}),
            "/login?*": Reply(FORM),
            "/session": self.log_in,
            "/members/*": self.members_page,
        })  # fmt: skip
        self.form_login = {"login_url": f"{self.site.url}login", "username": "clerk", "password": "${secret.word}"}

    def log_in(self, asked):
        wanted = {"token": ["t & 1"], "who": ["clerk"], "word": [PASSWORD], "go": ["Enter"]}
        if parse_qs(asked.body.decode()) != wanted or "form=seen" not in asked.cookie:
            return Reply(FORM)
        self.logins += 1
        self.sessions[f"s{self.logins}"] = self.life
        return redirect("/", 303, Set_Cookie=f"session=s{self.logins}")

    def members_page(self, asked):
        session = asked.cookie.partition("session=")[2].partition(";")[0]
        with self.site.lock:
            self.sessions[session] = self.sessions.get(session, 0) - 1
            if self.sessions[session] < 0:
                return self.refusal
        return image() if asked.path.endswith(".png") else page(f"Minutes {asked.path}")


refusals = pytest.mark.parametrize(
    "refusal",
    [
        redirect("/login?next=m", 302, Set_Cookie="session=new; Path=/"),
        Reply(FORM),
        Reply(status=401),
        Reply(status=403),
    ],
    ids=["redirect", "form-in-place", "401", "403"],
)


def private(got):
    return {path for path, document in got.documents.items() if document.metadata.get("private")}


@refusals
def test_a_form_login_takes_members_pages_marks_them_private_and_never_logs_out(serve, crawl, refusal):
    club = Club(serve, refusal)
    got = crawl(club.site, secrets={"word": PASSWORD}, **club.form_login)
    assert private(got) == {*MEMBERS, "/members/map.png"}
    assert got.documents.keys() - private(got) == {"/", "/crest.png"}
    assert club.logins == 1
    assert got.omitted("/leave") == got.omitted("/index.php?do=logout") == LOGOUT
    assert PASSWORD not in str(got.rows)


@refusals
def test_a_session_that_expires_is_renewed(serve, crawl, refusal):
    club = Club(serve, refusal, life=4)
    got = crawl(club.site, secrets={"word": PASSWORD}, **club.form_login)
    assert all(f"Minutes {path}" in got.documents[path].text for path in MEMBERS)
    assert club.logins >= 3


def test_a_wrong_password_fails_the_job_before_any_page(serve, crawl):
    club = Club(serve, Reply(status=403))
    got = crawl(club.site, secrets={"word": "wrong"}, **club.form_login)
    assert "check the username and password" in got.error and not got.documents


def test_cookies_that_expired_before_the_crawl_fail_the_job_before_any_page(serve, crawl):
    club = Club(serve, Reply(status=403))
    got = crawl(club.site, secrets={"jar": COOKIE_FILE.replace("\t0\t", "\t1000\t")}, cookies="${secret.jar}")
    assert "cookies have expired" in got.error and not got.documents


def test_a_page_that_the_user_may_not_see_fails_alone(serve, crawl):
    club = Club(serve, Reply(status=403))
    club.site.routes["/members/c"] = Reply(status=403)
    got = crawl(club.site, secrets={"word": PASSWORD}, **club.form_login)
    assert not got.error and "HTTP 403" in got.rows["/members/c"].error and "/members/h" in got.documents


def test_a_password_is_not_given_to_a_form_that_posts_to_another_host(serve, crawl):
    club, other = Club(serve, Reply(status=403)), serve({})
    club.site.routes["/login"] = Reply(FORM.replace("/session", other.url))
    got = crawl(club.site, secrets={"word": PASSWORD}, asset_hosts=other.url, **club.form_login)
    assert "may not be sent" in got.error and not other.asked


def test_a_browsers_cookies_sign_in(serve, crawl):
    got = crawl(Club(serve, Reply(status=403)).site, secrets={"jar": COOKIE_FILE}, cookies="${secret.jar}")
    assert private(got) == {*MEMBERS, "/members/map.png"}


@refusals
def test_cookies_that_expire_fail_the_job_and_the_login_page_is_not_stored(serve, crawl, refusal):
    site = Club(serve, refusal, life=4).site
    got = crawl(site, secrets={"jar": COOKIE_FILE}, cookies="${secret.jar}", concurrency=1)
    assert "session has ended" in got.error
    assert not any(b"password" in document.content for document in got.documents.values())


@pytest.mark.parametrize("refusal", [redirect("/login?next=members", 302), page("Please sign in", body=FORM)])
def test_a_stranger_is_told_which_pages_need_a_login(serve, crawl, refusal):
    got = crawl(Club(serve, refusal).site)
    assert all("needs a login" in got.rows[path].error for path in MEMBERS)


def test_a_teaser_for_strangers_makes_a_page_private_and_a_greeting_does_not(serve, crawl):
    def view(asked):
        member = asked.headers["X-Key"]
        menu = " ".join("z" * length for length in range(200))
        top = "Hello clerk <a href=#>Your own account and settings</a>" if member else ""
        story = "<p>The whole long tale of it" if member and asked.path == "/story" else ""
        return page("Town", "/story", body=f"{menu} {top} {story}")

    site = serve({"/": view, "/story": view})
    assert private(crawl(site, secrets={"key": "X-Key: 7"}, secret_headers="${secret.key}")) == {"/story"}


def test_basic_login_headers_and_cookies_go_only_to_their_host_through_redirects_too(serve, crawl):
    second = serve({"/direct.png": image(), "/moved.png": image()})
    pages = {"/": page("Home", body=f"<img src={second.url}direct.png><img src=/moved.png>")}
    pages |= {"/moved.png": redirect(f"{second.url}moved.png")}
    basic = f"Basic {b64encode(f'clerk:{PASSWORD}'.encode()).decode()}"

    def guarded(asked):
        shown = asked.headers["Authorization"], asked.headers["X-Key"], asked.headers["X-Team"], asked.cookie
        return (
            pages.get(asked.path, Reply(status=404))
            if shown == (basic, "7", "web", "session=given")
            else Reply(status=401)
        )

    got = crawl(
        serve({"/*": guarded}),
        secrets={"word": PASSWORD, "key": "X-Key: 7", "jar": COOKIE_FILE},
        username="clerk",
        password="${secret.word}",
        secret_headers="${secret.key}",
        cookies="${secret.jar}",
        headers="X-Team: web",
        asset_hosts=second.url,
    )
    assert len(got.documents) == 3 and private(got) == {"/"}
    assert not {"Authorization", "X-Key", "X-Team", "Cookie"} & {name for each in second.asked for name in each.headers}


def test_a_wrong_basic_password_fails_the_job(serve, crawl):
    got = crawl(serve({"/*": Reply(status=401)}), secrets={"word": "x"}, username="clerk", password="${secret.word}")
    assert "HTTP 401" in got.error


@pytest.mark.parametrize(
    "exported",
    [
        ".club.example\tTRUE\t/\tTRUE\t2000000000\tid\t7",
        "# Cookies\r\n\r\n#HttpOnly_.club.example  true  /  true  2000000000.5  id  7\r\n",
        json.dumps([{"domain": ".club.example", "secure": True, "expirationDate": 2e9, "name": "id", "value": "7"}]),
        json.dumps(
            {"cookies": [{"domain": ".club.example", "secure": True, "expires": 2e9, "name": "id", "value": "7"}]}
        ),
    ],
)
def test_cookies_are_read_in_each_form_that_browsers_export(exported):
    assert parse_cookies(exported) == [".club.example\tTRUE\t/\tTRUE\t2000000000\tid\t7"]


def test_what_is_not_a_cookies_file_is_refused_without_repeating_it():
    with pytest.raises(ValueError, match=r"^Line 2 is not a cookie") as refusal:
        parse_cookies("# Cookies\nsession=hunter")
    assert "hunter" not in str(refusal.value)


def test_a_form_opened_inside_a_table_still_has_its_fields():
    old = parse(
        "<table><form action=in><input type=hidden name=h value=1><tr><td><input name=u><input type=password name=p>"
    )
    request = find_login_form(old).submission(old, "http://h/", {"u": "a", "p": "b"})
    assert (request.url, request.body) == ("http://h/in", b"h=1&u=a&p=b")


def test_a_login_that_fails_in_silence_is_not_tried_for_every_page(serve, crawl):
    club = Club(serve, Reply(status=403))
    club.site.routes["/session"] = page("Try again later")
    got = crawl(club.site, secrets={"word": PASSWORD}, **club.form_login)
    assert all("403" in got.rows[path].error for path in MEMBERS)
    assert len(club.site.requests("/session")) == 2


@pytest.mark.parametrize(("life", "logins"), [(1000, range(1, 2)), (50, range(5, 12))])
def test_several_workers_share_each_login(serve, project, cluster, life, logins):
    club = Club(serve, redirect("/login?next=members", 302, Set_Cookie="session=new; Path=/"), life)
    club.site.routes["/members/a"] = page("Index", *(f"/members/{number}" for number in range(200)))
    save_secret(project, "word", club.site.origin, PASSWORD)
    steps = [step("web-selector", start_url=club.site.url, **club.form_login), step("store")]
    job = jobs.start(project, Definition("Club", steps), COMMAND_LINE)
    eventually(lambda: job.refresh_from_db() or not job.is_active)
    assert not list(job.items.exclude(error="").values_list("error"))
    assert (job.status, job.stored) == ("finished", 211)
    assert club.logins in logins
