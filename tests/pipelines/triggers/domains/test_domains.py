"""Which documents a domain takes, and how it follows their changes."""

import pytest

from pipelines import retention
from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.models import Job
from pipelines.models.triggers import DocumentState
from pipelines.triggers.domains import domains, modules
from projects import repository
from projects.errors import ConflictError, CpfError
from projects.repository import Write
from tests.support import documents, step, work
from tests.support.api import Api
from tests.support.state_machines import call, domain_of, mark, notes, on, state_pipeline, state_row, states

pytestmark = pytest.mark.databases


def delete(project, uri):
    repository.commit(project.pk, [Write(uri, None)])


@pytest.mark.parametrize(
    ("scope", "covered"),
    [
        ({"uri": "/books"}, {"/books/a", "/books/sea/b"}),
        ({"uri": "/books/", "depth": "0"}, {"/books/a"}),
        ({"uri": "/books/", "depth": "1"}, {"/books/a"}),
        ({"scope": "document", "uri": "/books/a"}, {"/books/a"}),
        ({"scope": "collection", "uri": "sold", "depth": "nonsense"}, {"/books-sold/c"}),
    ],
)
def test_a_scope_takes_the_same_documents_whether_they_came_before_or_after(project, put, scope, covered):
    before = domain_of(project, on("initial", "done"), name="Before", **scope)
    work()
    for uri in ("/books/a", "/books/sea/b", "/books-sold/c"):
        put(uri, "", collections=["sold"] * ("sold" in uri))
    after = domain_of(project, on("initial", "done"), name="After", **scope)
    work()
    assert states(before) == states(after) == dict.fromkeys(covered, "done")


def test_a_document_joins_and_leaves_with_its_collection(project, put):
    put("/a", "")
    domain = domain_of(project, on("initial", "done"), scope="collection", uri="new")
    for collections, expected in ((["new"], {"/a": "done"}), ([], {})):
        put("/a", "", collections=collections)
        work()
        assert states(domain) == expected


def test_a_changed_scope_lets_go_and_picks_up_but_repeats_nothing(project, put, sample_tasks):
    for uri in ("/a/1", "/a/b/2", "/3"):
        put(uri, "")
    domain = domain_of(project, on("initial", "done", call("stamp")), uri="/a/")
    for domain.uri, covered in (("/a/", 2), ("/", 3), ("/a/b/", 1)):
        domains.save_domain(domain, domain.pipelines)
        work()
        assert len(states(domain)) == covered
    assert [each.metadata["stamps"] for each in documents(project).values()] == [1, 1, 1]


def test_documents_that_had_no_pipeline_begin_when_one_is_added(project, put):
    put("/a", "")
    domain = domain_of(project, pipelines=[])
    work()
    domains.save_domain(domain, [state_pipeline("Late", on("initial", "done"))])
    work()
    assert states(domain) == {"/a": "done"}


def test_changes_that_outrun_the_workers_merge_into_one_creation(project, put):
    domain = domain_of(project, on("initial", "new"), on("updated", "revised"))
    for text in "abc":
        put("/a", text)
    work()
    assert notes(domain, "/a") == ["created → initial → new"]
    put("/a", "d")
    work()
    assert notes(domain, "/a")[1:] == ["updated → updated → revised"]


def test_a_change_of_metadata_restarts_nothing_unless_it_drops_what_actions_found(project, put, sample_tasks):
    domain = domain_of(project, on("initial", "done", call("stamp")))
    put("/a", "same")
    work()
    put("/a", "same", metadata=documents(project)["/a"].metadata | {"note": "mine"})
    work()
    assert (states(domain), documents(project)["/a"].metadata["stamps"]) == ({"/a": "done"}, 1)
    put("/a", "same")
    work()
    assert "stamps" in documents(project)["/a"].metadata


def test_a_deletion_is_handled_on_the_last_version_which_stays_deleted(project, put):
    domain = domain_of(project, on("deleted", "gone", call("echo"), kind="status"), on("gone", "", mark("late")))
    put("/a", "12345")
    work()
    delete(project, "/a")
    work()
    assert domains.job_of(domain).log.filter(message__contains="5 bytes").count() == 1
    assert documents(project) == states(domain) == {}
    put("/a", "12345")
    work()
    assert states(domain) == {"/a": "initial"}


def test_what_a_played_job_stores_is_processed_and_selectable_by_state(project, run, sample_tasks):
    domain_of(project, on("initial", "odd", when=call("odd")), on("initial", "even", call("success-action")))
    run(step("counting"), step("store"))
    assert [row.uri for row in run(step("repository-selector", state="odd")).items.report()] == ["/1", "/3", "/5"]


