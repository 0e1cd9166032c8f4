from playwright.sync_api import expect

from pipelines.grants import COMMAND_LINE
from pipelines.revisions import save_pipeline
from schedules.models import Schedule
from tests.support import pipeline_xml, step


def test_an_operator_creates_a_schedule_sees_it_fire_and_disables_it(open_page, user_in, cpf, project, sample_tasks):
    save_pipeline(pipeline_xml("Count", step("counting"), step("store")), COMMAND_LINE)
    page = open_page(user_in("Operator"), origin=cpf.serve("--workers", 1).origin)
    page.goto("/schedules/")
    page.get_by_role("link", name="New schedule").click()
    page.get_by_label("Name", exact=True).fill("<i>Often</i>")
    page.get_by_label("Project").select_option(project.name)
    page.get_by_label("Pipeline").select_option("Count")
    page.get_by_label("Unit").select_option("seconds")
    page.get_by_label("Repeat every").fill("1")
    page.keyboard.press("Enter")

    expect(page.get_by_role("heading", name="<i>Often</i>")).to_be_visible()
    next_times = page.get_by_role("region", name="Next times").get_by_role("listitem")
    expect(next_times).to_have_count(5)
    expect(page.get_by_role("region", name="Recent jobs").get_by_text("Finished").nth(1)).to_be_visible()

    page.get_by_role("button", name="Disable").press("Enter")
    expect(next_times).to_have_text(["None while it is disabled."])
    assert Schedule.objects.get().due_at is None
