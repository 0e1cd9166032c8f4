"""Which transition applies, and what it does."""

import pytest

from pipelines.catalogue import save_library
from pipelines.formats.marklogic import Rule
from pipelines.grants import COMMAND_LINE
from pipelines.revisions import save_pipeline
from pipelines.sdk.definition import InvalidPipelineError
from pipelines.triggers.domains import domains, modules
from projects import repository
from projects.errors import CpfError
from projects.repository import Write
from projects.resources import save_resource
from tests.support import documents, pipeline_xml, step, work
from tests.support.state_machines import call, domain_of, mark, notes, on, state_pipeline, state_row, states
from tests.support.tasks import pdf, zipped

pytestmark = pytest.mark.databases


@pytest.fixture
def through(project, put):
    """Take one document through the transitions. Gives its state, and the document."""

    def through(*transitions, content="<book/>", media_type="application/xml", metadata={}, **fields):  # noqa: B006
        through.domain = domain_of(project, pipelines=[state_pipeline("Books", *transitions, **fields)])
        put("/a", content, media_type, metadata=metadata)
        work()
        return states(through.domain).get("/a"), documents(project).get("/a")

    return through


@pytest.mark.parametrize(
    ("priorities", "winner"), [((900, 10_000), "second"), ((5, None), "second"), ((0, -1), "first"), ((7, 7), "first")]
)
def test_the_highest_priority_wins_and_none_is_the_highest(through, priorities, winner):
    both = [
        on("initial", name, mark(name), priority=rank)
        for name, rank in zip(("first", "second"), priorities, strict=True)
    ]
    state, document = through(*both)
    assert (state, document.metadata) == (winner, {winner: "yes"})


def test_a_tie_goes_to_the_pipeline_that_the_domain_lists_first(project, put):
    late, early = (state_pipeline(name, on("initial", name, mark(name))) for name in ("a", "b"))
    domain = domain_of(project, pipelines=[early, late])
    put("/a", "")
    work()
    assert states(domain) == {"/a": "b"}


def test_the_first_rule_that_holds_runs_and_otherwise_the_default_action(through):
    no, yes = call("matches", uri="z"), call("matches", uri="a")
    rules = [Rule(no, mark("no")), Rule(yes, mark("first")), Rule(None, mark("second"))]
    _, document = through(
        on("initial", "b", mark("unused"), rules=rules), on("b", "c", mark("default"), rules=rules[:1])
    )
    assert set(document.metadata) == {"first", "default"}


def test_where_no_transition_applies_the_first_succeeds(through):
    never = call("matches", uri="z")
    state, document = through(
        on("initial", "low", mark("low"), when=never, priority=1),
        on("initial", "high", mark("high"), when=never, priority=2),
        success_action=mark("succeeded"),
    )
    assert (state, document.metadata) == ("high", {"succeeded": "yes"})


def test_a_transition_that_always_runs_does_so_beside_the_winner(through):
    state, document = through(
        on("initial", "won", mark("winner"), priority=2), on("initial", "lost", mark("always"), priority=1, always=True)
    )
    assert (state, set(document.metadata), document.stored[2]) == ("won", {"winner", "always"}, 2)


def test_with_no_target_the_document_rests_where_it_is(through, sample_tasks):
    state, document = through(on("initial", "", call("stamp")))
    assert (state, document.metadata["stamps"]) == ("initial", 1)


def test_an_action_may_name_the_state_and_a_new_document_may_have_one_preset(through):
    state, document = through(on("proofed", "unused", mark("cpf:state", "chosen")), metadata={"cpf:state": "proofed"})
    assert (state, document.stored[2]) == ("chosen", 1)


def test_a_failure_drops_the_changes_records_the_error_and_runs_the_failure_action(through, sample_tasks):
    state, document = through(
        on("initial", "", mark("dropped"), always=True),
        on("initial", "done", call("misbehave", uri="/a"), failure="quarantine"),
        failure_action=mark("noticed"),
    )
    assert (state, document.metadata) == ("quarantine", {"noticed": "yes"})
    assert state_row(through.domain, "/a").error == "RuntimeError: cannot take this"
    assert domains.job_of(through.domain).log.filter(level=40, uri="/a").count() == 1


