from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import OperationalError, connection

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.models import Job
from pipelines.revisions import attach
from schedules.models import Schedule
from schedules.tick import tick
from tests.support import work

pytestmark = pytest.mark.databases


def fired():
    """Tick, let any job finish, and say how many there were."""
    before = Job.objects.count()
    tick()
    work()
    return Job.objects.count() - before


def change(schedule, **fields):
    vars(schedule).update(fields)
    schedule.save()


def test_it_fires_at_its_start_and_then_at_each_interval(schedule, clock):
    assert (fired(), fired()) == (1, 0)
    clock.advance(minutes=59)
    assert fired() == 0
    clock.advance(minutes=1)
    assert fired() == 1
    assert [job.started_by for job in schedule.jobs] == ["schedule Hourly"] * 2


def test_with_nothing_due_a_tick_is_one_query(schedule, django_assert_num_queries):
    fired()
    with django_assert_num_queries(1):
        tick()


def test_it_uses_the_options_on_the_panel(schedule, project, pipeline):
    attach(project, pipeline, COMMAND_LINE, {"counting.to": 2}, "debug")
    fired()
    job = schedule.jobs.get()
    assert (job.stored, job.plan["log_level"], job.plan["dry_run"], job.plan["limit"]) == (2, "debug", False, None)


def test_after_downtime_it_fires_once_and_keeps_its_beat(schedule, clock):
    clock.advance(hours=50, minutes=10)
    assert (fired(), fired()) == (1, 0)
    assert Schedule.objects.get().due_at == clock.start + timedelta(hours=51)


def test_while_the_project_is_locked_a_firing_is_counted_and_leaves_no_job(schedule, project, pipeline):
    jobs.start(project, pipeline, COMMAND_LINE)
    assert (fired(), fired()) == (0, 0)
    schedule.refresh_from_db()
    assert (schedule.started, schedule.skipped, schedule.failure) == (0, 1, "")


def test_a_job_running_at_the_end_completes_and_none_starts_after_it(schedule, clock):
    change(schedule, ends_at=clock.now + timedelta(minutes=90))
    tick()
    clock.advance(hours=2)
    assert fired() == 0
    schedule.refresh_from_db()
    assert (schedule.jobs.get().status, schedule.skipped, schedule.next_times) == ("finished", 0, [])


def test_what_fell_due_while_it_was_disabled_is_not_made_up(schedule, clock):
    change(schedule, enabled=False)
    clock.advance(minutes=150)
    assert fired() == 0
    change(schedule, enabled=True)
    assert fired() == 0
    clock.advance(minutes=30)
    assert fired() == 1


def test_a_start_in_the_past_sets_the_beat_and_does_not_fire_at_once(schedule, clock):
    change(schedule, starts_at=clock.now - timedelta(minutes=20))
    assert fired() == 0
    assert schedule.next_times == [clock.now + timedelta(minutes=40, hours=hours) for hours in range(5)]


@pytest.mark.parametrize("interval", [None, 3600])
def test_saving_a_copy_read_before_a_firing_does_not_fire_it_again(schedule, interval):
    change(schedule, interval_seconds=interval)
    assert fired() == 1
    change(schedule, name="Renamed")
    assert (fired(), schedule.started) == (0, 1)


def test_one_that_has_fired_once_is_set_again_by_a_later_start(schedule, clock):
    change(schedule, interval_seconds=None)
    fired()
    change(schedule, starts_at=clock.now + timedelta(days=1))
    clock.advance(days=3)
    assert (fired(), fired()) == (1, 0)


def test_two_that_always_fall_due_together_take_turns(schedule, project, pipeline, clock):
    other = Schedule.objects.create(
        name="Other", project=project, pipeline=pipeline, starts_at=clock.now, interval_seconds=3600
    )
    for _ in range(4):
        fired()
        clock.advance(hours=1)
    assert schedule.jobs.count() == other.jobs.count() == 2


def test_servers_that_tick_together_fire_each_time_once(schedule, clock):
    together = Barrier(4)

    def server(_):
        together.wait()
        tick()
        connection.close()

    for _ in range(8):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(server, range(4)))
        Job.objects.update(status="finished")
        clock.advance(hours=1)
    schedule.refresh_from_db()
    assert (Job.objects.count(), schedule.started, schedule.skipped) == (8, 8, 0)


def test_a_firing_that_the_database_interrupts_is_not_lost(schedule, monkeypatch):
    def fail(*_):
        raise OperationalError

    with monkeypatch.context() as patch, pytest.raises(OperationalError):
        patch.setattr("pipelines.engine.stages.enter", fail)
        tick()
    assert not Job.objects.exists()
    assert fired() == 1


def test_a_pipeline_that_cannot_start_says_why_until_a_job_finishes(schedule, project, pipeline, clock):
    attach(project, pipeline, COMMAND_LINE, {"counting.to": "${project.last}"})
    assert fired() == 0
    assert "no property 'last'" in Schedule.objects.get().failure
    attach(project, pipeline, COMMAND_LINE, {})
    clock.advance(hours=1)
    assert (fired(), Schedule.objects.get().failure) == (1, "")
