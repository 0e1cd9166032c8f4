import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from turbohtml import parse

from pipelines.html.page import line_of
from pipelines.websites.entries.reading import read_page
from pipelines.websites.models import Media

SITE = "https://town.example"
TEXT = "<p>The fair comes back to the green this summer, with all of its rides and some new ones too.</p>"


def read(markup, path="/fair/"):
    return read_page(parse(markup), SITE + path)


def article(byline, after="", head=""):
    return f"{head}<article><h1>The fair</h1>{byline}<div class=entry-content>{TEXT}</div>{after}</article>"


def moved(reading):
    return [line_of(each) for each in reading.moved]


@pytest.mark.parametrize(
    ("head", "byline"),
    [
        ("", "<p>Posted <time datetime=2021-03-04>today</time> by <a rel=author href=/press>Press office</a></p>"),
        ("", "<p><abbr class=published title=2021-03-04>Thu</abbr> <span class=p-author>Press office</span></p>"),
        ("", "<p><meta itemprop=datePublished content=2021-03-04><b itemprop=author><i itemprop=name>Press office"),
        ("<html lang=de>", "<p class=meta>Am 4. März 2021 von Press office</p>"),
        ("<html lang=en-GB>", "<p class=submitted>By <span class=username>Press office</span> on 04/03/2021</p>"),
    ],
)
def test_a_posts_byline_gives_its_date_and_author_and_leaves_the_content(head, byline):
    reading = read(article(f"<div>{byline}</div>", head=head))
    assert (reading.entry.type, reading.entry.date, reading.entry.author) == ("post", "2021-03-04", "Press office")
    assert "Press office" in " ".join(moved(reading))
    assert "rides" not in " ".join(moved(reading))


@pytest.mark.parametrize(
    "markup",
    [
        f"<h1>Manual</h1><p class=author>Works team</p><p class=date>4 March 2021</p>{TEXT}",
        article("<p>Last updated on <time datetime=2021-03-04>4 March</time></p>"),
        article("<p class=event-date>4 March 2021</p>"),
        article("", "<aside class=widget><time datetime=2021-03-04>4 March</time></aside>"),
        "<body class='page page-id-2'>" + article("<time datetime=2021-03-04>4 March</time>"),
        "<h1>Tag: fairs</h1><article><h2><a href=/other/>Other</a></h2><time datetime=2021-03-04>4 March</time>",
        "<article><h1>Hours</h1><div class=entry-content><p>Shut on <time datetime=2021-03-04>4 March</time></div>",
    ],
)
def test_other_dates_make_no_post_and_stay_in_the_content(markup):
    reading = read(markup)
    assert (reading.entry.type, reading.entry.date, reading.moved) == ("page", "", {})


def test_the_day_that_readers_see_holds_against_a_time_in_utc_but_not_against_an_earlier_publication():
    assert read(article("<time datetime=2021-03-03T23:30:00Z>4 March 2021</time>")).entry.date == "2021-03-04"
    head = "<meta property=article:published_time content=2020-01-02>"
    entry = read(article("<p class=date>4 March 2021</p>", head=head)).entry
    assert (entry.date, entry.modified) == ("2020-01-02", "2021-03-04")


def test_linked_data_makes_a_post_and_gives_it_the_picture_that_it_names_by_id():
    graph = [
        {"@type": "BlogPosting", "datePublished": "2021-03-04", "image": {"@id": "#lead"}},
        {"@type": "ImageObject", "@id": "#lead", "url": "/lead.jpg"},
    ]
    head = f"<script type=application/ld+json>{json.dumps({'@graph': graph})}</script>"
    entry = read(article("", head=head)).entry
    assert (entry.type, entry.date, entry.image) == ("post", "2021-03-04", Media(f"{SITE}/lead.jpg"))
    assert read(article("", "<img src=/lead-300x200.jpg>", head)).entry.image is None