def test_a_condition_that_raises_is_a_failure_and_a_later_success_clears_the_error(through):
    state, _ = through(on("initial", "done", when=call("namespace-condition")), on("error", "mended"), content="<torn")
    assert (state, state_row(through.domain, "/a").error) == ("mended", "")
    assert "not well-formed" in domains.history(through.domain, "/a").last().error


def test_a_document_that_cannot_be_stored_does_not_reach_the_success_state(through):
    source = (
        "from cpfsite.sdk import *\nclass A(ObjectTask):\n name='spoil'\n def process(s, i): i.metadata['a']=object()"
    )
    save_library("spoil", source, "test")
    state, _ = through(on("initial", "done", call("spoil"), failure=""))
    assert state == "initial"
    assert "cannot be stored as JSON" in state_row(through.domain, "/a").error


def test_a_task_pipeline_serves_as_a_condition_and_as_an_action(through):
    steps = step("set-metadata", name="asked"), step("matches", uri="a")
    save_pipeline(pipeline_xml("Is it/a?", *steps), COMMAND_LINE)
    steps = step("repository-selector"), step("set-metadata", name="shelf", value="1"), step("store")
    save_pipeline(pipeline_xml("Shelve", *steps), COMMAND_LINE)
    action = call("pipeline:Shelve", **{"set-metadata.value": "2"})
    state, document = through(on("initial", "done", action, when=call("pipeline:Is it/a?")))
    assert (state, document.metadata, document.stored[2]) == ("done", {"shelf": "2"}, 2)


def test_an_action_that_postpones_is_run_again(through, sample_tasks):
    state, _ = through(on("initial", "done", call("misbehave", uri="/a", how="postpone")))
    assert (state, notes(through.domain, "/a")) == ("done", ["created → initial → done"])


def test_an_action_may_delete_its_document(through):
    assert through(on("initial", "done", call("delete"))) == (None, None)


@pytest.mark.parametrize(
    ("condition", "content", "media_type", "holds"),
    [
        (call("mimetype-condition", mime_type="xml"), "<a/>", "application/atom+xml", True),
        (call("mimetype-condition", mime_type=["image/png", "Text/HTML"]), "", "text/html", True),
        (call("mimetype-condition", mime_type="xml"), "", "text/html", False),
        (call("format-condition", format="binary"), "", "image/png", True),
        (call("format-condition", format="xml"), "{}", "application/json", False),
        (call("namespace-condition", root_element="a", namespace=""), "<a/>", "text/xml", True),
        (call("namespace-condition", root_element="a", namespace=""), "<a xmlns='urn:x'/>", "text/xml", False),
        (call("namespace-condition", root_element="a"), "<a xmlns='urn:x'/>", "text/xml", True),
        (call("namespace-condition", namespace="urn:x"), "<x:b xmlns:x='urn:x'/>", "text/xml", True),
        (call("namespace-condition", root_element="a"), "<a/>", "text/plain", False),
        (call("changed-type-condition"), "<a/>", "text/xml", False),
    ],
)
def test_the_stock_conditions(through, condition, content, media_type, holds):
    transitions = on("initial", "yes", when=condition), on("initial", "no", call("success-action"))
    assert through(*transitions, content=content, media_type=media_type)[0] == ("yes" if holds else "no")


def test_status_change_handling_keeps_a_preset_state_and_notices_another_format(through, put):
    rules = [
        Rule(call("changed-type-condition"), call("state-setting-action", state="retyped")),
        Rule(call("renamed-links-condition"), call("link-rename-action")),
        Rule(call("existing-state-condition"), call("touch-state-action")),
    ]
    handling = [
        on(each, "initial", call("set-updated-action"), kind="status", rules=rules) for each in ("created", "updated")
    ]
    assert through(*handling, on("proofed", "printed"), metadata={"cpf:state": "proofed"})[0] == "printed"
    put("/a", "plain", "text/plain")
    work()
    assert states(through.domain) == {"/a": "retyped"}


