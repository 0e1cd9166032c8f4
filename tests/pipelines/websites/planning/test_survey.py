import pytest

from tests.support import documents, step

PAGE = "http://old.example/news/a.html"


@pytest.fixture
def survey(put, run, project):
    def survey(body, head="", encoding="utf-8"):
        put(PAGE, f"<head>{head}</head><body>{body}".encode(encoding), charset=encoding)
        run(step("repository-selector"), step("survey-page"), step("store"))
        return documents(project)[PAGE]

    return survey


@pytest.mark.parametrize(
    ("written", "absolute"),
    [
        (" ..\\b c.html#Top\n", "http://old.example/b%20c.html#Top"),
        ("?page=2", f"{PAGE}?page=2"),
        ("", PAGE),
        ("#here", "#here"),
        ("b.do;jsessionid=A1?utm_source=x&id=1", "http://old.example/news/b.do?id=1"),
        ("//www.old.example/?PHPSESSID=1", "http://www.old.example/"),
        ("https://guest@Other.example?utm_source=x", "https://guest@Other.example?utm_source=x"),
        ("mailto:clerk@old.example", "mailto:clerk@old.example"),
        ("javascript:print()", None),
        ("http://[to follow]/", None),
    ],
)
def test_a_link_is_spelled_as_the_crawl_spelled_it(survey, written, absolute):
    assert survey(f'<a href="{written}">x</a>').tree.find(".//a").get("href") == absolute


def test_the_base_and_the_encoding_of_the_page_count(survey):
    page = survey('<a href="é.asp?v=é">x</a>', '<base href="/towns/">', "windows-1252")
    assert page.metadata["survey"]["links"] == ["http://old.example/towns/%C3%A9.asp?v=%E9"]


def test_every_kind_of_embedded_address_is_found(survey):
    page = survey(
        '<img srcset="/w_1,h_1/a.png 1x,/b.png 2x"><video poster="/c.png"><source src="/d.mp4"></video>'
        '<svg><image xlink:href="/e.png"/></svg><object data="/f.svg"></object>'
    )
    assert [link.removeprefix("http://old.example") for link in page.metadata["survey"]["links"]] == [
        "/w_1,h_1/a.png", "/b.png", "/c.png", "/d.mp4", "/e.png", "/f.svg",
    ]  # fmt: skip
    assert page.tree.find(".//img").get("srcset") == "http://old.example/w_1,h_1/a.png 1x, http://old.example/b.png 2x"


def test_text_that_is_written_without_spaces_still_has_words(survey):
    assert survey("<p>市議会の会議は毎月第一月曜日に開かれます</p>").metadata["survey"]["words"] == 20


def test_the_featured_image_and_links_in_comments_count_as_the_pages_own(put, run, project):
    comments = [{"content": '<a href="b.html#x">See</a>'}]
    put(PAGE, b"<p> </p><p>Short.</p>", metadata={"type": "post", "image": "../a.png", "comments": comments})
    run(step("repository-selector"), step("survey-page"), step("store"))
    metadata = documents(project)[PAGE].metadata
    assert metadata["survey"]["links"] == ["http://old.example/a.png", "http://old.example/news/b.html"]
    assert metadata["comments"][0]["content"] == '<a href="http://old.example/news/b.html#x">See</a>'
    assert (metadata["image"]["url"], metadata["survey"]["summary"]) == ("http://old.example/a.png", "Short.")
