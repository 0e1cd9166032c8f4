"""Who can open private hosts and outside paths."""

import pytest
from django.urls import reverse

from pipelines.engine import jobs
from pipelines.formats.marklogic import Call, StatePipeline, Transition
from pipelines.grants import COMMAND_LINE, Actor
from pipelines.models import Job, Revision
from pipelines.revisions import attach, save_pipeline
from pipelines.sdk import Reach
from pipelines.triggers.domains.modules import save_state_pipeline
from projects.errors import CpfError
from projects.resources import set_properties
from tests.support import pipeline_xml, step
from tests.support.api import Api
from tests.support.console import Console

SUPERUSER, DESIGNER = Actor("root", grants_hosts=True), Actor("designer")


def crawl(url, actor, *more):
    return save_pipeline(pipeline_xml("Crawl", step("web-selector", start_url=url), *more), actor).pipeline


def hosts(project, pipeline, actor, options={}):  # noqa: B006
    return jobs.plan_for(project, pipeline, actor, options).grants["hosts"]


def test_only_a_superuser_grants_a_host_and_others_edits_keep_but_never_widen_it(project):
    assert hosts(project, crawl("http://localhost:81/", DESIGNER), SUPERUSER) == []
    assert hosts(project, crawl("http://localhost:81/", SUPERUSER), DESIGNER) == ["localhost:81"]
    assert hosts(project, crawl("http://localhost:81/", DESIGNER, step("store")), DESIGNER) == ["localhost:81"]
    assert hosts(project, crawl("http://localhost:82/", DESIGNER), DESIGNER) == []


def granted():
    return Revision.objects.latest("id").grants["hosts"]


def test_a_superusers_edit_in_the_builder_grants_only_what_they_type_or_agree_to(project, user_in):
    pipeline, client = crawl("http://localhost:81/", DESIGNER), Console(user_in("superuser")).client
    theirs, own = (
        step("web-selector", start_url="http://localhost:81/"),
        step("call-service", url="http://localhost:82/"),
    )
    screen = {"source": pipeline_xml("Crawl", theirs, own), "pipeline": pipeline.pk, "project": project.pk}
    client.post(reverse("draft-preview"), screen | {"base": 1})
    assert Job.objects.get().plan["grants"]["hosts"] == ["localhost:82"]
    reply = client.post(reverse("draft-save"), screen | {"base": 1}).json()
    assert granted() == ["localhost:82"] and "Let its jobs connect to localhost:81" in reply["html"]
    client.post(reverse("draft-save"), screen | {"base": 2, "copy": "yes"})
    assert (Revision.objects.latest("id").pipeline.name, granted()) == ("Crawl 2", ["localhost:82"])
    client.post(reverse("draft-save"), screen | {"base": 2, "grant": "localhost:81"})
    assert granted() == ["localhost:81", "localhost:82"]


def test_restoring_or_describing_a_pipeline_grants_nothing_new(user_in):
    root = user_in("superuser")
    for port, actor in (81, DESIGNER), (82, SUPERUSER), (83, DESIGNER):
        pipeline = crawl(f"http://localhost:{port}/", actor)
    Api(root).patch("pipelines/Crawl/", description="Tidied")
    assert granted() == []
    for revision, hosts in (1, []), (2, ["localhost:82"]):
        Console(root).post(f"/pipelines/{pipeline.pk}/history/?revision={revision}")
        assert granted() == hosts


def test_saving_a_transition_grants_nothing_of_the_others(user_in):
    calls = [Call.of("task:call-service", {"url": [f"http://localhost:{port}/"]}) for port in (81, 82)]
    transitions = [Transition("state", f"/{number}", default_action=call) for number, call in enumerate(calls)]
    pipeline = save_state_pipeline(StatePipeline("Calls", transitions=transitions), DESIGNER).pipeline
    Console(user_in("superuser")).submit(reverse("transition", args=[pipeline.pk, 2]))
    assert granted() == ["localhost:82"]


def test_options_grant_by_who_gave_them_and_substitution_never_does(project):
    set_properties(project, {"url": "http://localhost:81/"})
    pipeline, option = crawl("${project.url}", SUPERUSER), {"web-selector.start_url": "https://localhost/"}
    assert hosts(project, pipeline, SUPERUSER) == hosts(project, pipeline, DESIGNER, option) == []
    assert hosts(project, pipeline, SUPERUSER, option) == ["localhost:443"]
    attach(project, pipeline, DESIGNER, option)
    assert hosts(project, pipeline, SUPERUSER) == []
    attach(project, pipeline, SUPERUSER, option)
    assert hosts(project, pipeline, DESIGNER) == ["localhost:443"]


def test_only_the_command_line_names_a_path_outside_imports_and_that_pins_the_job(run, tmp_path, settings):
    (settings.CPF_HOME / "imports" / "way-out").symlink_to(tmp_path)
    for path in (tmp_path, "../secret-key", "way-out"):
        with pytest.raises(CpfError, match="outside the imports folder"):
            run(step("folder-selector", path=path), actor=SUPERUSER)
    (tmp_path / "a.txt").write_text("text")
    job = run(step("folder-selector", path=tmp_path), actor=COMMAND_LINE)
    assert job.done == 1
    assert job.machine


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.1.2.3",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "::1",
        "fe80::1%lo",
        "::ffff:10.1.2.3",
        "64:ff9b::a01:203",
        "224.0.0.1",
    ],
)
def test_a_private_address_is_out_of_reach_unless_granted(address):
    assert not Reach(["other:80"]).allows("name", 80, address)
    assert Reach(["name:80"]).allows("NAME", 80, address)
    assert not Reach(["name:80"]).allows("name", 81, address)


def test_public_addresses_and_allowed_networks_are_in_reach():
    assert Reach().allows("name", 80, "93.184.215.14")
    assert Reach(networks=["10.1.0.0/16"]).allows("name", 80, "10.1.2.3")
