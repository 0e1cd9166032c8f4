"""Who can open private hosts and outside paths."""

import pytest

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE, Actor
from pipelines.revisions import attach, save_pipeline
from pipelines.sdk import Reach
from projects.errors import CpfError
from projects.resources import set_properties
from tests.support import pipeline_xml, step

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
