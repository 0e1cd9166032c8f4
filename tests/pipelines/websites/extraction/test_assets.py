from pipelines.html.assets import Assets
from pipelines.sdk import Item
from pipelines.sdk.testing import MemoryProject
from pipelines.websites.extraction.highlighting import PageAssets

SITE = "http://site.test/"


def project_with(*files):
    project = MemoryProject()
    project.store(Item(SITE + name, content, media_type) for name, content, media_type in files)
    return project


def test_an_image_that_does_not_fit_leaves_the_room_to_smaller_ones():
    assets = Assets(project_with(("big", b"x" * 9, "image/png"), ("small", b"PNG", "image/png")), room=4, most=10)
    embedded = [assets.image(SITE, name) for name in ("big", "small", "small")]
    assert embedded == [None, "data:image/png;base64,UE5H", None]


def test_only_an_image_of_a_plain_type_is_embedded():
    assets = Assets(project_with(("odd", b"x", 'image/x"y'), ("page", b"x", "text/html")), room=100, most=10)
    assert [assets.image(SITE, name) for name in ("odd", "page", "missing", "mailto:a")] == [None] * 4


def test_a_stylesheet_that_imports_itself_comes_to_an_end():
    project = project_with(("a.css", b'@import "a.css"; @import url(a.css); p {}', "text/css"))
    page = Item(SITE, '<link rel="stylesheet" href="a.css">', "text/html")
    assert PageAssets(project, page).styles(page.html).count("p {}") == 100
