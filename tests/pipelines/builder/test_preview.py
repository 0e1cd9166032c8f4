import re
import socket

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from pipelines.catalogue import save_library
from pipelines.engine import jobs, leases, rows, worker
from pipelines.grants import COMMAND_LINE
from pipelines.models import BinValue, Job
from pipelines.models.triggers import Flow
from pipelines.revisions import save_pipeline
from pipelines.stock import stock_pipelines
from pipelines.triggers.flows import running
from projects.models import Project
from projects.resources import save_resource, save_secret, set_properties
from tests.support import documents, eventually, pipeline_xml, step, work
from tests.support.loopback import Site, page, redirect

pytestmark = pytest.mark.databases

LIBRARY = """
from pathlib import Path
from django import forms
from cpfsite.sdk import ObjectTask, SecretField

class Touch(ObjectTask):
    name, outside_effects = "touch", True
    class Options(forms.Form):
        path = forms.CharField()
    def process(self, item):
        Path(self.options["path"]).touch()

class Tell(ObjectTask):
    name = "tell"
    class Options(forms.Form):
        secret = SecretField()
    def process(self, item):
        value = self.options["secret"].value
        item.text, item.metadata["told"] = "x" * 19_995 + value, [value]
        self.log.debug("It is %s", value)
"""


@pytest.fixture
def draft(open_builder, project, sample_tasks):
    return lambda *steps: open_builder().send(source=pipeline_xml("Draft", *steps))


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    site = Site({"/": page("Home", "/old"), "/old": redirect("/new"), "/new": page("New")})
    yield site
    site.stop()


def test_each_step_shows_its_outcome_log_and_changes(draft, put):
    put("/a", "<title>A</title>\n<p>One")
    steps = (
        step("tidy"),
        step("matches", uri="a"),
        step("set-metadata", name="k", value="v"),
        step("echo", message="Hi"),
    )
    builder = draft(step("web-selector"), *steps).preview("stored", "/a")
    assert builder.texts(".trail button") == ["web-selector", "tidy", "matches yes", "set-metadata", "echo"]
    assert builder.texts(".trail .changed") == ["tidy", "set-metadata"]
    assert "<p>One" in builder.send(visit=1).texts("#visited del")
    assert "Type: application/xhtml+xml; charset=utf-8" in builder.texts("#visited ins")
    assert builder.send(visit=3).texts("#visited ins") == ["k = v"]
    assert "info Hi" in builder.send(visit=4).text("#visited")
    assert len(builder.texts(".drawing .arrow.passed")) == 5


def test_a_preview_stores_nothing_and_has_no_outside_effects(draft, project, put, tmp_path):
    save_library("effects", LIBRARY, "test")
    put("/kept", "kept")
    steps = step("touch", path=tmp_path / "touched"), step("store"), step("pieces", on={"next": "bin:words"})
    builder = draft(step("clear-project"), step("counting"), *steps).preview()
    assert "A job would write 1 document." in builder.text("#replay")
    assert "the preview skipped it" in builder.send(visit=1).text("#visited")
    assert (list(documents(project)), list(tmp_path.iterdir())) == (["/kept"], [])
    assert not Job.objects.listed().exists()
    assert not BinValue.objects.exists()


def test_a_preview_runs_while_a_job_holds_the_project(draft, project, save):
    holder = jobs.start(project, save(step("counting")), COMMAND_LINE)
    Job.objects.filter(pk=holder.pk).update(machine="another")
    builder = draft(step("counting")).send("preview")
    worker.work()
    assert "The item ends in output." in builder.send().text("#replay")
    assert jobs.lock_holder(project) == holder


def test_secrets_are_masked_in_content_metadata_and_log(draft, project):
    save_library("effects", LIBRARY, "test")
    save_secret(project, "key", "example.org", 'hunter"2-and-more')
    builder = draft(step("counting"), step("tell", secret="${secret.key}")).preview(visit=1)
    assert "It is [secret]" in builder.text("#visited")
    assert 'told = ["[secret]"]' in builder.texts("#visited ins")
    assert "hunte" not in str(Job.objects.get().items.get().result)


def test_a_childs_first_step_is_compared_with_the_child_and_only_a_few_children_are_shown(draft, put):
    put("/a", "a b c d e f g h", "text/plain")
    steps = step("pieces"), step("set-metadata", "mark", name="k", value="v"), step("misbehave", uri="/a#7")
    builder = draft(*steps).preview("stored", "/a")
    assert builder.texts(".trail button") == [
        "(pinned)",
        *["↳ pieces", "↳ mark", "↳ misbehave"] * 5,
        "↳ misbehave failed",
    ]
    assert "RuntimeError: cannot take this" in builder.text("#visited pre")
    assert builder.send(visit=2).texts("#visited ins, #visited del") == ["k = v"]


