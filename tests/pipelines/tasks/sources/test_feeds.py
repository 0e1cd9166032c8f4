import pytest

from pipelines.sdk import Secret
from projects.errors import CpfError
from tests.support.tasks import attempt, body, serving

ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/blog/"><title>Notes</title>
<entry><title type="html">Fish &amp;amp; &lt;b>chips&lt;/b></title><link href="one#top"/><id>tag:a,2026:1</id>
<link rel="enclosure" href="https://cdn.example/a.mp3"/><author><name>Editor</name></author><category term="food"/>
<published>2026-03-01T12:00:00+02:00</published><summary>Short</summary>
<content type="html">&lt;img src="a.png"></content></entry>
<entry><title>a &lt;b> c</title><id>urn:example:2</id><summary>1 &lt; 2</summary></entry></feed>"""


def rss(*items, declaration=""):
    entries = "".join(f"<item>{item}</item>" for item in items)
    return f'{declaration}<rss version="2.0"><channel><title>News</title>{entries}</channel></rss>'


def entries(feed, **options):
    def answer(request):
        content = feed.encode() if isinstance(feed, str) else feed
        return (200, "text/xml", content) if request.path == "/feed" else (200, "text/html", b"<p>Whole page")

    with serving(answer) as server:
        server.trial = attempt("feed-selector", url=f"{server.url}/feed", hosts=[server.host], **options)
    return server.trial.items, server


def test_an_entry_is_a_page_at_its_link_or_else_its_id():
    (first, second), server = entries(ATOM)
    assert first.uri == f"{server.url}/blog/one#top"
    assert first.metadata == {
        "title": "Fish & chips",
        "link": first.uri,
        "id": "tag:a,2026:1",
        "author": "Editor",
        "date": "2026-03-01T10:00:00+00:00",
        "keywords": ["food"],
        "enclosures": ["https://cdn.example/a.mp3"],
        "feed": "Notes",
    }
    assert first.html.select_one("img").attr("src") == f"{server.url}/blog/a.png"
    assert (second.uri, second.metadata["title"], body(second)) == ("urn:example:2", "a <b> c", "1 &lt; 2")
    assert [request.path for request in server.requests] == ["/feed"]


@pytest.mark.parametrize(
    ("title", "encoding", "declared"),
    [
        ("Привет, мир", "koi8-r", True),
        ("今日の天気", "shift_jis", True),
        ("Eleição à noite", "latin1", False),
        ("Ünï", "utf-16", False),
    ],
)
def test_a_feeds_own_bytes_decide_its_encoding(title, encoding, declared):
    declaration = f'<?xml version="1.0" encoding="{encoding}"?>' if declared else ""
    [item], _ = entries(rss(f"<title>{title}</title><link>/a</link>", declaration=declaration).encode(encoding))
    assert item.metadata["title"] == title


def test_entries_that_share_a_link_or_have_none_are_all_kept():
    shared = [f'<link>https://a.example/</link><guid isPermaLink="false">{n}</guid>' for n in (1, 2)]
    items, _ = entries(rss(*shared, "<title>A</title>", "<title>B</title>"))
    assert len({item.uri for item in items}) == 4 and items[0].uri == "https://a.example/"


def test_links_are_fetched_when_asked_for():
    [item], _ = entries(rss("<title>A</title><link>/a</link>"), follow_links=True)
    assert (item.text, item.metadata["title"]) == ("<p>Whole page", "A")


def test_a_feed_cannot_lead_to_another_private_host():
    with serving(lambda _: (200, "text/html", b"private")) as other, pytest.raises(CpfError, match=r"private|reach"):
        entries(rss(f"<link>{other.url}/</link>"), follow_links=True)
    assert not other.requests


def test_a_secret_goes_to_the_feeds_host_and_not_to_its_links():
    with serving(lambda _: (200, "text/html", b"page")) as other:
        with serving(lambda _: (200, "text/xml", rss(f"<link>{other.url}/</link>").encode())) as server:
            secret = {"secrets": [Secret("key", server.host, "X-Key: 123")], "secret_headers": "${secret.key}"}
            attempt("feed-selector", url=server.url, hosts=[server.host, other.host], follow_links=True, **secret)
        assert [each.requests[0].headers["X-Key"] for each in (server, other)] == ["123", None]


def test_a_page_is_not_taken_for_an_empty_feed():
    with pytest.raises(CpfError, match="is not an RSS or Atom feed"):
        entries("<html><body>Sign in</body></html>")


def test_a_broken_feed_gives_its_entries_and_a_warning():
    [item], server = entries(rss("<title>Fish & chips</title><link>/a</link>"))
    assert item.metadata["title"] == "Fish & chips" and "not well-formed" in server.trial.log[0]


@pytest.mark.parametrize(
    ("zone", "time"),
    [("BST", "11:00:00+00:00"), ("CEST", "10:00:00+00:00"), ("EDT", "16:00:00+00:00"), ("IST", "12:00:00")],
)
def test_a_date_keeps_its_zone(zone, time):
    [entry], _ = entries(rss(f"<link>/a</link><pubDate>Wed, 01 Jul 2026 12:00:00 {zone}</pubDate>"))
    assert entry.metadata["date"] == f"2026-07-01T{time}"
