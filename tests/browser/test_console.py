import re

from playwright.sync_api import expect

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.models import Job
from pipelines.revisions import attach, save_pipeline
from pipelines.sdk.definition import Definition
from pipelines.stock import stock_pipelines
from tests.support import pipeline_xml, step, work
from tests.support.console import MARKUP
from tests.support.keyboard import press


def test_a_new_user_logs_in_plays_the_demo_and_finds_the_dead_link(cpf, open_page):
    server = cpf.serve("--demo")
    page = open_page(origin=server.origin)
    page.goto("/")
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(re.search(r"with the password (\S+)", server.log.read_text())[1])
    page.get_by_role("button", name="Log in").click()
    page.get_by_role("link", name="Play Crawl a site").click()
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.get_by_role("list", name="Last jobs")).to_contain_text("Finished", timeout=90_000)
    page.get_by_role("link", name="Report of job").click()
    page.get_by_role("link", name="HTTP 404").click()
    row = page.locator(".items tbody tr")
    expect(row).to_have_count(1)
    expect(row).to_contain_text(re.compile(r"tunnel-survey-1998\.pdf.*Linked from http", re.DOTALL))

    page.get_by_label("Status").select_option("")
    page.get_by_label("Cause:").uncheck()
    page.get_by_role("button", name="Filter").click()
    page.get_by_role("link", name="/about/history.html").click()
    expect(page.frame_locator("iframe").locator("img[src^='data:image']").first).to_be_visible()


def test_the_buttons_of_a_tall_dialog_stay_in_view(page, project):
    attach(project, save_pipeline(stock_pipelines()["crawl"], COMMAND_LINE).pipeline, COMMAND_LINE)
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto("/")
    page.get_by_role("link", name="Play Crawl a site").click()
    page.get_by_text("More options").click()
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_in_viewport(ratio=1)


def test_an_operator_plays_watches_stops_and_resumes_by_keyboard(open_page, user_in, project, sample_tasks, cluster):
    source = pipeline_xml("Count", step("counting", to=5000), step("stamp", pause=0.05), step("store"))
    attach(project, save_pipeline(source, COMMAND_LINE).pipeline, COMMAND_LINE)
    page = open_page(user_in("Operator"))
    page.goto("/")
    press(page, "link", "Play Count")
    page.get_by_label("Log level", exact=True).select_option("debug")
    press(page, "button", "Play")
    running = page.get_by_role("region", name="Running jobs")
    expect(running).to_contain_text(re.compile(r"[1-9]\d* of 5,000\s+[\d.]+/\w+ · .* left"))
    expect(page.get_by_role("region", name="Workers")).to_contain_text("2 workers")

    job = Job.objects.get()
    stop = page.get_by_role("button", name=f"Stop job {job.pk}")
    stop.focus()
    progress = running.get_by_role("progressbar")
    expect(progress).not_to_have_attribute("value", progress.get_attribute("value"))
    expect(stop).to_be_focused()  # The page has changed around it.
    page.keyboard.press("Enter")
    expect(running).to_contain_text("Nothing is running")

    press(page, "link", f"Log of job {job.pk}")
    expect(page.locator("h1")).to_contain_text("Stopped")
    press(page, "button", "Resume")
    press(page, "link", "Follow")
    newest = page.locator(".log tbody tr").last
    expect(newest).not_to_have_attribute("id", newest.get_attribute("id"))
    expect(newest).to_be_in_viewport()
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()


