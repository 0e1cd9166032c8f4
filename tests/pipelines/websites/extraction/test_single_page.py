import pytest

from tests.support.samples.sites import NAMES, extracted, prose, said

ARTICLE = "".join(f"<p>{prose(number, 4)}</p>" for number in range(5))
TEXT = " ".join(prose(number, 4) for number in range(5))
MENU = "".join(f'<li><a href="/{name}">{name}</a>' for name in NAMES)
CARDS = "".join(f'<div><h3><a href="/{name}">{name}</a></h3><p>{prose(name, 1)}</p></div>' for name in NAMES[:4])


@pytest.mark.parametrize(
    "markup",
    [
        f"<nav><ul>{MENU}</ul></nav><main><h1>Tides</h1>{ARTICLE}</main><footer>{prose('small print')}</footer>",
        f"<div><ul>{MENU}</ul></div><div><h1>Tides</h1>{ARTICLE}</div>",
        f'<div class="has-sidebar"><h1>Tides</h1>{ARTICLE}<div class="sidebar">{prose("aside")}</div></div>',
        f'<h1>Tides</h1>{ARTICLE}<div id="comments"><p>{prose("a long quarrel", 90)}</p></div>',
        f'<div class="cookie-notice"><p>{prose("cookies")}</p></div><h1>Tides</h1>{ARTICLE}',
        f"<h1>Tides</h1>{ARTICLE}<div>{CARDS}</div>",
        f"<h1>Tides</h1>{ARTICLE}<h2>Related posts</h2><p>{prose('elsewhere')}</p>",
        f"<h1>Tides</h1>{ARTICLE}<div>{ARTICLE}</div>",
    ],
    ids=["landmarks", "no names", "sidebar", "comments", "cookies", "teasers", "afterword", "printed twice"],
)
def test_an_article_is_found_inside_its_template(markup):
    content, metadata = extracted(f"<title>Tides | Town</title>{markup}")
    assert (metadata["title"], said(content)) == ("Tides", TEXT)


def test_an_index_keeps_its_links():
    content, _ = extracted(f'<nav><a href="/">Home</a></nav><h1>All pages</h1><p>Choose one.</p><ul>{MENU}</ul>')
    assert [link.text for link in content.select("a")] == NAMES


def test_a_plain_document_is_kept_whole():
    content, _ = extracted(f"<h1>Tides</h1><p>Draft.</p><div>{ARTICLE}<ul>{MENU}</ul></div><p>The end.</p>")
    assert said(content) == f"Draft. {TEXT} {' '.join(NAMES)} The end."


def test_short_sections_stay_beside_a_long_one():
    content, _ = extracted(f"<nav>Home</nav><h1>Tides</h1><section>Summary.</section><section>{ARTICLE}</section>")
    assert said(content) == f"Summary. {TEXT}"


def test_the_lead_between_the_title_and_the_text_is_kept():
    lead = prose("lead", 2)
    content, _ = extracted(f"<nav>Home</nav><div><h1>Tides</h1><p>{lead}</p></div><div>{ARTICLE}</div>")
    assert said(content) == f"{lead} {TEXT}"


def test_panels_whose_name_suggests_a_template_stay_when_they_are_the_page():
    panels = "".join(f'<div class="side"><p>{prose(number, 4)}</p></div>' for number in range(5))
    assert said(extracted(f"<h1>Tides</h1>{panels}")[0]) == TEXT


@pytest.mark.parametrize(
    ("markup", "title"),
    [
        ('<title>Tides | Town</title><h1><a href="/">Town</a></h1><h2>Tides</h2>', "Tides"),
        ("<title>Tides - Town</title><h1>Town</h1><h1>Tides</h1>", "Tides"),
        ("<title>Best tide tables 2024</title><h1>When the sea comes in</h1>", "When the sea comes in"),
        ("<title>Tides | Town</title>", "Tides"),
        ('<meta property="og:site_name" content="Town"><title>Town - Tides</title>', "Tides"),
        ("<h1>Spring<br>tides</h1>", "Spring tides"),
    ],
)
def test_the_title_is_the_page_s_name_and_not_the_site_s(markup, title):
    assert extracted(markup + ARTICLE)[1]["title"] == title


def test_a_thread_is_its_posts_with_who_wrote_them_and_when():
    posts = "".join(
        f"""<div class="comment"><div><a class="username">{name}</a> Joined 2009, 12 posts</div><time>Monday</time>
        <div class="bbWrapper">{prose(name)}</div><div>My signature</div></div>"""
        for name in NAMES[:2]
    )
    content, _ = extracted(f'<h1>Tides</h1><div id="comments">{posts}</div>')
    assert said(content) == " ".join(f"{name} Monday {prose(name)}" for name in NAMES[:2])
