from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schedules.timing import DAY, UNITS, Timing, in_units, on_clocks_of

LONDON = ZoneInfo("Europe/London")
# With clocks that change at midnight, by half an hour, by two hours, backwards in winter, and by a whole day.
ZONES = [
    "UTC",
    "Europe/London",
    "America/Sao_Paulo",
    "Australia/Lord_Howe",
    "Antarctica/Troll",
    "Europe/Dublin",
    "Pacific/Apia",
]

moments = st.datetimes(datetime(2010, 1, 1), datetime(2013, 1, 1), timezones=st.just(UTC))
zones = st.sampled_from(ZONES).map(ZoneInfo)
in_days = st.integers(1, 30).map(lambda days: days * DAY)
intervals = st.integers(1, 3 * DAY) | in_days


def times(timing, count):
    return list(islice(timing.onwards(timing.after(None)), count))


def local(start, seconds, count, zone=LONDON):
    timing = Timing(on_clocks_of(zone, start), None, seconds, zone)
    return [f"{due.astimezone(zone):%d %H:%M %Z}" for due in times(timing, count)]


def test_a_daily_schedule_keeps_its_local_hour_across_the_clock_change():
    assert local(datetime(2030, 3, 30, 9), DAY, 2) == ["30 09:00 GMT", "31 09:00 BST"]


def test_a_skipped_hour_fires_an_hour_later_and_only_that_day():
    assert local(datetime(2030, 3, 30, 1, 30), DAY, 3) == ["30 01:30 GMT", "31 02:30 BST", "01 01:30 BST"]


def test_a_doubled_hour_fires_once():
    assert local(datetime(2030, 10, 26, 1, 30), DAY, 3) == ["26 01:30 BST", "27 01:30 BST", "28 01:30 GMT"]


def test_an_hourly_schedule_counts_real_hours():
    assert local(datetime(2030, 10, 27, 0, 30), 3600, 3) == ["27 00:30 BST", "27 01:30 BST", "27 01:30 GMT"]


def test_a_day_that_a_zone_left_out_is_not_fired_twice():
    assert local(datetime(2011, 12, 29, 9), DAY, 3, ZoneInfo("Pacific/Apia")) == [
        "29 09:00 -10",
        "31 09:00 +14",
        "01 09:00 +14",
    ]


def test_a_start_that_the_clocks_skip_is_refused():
    with pytest.raises(ValueError, match="skip 01:30 on 2030-03-31"):
        on_clocks_of(LONDON, datetime(2030, 3, 31, 1, 30))


@given(moments, zones)
def test_with_no_interval_it_is_due_once(start, zone):
    assert times(Timing(start, None, None, zone), 5) == [start]


@given(moments, intervals, zones, st.integers(0, 400), st.floats(0, 0.999))
def test_from_any_moment_the_next_time_is_the_one_that_stepping_reaches(start, seconds, zone, place, part):
    timing = Timing(start, None, seconds, zone)
    before, due = times(timing, place + 2)[-2:]
    assert before < due == timing.after(before + (due - before) * part)


@given(moments, st.integers(1, 3 * DAY).filter(lambda seconds: seconds % DAY), zones)
def test_other_intervals_than_days_are_exact(start, seconds, zone):
    gaps = {due - before for before, due in pairwise(times(Timing(start, None, seconds, zone), 300))}
    assert gaps == {timedelta(seconds=seconds)}


@given(moments, zones)
def test_daily_means_once_each_day_at_the_starts_time_where_the_clocks_show_it(start, zone):
    first = start.astimezone(zone).replace(tzinfo=None)
    wanted = [first + timedelta(days) for days in range(370)]
    shown = [due.astimezone(zone).replace(tzinfo=None) for due in times(Timing(start, None, DAY, zone), 370)]
    assert len(set(shown)) == 370
    for missing in set(wanted) - set(shown):
        with pytest.raises(ValueError):
            on_clocks_of(zone, missing)


@given(moments, intervals, zones, st.integers(1, 20))
def test_nothing_is_due_from_the_end_on(start, seconds, zone, count):
    *before, end = times(Timing(start, None, seconds, zone), count + 1)
    assert times(Timing(start, end, seconds, zone), 50) == before


@given(intervals)
def test_an_interval_survives_being_put_in_units(seconds):
    count, unit = in_units(seconds)
    assert count * UNITS[unit] == seconds
