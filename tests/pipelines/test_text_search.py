"""The search in documents' visible text, in the API and the console."""

from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.sdk.content_types import XHTML
from pipelines.sdk.item import Item
from pipelines.text_search import Phrase

pytestmark = pytest.mark.databases


@pytest.fixture
def find(api, project):
    def find(text, **query):
        found = api.every(f"projects/{project.slug}/documents/", text=text, **query)
        return {document["uri"]: document["line"] for document in found}

    return find


def test_only_what_a_reader_sees_is_found_and_its_line_is_shown(find, put):
    put("/whale", "<h1>Gear</h1><p>The <b title='a > b'>har</b>poon\n&nbsp;WAS new.</p><p>Next</p>")
    put("/class", "<p title='harpoon was'>Old<script>harpoon was</script><!-- harpoon was --></p>")
    put("/note", "first\nthe harpoon was lost\nlast", "text/plain")
    put("/record", "<a><b>A harpoon was here</b></a>", "application/xml")
    put("/picture", "harpoon was", "image/png")
    assert find("Harpoon was") == {
        "/whale": "The harpoon WAS new.", "/note": "the harpoon was lost", "/record": "A harpoon was here",
    }  # fmt: skip
    assert find("Harpoon was", media_type="text/plain").keys() == {"/note"}


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1252", "utf-16"])
def test_a_page_is_found_in_any_encoding_and_case(encoding, find, put):
    put("/cafe", f"<meta charset={encoding}><p>Café &Eacute;toile &amp; co".encode(encoding))
    assert find("CAFÉ étoile & Co") == find("toile") == {"/cafe": "Café Étoile & co"}


@pytest.mark.parametrize(
    ("content", "media_type"),
    [
        ("<p>if a < b, needle", "text/html"),
        ("if a <b needle", "text/plain"),
        ("<title>a <b needle</title>", "text/html"),
        ("<a><![CDATA[a <b needle]]></a>", "application/xml"),
        ('<html xmlns="http://www.w3.org/1999/xhtml"><body><p>A nee<b>dle</b></p></body></html>', XHTML),
        ('<html xmlns="http://www.w3.org/1999/xhtml"><head><title/><script/></head><body>needle</body></html>', XHTML),
        ("<img alt='<script>'>needle<script></script>", "text/html"),
        ("<!-- <style> -->needle<style></style>", "text/html"),
    ],
)
def test_text_that_looks_like_markup_is_found(content, media_type, find, put):
    put("/a", content, media_type)
    assert find("needle").keys() == {"/a"}


def test_only_current_documents_are_searched_and_the_pages_follow_on(find, put):
    for number in range(7):
        put(f"/{number}", f"<p>{'Some text. ' * 50}needle {'More. ' * 50}")
    put("/1", "<p>hay")
    put("/2", None)
    found = find("needle", page_size=2)
    assert list(found) == ["/0", "/3", "/4", "/5", "/6"]
    assert found["/0"][0] == found["/0"][-1] == "…" and len(found["/0"]) < 220


def test_a_phrase_that_is_blank_or_too_long_is_refused(api, project):
    for text in " ", "x" * 201:
        api.get(f"projects/{project.slug}/documents/", 400, text=text)


def test_the_console_marks_the_phrase_and_goes_on_to_more(console, project, put):
    for number in range(51):
        put(f"/{number}", "<p>A &lt;b&gt;old needle")
    first = console.get(path := f"/projects/{project.slug}/search/", text="NEEDLE")
    assert first.all("main li p") == ["A <b>old needle"] * 50 and first.all("mark")[0] == "needle"
    assert console.get(path + first.link("More")).all("main li a") == ["/50"]


LETTERS = st.sampled_from("aBz9&<'\".-éÉжЖ中😀 ")


@given(st.lists(st.tuples(LETTERS, st.integers(0, 4)), min_size=1, max_size=30))
def test_the_sieve_lets_no_match_by(spelled):
    text = "".join(letter for letter, _ in spelled)
    ways = [
        escape,
        lambda c: f"&#{ord(c)};",
        lambda c: f"<i>{escape(c)}</i>",
        lambda c: f"{escape(c)}<!-- a > b -->",
        escape,
    ]
    page = f"<p>{''.join(ways[way](letter) for letter, way in spelled)}</p>".encode()
    if text.strip():
        phrase = Phrase(text.swapcase())
        assert phrase.might_be_in(page, "text/html", "utf-8")
        assert phrase.line_in(Item("", page, "text/html; charset=utf-8")) == " ".join(text.split())
