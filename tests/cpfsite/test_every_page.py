"""Every page and dialog that a link leads to, in an installation with some of everything."""

import re
from collections import Counter
from urllib.parse import parse_qsl, urldefrag, urljoin, urlsplit

import pytest
from django.contrib import admin
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import resolve

from projects.accounts.members import save_member
from tests.support.console import Console, Shown
from tests.support.samples.everything import add_everything

pytestmark = pytest.mark.databases
VISITS_OF_A_KIND = 3


def kind_of(url):
    """Pages of one kind have the same view and parameters, and show the same tab and version."""
    parts = urlsplit(url)
    parameters = frozenset(
        (name, value if name in ("view", "version") else "") for name, value in parse_qsl(parts.query)
    )
    return resolve(parts.path).route, parameters


def walk(client):
    """Yield the URL and the response of each page. A link that opens a dialog is asked for as one."""
    pending, seen, visits = [("/", False)], {"/"}, Counter()
    while pending:
        url, in_dialog = pending.pop(0)
        response = client.get(url, headers={"HX-Request": "true", "HX-Target": "dialog"} if in_dialog else {})
        yield url, response
        links = [(response["Location"], False)] if response.status_code == 302 else []
        if response["Content-Type"].startswith("text/html") and response.status_code == 200 and response.content:
            elements = Shown(response).tree.cssselect("a[href], iframe[src]")
            links = [(each.get("href", each.get("src")), "data-dialog" in each.attrib) for each in elements]
        for link, opens_dialog in links:
            link = urldefrag(urljoin(url, link)).url
            if link.startswith("/") and link not in seen and visits[kind_of(link)] < VISITS_OF_A_KIND:
                seen.add(link)
                visits[kind_of(link)] += 1
                pending.append((link, opens_dialog))


@pytest.mark.slow
@pytest.mark.parametrize("role", ["Viewer", "superuser"])
def test_every_link_and_dialog_opens(role, user_in, sample_tasks, settings):
    settings.CPF_SCRIPTED_TASKS = True
    project = add_everything("Town")
    project.documents.exclude(version__gt=1).update(hidden=True)  # Those that are left have versions to follow.
    statuses = {url: response.status_code for url, response in walk(Console(user_in(role)).client)}
    assert {url: status for url, status in statuses.items() if status not in (200, 302)} == {}
    assert any("version=1" in url and "view=versions" in url for url in statuses)
    if role == "superuser":
        assert {each.url("changelist") for each in admin.site._registry.values()} <= statuses.keys()


@pytest.mark.slow
@pytest.mark.parametrize("role", ["viewer", "designer"])
def test_a_members_links_all_open_and_show_nothing_of_other_projects(role, user_in, sample_tasks):
    user, _ = user_in("nobody"), add_everything("Rival")
    save_member(add_everything("Town"), user.username, role)
    pages = {url: (reply.status_code, b"".join(reply).lower()) for url, reply in walk(Console(user).client)}
    assert {url: status for url, (status, _) in pages.items() if status not in (200, 302)} == {}
    assert [url for url, (_, content) in pages.items() if b"rival" in content] == []
    assert {"/jobs/", "/schedules/", "/domains/", "/projects/town/history/"} <= pages.keys()


def test_no_list_makes_more_queries_for_more_rows(user_in, sample_tasks):
    console = Console(user_in("superuser"))

    def counts(project):
        job, schedule, home = project.jobs.played().first(), project.schedules.first(), f"/projects/{project.slug}/"
        paths = [
            *("/", "/analyses/", f"/schedules/{schedule.pk}/", f"/flows/{project.flows_in.first().pk}/"),
            *(home + rest for rest in ("", "documents/", "document/?uri=/1&view=versions")),
            *(f"/jobs/{job.pk}/{tab}" for tab in ("log/", "report/", "report/?status=done&q=1&regex=1", "left-out/")),
            f"/jobs/{job.pk}/compare/",
            *(each.url("changelist") for each in admin.site._registry.values()),
        ]
        made = {}
        for path in paths:
            with CaptureQueriesContext(connection) as queries:
                console.get(path)
            made[re.sub(rf"\d+|{project.slug}", "", path)] = len(queries)
        return made

    few = counts(add_everything("Small"))
    many = counts(add_everything("Large", 3))
    assert {path: (few[path], count) for path, count in many.items() if count > few[path]} == {}
