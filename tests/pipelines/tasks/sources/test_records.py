import json

import pytest

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from projects.errors import CpfError
from tests.support import documents, step, work
from tests.support.tasks import attempt

POSTS = [{"ID": "007", "Title": "Café", "Body": "<p>One</p>"}, {"ID": "8", "Title": "Two", "Body": "<p>Two</p>"}]
XML = "<posts>{}</posts>".format(
    "".join('<post ID="{ID}"><Title> {Title} </Title><Body>{Body}</Body></post>'.format(**post) for post in POSTS)
)
FILES = {
    "csv": ("table", "Posts\n\nid;TITLE;Body\r\n007;Café;<p>One</p>\r\n8;Two;<p>Two</p>".encode("utf-8-sig"), {}),
    "json": ("json", json.dumps(POSTS).encode("utf-16"), {}),
    "json by path": ("json", json.dumps({"data": {"posts": POSTS}}).encode("utf-8-sig"), {"select": "$.data.posts[*]"}),
    "json lines": ("json", "\r\n\r\n".join(map(json.dumps, POSTS)).encode(), {}),
    "xml": ("xml", XML.encode("utf-16"), {}),
    "xml after an empty line": ("xml", f'\n<?xml version="1.0" encoding="latin1"?>{XML}'.encode("latin1"), {}),
    "xml with escaped markup": ("xml", XML.replace("<p>", "&lt;p>").replace("</p>", "&lt;/p>").encode(), {}),
    "xml by XPath": ("xml", XML.encode(), {"select": "//post"}),
}


def select(kind, content, **options):
    return attempt(f"{kind}-selector", resources={"posts": content}, resource="posts", **options).items


@pytest.mark.parametrize("name", FILES)
def test_every_form_of_the_same_records_gives_the_same_items(name):
    kind, data, options = FILES[name]
    trial = attempt(
        f"{kind}-selector", resources={"f": data}, resource="f", uri="/posts/{{id}}", content="body", **options
    )
    assert [(item.uri, item.media_type, item.text, list(item.metadata.values())) for item in trial.items] == [
        ("/posts/007", "text/html", "<p>One</p>", ["007", "Café"]),
        ("/posts/8", "text/html", "<p>Two</p>", ["8", "Two"]),
    ]


def test_by_default_a_record_is_its_own_content_under_a_running_number():
    [row] = select("table", b"a,b\n1,2\n")
    assert (row.uri, row.media_type, json.loads(row.text)) == ("/posts/1", "application/json", {"a": "1", "b": "2"})
    [book] = select("xml", b'<all xmlns="urn:b"><book><tag>a</tag><tag>b</tag></book> after</all>', select="book")
    assert (book.text, book.metadata) == ('<book xmlns="urn:b"><tag>a</tag><tag>b</tag></book>', {"tag": ["a", "b"]})


def test_a_long_json_identifier_keeps_every_digit():
    [item] = select("json", b'{"a": {"id": 123456789012345678901234}}', uri="/{{a.id}}")
    assert item.uri == "/123456789012345678901234"


@pytest.mark.parametrize(
    ("kind", "content", "options", "cause"),
    [
        ("json", b'[{"a": 1},\n?]', {}, "posts, line 2, column 1"),
        ("json", b'{"items": []}', {"select": "posts"}, "nothing at posts. The top has items"),
        ("json", b"[" * 100_000, {}, "nested too deeply"),
        ("xml", b"<a>\n<b></a>", {}, "posts: This is not well-formed XML.*line 2"),
        ("xml", b'<a xmlns="urn:a"><b/></a>', {"select": "//b"}, "in a namespace"),
        ("table", b"a,b\n1,2\n", {"uri": "/{{id}}"}, "column id"),
        ("table", b"a,b\n1,2\n", {"uri": "/same"}, "Every record would get this URI"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_read_names_the_cause(kind, content, options, cause):
    with pytest.raises(CpfError, match=cause):
        select(kind, content, **options)


def test_xml_loads_no_external_entity(tmp_path):
    (private := tmp_path / "private.txt").write_text("private")
    with pytest.raises(CpfError, match="not well-formed"):
        select("xml", f'<!DOCTYPE a [<!ENTITY e SYSTEM "{private.as_uri()}">]><a><b>&e;</b></a>'.encode())


@pytest.mark.databases
def test_a_row_with_no_uri_or_a_repeated_one_fails_alone_and_again_on_retry(run, project, tmp_path):
    (tmp_path / "t.csv").write_text("id,name\n1,first\n,nameless\n1,second\n2,other\n")
    job = run(step("table-selector", path=tmp_path / "t.csv", uri="/{{id}}"), step("store"))
    assert {uri: item.metadata["name"] for uri, item in documents(project).items()} == {"/1": "first", "/2": "other"}
    errors = dict(job.items.filter(status="failed").values_list("uri", "error"))
    assert "no value for {{id}}" in errors["t.csv, row 3"]
    assert errors["t.csv, row 4"] == "Its URI, /1, is also that of t.csv, row 2."
    again = jobs.retry(job, COMMAND_LINE)
    work()
    assert dict(again.items.filter(status="failed").values_list("uri", "error")) == errors
