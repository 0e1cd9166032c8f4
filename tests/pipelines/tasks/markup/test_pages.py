import pytest

from projects.errors import CpfError
from tests.support.tasks import after, body, page

LAYOUT = {"new.html": b"<title>{{title}}</title><style>p{color:red}</style><main>{{ content }}</main>by {{author|us}}"}


def test_content_is_laid_out_in_a_template_and_is_not_read_as_one():
    item = page("Hello <b>{{author}}</b>!", "<title>A &lt;/title></title>")
    after("apply-layout", item, resources=LAYOUT, template="new.html")
    assert body(item) == "<main>Hello <b>{{author}}</b>!</main>by us"
    assert item.html.select_one("title").text == "A </title>"


def test_a_layout_can_take_a_part_of_a_tidy_page():
    item = after("tidy", page("<nav>Menu</nav><article>Text</article>tail", title="T", author="<me>"))
    after("apply-layout", item, resources=LAYOUT, template="new.html", select="article")
    assert body(item) == "<main><article>Text</article></main>by &lt;me&gt;"
    assert item.text.startswith('<html xmlns="http://www.w3.org/1999/xhtml"')


def test_a_layout_that_would_lose_the_content_is_refused():
    with pytest.raises(CpfError, match=r"must have \{\{content}} once"):
        after("apply-layout", page("Text"), resources={"t": b"<p>{{body}}"}, template="t")
    with pytest.raises(CpfError, match="The page has no article"):
        after("apply-layout", page("Text"), resources=LAYOUT, template="new.html", select="article")


@pytest.mark.parametrize("tidy", [False, True])
def test_sanitising_leaves_nothing_that_runs(tidy):
    item = page(
        '<p id="a" onclick="x()">Hi <a href="javascript:x()">there</a><script>x()</script><iframe src="/x"></iframe>',
        '<title>T</title><script src="x()"></script><meta http-equiv="refresh" content="0;x()">',
    )
    after("sanitise", after("tidy", item) if tidy else item)
    assert body(item) == '<p id="a">Hi <a>there</a></p>'
    assert "x()" not in item.text and "<title>T</title>" in item.text
    assert item.media_type == ("application/xhtml+xml" if tidy else "text/html")


def test_embeds_can_be_kept():
    assert "<iframe" in after("sanitise", page('<iframe src="https://video.example/1"></iframe>'), embeds=True).text
