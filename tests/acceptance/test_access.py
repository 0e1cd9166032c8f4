"""Every URL of the site, with every method, as a stranger and as each role."""

import re

import pytest
from django.contrib import admin
from django.db import connection, transaction
from django.http import HttpResponse
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, path, resolve

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.revisions import attach, save_pipeline
from projects.accounts.members import save_member
from projects.base.api.views import BaseAPIView
from projects.base.pages import page
from projects.models import Project
from projects.roles import Role
from schedules.models import Schedule
from tests.support import pipeline_xml, step, work
from tests.support.api import Api
from tests.support.samples.everything import add_everything

METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
ANONYMOUS = {"healthz", "admin/login/"}
REDIRECTS = {"admin/logout/"}  # It shows nothing itself.
# Whatever else writes must ask for a designer at least.
WRITES_BELOW_DESIGNER = {
    Role.VIEWER: r"admin/api/token/.*|password/|pipelines/draft/redraw/",
    Role.OPERATOR: (
        r".*/(play|jobs|stop|resume|retry|run|reprocess|learn|analyses)/|analyses/.*|(api/v1/|admin/)?schedules/.*"
        r"|(v1|LATEST)/resources/.*|PATCH .*/attachments/.*|.*/(approve|approvals|approvals/withdraw)/"
    ),
}
SUPERUSERS_ONLY = r"users/.*|admin/(auth|admin|pipelines/tasklibrary)/.*"
NOT_FOR_MEMBERS = (
    r"\w+ admin/projects/project/(add|.*/delete)/|POST api/v1/projects/|DELETE api/v1/projects/<slug:slug>/"
)


def urls(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern).removeprefix("^")
        if isinstance(pattern, URLResolver):
            yield from urls(pattern.url_patterns, route)
        elif route not in ANONYMOUS | REDIRECTS:
            yield route, pattern.callback


def declared(route, view):
    """The role that each of the URL's methods needs."""
    if issubclass(kind := getattr(view, "cls", object), BaseAPIView):
        handlers = set(getattr(view, "actions", dir(kind))) & set(kind.http_method_names)
        needs = {method: kind(**view.initkwargs).role_for(method) for method in METHODS if method.lower() in handlers}
        assert all(needs.values()), f"{route} does not say which role writes"
        return needs
    assert hasattr(view, "read_role"), f"{route} declares no role: make it a @page or a Route"
    return {method: role for method, role in {"GET": view.read_role, "POST": view.write_role}.items() if role}


@pytest.fixture
def url_for(project, sample_tasks, put):
    """The URL of something that exists, as far as there is one, so that whoever gets in reaches the view's work."""
    pipeline = save_pipeline(pipeline_xml("Count", step("counting"), step("store")), COMMAND_LINE).pipeline
    attach(project, pipeline, COMMAND_LINE)
    job = jobs.start(project, pipeline, COMMAND_LINE)
    work()
    schedule = Schedule.objects.create(name="Once", project=project, pipeline=pipeline)
    numbers = {"pipelines": pipeline.pk, "jobs": job.pk, "schedules": schedule.pk}
    numbers |= {model._meta.model_name: row.pk for model in admin.site._registry if (row := model.objects.first())}

    def url_for(route):
        route = re.sub(r"(\w+)/<int:\w+>", lambda found: f"{found[1]}/{numbers.get(found[1], 1)}", route)
        route = re.sub(r"<int:\w+>", "1", route.replace("<slug:slug>", project.slug))
        url = "/" + re.sub("<[^>]+>", pipeline.name, route)
        takes_uri = "api/v1/" not in route or re.search("/(content|documents|versions|history)/$", route)
        assert resolve(url)
        return f"{url}?uri=/1" if takes_uri else url

    return url_for


def answer(client, method, url):
    """The reply and whether it wrote anything. That is undone."""
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        reply = client.generic(method, url)
        transaction.set_rollback(True)
    changes = [query["sql"] for query in queries if re.match("INSERT|UPDATE|DELETE", query["sql"])]
    return reply, [sql for sql in changes if '"used_at"' not in sql]


def is_refusal(reply):
    return reply.status_code in (401, 403) or reply.get("Location", "").startswith("/admin/login/")


def test_a_stranger_gets_in_nowhere(client, url_for):
    for route, _ in urls():
        for method in (*METHODS, "OPTIONS"):
            reply, changes = answer(client, method, url_for(route))
            assert is_refusal(reply) and not changes, f"{method} {route}"
    for route in REDIRECTS:
        assert client.post(f"/{route}", follow=True).request["PATH_INFO"] == "/admin/login/"
    assert [client.get(f"/{route}").status_code for route in ANONYMOUS] == [200, 200]