def test_a_stopped_domain_collects_changes_until_it_is_resumed(project, put):
    domain = domain_of(project, on("initial", "done"))
    job = jobs.stop(domains.job_of(domain), COMMAND_LINE)
    put("/a", "")
    work()
    assert states(domain) == {"/a": ""}
    jobs.resume(job, COMMAND_LINE)
    work()
    assert states(domain) == {"/a": "done"}


def test_retrying_repeats_only_the_failed_transition_of_documents_that_have_not_moved(project, put, sample_tasks):
    domain = domain_of(
        project, on("initial", "b", call("stamp")), on("b", "done", call("/late.xqy")), on("updated", "moved")
    )
    put("/a", "")
    put("/b", "")
    work()
    put("/b", "changed")
    modules.map_module("/late.xqy", "echo", {}, COMMAND_LINE)
    jobs.retry(domains.job_of(domain), COMMAND_LINE)
    work()
    assert states(domain) == {"/a": "done", "/b": "moved"}
    assert (documents(project)["/a"].metadata["stamps"], state_row(domain, "/a").error) == (1, "")
    assert (domains.job_of(domain).failed, domains.job_of(domain).waiting) == (0, 0)


def test_deleting_a_domain_keeps_the_documents_and_frees_its_pipelines(project, put):
    domain = domain_of(project, on("initial", "done", mark("seen")))
    put("/a", "")
    (pipeline,) = domain.pipelines
    with pytest.raises(ConflictError, match="the domain Books uses it"):
        retention.delete_pipeline(pipeline)
    domains.delete_domain(domain)
    work()
    retention.delete_pipeline(pipeline)
    assert documents(project)["/a"].metadata == {}


def test_purging_and_deleting_a_project_take_the_states_along(project, put):
    domain_of(project, on("initial", "done"))
    put("/a", "a")
    put("/b", "b")
    delete(project, "/a")
    retention.purge(project)
    work()
    assert DocumentState.objects.count() == 1
    retention.delete_project(project)
    assert not DocumentState.objects.exists()


def test_a_project_that_nothing_watches_pays_one_query(project, django_assert_num_queries):
    with django_assert_num_queries(1):
        repository.documents_changed.send(None, project_id=project.pk, writes=[Write("/a", b"")])
    assert not Job.objects.exists()


@pytest.mark.parametrize(
    ("fields", "cause"), [({"depth": "deep"}, "A depth is"), ({"scope": "shelf"}, "scope"), ({"uri": " "}, "A URI has")]
)
def test_a_bad_scope_is_refused(project, fields, cause):
    with pytest.raises(CpfError, match=cause):
        domain_of(project, pipelines=[], **fields)


def test_the_api_manages_a_domain_and_tells_where_documents_are(project, put, user_in):
    api = Api(user_in("Designer"))
    state_pipeline("Books", on("initial", "done", call("/x.xqy")))
    body = {"name": "Books", "project": project.slug, "scope": "directory", "uri": "/", "pipelines": ["Books"]}
    route = f"domains/{api.post('domains/', status=201, **body)['id']}/"
    api.post("domains/", status=409, **body)
    api.post("domains/", status=400, **body | {"name": "Other", "pipelines": ["Unknown"]})
    assert api.patch(route, description="All")["pipelines"] == ["Books"]
    put("/a", "")
    work()
    (counted,) = api.every(f"{route}states/")
    assert counted == {"state": "http://marklogic.com/states/error", "total": 1, "active": 0, "failed": 1}
    assert "/x.xqy" in api.every(f"{route}documents/", state="error")[0]["error"]
    assert [(each["module"], each["target"]) for each in api.every("modules/")] == [("/x.xqy", None)]
    assert api.post("modules/", module="/x.xqy", target="echo")["target"] == "task:echo"
    api.post(f"{route}reprocess/", status=400, start="nowhere")
    assert api.post(f"{route}reprocess/", status=202, uri="/a", start="initial") == {"documents": 1}
    work()
    assert [each["transition"]["to"][-5:] for each in api.every(f"{route}history/", uri="/a")] == ["/done", "error"]
    api.post("modules/", status=204, module="/x.xqy", target=None)
    assert len(api.every("domains/", project=project.slug)) == 1
    api.delete(route, status=204)
    assert api.every(f"projects/{project.slug}/documents/")[0]["states"] == {}
