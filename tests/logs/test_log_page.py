from datetime import timedelta

import pytest

from logs.models import LogEntry
from tests.support import step
from tests.support.console import MARKUP

pytestmark = pytest.mark.databases


@pytest.fixture
def job(run, sample_tasks):
    """Its log has the lines 1 to 250, whose levels go round from debug to fatal."""
    job = run(step("counting", to=1))
    job.log.all().delete()
    LogEntry.objects.bulk_create(
        LogEntry(
            job=job, timestamp=job.created_at + timedelta(seconds=n), level=(n - 1) % 5 * 10 + 10, message=f"line {n}"
        )
        for n in range(250, 0, -1)  # Workers do not write in the order of time.
    )
    return job


def numbers(shown):
    return [int(message.split()[1]) for message in shown.all(".message")]


def test_pages_go_forwards_and_back_and_keep_the_filter(console, job):
    path = f"/jobs/{job.pk}/log/"
    first = console.get(path, level="warning")
    second = console.get(path + first.link("Next"))
    assert numbers(first) + numbers(second) == [n for n in range(1, 251) if n % 5 in (3, 4, 0)]
    assert numbers(console.get(path + second.link("Previous"))) == numbers(first)


@pytest.mark.parametrize(("page", "first"), [("2", 101), ("last", 201), ("99", 201), ("0", 1), ("x", 1), ("9" * 30, 1)])
def test_a_page_that_does_not_exist_gives_a_near_one(console, job, page, first):
    assert numbers(console.get(f"/jobs/{job.pk}/log/", page=page))[0] == first


def test_the_timestamp_header_turns_the_order_round(console, job):
    path = f"/jobs/{job.pk}/log/"
    newest = console.get(path + console.get(path).link("Timestamp"))
    assert numbers(newest)[:2] == [250, 249]
    assert numbers(console.get(path + newest.link("Timestamp")))[:2] == [1, 2]


def test_following_shows_the_last_hundred_lines(console, job):
    assert numbers(console.get(f"/jobs/{job.pk}/log/", follow=1)) == list(range(151, 251))


def test_a_download_has_every_line_that_the_filter_passes(console, job):
    lines = console.download(f"/jobs/{job.pk}/log/", level="error", q="LINE 2").splitlines()
    assert [line.split(" ", 1)[1] for line in lines[:2]] == ["FATAL line 20", "ERROR line 24"]
    assert len(lines) == 4 + 21


def test_an_unknown_level_is_refused_by_name(console, job):
    assert "debug, info, warning" in console.get(f"/jobs/{job.pk}/log/", 400, level="loud").text


def test_an_items_lines_have_its_step_and_traceback(console, run):
    job = run(step("counting"), step("misbehave", uri="/3"))
    shown = console.get(f"/jobs/{job.pk}/log/", item=job.items.get(uri="/3").pk)
    assert set(shown.all("td.step")) == {"misbehave"}
    assert "About to fail on this" in shown.all(".message")
    assert "RuntimeError: cannot take this" in shown.all("pre")[0]
    assert "\n    RuntimeError: cannot take this" in console.download(f"/jobs/{job.pk}/log/")


def test_markup_in_a_line_shows_as_text(console, job):
    job.log.update(message=MARKUP, uri=MARKUP, step=MARKUP, traceback=MARKUP, item_id=1)
    shown = console.get(f"/jobs/{job.pk}/log/", q=MARKUP)
    assert shown.all("tbody tr")[0].count(MARKUP) == 4
    assert not shown.all("main img")
