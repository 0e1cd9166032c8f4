import time
from datetime import UTC, datetime
from unittest.mock import Mock

import orjson
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from logs.models import LogEntry
from pipelines.models import Job, Omission
from tests.support import step, work

pytestmark = pytest.mark.databases

JOBS = "projects/test-project/jobs/"


@pytest.fixture
def play(api, project, saved):
    """Five items, of which /3 fails."""
    saved("Count", step("counting"), step("misbehave", uri="/3"), step("odd"), step("store"))
    return lambda status=201, **body: api.post(JOBS, status, pipeline="Count", **body)


@pytest.fixture
def ended(play):
    """The route of a job that has finished."""
    job = play()
    work()
    return f"jobs/{job['id']}/"


def uris(api, route, **query):
    return [item["uri"] for item in api.every(route, page_size=2, **query)]


def test_a_job_locks_its_project_says_why_it_waits_and_is_stopped_and_resumed(api, play):
    route = f"jobs/{play(options={'counting.to': 2})['id']}/"
    assert play(409)["error"]["code"] == "locked"
    assert "No worker" in api.get(route)["waiting_because"]
    api.post(f"{route}resume/", 409)
    assert api.post(f"{route}stop/")["status"] == "stopped"
    assert api.post(f"{route}resume/")["status"] == "queued"
    work()
    job = api.get(route)
    assert (job["status"], job["counts"]["done"], job["bins"]) == ("finished", 2, {"output": 1, "trash": 1})


def test_a_job_that_could_not_run_is_refused_with_the_cause(api, play):
    assert "Did you mean 'to'" in play(400, options={"counting.too": 2})["error"]["message"]
    play(400, options={"counting.to": {"a": 1}})
    play(400, log_level="loud")
    assert "no pipeline with the name 'Other'" in api.post(JOBS, 400, pipeline="Other")["error"]["message"]
    assert not Job.objects.exists()


def test_a_dry_trial_stores_nothing(api, play):
    play(dry_run=True, limit=2)
    work()
    assert api.every(JOBS)[0]["counts"]["total"] == 2
    assert api.every("projects/test-project/documents/") == []


def test_jobs_are_listed_newest_first_and_filtered(api, play, ended):
    second = play()
    assert [job["status"] for job in api.every("jobs/", project="test-project", page_size=1)] == ["queued", "finished"]
    assert api.every("jobs/", status="queued", pipeline="Count") == [second]
    assert api.every("jobs/", project=api.post("projects/", name="Other")["slug"]) == []
    api.get("jobs/", 404, project="none")


def test_the_api_and_the_commands_give_the_same_json_for_jobs_and_items(api, ended, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    job = Job.objects.get()
    printed = orjson.dumps([job.as_json(), *(item.as_json() for item in job.items.report())], option=orjson.OPT_UTC_Z)
    assert [*api.every("jobs/"), *api.every(f"{ended}report/")] == orjson.loads(printed)


def test_a_job_is_waited_for_until_it_ends_or_the_time_is_up(api, play, monkeypatch):
    route = f"jobs/{play()['id']}/"
    assert api.get(route, wait=0.05)["status"] == "queued"
    monkeypatch.setattr("pipelines.triggers.waiting.time", Mock(monotonic=time.monotonic, sleep=lambda _: work()))
    assert api.get(route, wait=60)["status"] == "finished"


def test_the_report_is_filtered_by_status_pattern_bin_and_step(api, ended):
    report = f"{ended}report/"
    assert uris(api, report) == ["/1", "/2", "/3", "/4", "/5"]
    assert uris(api, report, status="failed") == ["/3"]
    assert uris(api, report, uri="[2-4]$", status="done") == uris(api, report, bin="trash") == ["/2", "/4"]
    assert uris(api, report, step="odd", outcome="yes") == ["/1", "/5"]
    api.get(report, 400, uri="(")


def test_the_log_is_filtered_at_or_above_a_level(api, ended):
    log = f"{ended}log/"
    assert [entry["level"] for entry in api.every(log, level="warning")] == ["warning", "error"]
    (error,) = api.every(log, level="error", search="CANNOT TAKE")
    assert (error["step"], error["uri"]) == ("misbehave", "/3") and "RuntimeError" in error["traceback"]
    assert len(api.every(log, item=error["item"])) == 2
    api.get(log, 400, level="loud")


def test_the_log_is_paged_in_either_order_through_lines_of_one_moment(api, play):
    job = play()["id"]
    moments = [datetime(2000, 1, 1, 0, 0, 0, number % 3, UTC) for number in range(9)]
    LogEntry.objects.bulk_create(LogEntry(job_id=job, timestamp=moment, level=30) for moment in moments)
    oldest_first = api.every(f"jobs/{job}/log/", level="warning", page_size=2)
    assert [datetime.fromisoformat(entry["timestamp"]) for entry in oldest_first] == sorted(moments)
    assert api.every(f"jobs/{job}/log/", level="warning", ordering="-timestamp", page_size=2) == oldest_first[::-1]


def test_failures_are_grouped_by_cause_and_retried_by_it(api, ended):
    (failure,) = api.every(f"{ended}failures/")
    assert failure["count"] == 1
    api.post(f"{ended}retry/", 409, cause="another")
    again = api.post(f"{ended}retry/", 201, cause=failure["cause"])
    assert uris(api, f"jobs/{again['id']}/report/") == ["/3"]


def test_a_job_is_compared_with_the_one_before(api, play, ended):
    api.get(f"{ended}changes/", 404, change="added")
    job = play(options={"counting.to": 6})
    work()
    assert uris(api, f"jobs/{job['id']}/changes/", change="added") == ["/6"]


def test_undo_puts_the_documents_back(api, ended):
    assert api.post(f"{ended}undo/") == {"documents": 2}
    assert api.every("projects/test-project/documents/") == []


def test_a_bins_values_are_paged_from_the_commonest_and_traced_to_their_items(api, project, saved):
    saved("Split", step("counting", to=3), step("pieces", on={"next": "bin:words"}))
    bins = f"jobs/{api.post(JOBS, pipeline='Split')['id']}/bins/"
    work()
    assert [(each["bin"], each["count"]) for each in api.every(bins)] == [("words", 6)]
    values = api.every(f"{bins}values/", bin="words", page_size=1)
    assert [(each["value"], each["total"]) for each in values] == [("item", 3), ("1", 1), ("2", 1), ("3", 1)]
    assert uris(api, f"{bins}occurrences/", bin="words", value="item") == ["/1", "/2", "/3"]
    api.get(f"{bins}values/", 404, bin="none")


def test_omissions_say_what_was_left_out_and_why(api, ended):
    for reason in ("robots.txt", "excluded"):
        Omission.objects.create(job=Job.objects.get(), stage=0, key=reason, uri="/x", reason=reason, referrer="/1")
    assert api.every(f"{ended}omissions/", reason="excluded") == [{"uri": "/x", "reason": "excluded", "referrer": "/1"}]


@pytest.mark.parametrize(
    "route", ["projects/", "jobs/", "pipelines/", "{}log/", "{}report/", "projects/test-project/documents/"]
)
def test_a_list_takes_no_more_queries_for_more_rows(api, play, ended, route):
    play(), api.post("projects/", name="Other"), api.post("pipelines/", name="Other", steps=[{"task": "counting"}])
    with CaptureQueriesContext(connection) as for_one:
        api.get(route.format(ended), page_size=1)
    expected = len(for_one)
    with CaptureQueriesContext(connection) as for_all:
        assert len(api.get(route.format(ended))["results"]) > 1
    assert len(for_all) == expected
