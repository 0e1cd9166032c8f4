"""A small old site to migrate, whose pages a test can change between runs."""

from pipelines.formats.tables import read_table
from pipelines.websites.export.manifest import MANIFEST
from tests.support.loopback import Reply, Site, image, redirect
from tests.support.samples.sites import prose

PDF = b"%PDF-1.4\n% accounts\n%%EOF\n"


def town_page(title, content="", head="", text=None):
    return Reply(
        f"""<!DOCTYPE html><html lang="en-GB"><title>{title} | Ottermouth</title>{head}
        <link rel="stylesheet" href="/town.css">
        <div id="top"><img src="/crest.png" alt=""><a href="/">Home</a> <a href="/news/">News</a>
        <a href="/Contact.asp">Contact</a></div>
        <div id="copy"><h1>{title}</h1><p>{prose(title) if text is None else text}</p>{content}</div>
        <div id="bottom">Published by the town council.</div>"""
    )


def old_town():
    home = town_page(
        "Welcome",
        """<p>Read the <a href="byelaws.html#Dogs">rules for dogs</a>, <a href="/get.php?doc=7">the accounts</a> and
        <a href="/old-news">the latest</a>, or find <a href="/lost.html">what was lost</a>.
        <p><img src="i/Pier%20View.png" alt="The pier"></p>""",
    )
    stories = """<p>There was <a href="story.php?id=1">a flood</a>, and then there was <a href="story.php?id=2">a
    fair</a>. It all ends up back <a href="/index.html">at home</a>.</p>"""
    return Site(
        {
            "/": home,
            "/index.html": home,
            "/byelaws.html": town_page(
                "Byelaws",
                '<a name="Dogs"></a><h2>Dogs</h2><dl><dt>Lead<dd>Write {{&lt; lead &gt;}} &amp; [gallery].</dl>'
                "<pre>{{% x\n&lt;!--more--&gt;</pre>",
                '<meta name="robots" content="noindex">',
            ),
            "/Contact.asp": town_page("Contact", '<form action="/send"><input name="q"></form>', text="Write to us."),
            "/news/": town_page("News", stories),
            "/news/story.php?id=1": town_page(
                "Flood",
                head='<meta name="description" content="The river &quot;rose&quot;.">'
                '<meta property="article:published_time" content="2012-03-04">',
            ),
            "/news/story.php?id=2": town_page("Fair"),
            "/old-news": redirect("/news/"),
            "/get.php?doc=7": Reply(
                PDF, "application/pdf", headers={"Content-Disposition": 'inline; filename="A 1.pdf"'}
            ),
            "/i/Pier%20View.png": image("pier"),
            "/crest.png": image("crest"),
            "/town.css": Reply("#top { background: #dfe8d5 url(crest.png) }", "text/css"),
        }
    )


def manifest(folder, site):
    """Its rows, by old path and query."""
    rows = read_table((folder / MANIFEST).read_bytes(), MANIFEST, ["source_url"])
    return {row["source_url"].removeprefix(site.origin): row for row in rows}
