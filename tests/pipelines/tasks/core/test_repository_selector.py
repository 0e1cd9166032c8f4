import pytest
from django.utils import timezone

from projects.models import Project
from tests.support import documents, step

pytestmark = pytest.mark.databases


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "abc"),
        ({"uri": "^[ab]"}, "ab"),
        ({"media_type": ["IMAGE/*", "text/plain"]}, "bc"),
        ({"collection": ["news", "none"]}, "a"),
        ({"metadata": "tags"}, "ab"),
        ({"metadata": "rank"}, "c"),
        ({"metadata": "tags=None"}, ""),
        ({"metadata": ["tags=x", "private=true"]}, "b"),
    ],
)
def test_documents_are_selected_by_each_kind_of_query(run, put, options, expected):
    put("a", "1", collections=["news"], metadata={"tags": "x"})
    put("b", "2", "image/png", metadata={"tags": ["x", "y"], "private": True})
    put("c", "3", "text/plain", metadata={"rank": 0})
    put("hidden", "4"), put("hidden", None)
    assert "".join(row.uri for row in run(step("repository-selector", **options)).items.report()) == expected


def test_changed_documents_of_another_project_are_copied_from_their_source(run, put, project):
    other = Project.objects.create(name="Other")
    put("/old", "old", into=other)
    since = timezone.now().isoformat()
    put("/new", "reworked", into=other, source=(b"fetched", "text/plain"))
    run(step("repository-selector", project="Other", changed_since=since, from_source=True), step("store"))
    assert [(item.uri, item.text, item.media_type) for item in documents(project).values()] == [
        ("/new", "fetched", "text/plain")
    ]


def test_delete_hides_the_document(run, put, project):
    put("/a", "1"), put("/b", "2")
    run(step("repository-selector", uri="a"), step("delete"))
    assert list(documents(project)) == ["/b"]