def test_events_and_the_statuses_active_and_done_run_without_moving_the_document(through, put):
    watchers = [on(status, "", mark(status), kind="status") for status in ("active", "done")]
    through(*watchers, on("updated", "", mark("event"), kind="event", failure=""), on("initial", "shelved"))
    assert set(documents(through.domain.project)["/a"].metadata) == {"active", "done"}
    put("/a", "<changed/>", "application/xml")
    work()
    assert set(documents(through.domain.project)["/a"].metadata) == {"active", "done", "event"}
    assert states(through.domain) == {"/a": "shelved"}


def test_conversion_derives_xhtml_which_goes_when_its_page_does(project, put):
    convert = call("/marklogic/conversion/actions/convert-html-action.xqy", destination_collection="clean")
    domain = domain_of(project, on("initial", "converted", convert))
    put("/site/a.html", "<p>One<p>Two")
    work()
    derived = documents(project)["/site/a_html.xhtml"]
    assert (derived.media_type, derived.collections) == ("application/xhtml+xml", {"clean"})
    assert states(domain) == {"/site/a.html": "converted", "/site/a_html.xhtml": "converted"}
    repository.commit(project.pk, [Write("/site/a.html", None)])
    work()
    assert documents(project) == {}


def test_the_stock_module_for_pdf_derives_xhtml(project, put):
    domain_of(project, on("initial", "converted", call("/MarkLogic/conversion/actions/convert-pdf-action.xqy")))
    put("/a.pdf", pdf(["Gates"]), "application/pdf")
    work()
    assert documents(project).keys() == {"/a.pdf", "/a_pdf.xhtml"}
    assert "<p>Gates</p>" in documents(project)["/a_pdf.xhtml"].text


def test_an_action_that_converts_an_archive_stores_its_members_which_enter_the_domain(project, put):
    domain_of(project, on("initial", "converted", call("task:convert-to-html")))
    put("/a.zip", zipped({"b.md": "# Silt"}), "application/zip")
    work()
    assert "<h1>Silt</h1>" in documents(project)["/a.zip/b.md"].text


def test_a_module_may_be_a_stylesheet_among_the_resources(through, project):
    sheet = """<x:stylesheet version="1.0" xmlns:x="http://www.w3.org/1999/XSL/Transform"><x:param name="by"/>
               <x:template match="/"><volume by="{$by}"/></x:template></x:stylesheet>"""
    save_resource(project, "rename.xsl", sheet.encode())
    state, document = through(on("initial", "done", call("/app/rename.xsl", by="us")))
    assert (state, document.tree.tag, document.tree.get("by")) == ("done", "volume", "us")


def test_a_foreign_module_fails_by_name_until_it_is_mapped(through):
    state, _ = through(on("initial", "done", call("app/shelve.xqy", value="theirs", unknown="ignored")))
    assert state == "error"
    assert "app/shelve.xqy cannot run here" in state_row(through.domain, "/a").error
    modules.map_module("/app/shelve.xqy", "set-metadata", {"name": "shelf"}, COMMAND_LINE)
    domains.reprocess(through.domain, state="error")
    work()
    assert states(through.domain) == {"/a": "done"}
    assert documents(through.domain.project)["/a"].metadata == {"shelf": "theirs"}


def test_a_mapping_that_could_never_run_is_refused(project):
    state_pipeline("Books", on("initial", "done", call("/a.xqy"), when=call("/c.sjs")))
    for module, target, cause in [
        ("/c.sjs", "tidy", "cannot serve as a condition"),
        ("/a.xqy", "set-metadata", "option is required"),
        ("/a.xqy", "clear-project", "one document at a time"),
        ("/a.xqy", "tidi", "Did you mean 'tidy'"),
    ]:
        with pytest.raises(CpfError, match=cause):
            modules.map_module(module, target, {}, COMMAND_LINE)


def test_a_pipeline_that_names_a_task_wrongly_is_not_saved(project):
    with pytest.raises(InvalidPipelineError, match=r"task:set-metadata.*no such option"):
        state_pipeline("Books", on("initial", "done", call("set-metadata", name="a", valu="b")))


def test_a_task_that_cannot_start_fails_its_documents_and_not_the_domain(through):
    state, _ = through(on("initial", "done", call("xslt", stylesheet="missing.xsl")))
    assert (state, domains.job_of(through.domain).status) == ("error", "finished")
    assert "no resource 'missing.xsl'" in state_row(through.domain, "/a").error
