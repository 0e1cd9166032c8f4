from datetime import UTC, datetime, timedelta

import pytest

from pipelines.grants import COMMAND_LINE
from pipelines.revisions import save_pipeline
from schedules.models import Schedule
from tests.support import pipeline_xml, step


class Clock:
    """The time that schedules go by."""

    def __init__(self):
        self.start = self.now = datetime(2030, 1, 1, 12, tzinfo=UTC)

    def advance(self, **duration):
        self.now += timedelta(**duration)


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    for module in ("models", "tick", "failures", "mail", "forms"):
        monkeypatch.setattr(f"schedules.{module}.now", lambda: clock.now)
    return clock


@pytest.fixture
def pipeline(sample_tasks):
    return save_pipeline(pipeline_xml("Count", step("counting"), step("store")), COMMAND_LINE).pipeline


@pytest.fixture
def schedule(project, pipeline, clock):
    """Hourly, from now."""
    return Schedule.objects.create(
        name="Hourly", project=project, pipeline=pipeline, starts_at=clock.now, interval_seconds=3600
    )
