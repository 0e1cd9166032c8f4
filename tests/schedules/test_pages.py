from datetime import UTC, datetime, timedelta

import pytest

from schedules.models import Schedule
from schedules.tick import tick
from tests.support.console import Console, admin_url

pytestmark = pytest.mark.databases
NEW = "/admin/schedules/schedule/add/"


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
    page = operator.post(NEW, fields | {"starts_at": "2030-07-01T09:00", "every": 2}, follow=True)
    schedule = Schedule.objects.get()
    assert (schedule.starts_at, schedule.interval_seconds) == (datetime(2030, 7, 1, 8, tzinfo=UTC), 2 * 86_400)
    assert "Every 2 days" in page.text and "2030-07-09 09:00:00 BST" in page.text and "<b>" not in page.text
    assert 'value="2030-07-01T09:00:00"' in operator.get(admin_url("change", schedule)).text


def test_with_no_start_or_interval_it_fires_once_now(operator, fields, clock):
    operator.post(NEW, fields)
    assert Schedule.objects.get().next_times == [clock.now]


def test_an_edit_leaves_an_untouched_start_in_the_second_of_a_doubled_hour(operator, fields, schedule):
    second = datetime(2030, 10, 27, 1, 30, tzinfo=UTC)
    schedule.row().update(starts_at=second, timezone="Europe/London")
    operator.post(admin_url("change", schedule), fields | {"starts_at": "2030-10-27T01:30"})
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
    assert message in operator.post(NEW, fields | wrong).text
    assert not Schedule.objects.exists()


def test_a_new_schedule_is_on_the_installations_clocks(user_in, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    assert Console(user_in("Operator")).get(NEW).form()["timezone"] == ["Asia/Tokyo"]


def test_a_start_that_has_passed_fires_only_when_that_is_confirmed(operator, fields, clock):
    past = fields | {"starts_at": "2029-12-31T09:00"}
    assert "The start has passed" in operator.post(NEW, past).text and not Schedule.objects.exists()
    operator.post(NEW, past | {"fire_now": "on"})
    assert Schedule.objects.get().next_times == [clock.now]


@pytest.mark.parametrize("interval", [None, 3600])
def test_what_fell_due_while_it_was_disabled_does_not_fire(operator, schedule, clock, interval):
    schedule.row().update(starts_at=clock.now + timedelta(hours=1), interval_seconds=interval)
    operator.post(f"/schedules/{schedule.pk}/disable/")
    clock.advance(hours=1, seconds=10)
    operator.post(f"/schedules/{schedule.pk}/enable/")
    Schedule.objects.get().save()  # As any later edit does.
    tick()
    assert not schedule.jobs.exists()
    assert Schedule.objects.get().due_at == (interval and clock.start + timedelta(hours=2))


def test_a_form_that_is_sent_twice_makes_one_schedule(user_in, fields):
    console = Console(user_in("Operator"))
    form = console.get(NEW).form(fields)
    assert console.post(NEW, **form).all("h1") == console.post(NEW, **form).all("h1") == ["<b>Nightly"]
    assert Schedule.objects.count() == 1


def test_a_form_that_was_opened_earlier_does_not_enable_it_again(user_in, schedule):
    console, path = Console(user_in("Operator")), admin_url("change", schedule)
    form = console.get(path).form({"name": "Renamed"})
    console.post(f"/schedules/{schedule.pk}/disable/")
    console.post(path, **form)
    assert Schedule.objects.values_list("name", "enabled").get() == ("Renamed", False)
