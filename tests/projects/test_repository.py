import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext

from projects import history, repository
from projects.models import Blob, Document, Version
from projects.repository import Batch, Write, documents_changed
from tests.support import documents

pytestmark = pytest.mark.databases


def test_each_write_knows_its_effect_and_only_a_change_makes_a_version(put):
    writes = [
        put("/a", "one", origin={"date": "Monday"}),
        put("/a", "one", origin={"date": "Tuesday"}),
        put("/a", "one", metadata={"title": "A"}),
        put("/a", "two"),
        put("/a", None),
        put("/a", "two"),
    ]
    assert [(write.effect, write.version) for write in writes] == [
        ("created", 1), ("unchanged", 1), ("property-updated", 2), ("updated", 3), ("deleted", 3), ("created", 3),
    ]  # fmt: skip
    assert Document.objects.get().origin == {"date": "Tuesday"}


def test_identical_bytes_are_stored_once_and_compressed(put):
    for uri in ("/a", "/b"):
        put(uri, "word " * 1000)
    assert len(Blob.objects.get().data) < 100


def test_a_conflict_holds_back_its_whole_group_and_no_other(put, project):
    put("/a", "one")
    stale = Write("/a", b"stale", "text/plain")
    stale.expected = 7
    Batch(project.pk, [[Write("/b", b"b"), stale], [Write("/c", b"c")]]).commit()
    assert {uri: item.text for uri, item in documents(project).items()} == {"/a": "one", "/c": "c"}


def test_one_signal_is_sent_for_a_batch_and_the_queries_do_not_grow(project):
    heard = []

    def listen(writes, **_):
        heard.append(len(writes))

    documents_changed.connect(listen)
    queries = []
    for size in (5, 400):
        with CaptureQueriesContext(connection) as made:
            repository.commit(project.pk, [Write(f"/{size}/{n}", b"%d %d" % (size, n)) for n in range(size)])
        queries.append(len(made))
    assert heard == [5, 400]
    assert queries[1] <= queries[0]


def test_restoring_a_version_brings_back_all_of_it_as_a_new_one(put, project):
    put("/a", "one", metadata={"n": 1}, collections=["first"], source=(b"raw", "text/x-raw"))
    put("/a", "two")
    history.restore(Version.objects.get(number=1))
    item = documents(project)["/a"]
    assert (item.text, item.metadata, item.collections, item.stored[2]) == ("one", {"n": 1}, {"first"}, 3)
    assert item.source == (b"raw", "text/x-raw")


def test_foreign_keys_point_one_way():
    may_use = {"projects": set(), "pipelines": {"projects"}, "logs": {"pipelines", "projects"}}
    may_use["schedules"] = may_use["logs"]
    for label, allowed in may_use.items():
        fields = [field for model in apps.get_app_config(label).get_models(True) for field in model._meta.fields]
        assert {field.related_model._meta.app_label for field in fields if field.is_relation} <= {label, *allowed}
