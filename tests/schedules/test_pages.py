from datetime import UTC, datetime

import pytest

from schedules.models import Schedule
from schedules.tick import tick

pytestmark = pytest.mark.databases


@pytest.fixture
def operator(client, user_in):
    client.force_login(user_in("Operator"))
    return client


@pytest.fixture
def fields(project, pipeline):
    return {
        "name": "<b>Nightly",
        "project": project.pk,
        "pipeline": pipeline.pk,
        "timezone": "Europe/London",
        "unit": "day",
        "enabled": "on",
    }


def test_the_form_reads_and_shows_times_on_the_schedules_own_clocks(operator, fields, clock):
    page = operator.post("/schedules/new/", fields | {"starts_at": "2030-07-01T09:00", "every": 2}, follow=True)
    schedule = Schedule.objects.get()
    assert (schedule.starts_at, schedule.interval_seconds) == (datetime(2030, 7, 1, 8, tzinfo=UTC), 2 * 86_400)
    assert "Every 2 days" in page.text and "2030-07-09 09:00:00 BST" in page.text and "<b>" not in page.text
    assert 'value="2030-07-01T09:00:00"' in operator.get(f"/schedules/{schedule.pk}/edit/").text


def test_with_no_start_or_interval_it_fires_once_now(operator, fields, clock):
    operator.post("/schedules/new/", fields)
    assert Schedule.objects.get().next_times == [clock.now]


def test_an_edit_leaves_an_untouched_start_in_the_second_of_a_doubled_hour(operator, fields, schedule):
    second = datetime(2030, 10, 27, 1, 30, tzinfo=UTC)
    schedule.row().update(starts_at=second, timezone="Europe/London")
    operator.post(f"/schedules/{schedule.pk}/edit/", fields | {"starts_at": "2030-10-27T01:30"})
    assert Schedule.objects.values_list("name", "starts_at").get() == ("<b>Nightly", second)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"starts_at": "2030-03-31T01:30"}, "skip 01:30"),
        ({"starts_at": "soon", "ends_at": "2031-01-01T00:00"}, "Enter a date"),
        ({"starts_at": "0001-01-01T00:00"}, "The year"),
        ({"starts_at": "2030-02-01T00:00", "ends_at": "2030-01-31T00:00"}, "later than the start"),
        ({"every": 10**30}, "longest interval"),
        ({"timezone": "Nowhere", "starts_at": "2030-02-01T00:00"}, "valid choice"),
        ({"pipeline": ""}, "required"),
        ({"notify": "operator"}, "not an e-mail address"),
    ],
)
def test_a_wrong_form_says_why(operator, fields, wrong, message):
    assert message in operator.post("/schedules/new/", fields | wrong).text
    assert not Schedule.objects.exists()


def test_the_pages_take_a_fixed_number_of_queries(
    operator, schedule, project, pipeline, clock, django_assert_num_queries
):
    for name in "abc":
        Schedule.objects.create(name=name, project=project, pipeline=pipeline, starts_at=clock.now)
    tick()
    with django_assert_num_queries(5):
        assert "Queued" in operator.get("/schedules/").text
    with django_assert_num_queries(8):
        operator.get(f"/schedules/{schedule.pk}/")
