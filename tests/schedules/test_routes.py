import pytest

from pipelines.grants import COMMAND_LINE
from pipelines.models import Pipeline
from pipelines.revisions import attach
from tests.support.api import Api

pytestmark = pytest.mark.databases

NIGHTLY = {"name": "Nightly", "project": "test-project", "pipeline": "Count", "interval_seconds": 86_400}


@pytest.fixture
def api(user_in, project, pipeline, clock):
    return Api(user_in("Operator"))


def test_a_schedule_is_made_changed_and_deleted(api):
    made = api.post("schedules/", 201, **NIGHTLY, starts_at="2030-03-30T03:00", timezone="Europe/Paris")
    route = f"schedules/{made['id']}/"
    assert made["next_times"][:2] == ["2030-03-30T02:00:00Z", "2030-03-31T01:00:00Z"]
    assert api.put(route, **made) == made
    assert api.patch(route, enabled=False) == made | {"enabled": False, "next_times": []}
    assert [each["name"] for each in api.every("schedules/", project="test-project")] == ["Nightly"]
    api.delete(route, 204)
    api.get(route, 404)


@pytest.mark.parametrize(
    "wrong",
    [
        {"interval_seconds": 0},
        {"interval_seconds": 10**18},
        {"timezone": "../../etc/passwd"},
        {"timezone": "Europe"},
        {"starts_at": "0001-01-01T00:00:00+14:00"},
        {"starts_at": "2030-03-31T01:30"},
        {"ends_at": "2029-01-01T00:00Z"},
        {"ends_at": "9999-12-31T23:59:59-12:00"},
        {"project": "none"},
        {"pipeline": 7},
        {"pipeline": "States"},
        {"notify": "a@example.org\nBcc: b@example.org"},
    ],
    ids=str,
)
def test_a_wrong_field_is_named(api, wrong):
    Pipeline.objects.create(name="States", kind="state")
    body = NIGHTLY | {"starts_at": "2030-01-01T00:00Z", "timezone": "Europe/London"}
    assert api.post("schedules/", 400, **body | wrong)["error"]["details"].keys() == wrong.keys()


def test_a_change_is_judged_with_the_fields_that_stay(api, schedule):
    api.patch(f"schedules/{schedule.pk}/", 400, ends_at="2029-01-01T00:00Z")


@pytest.mark.parametrize(("options", "enabled"), [({}, True), ({"counting.to": 2}, False)])
def test_detaching_switches_off_a_schedule_that_relied_on_the_options(api, project, pipeline, options, enabled):
    route = f"schedules/{api.post('schedules/', **NIGHTLY)['id']}/"
    attach(project, pipeline, COMMAND_LINE, options).delete()
    assert (api.get(route)["enabled"], bool(api.get(route)["next_times"])) == (enabled, enabled)
