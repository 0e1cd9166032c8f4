import signal
from datetime import timedelta

import pytest

from pipelines.models import Job
from schedules.models import Schedule
from tests.support import eventually, work

pytestmark = pytest.mark.databases


def test_two_real_servers_fire_each_second_once_and_one_goes_on_when_the_other_is_killed(cpf, project, pipeline):
    first, _ = cpf.serve("--workers", 0), cpf.serve("--workers", 0)
    schedule = Schedule.objects.create(name="Often", project=project, pipeline=pipeline, interval_seconds=1)
    eventually(lambda: work() or Job.objects.count() >= 3)
    first.send_signal(signal.SIGKILL)
    wanted = Job.objects.count() + 2
    eventually(lambda: work() or Job.objects.count() >= wanted)
    schedule.enabled = False
    schedule.save()
    seconds_due = (schedule.handled_at - schedule.starts_at) // timedelta(seconds=1) + 1
    assert Job.objects.count() == schedule.started <= seconds_due - schedule.skipped
