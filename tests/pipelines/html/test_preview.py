import pytest
from turbohtml import parse

from pipelines.html.preview import Preview
from pipelines.sdk import Item
from pipelines.sdk.testing import MemoryProject

SITE = "http://site.test/"
PNG, NOTHING = "data:image/png;base64,UE5H", "data:,"


def preview_with(*files, root=SITE, **limits):
    project = MemoryProject()
    project.store(Item(root + name, content, media_type) for name, content, media_type in files)
    return Preview(project, f"{root}index.html", **limits)


def pictures(preview, *references):
    page = preview.plain("".join(f'<img src="{reference}">' for reference in references))
    return [picture.attr("src") for picture in parse(page).select("img")]


def test_a_picture_that_does_not_fit_leaves_the_room_to_smaller_ones():
    preview = preview_with(("big", b"x" * 9, "image/png"), ("small", b"PNG", "image/png"), room=4)
    assert pictures(preview, "big", "small", "small") == [NOTHING, PNG, NOTHING]


def test_only_a_picture_of_a_plain_type_is_embedded():
    preview = preview_with(("odd", b"x", 'image/x"y'), ("page", b"x", "text/html"))
    assert pictures(preview, "odd", "page", "missing", "mailto:a", "http://[") == [NOTHING] * 5


def test_a_page_that_was_not_crawled_finds_its_pictures_too():
    assert pictures(preview_with(("my crest.png", b"PNG", "image/png"), root="/books/"), "my crest.png") == [PNG]


def test_a_stylesheet_brings_its_imports_and_pictures_and_may_import_itself():
    preview = preview_with(
        ("css/a.css", b'@import "a.css"; @import url(b.css); p { background: url(dot.png) }', "text/css"),
        ("css/b.css", b"h1 {}", "text/css"),
        ("css/dot.png", b"PNG", "image/png"),
    )
    page = parse(preview.styled('<link rel="stylesheet" href="css/a.css" media="screen"><body class="home">'))
    assert [style.text for style in page.select("[media=screen]")] == ["h1 {}", f"p {{ background: url({PNG}) }}"]
    assert page.select_one("body.home") is not None


@pytest.mark.parametrize("look", ["plain", "styled"])
def test_nothing_is_left_that_runs_fetches_or_leads_elsewhere(look):
    markup = """<html onload="run()"><meta http-equiv="refresh" content="0;//x.example"><body background="//x.example">
        <style>p { background: url(//x.example), image-set("//x.example" 1x) }</style><script>run()</script>
        <a href="//x.example" onclick="run()" style="background: url(//x.example)">Go</a><form action="//x.example">
        <iframe src="//x.example"></iframe><img srcset="//x.example 2x"><svg><image href="//x.example"/></svg>"""
    page = getattr(preview_with(), look)(markup)
    assert "Go" in page and "default-src 'none'" in page
    assert "x.example" not in page and "run()" not in page
