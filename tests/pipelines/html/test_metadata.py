from datetime import date

import pytest
import turbohtml
from hypothesis import given
from hypothesis import strategies as st

from pipelines.html.dates import read_date
from pipelines.html.metadata import read_metadata


def metadata(markup):
    return read_metadata(turbohtml.parse(markup), "https://town.example/news/tides.html")


def test_the_head_is_read_however_it_is_spelt():
    markup = """<html lang="en_GB"><TITLE> Spring
    tides </TITLE><META NAME="Description" CONTENT="When to  sail"><meta name="DC.Creator" content="Harbour office">
    <meta name="keywords" content="sea, moon"><meta name="ROBOTS" content="follow,NOINDEX">
    <meta name="date" content="3 March 2011"><meta property="article:modified_time" content="2012-04-05T06:07:08Z">
    <base href="/archive/"><link rel="Canonical" href="tides">"""
    assert metadata(markup) == {
        "title": "Spring tides",
        "description": "When to sail",
        "keywords": "sea, moon",
        "author": "Harbour office",
        "date": "2011-03-03",
        "modified": "2012-04-05T06:07:08+00:00",
        "language": "en-GB",
        "noindex": True,
        "canonical": "https://town.example/archive/tides",
    }


def test_linked_data_gives_author_and_dates():
    data = """{"@graph": [{"author": {"@id": "#a"}},
    {"author": [{"name": "Harbour office"}], "datePublished": "2020-01-02"}]}"""
    found = metadata(f'<script type="application/ld+json">{data}</script>')
    assert found == {"author": "Harbour office", "date": "2020-01-02"}


def test_a_page_with_no_title_takes_its_first_heading_and_not_a_picture_s_title():
    assert metadata("<svg><title>Crest</title></svg><h1>Tides</h1>") == {"title": "Tides"}


def test_broken_values_are_left_out():
    markup = """<meta name="date" content="soon"><meta name="description"><link rel="canonical" href="http://[x">
    <script type="application/ld+json">{"author": </script><meta property="article:author" content="https://a.example">"""
    assert metadata(markup) == {}


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Posted on March 3rd, 2011 by the clerk", "2011-03-03"),
        ("Thu, 03 Mar 2011 10:00:00 GMT", "2011-03-03"),
        ("3. März 2011", "2011-03-03"),
        ("25/12/2011", "2011-12-25"),
        ("12/25/2011", "2011-12-25"),
        ("03.04.2011", "2011-04-03"),
        ("2011/04/03", "2011-04-03"),
        ("01/02/2011", ""),
        ("Room 2011", ""),
    ],
)
def test_dates_are_read_unless_they_are_ambiguous(text, day):
    assert read_date(text) == day


@given(st.dates(date(1995, 1, 1), date(2090, 1, 1)), st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%b %d, %Y"]))
def test_any_day_is_read_back(day, spelling):
    assert read_date(day.strftime(spelling)) == day.isoformat()
