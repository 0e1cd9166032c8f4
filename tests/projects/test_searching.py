import pytest

from projects.errors import CpfError
from projects.search import find_documents

pytestmark = pytest.mark.databases


@pytest.fixture
def find(project, put):
    put("/a_b", "", metadata={"title": "Übersicht [1]*"}, collections=["news", 'x"old'])
    put("/aXb", "", metadata={"title": 1066}, collections=["old"])
    put("/100%\\", "", "image/png", metadata={"author": "news"})
    put("/deleted", "")
    put("/deleted", None)
    return lambda **filters: [version.document.uri for version in find_documents(project, **filters)]


@pytest.mark.parametrize(
    ("search", "found"),
    [
        ("AXB", ["/aXb"]),
        ("_", ["/a_b"]),
        ("%\\", ["/100%\\"]),
        ("üBERSICHT [1]*", ["/a_b"]),
        ("ü*t", []),
        ("1066", ["/aXb"]),
        ("news", []),
        ("\0", []),
    ],
)
def test_a_search_is_literal_in_any_case_on_uri_and_title(find, search, found):
    assert find(search=search) == found


def test_filters_combine(find):
    assert find(pattern="^/a.b$") == ["/a_b", "/aXb"]
    assert find(pattern="^/a.b$", collection="old") == ["/aXb"]
    assert find(media_type="Image/") == ["/100%\\"]
    assert find(pattern="e", hidden=True) == ["/deleted"]
    assert find(pattern="nothing") == []


def test_a_search_past_the_limit_is_refused(find):
    with pytest.raises(CpfError, match="at most 2,000"):
        find(search="x" * 2001)