@pytest.mark.parametrize("name", ["nobody", "Viewer", "Operator", "Designer", "superuser"])
def test_each_role_gets_in_where_it_is_enough_and_nowhere_else(name, user_in, url_for, settings):
    settings.CPF_SCRIPTED_TASKS = True
    user, role = user_in(name), Role.__members__.get(name.upper(), Role.NONE)
    session, token = Client(), Api(user).client
    session.force_login(user)
    for route, view in urls():
        needs = declared(route, view)
        for method in METHODS:
            reply, changes = answer(token if hasattr(view, "cls") else session, method, url_for(route))
            refused = is_refusal(reply)
            where = f"{method} {route} gave {reply.status_code}"
            if needed := needs.get(method.replace("HEAD", "GET")):
                assert refused == (role < needed) and reply.status_code < 500, where
            else:
                assert refused or reply.status_code in (404, 405), where
            assert not (changes and (refused or method in ("GET", "HEAD"))), where


def opens_to_members(route, view):
    shows = view.cls(**view.initkwargs).shows if hasattr(view, "cls") else view.shows
    return bool(shows or "<slug:slug>" in route)


def text_of(reply):
    return b"".join(reply).decode(errors="replace").lower()


@pytest.mark.parametrize("name", ["viewer", "designer"])
def test_a_member_gets_in_where_their_role_is_enough_and_sees_nothing_of_others(name, user_in, project, url_for):
    add_everything("Rival")
    user, role = user_in("nobody"), Role[name.upper()]
    save_member(project, user.username, name)
    session, token = Client(), Api(user).client
    session.force_login(user)
    for route, view in urls():
        for method, needed in declared(route, view).items():
            reply, changes = answer(token if hasattr(view, "cls") else session, method, url_for(route))
            request, where = f"{method} {route}", f"{method} {route} gave {reply.status_code}"
            if role >= needed and opens_to_members(route, view) and not re.fullmatch(NOT_FOR_MEMBERS, request):
                assert not is_refusal(reply) and reply.status_code < 500, where
            else:
                assert (is_refusal(reply) or reply.status_code == 404) and not changes, where
            assert "rival" not in text_of(reply), where


def test_a_member_of_another_project_gets_nothing_of_this_one(user_in, project, url_for):
    user, own = user_in("nobody"), Project.objects.create(name="Own")
    save_member(own, user.username, "designer")
    session, token = Client(), Api(user).client
    session.force_login(user)
    for route, view in urls():
        for method in declared(route, view):
            reply, changes = answer(token if hasattr(view, "cls") else session, method, url_for(route))
            where = f"{method} {route} gave {reply.status_code}"
            if re.search("<(slug|int):", route) and "/token/" not in route:
                assert reply.status_code in (403, 404) and not changes, where
            assert reply.status_code < 500 and not re.search("test[ -]project", text_of(reply)), where


def test_a_page_that_does_not_say_what_it_shows_is_closed_to_members(user_in, project, rf):
    request = rf.get("/")
    request.user = user_in("nobody")
    save_member(project, "nobody", "designer")
    assert page()(lambda _: HttpResponse())(request).status_code == 403
    assert page(shows=Project)(lambda _: HttpResponse())(request).status_code == 200


def test_a_token_opens_no_page(user_in, url_for):
    client = Api(user_in("superuser")).client
    assert is_refusal(client.get("/")) and is_refusal(client.post("/admin/api/token/add/", {"name": "Another"}))


def test_the_declared_roles_are_those_that_the_manual_promises():
    for route, view in urls():
        for method, role in declared(route, view).items():
            if re.fullmatch(SUPERUSERS_ONLY, route):
                assert role == Role.SUPERUSER, route
            elif method not in ("GET", "HEAD") and role < Role.DESIGNER:
                request = f"{method} {route}"
                assert re.fullmatch(rf"(\w+ )?({WRITES_BELOW_DESIGNER[role]})", request), f"{role.name} may {request}"


class Undeclared(BaseAPIView):
    def post(self, request):
        pass


@pytest.mark.parametrize("view", [lambda request: None, Undeclared.as_view()], ids=["page", "route"])
def test_a_new_url_that_declares_no_role_fails_the_walk(view):
    with pytest.raises(AssertionError, match="new/"):
        declared(*next(urls([path("new/", view)])))
