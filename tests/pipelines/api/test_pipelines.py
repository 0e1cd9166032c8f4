import pytest

from pipelines.models import Pipeline, Revision

pytestmark = [pytest.mark.databases, pytest.mark.usefixtures("sample_tasks")]

FILE = '<pipeline name="News/daily"><!-- Kept. --><step task="counting"/><step task="store"/></pipeline>'
ROUTE = "pipelines/News/daily/"
STATES = """<pipeline xmlns="http://marklogic.com/cpf/pipelines"><pipeline-name>{}</pipeline-name>
  <success-action><module>/MarkLogic/cpf/actions/success-action.xqy</module></success-action>
  <failure-action><module>/MarkLogic/cpf/actions/failure-action.xqy</module></failure-action>
  <state-transition><state>initial</state><on-success>{}</on-success></state-transition></pipeline>"""


def test_a_file_is_saved_as_written_whether_it_is_the_body_or_a_field(api):
    made = api.call("post", "pipelines/", 201, data=FILE.encode("utf-16"), content_type="application/xml").json()
    assert api.post("pipelines/", 200, source=FILE) == api.get(ROUTE) == made
    assert (made["source"], made["revision"], [step["id"] for step in made["steps"]]) == (
        FILE,
        1,
        ["counting", "store"],
    )
    api.post("pipelines/", 409, source=FILE.replace("Kept", "Lost"), revision=0)
    assert api.every("pipelines/") == [{"name": "News/daily", "kind": "task", "description": "", "revision": 1}]


def test_a_pipeline_is_made_from_its_parts_and_warned_of(api):
    steps = [
        {"task": "counting", "options": {"to": 3}},
        {"task": "odd", "on": {"no": {"bin": "even"}}},
        {"task": "stamp"},
    ]
    made = api.post("pipelines/", 201, name="Parts", steps=steps)
    assert '<on outcome="no" bin="even"/>' in made["source"] and made["steps"][0]["options"] == {"to": ["3"]}
    assert "stamp" in made["warnings"][0]


def test_a_reply_can_be_edited_in_either_form_and_sent_back(api):
    first = api.post("pipelines/", source=FILE)
    assert api.put(ROUTE, **first) == first
    second = api.put(ROUTE, **first | {"source": FILE.replace('<step task="store"/>', "")})
    assert len(second["steps"]) == 1
    assert len(api.put(ROUTE, **second | {"steps": first["steps"]})["steps"]) == 2
    assert "Revision 3" in api.put(ROUTE, 409, **second)["error"]["message"]


def test_a_renamed_pipeline_keeps_its_steps_and_revisions(api):
    first = api.post("pipelines/", source=FILE)
    assert api.patch(ROUTE, name="Renamed")["steps"] == first["steps"]
    assert [each["revision"] for each in api.every("revisions/", pipeline="Renamed")] == [2, 1]
    assert api.get("pipelines/Renamed/", revision=1)["source"] == FILE
    api.delete("pipelines/Renamed/", 204)
    assert not Revision.objects.exists()


def test_an_invalid_pipeline_is_refused_with_its_line(api):
    message = api.post("pipelines/", 400, source=FILE.replace('<step task="store"', '\n<step task="stor"'))["error"][
        "message"
    ]
    assert "line 2" in message and "Did you mean 'store'" in message
    api.post("pipelines/", 400, name="No steps")
    api.post("pipelines/", 400, name="Wires", steps=[{"task": "counting", "on": {"next": {}}}])
    assert not Pipeline.objects.exists()


def test_a_state_pipeline_is_changed_only_by_a_file_of_its_own_name(api):
    assert api.post("pipelines/", 201, source=STATES.format("States", "done"))["kind"] == "state"
    assert api.put("pipelines/States/", source=STATES.format("States", "other"))["revision"] == 2
    api.put("pipelines/States/", 400, source=STATES.format("Another", "done"))
    api.patch("pipelines/States/", 400, name="Another")
    assert Pipeline.objects.count() == 1


def test_a_designers_pipeline_is_granted_no_private_host(api):
    api.post(
        "pipelines/", name="Crawl", steps=[{"task": "web-selector", "options": {"start_url": "http://127.0.0.1:9/"}}]
    )
    assert Revision.objects.get().grants["hosts"] == []


def test_the_catalogue_gives_each_task_with_its_options(api):
    tasks = {task["name"]: task for task in api.every("tasks/", page_size=10)}
    assert tasks["odd"]["outcomes"] == ["yes", "no", "failed"] and tasks["store"]["description"]
    assert api.get("tasks/counting/")["options"] == [
        {"name": "to", "takes": "whole number", "required": False, "default": "5", "help": "The last number."}
    ]
    api.get("tasks/none/", 404)
