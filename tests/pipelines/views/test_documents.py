from urllib.parse import urlencode

import pytest

from tests.support import documents, step
from tests.support.console import MARKUP

pytestmark = pytest.mark.databases
LIST, ONE = "/projects/test-project/documents/", "/projects/test-project/document/"


def test_any_uri_leads_from_the_list_to_its_document_and_markup_stays_text(console, put):
    uri = f"/{MARKUP}?a=1&b=%20#ü+"
    put(uri, MARKUP, metadata={"title": MARKUP, MARKUP: [MARKUP]}, collections=[MARKUP])
    listed = console.get(LIST, q="onerror")
    for view in ("metadata", "content", "source", "versions"):
        shown = console.get(f"{listed.link(uri)}&view={view}")
        assert shown.all("h1") == [MARKUP] and uri in shown.text
        assert not shown.all("main img") + listed.all("main img")


def test_the_source_is_what_was_fetched_in_its_own_encoding(console, put):
    put("/a", "tidied", "text/plain", source=("café".encode("latin-1"), "text/html; charset=iso-8859-1"))
    assert console.get(ONE, uri="/a", view="content").all("pre") == ["tidied"]
    assert console.get(ONE, uri="/a", view="source").all("pre") == ["café"]


@pytest.mark.parametrize("media_type", ["text/html", "application/xhtml+xml"])
def test_a_preview_has_the_projects_images_and_nothing_that_runs_or_fetches(console, put, media_type):
    put("http://site.test/my%20crest.png", b"PNG", "image/png")
    body = '<h1 onclick="x()">Locks</h1><script>x()</script><img src="../my crest.png"/><img src="//other.test/a"/>'
    put("http://site.test/locks/", f"<html><head><title>T</title></head><body>{body}</body></html>", media_type)
    response = console.client.get(f"{ONE}content/", {"uri": "http://site.test/locks/", "preview": 1})
    assert response.content.decode().endswith('<h1>Locks</h1><img src="data:image/png;base64,UE5H"><img src="data:,">')
    assert response["Content-Security-Policy"].startswith("sandbox;")
    assert response["X-Content-Type-Options"] == "nosniff"


def test_versions_name_their_job_show_what_changed_and_are_restored(console, put, run, project):
    put("/1", "before", "text/plain")
    job = run(step("counting", to=1), step("stamp"), step("store"))
    shown = console.get(ONE, uri="/1", view="versions")
    assert shown.all("tbody td:nth-child(3)")[0] == f"Job {job.pk}: Test, started by command line"
    assert (shown.all("del")[0], shown.all("ins")[0]) == ("before", "item 1")
    assert '"stamps": 1' in shown.all("ins")
    shown = console.post(shown.tree.cssselect("[aria-label='Restore version 1']")[0].get("formaction"))
    assert "Restored version 1, as version 3." in shown.text
    assert documents(project)["/1"].text == "before"


def test_a_deleted_document_is_found_among_the_hidden_and_comes_back(console, put):
    put("/a", b"\0\1", "application/octet-stream")
    assert "deleted or cleared" in console.post(f"{ONE}delete/?{urlencode({'uri': '/a'})}").text
    assert "No documents yet" in console.get(LIST).text
    assert console.get(LIST, hidden=1).all("tbody a") == ["/a"]
    console.post(f"{ONE}restore/?uri=/a&version=1")
    assert console.get(LIST).all("tbody a") == ["/a"]
    assert console.download(f"{ONE}content/", uri="/a") == "\0\1"


@pytest.mark.parametrize("query", [{"uri": "/b"}, {"uri": "\0"}, {"uri": "/a", "version": "9" * 30}, {}])
def test_what_is_not_there_is_not_found(console, put, query):
    put("/a", "a")
    assert "The project has no" in console.get(ONE, 404, **query).text