def test_a_document_can_start_as_it_was_fetched(draft, put, run):
    put("/a", "<p>One")
    run(step("repository-selector"), step("tidy"), step("store"))
    assert "<p>One</p>" in draft(step("echo")).preview("stored", "/a").text("#visited")
    assert draft(step("echo")).preview("source", "/a").texts("#visited details pre") == ["<p>One"]


def test_a_later_stage_can_be_chosen(draft, put):
    put("/a", "One")
    builder = draft(step("counting"), step("repository-selector"), step("echo"))
    assert builder.preview(stage="repository-selector").texts(".trail button") == ["repository-selector", "echo"]


def test_a_private_url_is_within_a_superusers_reach_and_not_a_designers(draft, site, open_builder, client_of):
    builder = draft(step("echo")).preview("url", f"{site.origin}/old")
    assert "CPF_ALLOWED_NETWORKS" in builder.text("#replay [role=alert]")
    assert not site.asked
    superusers = open_builder(client=client_of("superuser")).send(source=builder.source)
    assert f"URI: {site.origin}/new" in superusers.preview("url", f"{site.origin}/old").text("#visited")
    assert [asked.path for asked in site.asked] == ["/robots.txt", "/old", "/new"]


def test_a_designer_reaches_what_the_saved_pipeline_was_granted(open_builder, save, project, site):
    builder = open_builder(save(step("web-selector", start_url=site.url, headers="X-Team: ours")))
    assert "<h1>New</h1>" in builder.preview("url", f"{site.origin}/new").text("#visited")
    assert site.requests("/new")[0].headers["X-Team"] == "ours"
    assert "HTTP 404" in builder.preview("url", f"{site.origin}/gone").text("#replay [role=alert]")


def test_a_failed_row_is_debugged_with_its_jobs_options_and_the_edited_steps(open_builder, save, project, sample_tasks):
    pipeline = save(step("counting"), step("misbehave", uri="/1"))
    job = jobs.start(project, pipeline, COMMAND_LINE, {"misbehave.uri": "/4"})
    work()
    builder = open_builder(pipeline, f"item={job.items.get(status='failed').pk}").preview("row")
    assert builder.text(".step.open strong") == "misbehave"
    assert "URI: /4" in builder.text("#visited")
    assert "misbehave.uri = /4" in builder.text("#replay")
    builder.send(action="wire", name="failed", value="bin:troubles").preview("row")
    assert "The item ends in troubles." in builder.text("#replay")


@pytest.mark.parametrize(
    ("steps", "pin", "message"),
    [
        ([step("echo")], ("first",), "has no selector"),
        ([step("clear-project")], ("first",), "no item to preview"),
        ([step("repository-selector")], ("first",), "The selector gave no items."),
        ([step("echo")], ("stored", "/gone"), "There is no document /gone."),
        ([step("echo")], ("stored", ""), "Enter the URI"),
        ([step("echo")], ("url", "example"), "Enter a whole address"),
        ([step("echo")], ("row",), "Choose an item"),
        ([step("counting"), step("tidi")], ("first",), "There is no task 'tidi'"),
        ([step("counting", to="${project.last}")], ("first",), "no property 'last'"),
        ([step("counting"), step("misbehave", uri="/1", how="postpone")], ("first",), "again later. Not yet."),
    ],
)
def test_a_preview_that_cannot_be_had_says_why(draft, steps, pin, message):
    assert message in draft(*steps).preview(*pin).text("#replay [role=alert]")


def test_a_step_that_hangs_is_ended_at_the_time_limit_and_not_tried_again(draft, cpf, settings):
    settings.CPF_ITEM_SECONDS, cpf.environment["CPF_ITEM_SECONDS"] = 2, "2"
    cpf.start("worker", "--workers", "1")
    builder = draft(step("counting"), step("echo"), step("misbehave", uri="/1", how="sleep")).send("preview")
    eventually(lambda: not builder.send().screen["previewing"], 60)
    assert "After the step 'echo', the preview ran past the time limit of 2 s" in builder.text("#replay")
    assert Job.objects.get().log.filter(step="echo").count() == 1


def test_a_preview_is_shown_only_to_whoever_asked_for_it(draft, open_builder, client_of):
    preview = draft(step("counting")).preview().screen["state"]["preview"]
    assert not open_builder(client=client_of("superuser")).send(preview=preview).texts(".trail")


def test_in_a_page_that_is_rewritten_whole_each_line_is_shown_beside_its_new_form(draft, put):
    put("/a", "\n".join(f"<P>Line {number}</P>" for number in range(1000)))
    lines = draft(step("tidy")).preview("stored", "/a", visit=1).texts("#visited :is(ins, del)")
    assert abs(lines.index("<P>Line 100</P>") - lines.index("<p>Line 100</p>")) < 20


