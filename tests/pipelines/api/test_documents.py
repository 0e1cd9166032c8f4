from urllib.parse import quote

import pytest

from projects import repository
from projects.repository import Write
from tests.support import step

pytestmark = pytest.mark.databases

CONTENT, DOCUMENTS = "projects/test-project/content/", "projects/test-project/documents/"


@pytest.fixture
def store(api, project):
    def store(uri, body, content_type="text/plain", status=None, headers=None, **query):
        arguments = {"content_type": content_type, "query_params": {"uri": uri, **query}, "headers": headers}
        return api.call("put", CONTENT, status, data=body, **arguments).json()

    return store


def read(api, uri, status=200, **query):
    return api.call("get", CONTENT, status, query_params={"uri": uri, **query})


@pytest.mark.parametrize("uri", ["/a.html", " a b?c=%2F&d+é#🙂 ", "x" * 5000], ids=["plain", "odd", "long"])
def test_content_comes_back_as_it_went_in_and_cannot_run(api, store, uri):
    assert store(uri, b"<script>caf\xe9\0", "Text/HTML; charset=ISO-8859-1", 201)["uri"] == uri
    served = read(api, uri)
    assert (served.content, served["Content-Type"]) == (b"<script>caf\xe9\0", "text/html; charset=iso-8859-1")
    assert served["Content-Security-Policy"].startswith("sandbox") and served["X-Content-Type-Options"] == "nosniff"
    assert [document["uri"] for document in api.every(DOCUMENTS, uri=uri)] == [uri]


def test_only_a_change_makes_a_version_and_each_can_be_read_and_restored(api, store):
    assert [store("/a", text)["effect"] for text in ("one", "one", "two")] == ["created", "unchanged", "updated"]
    assert (read(api, "/a").content, read(api, "/a", version=1).content) == (b"two", b"one")
    read(api, "/a", 404, version=3)
    assert api.post("projects/test-project/restore/", uri="/a", version=1)["version"] == 3
    assert read(api, "/a").content == b"one"
    versions = api.every("projects/test-project/versions/", uri="/a", page_size=2)
    assert [version["version"] for version in versions] == [3, 2, 1]


def test_a_deleted_document_is_hidden_and_comes_back_with_its_history(api, store):
    store("/a", "one")
    api.delete(f"{CONTENT}?uri=/a", 204)
    api.delete(f"{CONTENT}?uri=/a", 404)
    read(api, "/a", 404)
    assert api.every(DOCUMENTS) == [] and len(api.every(DOCUMENTS, hidden="true")) == 1
    assert store("/a", "two", status=201)["version"] == 2


def test_new_content_keeps_the_metadata_and_unless_told_otherwise_the_collections(api, store):
    store("/a", "one", collection=["news", "all"])
    api.patch(f"{DOCUMENTS}?uri=/a", metadata={"title": "A", "draft": True})
    assert api.patch(f"{DOCUMENTS}?uri=/a", metadata={"draft": None})["effect"] == "property-updated"
    document = store("/a", "two")
    assert (document["metadata"], document["collections"]) == ({"title": "A"}, ["all", "news"])
    assert store("/a", "two", collection="")["collections"] == []


def test_if_match_refuses_to_replace_a_version_that_was_not_read(api, store):
    store("/a", "one")
    seen = {"If-Match": read(api, "/a")["ETag"]}
    store("/a", "two", headers=seen)
    store("/a", "three", status=412, headers=seen)
    assert read(api, "/a").content == b"two"


def test_a_change_of_metadata_does_not_undo_a_write_that_came_between(api, store, project, monkeypatch):
    def overtaken(project_id, writes):
        monkeypatch.undo()
        repository.commit(project_id, [Write("/a", b"two", "text/plain")])
        repository.commit(project_id, writes)

    store("/a", "one")
    monkeypatch.setattr(repository, "commit", overtaken)
    assert api.patch(f"{DOCUMENTS}?uri=/a", metadata={"title": "A"})["version"] == 3
    assert read(api, "/a").content == b"two"


def test_a_write_is_not_held_up_by_a_jobs_lock(api, store, saved):
    api.post("projects/test-project/jobs/", pipeline=saved("Count", step("counting")).name)
    store("/a", "one", status=201)


def test_documents_are_filtered_and_paged(api, store):
    for number in range(5):
        store(f"/Page/{number}", "text", "text/html" if number % 2 else "image/png", collection=f"c{number % 3}")

    def found(**query):
        return "".join(document["uri"][-1] for document in api.every(DOCUMENTS, page_size=2, **query))

    assert (found(), found(uri="/Page"), found(search="page/3"), found(pattern="[124]$")) == ("01234", "", "3", "124")
    assert (found(media_type="image/"), found(collection="c1")) == ("024", "14")


def test_what_is_past_a_limit_is_refused(api, store, settings):
    settings.CPF_MAX_DOCUMENT_BYTES = 2**20
    assert "1 MB" in store("/a", b"x" * (2**20 + 1), status=413)["error"]["message"]
    for uri in ("", "a\0", "x" * 16_001):
        api.call("put", f"{CONTENT}?uri={quote(uri)}", 400, data="text")
    assert api.every(DOCUMENTS) == []
