from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from pipelines.grants import COMMAND_LINE
from pipelines.models import Attachment
from pipelines.revisions import save_pipeline
from projects.errors import CpfError
from projects.models import Project
from schedules.models import Schedule
from schedules.tasks.cells import read_interval, read_moment
from tests.support import pipeline_xml, step
from tests.support.tasks import workbook

pytestmark = pytest.mark.databases


@pytest.fixture
def set_up(run, tmp_path):
    save_pipeline(pipeline_xml("News", step("feed-selector", url="${project.feed_url}"), step("store")), COMMAND_LINE)
    save_pipeline(pipeline_xml("Tidy", step("repository-selector"), step("tidy"), step("store")), COMMAND_LINE)

    def set_up(content, **fields):
        (tmp_path / "sites").write_bytes(content.encode() if isinstance(content, str) else content)
        return run(step("set-up-projects", path=tmp_path / "sites"), **fields)

    return set_up


def test_fifty_projects_get_properties_pipelines_and_schedules_once(set_up):
    header = ["Project", "Feed URL", "Site ID", "Pipeline", "Every", "Starts", "Time zone"]
    sites = [
        [
            f"Site {n}",
            f"https://{n}.example/feed",
            (n, "000"),
            "news",
            "Daily",
            datetime(2099, 7, 1, 2),
            "europe/london",
        ]
        for n in range(50)
    ]
    for _ in range(2):
        assert set_up(workbook(Sites=[["Our sites"], [], header, *sites])).status == "finished"
    assert (Project.objects.count(), Attachment.objects.count(), Schedule.objects.count()) == (51, 50, 50)
    schedule = Schedule.objects.get(project__name="Site 7")
    assert schedule.project.properties == {"feed_url": "https://7.example/feed", "site_id": "007"}
    assert (schedule.interval_seconds, schedule.due_at) == (86_400, datetime(2099, 7, 1, 1, tzinfo=UTC))


def test_options_go_to_the_pipeline_that_has_the_step_and_grant_no_reach(set_up):
    set_up("project,pipelines,Feed-Selector.URL,description\nA,News; Tidy,http://intranet.invalid/,Ours\n")
    news, tidy = Attachment.objects.order_by("pipeline__name")
    assert (news.options, tidy.options) == ({"feed-selector.url": ["http://intranet.invalid/"]}, {})
    assert not news.grants["hosts"] and not Schedule.objects.exists()
    assert (news.project.description, news.project.properties) == ("Ours", {})


def test_a_stock_pipeline_need_not_be_saved_first(set_up):
    job = set_up("project,pipeline,every,web-selector.delay\nA,recrawl a site,daily,0.5\nB,Recrawl a site,,\n")
    assert job.status == "finished", job.error
    assert [each.pipeline.name for each in Attachment.objects.all()] == ["Recrawl a site"] * 2
    assert Schedule.objects.get().pipeline.current.number == 1


def test_every_wrong_row_is_named_and_nothing_is_changed(set_up):
    job = set_up(
        "project,pipeline,every,starts,id,store.colour\n"
        "Good,News,daily,,1\nA,Nwes\nB,News,monthly\nC,News,daily,01/02/2099\n,News\n"
        "Good,Tidy,,,2\nD,,daily\nE,News,,,,red\n"
    )
    causes = [
        "Did you mean 'News'",
        "not an interval",
        "either of two",
        "name has",
        "another id",
        "need a pipeline",
        "no such option",
    ]
    lines = job.error.splitlines()[1:]
    for number, (line, cause) in enumerate(zip(lines, causes, strict=True), 3):
        assert f"row {number}:" in line and cause in line
    assert Project.objects.count() == 1 and not Schedule.objects.exists()


def test_a_dry_run_checks_and_changes_nothing(set_up):
    assert set_up("project,pipeline,every\nA,News,hourly\n", dry_run=True).status == "finished"
    assert set_up("project,pipeline,every\nA,News,often\n", dry_run=True).status == "failed"
    assert Project.objects.count() == 1


def test_intervals_are_read_as_people_write_them():
    texts = ["", "Once", "hourly", "every 15 mins", "2h", "30 s", "1 Week", "day"]
    assert [read_interval(text) for text in texts] == [None, None, 3600, 900, 7200, 30, 604_800, 86_400]


@pytest.mark.parametrize("text", ["15", "1 month", "5 ms", "1.5 hours"])
def test_an_unclear_interval_is_refused(text):
    with pytest.raises(CpfError, match="not an interval"):
        read_interval(text)


@pytest.mark.parametrize(
    "text",
    [
        "2030-03-25 14:30",
        "2030-03-25T13:30Z",
        "25/03/2030 14:30",
        "3/25/2030 2:30 PM",
        "25.03.2030 14:30:00",
        "25 March 2030, 14:30",
        "2030/03/25 14:30",
    ],
)
def test_times_are_read_as_people_write_them(text):
    assert read_moment(text, ZoneInfo("Europe/Berlin")) == datetime(2030, 3, 25, 13, 30, tzinfo=UTC)


@pytest.mark.parametrize("text", ["March 2030", "2030-03-31 02:30", "25 March 2030 2pm", "2030-02-30", "soon", "45000"])
def test_an_unclear_or_impossible_time_is_refused(text):
    with pytest.raises(CpfError, match=text):
        read_moment(text, ZoneInfo("Europe/Berlin"))