def test_previewing_each_stage_of_a_migration_writes_only_to_the_previews_own_job(
    open_builder, project, site, settings
):
    set_properties(project, {"start_url": site.url})
    pipeline = save_pipeline(stock_pipelines()["migrate"], COMMAND_LINE).pipeline
    settings.CPF_ALLOWED_NETWORKS = [f"{site.server_address[0]}/32"]
    jobs.start(project, pipeline, COMMAND_LINE)
    work()
    builder = open_builder(pipeline)
    with CaptureQueriesContext(connection) as queries:
        for head in ("web-selector", "repository-selector", "address-selector"):
            assert "The item ends in" in builder.preview(stage=head).text("#replay")
    written = set(re.findall(r'(?:INSERT INTO|DELETE FROM|UPDATE) "?[a-z]+_(\w+)', " ".join(q["sql"] for q in queries)))
    assert {"job", "workitem"} <= written <= {"job", "workitem", "lease", "logentry", "omission", "sharedvalue"}


def test_a_flows_row_is_debugged_on_the_document_in_its_source_project(open_builder, save, project, put, sample_tasks):
    put("/a", "Staged", into=(source := Project.objects.create(name="Staging")))
    pipeline = save(step("repository-selector"), step("misbehave", uri="/a"))
    flow = Flow.objects.create(entity="Order", name="default", pipeline=pipeline, source=source, target=project)
    [row] = running.submit(flow, ["/a"], {}, source, project, "")
    work()
    builder = open_builder(pipeline, f"item={row.pk}").preview("row", visit=0)
    assert builder.text("#replay [role=alert]") == "RuntimeError: cannot take this"
    assert builder.texts("#visited details pre") == ["Staged"]
    assert "failed · 1" in builder.texts(".drawing .end text")


@pytest.fixture
def hanging(open_builder, client_of, save, project, sample_tasks, cpf):
    """Preview a URL with a step that never ends, and wait until a worker is in that step."""
    site = Site({"/": page("Home")})

    def hanging():
        cpf.start("worker", "--workers", "1")
        pipeline = save(step("repository-selector"), step("echo"), step("misbehave", uri=site.url, how="sleep"))
        builder = open_builder(pipeline, client=client_of("superuser")).send("preview", start="url", uri=site.url)
        eventually(lambda: Job.objects.get().items.filter(note="echo").exists(), 60)
        return builder

    yield hanging
    site.stop()


def test_the_time_limit_holds_for_a_url_too(hanging, cpf, settings):
    settings.CPF_ITEM_SECONDS, cpf.environment["CPF_ITEM_SECONDS"] = 4, "4"
    builder = hanging()
    eventually(lambda: not builder.send().screen["previewing"], 30)  # A per-project step would have 48 s.
    assert "ran past the time limit of 4 s" in builder.text("#replay")


def test_a_preview_that_hangs_can_be_stopped(hanging, cpf):
    builder = hanging()
    builder.client.post(builder.send().page.get_element_by_id("stop-preview").get("data-url"))
    eventually(lambda: not builder.send().screen["previewing"], 20)
    assert "The preview was stopped" in builder.text("#replay")


def test_a_preview_that_a_restart_cut_short_is_not_run_again(draft):
    draft(step("counting")).send("preview")
    lease = leases.take()
    rows.claim(lease.job, lease.pk, 1, holding=False)
    leases.release(lease)  # As for a cluster that has gone.
    assert Job.objects.get().status == "stopped"


def test_a_silent_site_fails_its_preview_within_the_limit(open_builder, client_of, save, project, settings, cpf):
    settings.CPF_ITEM_SECONDS, cpf.environment["CPF_ITEM_SECONDS"] = 6, "6"
    cpf.start("worker", "--workers", "1")
    builder = open_builder(save(step("repository-selector")), client=client_of("superuser"))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        builder.send("preview", start="url", uri=f"http://127.0.0.1:{silent.getsockname()[1]}/")
        eventually(lambda: not builder.send().screen["previewing"], 60)
    assert re.search("(?i)timed out|no answer|in time", builder.text("#replay [role=alert]"))


def test_a_text_graphs_preview_says_what_reached_the_bins(draft, put):
    put("/a", "lock keeper lock", "text/plain")
    builder = draft(step("repository-selector"), step("split-tokens", on={"next": "bin:words"})).preview()
    assert builder.text("#reached") == "In words 3 tokens lock × 2 keeper"


def test_a_row_whose_failure_was_wired_to_a_bin_can_be_debugged(open_builder, save, project, sample_tasks):
    save_resource(project, "boats.csv", b"name,berth\nHeron,Long Pound\n")
    failing = step("misbehave", uri="/Heron", on={"failed": "bin:odd"})
    pipeline = save(step("table-selector", resource="boats.csv", uri="/{{name}}"), failing)
    job = jobs.start(project, pipeline, COMMAND_LINE)
    work()
    row = job.items.get(bin="odd")
    assert "Long Pound" in open_builder(pipeline, f"item={row.pk}").preview("row", visit=0).text("#visited")
