"""What an operator may change at play, and what may not be stored in the clear."""

import pytest
from django.contrib.auth.models import User

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE, Actor
from pipelines.models import Attachment
from pipelines.revisions import attach, save_pipeline
from projects.errors import CpfError
from projects.resources import save_secret, set_properties
from tests.support import pipeline_xml, step
from tests.support.console import Console

OPERATOR, DESIGNER = Actor("operator", designs=False), Actor("designer")
SITE = "https://old.example/"
LOGIN = {"username": "archivist", "password": "${secret.pw}"}


def saved(*steps):
    return save_pipeline(pipeline_xml("Job", *steps), DESIGNER).pipeline


def dialog_of(project, pipeline):
    return f"/projects/{project.slug}/pipelines/{pipeline.pk}/play/"


@pytest.mark.parametrize("name", ["proxy", "aliases", "login_url", "start_url", "ca_file", "username"])
def test_an_operator_cannot_change_where_a_secret_goes(project, name):
    pipeline, option = (
        saved(step("web-selector", start_url=SITE, **LOGIN)),
        {f"web-selector.{name}": "http://x.example/"},
    )
    for use in (jobs.plan_for, attach):
        with pytest.raises(CpfError, match="Only a designer"):
            use(project, pipeline, OPERATOR, option)
        assert use(project, pipeline, DESIGNER, option)


def test_an_operator_can_change_what_names_no_place_but_cannot_add_a_secret(project):
    allowed = {"web-selector.max_pages": 5, "web-selector.exclude": "/old/", "web-selector.start_url": SITE}
    assert jobs.plan_for(project, saved(step("web-selector", start_url=SITE, **LOGIN)), OPERATOR, allowed).options
    public = saved(step("web-selector", start_url=SITE))
    assert jobs.plan_for(project, public, OPERATOR, {"web-selector.proxy": "http://x.example/"}).options
    login = {f"web-selector.{name}": value for name, value in LOGIN.items()}
    with pytest.raises(CpfError, match="Only a designer"):
        jobs.plan_for(project, public, OPERATOR, login)
    attach(project, public, DESIGNER, login)
    with pytest.raises(CpfError, match="Only a designer"):
        jobs.plan_for(project, public, OPERATOR, {"web-selector.proxy": "http://x.example/"})


def test_an_operator_can_neither_widen_a_deletion_nor_forget_what_narrows_it(project, user_in):
    pipeline = saved(step("repository-selector"), step("delete"))
    attach(project, pipeline, DESIGNER, {"repository-selector.uri": "^/old/"})
    with pytest.raises(CpfError, match="deletes documents"):
        jobs.start(project, pipeline, OPERATOR, {"repository-selector.uri": "."})
    with pytest.raises(CpfError, match="deletes documents"):
        attach(project, pipeline, OPERATOR, {})
    Console(user_in("Operator")).submit(dialog_of(project, pipeline), {"repository-selector.uri": "."})
    assert project.jobs.get().plan["options"] == {"repository-selector.uri": ["^/old/"]}


def test_a_superuser_grants_only_the_hosts_that_they_type_or_tick(project, user_in):
    pipeline = saved(step("web-selector", start_url=SITE), step("store"))
    attach(project, pipeline, OPERATOR, {"web-selector.asset_hosts": "http://localhost:81/"})
    console, dialog = Console(user_in("superuser")), dialog_of(project, pipeline)
    console.submit(dialog, {"web-selector.asset_hosts": "http://localhost:81/\nhttp://localhost:82/", "save": "1"})
    assert Attachment.objects.get().grants["hosts"] == ["localhost:82"]
    assert "connect to localhost:81," in console.get(dialog).text
    console.submit(dialog, {"grant": "on", "save": "1"})
    assert Attachment.objects.get().grants["hosts"] == ["localhost:81", "localhost:82"]


@pytest.mark.parametrize(
    "option",
    [
        {"web-selector.headers": "X-API-Key: planted"},
        {"web-selector.headers": "Private-Token: planted"},
        {"web-selector.login_fields": "password2=planted"},
        {"web-selector.proxy": "http://me:planted@proxy.example:3128"},
        {"plan-addresses.site_url": "https://me:planted@new.example/"},
    ],
)
def test_a_credential_is_refused_in_an_option(project, option):
    pipeline = saved(step("web-selector", start_url=SITE), step("store"), step("plan-addresses"))
    for use in (jobs.start, attach):
        with pytest.raises(CpfError, match="secret") as refusal:
            use(project, pipeline, COMMAND_LINE, option)
        assert "planted" not in str(refusal.value)
    assert attach(project, pipeline, COMMAND_LINE, {"web-selector.headers": ["X-Author: desk", "Keep-Alive: 5"]})


@pytest.mark.parametrize("url", ["postgresql://me:planted@db/x", "see https://db.example/?user=me&password=planted"])
def test_a_password_is_refused_in_a_property(project, url):
    with pytest.raises(CpfError, match="as a secret"):
        set_properties(project, {"url": url})
    set_properties(project, {"url": "https://me@old.example:8080/@news?a=b:c@d"})


def test_adding_a_secret_never_replaces_one(project, user_in):
    save_secret(project, "pw", "old.example", "first")
    console, dialog = Console(user_in("Designer")), "/admin/projects/secret/add/"
    assert "already has" in console.post(dialog, project=project.pk, name="pw", host="old.example", value="second").text
    assert project.secrets.get().decrypt() == "first"


def test_a_user_who_is_switched_on_again_must_log_in_again(user_in):
    console, other = Console(user_in("Designer")), Console(user_in("Viewer"))
    for active in (False, True):
        user = User.objects.get(username="designer")
        user.is_active = active
        user.save()
    assert console.client.get("/").status_code == 302
    other.get("/")
