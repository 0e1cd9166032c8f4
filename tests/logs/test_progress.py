from datetime import UTC, datetime

import pytest
from django.template.loader import render_to_string

from cpfsite.management.progress import progress_line
from logs.progress import chart_points, pace_of
from logs.templatetags.jobs import duration, rate
from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.models import Job
from pipelines.sdk.building import pipeline, step


def job_with(points, **fields):
    start = datetime.fromtimestamp(1000, UTC)
    return Job(started_at=start, done=points[-1][1], tallies={"progress": points}, **{"status": "running"} | fields)


def test_the_time_left_follows_the_recent_pace_and_not_the_average():
    job = job_with([[1010, 900], [1080, 960], [1100, 1000]], total=1100)
    assert pace_of(job, now=1100) == (2, 50)


def test_a_job_that_has_stalled_promises_no_time():
    assert pace_of(job_with([[1010, 900]], total=1100), now=1100) == (None, None)


def test_the_chart_runs_from_the_start_to_the_end_against_all_items():
    job = job_with([[1025, 10], [1050, 30]], total=40, status="stopped", finished_at=datetime.fromtimestamp(1100, UTC))
    assert chart_points(job) == "0.0,100.0 25.0,75.0 50.0,25.0 100.0,25.0"


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(0.0012, "1.2 ms"), (0.9999, "1.0 s"), (59.7, "1 min 0 s"), (3725, "1 h 2 min"), (200_000, "2 d 7 h")],
)
def test_a_duration_is_written_in_units_that_suit_it(seconds, text):
    assert duration(seconds) == text


def test_a_slow_rate_is_written_by_the_minute_or_hour():
    assert [rate(each) for each in (1234, 0.5, 0.001, None)] == ["1,234/s", "30/min", "3.6/h", "–"]


def test_a_job_without_items_shows_its_stage_in_place_of_a_count(project):
    job = jobs.start(project, pipeline("Clear", step("clear-project")), COMMAND_LINE)
    job.status = "running"
    assert progress_line(job) == "clear-project"
    assert "<span>Stage 1 of 1</span>" in render_to_string("logs/progress.html", {"job": job})
    job.total = 2
    assert progress_line(job) == "clear-project: 0 of 2"