def test_the_log_and_the_report_are_paged_and_filtered(page, run, sample_tasks):
    job = run(step("counting", to=250), step("misbehave", uri="/7"), step("odd"), log_level="debug")
    page.goto(f"/jobs/{job.pk}/")
    rows, pager = page.locator(".items tbody tr"), page.get_by_role("navigation", name="Pages")
    pager.get_by_role("link", name="Next").click()
    expect(rows.first).to_contain_text("/101")
    page.get_by_label("Bin").select_option("trash")
    page.get_by_role("button", name="Filter").click()
    expect(pager).to_contain_text("1–100 of 125")
    pager.get_by_label("Page").fill("2")
    page.keyboard.press("Enter")
    expect(rows).to_have_count(25)
    page.get_by_label("Regular expression").check()
    page.get_by_label("Search").fill("^/.0$")
    page.keyboard.press("Enter")
    expect(rows).to_have_count(9)
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    assert len(download.value.path().read_text().splitlines()) == 10

    page.get_by_role("navigation", name="Job").get_by_role("link", name="Log").click()
    lines = page.locator(".log tbody tr")
    pager.get_by_role("link", name="Next").click()
    expect(pager).to_contain_text("101–200")
    page.get_by_role("link", name="Timestamp").click()
    expect(lines.first).to_contain_text("Finished")
    page.get_by_label("Level").select_option("error")
    page.get_by_role("button", name="Filter").click()
    expect(lines).to_have_count(1)
    page.get_by_text("Traceback", exact=True).click()
    expect(lines.locator("pre")).to_be_visible()


def test_dialogs_keep_what_was_typed_take_files_and_close_by_escape(page, project):
    page.goto(f"/projects/{project.slug}/")
    press(page, "link", "Add property")
    page.get_by_label("Value").fill(MARKUP)
    page.get_by_label("Name", exact=True).fill("no spaces")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("only letters")
    expect(page.get_by_label("Name", exact=True)).to_be_focused()
    page.get_by_label("Name", exact=True).fill("banner")
    page.keyboard.press("Enter")
    expect(page.get_by_role("region", name="Properties")).to_contain_text(MARKUP)

    page.get_by_role("link", name="Add resource").click()
    page.get_by_label("File").set_input_files({"name": "terms.csv", "mimeType": "text/csv", "buffer": b"lock"})
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("region", name="Resources")).to_contain_text("terms.csv")

    press(page, "link", "Delete")
    expect(page.get_by_role("dialog")).to_contain_text("Resources")
    page.keyboard.press("Escape")
    expect(page.get_by_role("link", name="Delete")).to_be_focused()


def test_every_page_fits_a_phone_in_the_dark(open_page, user_in, project, put, run, sample_tasks):
    uri = "/" + "long" * 60
    put(uri, "<p>Before")
    put(uri, f"<p>{uri}<script>throw 1</script><img src='http://elsewhere.test/'>", metadata={uri: uri})
    steps = step("repository-selector"), step("misbehave", uri=uri)
    run(*steps)
    job = run(*steps)
    page = open_page(user_in("superuser"), viewport={"width": 400, "height": 800}, color_scheme="dark")
    home, document = f"/projects/{project.slug}/", f"document/?uri={uri}&view="
    for path in [
        *(home + rest for rest in ("", "documents/", *(document + view for view in ("", "metadata", "versions")))),
        *(f"/jobs/{job.pk}/{tab}/" for tab in ("report", "log", "compare")),
        *("/jobs/", "/projects/", "/users/", "/"),
    ]:
        page.goto(path)
        expect(page.locator("html")).to_have_class("dark")
        assert page.evaluate("document.documentElement.scrollWidth") <= 400, path
    press(page, "button", "Menu")
    press(page, "button", "Log out")
    expect(page.get_by_role("button", name="Log in")).to_be_visible()


def test_the_bin_filter_follows_a_job_and_a_download_takes_what_is_typed(page, project, sample_tasks):
    job = jobs.start(project, Definition("Count", [step("counting", to=5), step("odd")]), COMMAND_LINE)
    page.goto(f"/jobs/{job.pk}/")
    work()
    expect(page.get_by_label("Bin")).to_contain_text("trash (2)")
    page.get_by_label("Search").fill(" /3 ")
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    assert len(download.value.path().read_text().splitlines()) == 2