def test_a_posts_terms_are_its_own_and_not_those_of_the_sites_lists():
    footer = "<footer>In <a href=/category/days-out/>Days out</a>. Tags: <a rel=tag href=/t/rides>#rides</a></footer>"
    others = "<nav><a href=/category/bins/>Bins</a></nav><div class=tagcloud><a rel=tag href=/t/tax>tax</a></div>"
    reading = read(article("<time datetime=2021-03-04></time>", footer) + others)
    terms = [(each.taxonomy, each.name, each.slug) for each in reading.entry.terms]
    assert terms == [("category", "Days out", "days-out"), ("tag", "rides", "rides")]
    assert "In Days out. Tags: #rides" in moved(reading)


def test_the_featured_image_is_the_largest_size_with_its_caption():
    image = "<img src=a.jpg srcset='a.jpg 300w, b.jpg 900w' alt=Rides>"
    reading = read(
        article(f"<time datetime=2021-03-04></time><figure class=post-thumbnail>{image}<figcaption>At dusk</figure>")
    )
    assert reading.entry.image == Media(f"{SITE}/fair/b.jpg", "Rides", "At dusk")
    assert [each.tag for each, name in reading.moved.items() if name == "image"] == ["figure"]


def comment(number, text, answers=""):
    meta = f"<b class=fn><a href=https://club.example/>Club {number}</a></b> <time datetime=2021-03-0{number}></time>"
    body = f"<footer>{meta}</footer><div class=comment-content>{text}</div><a class=reply>Reply</a>"
    return f"<li class=comment id=comment-{number}><article class=comment-body>{body}</article><ol>{answers}</ol></li>"


def test_comments_keep_their_threads_run_nothing_and_leave_with_their_form():
    first = comment(5, "<a href=../map onclick=go()>Where?</a><script>go()</script>", comment(6, "<p>Here."))
    form = "<div id=respond><h3>Leave a reply</h3><form><textarea></textarea></form></div>"
    reading = read(f"{article('')}<div id=comments><h2>Two comments</h2><ol>{first}</ol>{form}</div>")
    assert [(each.id, each.parent, each.author, each.date, each.content) for each in reading.entry.comments] == [
        ("5", "", "Club 5", "2021-03-05", '<a href="../map">Where?</a>'),
        ("6", "5", "Club 6", "2021-03-06", "<p>Here.</p>"),
    ]
    assert [(each.attr("id"), name) for each, name in reading.moved.items()] == [("comments", "comments")]


def test_a_contact_form_and_a_remark_in_code_are_no_comments():
    reading = read("<h1>Write</h1><form><textarea name=comments></textarea></form><div class=comment>// Count.</div>")
    assert (reading.entry.comments, reading.moved) == ([], {})


@pytest.mark.parametrize(
    ("path", "second"), [("/fair/", "/fair/2/"), ("/?p=7", "/?p=7&page=2"), ("/fair.html", "/fair-2.html")]
)
def test_a_pager_names_the_further_pages_and_leaves_the_content(path, second):
    reading = read(article("", f"<p>Pages: 1 <a href='{second}'>2</a></p><p><a href=/ward/2/>2</a></p>"), path)
    assert (reading.clues["pages"], moved(reading)) == ([SITE + second], ["Pages: 1 2"])


PIECES = [
    "<article>", "</article>", "<h1>", "<li class=comment>", "<time datetime=2021-03-04>", "<time datetime=x>",
    "</div>", "<div id=comments>", "<a rel=tag href=/tag/a>", "<a href=http://[>", "<a rel=author>", "<a href=/2/>2",
    "31 May 2020", "<form><textarea></textarea>", "<img class=wp-post-image srcset=', 2x'>", "by", "<p class=date>",
    "<div class=entry-content>", "<base href=mailto:x>", "<div class=comment-content>", "<body class=single-post>",
    "<frameset>", "<div class=indented>", "<base href=//[>",
]  # fmt: skip


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25), st.sampled_from([f"{SITE}/a/2/", "/file.html", "urn:x"]))
def test_any_page_can_be_read_and_stays_as_it_was(pieces, url):
    page = parse(" ".join(pieces))
    before = page.html
    reading = read_page(page, url)
    assert page.html == before
    assert not any(each.tag in ("html", "body") for each in reading.moved)
