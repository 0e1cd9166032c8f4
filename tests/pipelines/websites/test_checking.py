"""The form that tries a site's address before anything is made."""

import re

import pytest
import trustme
from django.urls import reverse
from turbohtml import parse

from pipelines.models import Job
from pipelines.websites.models import SiteUrl
from projects.models import Project
from tests.support import work
from tests.support.api import Api
from tests.support.loopback import Reply, Site, page, redirect

FORM = "<title>Log in</title><form method=post action=/session><input name=who><input type=password name=word></form>"


@pytest.fixture
def club(settings, tmp_path):
    settings.CPF_HOME = tmp_path
    site = Site({
        "/": page("Club", "/docs/"),
        "/robots.txt": Reply("User-agent: *\nDisallow: /secret/", "text/plain"),
        "/docs": redirect("/docs/"),
        "/docs/": page("Documents"),
        "/docs/rules.pdf": Reply(b"%PDF", "application/pdf"),
        "/old/": redirect("/docs/"),
        "/stub/": page("Moved", head='<meta http-equiv="refresh" content="0; url=/docs/">'),
        "/loop/": redirect("/loop/"),
        "/down/": Reply(status=501),
        "/basic/": Reply(status=401),
        "/login*": Reply(FORM),
        "/session": lambda asked: redirect("/", 303, Set_Cookie="in=1") if b"s3cret" in asked.body else Reply(FORM),
        **dict.fromkeys(("/members/", "/members/b"), lambda asked: (
            page(f"Minutes {asked.path}", "a?print=1", "b") if asked.cookie else redirect("/login?next=m", 302)
        )),
    })  # fmt: skip
    yield site
    site.stop()


@pytest.fixture
def submit(client, user_in):
    """Send the form, and return the field at fault, its message and the address that is offered."""
    client.force_login(user_in("superuser"))

    def submit(url, page="/migrations/new/", **fields):
        answer = client.post(page, {"url": url, "audit": "", **fields})
        if answer.status_code == 302:
            return answer.url
        error, offer = (parse(answer.text).select_one(selector) for selector in ("[role=alert]", "[data-reset]"))
        return (error.attr("id") or "")[3:-6], error.text, offer and offer.attr("data-reset")

    return submit


def test_a_wrong_address_is_explained_and_leaves_nothing_behind(submit, club):
    other = Site({})
    other.stop()
    club.routes["/away/"] = redirect(other.url)
    secure = Site({"/": page("Secure")}, trustme.CA().issue_cert("127.0.0.1"))
    cases = {
        secure.url: ("url", "certificate is not trusted", None),
        other.url: ("url", "Nothing answers at", None),
        club.url.replace("http:", "https:"): ("url", "answers only by http", club.url),
        club.url.removeprefix("http://"): ("url", "answers only by http", club.url),
        f"{club.url}docs/rlues/a.html": ("url", "no page at this address", f"{club.url}docs/"),
        f"{club.url}docs/rules.pdf": ("url", "This is a file", f"{club.url}docs/"),
        f"{club.url}away/": ("url", "redirects to another site", other.url),
        f"{club.url}old/": ("url", "another part of the site", f"{club.url}docs/"),
        f"{club.url}stub/": ("url", "sends its readers on", f"{club.url}docs/"),
        f"{club.url}loop/": ("url", "Redirect loop", None),
        f"{club.url}down/": ("url", "HTTP 501", None),
        f"{club.url}secret/": ("robots", "tick Ignore robots.txt", None),
        f"{club.url}basic/": ("username", "needs a login", None),
        f"{club.url}members/": ("login_url", "needs a login", f"{club.url}login?next=m"),
        "ftp://a": ("url", "Enter a whole address", None),
    }
    for url, (field, words, offer) in cases.items():
        found = submit(url)
        assert (found[0], found[2]) == (field, offer) and words in found[1], url
        assert not re.search("Failed to|SSL cert", found[1]), "It quotes curl"
    secure.stop()
    club.routes["/*"] = page("Sorry", body="<p>That page could not be found.</p>")
    assert submit(f"{club.url}dcos/")[2] == club.url
    assert not Project.objects.exists() and not club.requests("/secret/")


def test_a_login_and_a_scope_are_tried_kept_and_shown_again(submit, club, client):
    url, login = f"{club.url}members/", {"username": "clerk", "login_url": f"{club.url}login", "project": "club"}
    assert "check the username and password" in submit(url, password="wrong", **login)[1]
    assert not Project.objects.exists()
    assert submit(url, password="s3cret", exclude="*?print=*", include_private="on", **login).endswith("/club/audit/")
    work()
    found = dict(SiteUrl.objects.values_list("path", "type"))
    assert (found["/members/b"], found["/members/a?print=1"]) == ("page", "left-out")
    assert "private" in SiteUrl.objects.get(path="/members/b").findings
    assert "s3cret" not in str(Job.objects.get().plan)

    again = reverse("site-check", args=["club"])
    shown = client.get(again).text
    assert "?print=</textarea>" in shown and 'value="clerk"' in shown and "s3cret" not in shown
    submit(url, again, include_private="on", **login)
    options = Job.objects.first().plan["options"]
    assert not any(options["web-selector.exclude"]) and options["web-selector.password"] == ["${secret.site-password}"]


def test_a_site_that_a_project_holds_goes_to_that_project(submit, club, user_in):
    assert submit(f"{club.url}docs/", project="Papers") == "/migrations/of/papers/audit/"
    assert submit(f"{club.url}docs/") == "/migrations/of/papers/"
    work()
    assert submit(f"{club.url}docs/".replace("http:", "https:")) == "/migrations/of/papers/audit/"
    assert (Project.objects.count(), Job.objects.count()) == (1, 2)


def test_the_route_says_the_same(user_in, club):
    api = Api(user_in("superuser"))
    assert api.post("checks/", 200, start_url=f"{club.url}docs")["ok"]
    answer = api.post("checks/", 200, start_url=f"{club.url}old/")
    assert (answer["ok"], answer["option"], answer["suggestion"]) == (False, "start_url", f"{club.url}docs/")
    assert f"Try {club.url}" in api.post("audits/", 400, start_url=f"{club.url}dcos/")["error"]["message"]
    elsewhere = {"web-selector.cookies_file": "cookies.txt"}
    assert "could not be read" in api.post("checks/", 200, start_url=club.url, options=elsewhere)["problem"]
    assert not Project.objects.exists()
