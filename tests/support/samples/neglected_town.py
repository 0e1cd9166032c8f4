"""A small site with one of each fault that an audit looks for, beside pages that only look faulty."""

from tests.support.loopback import Reply, Site, image, redirect
from tests.support.samples.sites import prose

OLD = '<meta property="article:modified_time" content="2011-05-06">'
ESSAY = " ".join(prose(f"essay {number}") for number in range(6))


def town_page(title, content="", head="", text=None, side=""):
    return Reply(
        f"""<!DOCTYPE html><html lang="en"><title>{title}</title>{head}
        <div id="top"><img src="/crest.png"><a href="/">Home</a> <a href="/news/">News</a>{side}</div>
        <div id="copy"><h1>{title}</h1><p>{prose(title) if text is None else text}</p>{content}</div>
        <div id="bottom">Published by the town council. <a href="/terms.html">Terms</a></div>"""
    )


def _links(*paths):
    return "".join(
        f'<p>There is more to be read about that <a href="{path}">on its own page</a>.</p>' for path in paths
    )


def neglected_town():
    pages = {
        "/news/": town_page("News", _links("flood.html", "fair.html", "/News/archive.html")),
        "/news/flood.html": town_page("Flood", _links("/gone.html"), OLD),
        "/news/fair.html": town_page("Fair", _links("/gone.html", "/moved.html", "https://other.example/fair"), OLD),
        "/News/archive.html": town_page(
            "Archive", side=' <a href="/in-a-menu.html">More</a> <a href="/no.html">Help</a>'
        ),
        "/old.html": redirect("/older.html"),
        "/moved.html": redirect("/news/"),
        "/bins.html": town_page("Bins"),
        "/print.html": town_page("Bins"),
        "/essay.html": town_page("Essay", text=ESSAY),
        "/essay-2.html": town_page("Essay, revised", "<p>Revised in May.</p>", text=ESSAY),
        "/half.html": town_page("Half an essay", text=ESSAY[: len(ESSAY) // 2]),
        "/soon.html": town_page("Soon", text="Coming soon."),
        "/photo.html": town_page("Photo", '<p><img src="/pier.png" alt="The pier"></p>', text="At dusk."),
        "/form.html": town_page("Form", text='Take <a href="/form.pdf">the form</a>.'),
        "/untitled.html": Reply(f"<!DOCTYPE html><p>{prose('untitled')}"),
        "/minutes-1.html": town_page("Minutes", text=prose("May")),
        "/minutes-2.html": town_page("Minutes", text=prose("June")),
        "/pier.html": town_page("=Pier <b>", '<p><img src="/poster.png"></p>'),
        "/rule.html": town_page("Rule", '<p><img src="/pier.png" alt=""><img src="//cdn.example/a.png" alt="A"></p>'),
        "/staff.html": Reply("No", status=403),
    }
    sitemap = '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{}</urlset>'
    site = Site({
        **pages,
        "/": town_page("Welcome", _links(*(path for path in pages if path.count("/") == 1))),
        "/older.html": redirect("/bins.html"),
        "/lonely.html": town_page("Lonely"),
        "/in-a-menu.html": town_page("In a menu"),
        "/crest.png": image("crest"),
        "/pier.png": image("pier"),
        "/poster.png": image("large" * 250_000),
        "/form.pdf": Reply(b"%PDF-1.4\n%%EOF\n", "application/pdf"),
    })  # fmt: skip
    listed = "".join(f"<url><loc>{site.url}{name}.html</loc></url>" for name in ("lonely", "in-a-menu"))
    site.routes["/sitemap.xml"] = Reply(sitemap.format(listed), "application/xml")
    return site
