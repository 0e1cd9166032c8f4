import pytest

from pipelines.catalogue import Catalogue
from pipelines.engine import jobs
from pipelines.forms.options import controls_of, texts_from
from pipelines.grants import COMMAND_LINE
from pipelines.models import Pipeline
from pipelines.revisions import problems_of
from pipelines.stock import stock_pipelines
from tests.support import pipeline_xml, step, work

SELECT = step("repository-selector")


@pytest.mark.parametrize(
    ("steps", "problem"),
    [
        ([SELECT, step("matches")], "matches uri This option is required. line 3"),
        ([SELECT, step("echo", mesage="x")], "echo has no such option. Did you mean 'message'?"),
        ([step("repository-selector", on={"next": "bin:output"}), step("echo")], "No outcome leads to this step."),
        (
            [step("repository-selector", "a", on={"next": "echo"}), SELECT, step("echo")],
            "never leave or restart a stage",
        ),
        ([step("echo"), SELECT], "Nothing feeds this step."),
        ([SELECT, step("tidy")], "without being stored"),
        ([SELECT, step("echo"), step("echo")], "Another step has this id."),
        ([SELECT, step("tidi")], "Did you mean 'tidy'?"),
        ([SELECT, step("include", pipeline="Gone")], "'Gone' is no saved task pipeline."),
    ],
)
def test_a_problem_is_listed_and_marked_on_its_step(open_builder, steps, problem):
    builder = open_builder().send(source=pipeline_xml("Test", *steps))
    assert problem in builder.text("#problems")
    builder.send(place=builder.page.cssselect("#problems button")[0].get("data-place"))
    assert builder.screen["problems"][0]["message"] in builder.text(".step.open")
    assert builder.texts(".step.open .head .badge") in (["error"], ["warning"])


def test_an_unknown_option_can_be_removed(open_builder):
    builder = open_builder().send(source=pipeline_xml("Test", step("repository-selector", colour="red")), place=0)
    assert "colour = red" in builder.text("#option-colour-field")
    assert builder.send(action="option", name="colour").screen["valid"]


def test_broken_xml_gives_its_line_and_is_kept_as_typed(open_builder):
    builder = open_builder().send(source=(typed := '<pipeline name="a">\n\n<step task=tidy/>'))
    assert [problem["line"] for problem in builder.screen["problems"]] == [3]
    assert builder.send(action="add", name="store").send("save").source == typed
    assert "not saved" in builder.text("#notices")
    assert not Pipeline.objects.exists()


def test_outcomes_are_offered_only_the_steps_of_their_own_stage(open_builder, save):
    pipeline = save(SELECT, step("echo"), step("store"), step("repository-selector", "again"), step("delete"))
    options = open_builder(pipeline).send(place=1).texts("#wire-1 option")
    assert options == ["Default: store", "store", "output", "trash", "A new bin…"]


def test_included_steps_are_drawn_in_place_and_open_the_step_that_includes_them(open_builder, save):
    save(step("tidy"), step("store"), name="Small")
    builder = open_builder(save(SELECT, step("include", "small", pipeline="Small"), name="Large"))
    assert builder.texts(".drawing .box .label") == ["repository-selector", "small/tidy", "small/store"]
    assert [link.get("href") for link in builder.page.cssselect(".drawing .box a")] == ["#step-0", "#step-1", "#step-1"]


@pytest.mark.parametrize("stem", stock_pipelines())
def test_a_stock_pipeline_is_copied_under_a_free_name_and_each_step_opens(open_builder, stem):
    for _ in range(2):
        builder = open_builder(query=f"stock={stem}").send("save")
    first, second = Pipeline.objects.order_by("pk")
    assert (first.current.source, second.name) == (stock_pipelines()[stem], f"{first.name} 2")
    for place, each in enumerate(second.current.definition.steps):
        assert builder.send(place=place).page.get_element_by_id("step-id").value == each.id
    assert not problems_of(second.current.definition)


@pytest.mark.databases
def test_of_two_saves_at_once_the_second_is_refused_and_can_be_kept_as_a_copy(open_builder, save, client_of):
    pipeline = save(SELECT)
    first, second = open_builder(pipeline, client=client_of("superuser")), open_builder(pipeline)
    first.send(action="add", place=0, name="echo").send("save")
    second.send(action="add", place=0, name="store").send("save")
    assert "superuser saved revision 2 while you had revision 1 open" in second.text("#notices")
    assert second.screen["unsaved"]
    second.send("save", copy="yes")
    steps = {each.name: each.current.definition.steps[-1].id for each in Pipeline.objects.all()}
    assert (steps, second.screen["unsaved"]) == ({"Test": "echo", "Test 2": "store"}, False)


def test_a_new_pipeline_does_not_overwrite_one_of_its_name(open_builder, save):
    pipeline = save(SELECT)
    builder = open_builder().send(source=pipeline_xml("Test", step("clear-project"))).send("save")
    assert "Another pipeline is named 'Test'" in builder.text("#notices")
    assert pipeline.revisions.count() == 1


def test_an_edit_outlives_the_deletion_of_its_pipeline(open_builder, save):
    builder = open_builder(save(SELECT)).send(action="add", place=0, name="store")
    Pipeline.objects.all().delete()
    builder.send("save")
    assert len(Pipeline.objects.get().current.definition.steps) == 2


def test_renaming_warns_of_pipelines_that_include_the_old_name(open_builder, save):
    small = save(step("store"), name="Small")
    save(SELECT, step("include", pipeline="Small"), name="Large")
    builder = open_builder(small).send(action="name", value="Little").send("save")
    assert "by its old name: Large" in builder.text("#notices")


def test_each_count_on_the_graph_opens_a_report_with_that_many_rows(
    open_builder, save, project, sample_tasks, designer
):
    first = step("counting", to=7), step("misbehave", uri="/3"), step("odd", on={"no": "bin:even"}), step("store")
    pipeline = save(step("clear-project"), *first, SELECT, step("echo"))
    jobs.start(project, pipeline, COMMAND_LINE)
    work()
    builder = open_builder(pipeline)
    assert builder.texts(".drawing .end text") == ["failed · 1", "even · 3", "output · 3", "output · 3"]
    links = builder.page.cssselect(".drawing .caption a, .drawing .end a")
    assert len(links) == 12
    for link in links:
        rows = designer.get(link.get("href")).context["page"]
        assert len(rows) == int(link.find("text").text.split()[-1]), link.get("href")


def test_a_running_job_keeps_its_revision_and_the_graph_says_so(open_builder, save, project, sample_tasks):
    pipeline = save(step("counting"), step("store"))
    job = jobs.start(project, pipeline, COMMAND_LINE)
    builder = open_builder(pipeline).send(action="remove", place=1).send("save")
    assert "No worker is running" in builder.text("#picture header")
    work()
    job.refresh_from_db()
    assert job.stored == 5
    assert "on revision 1" in builder.send().text("#picture header")


def test_markup_in_names_and_options_stays_text(open_builder, save):
    markup = '</script></textarea>"><img src=x>'
    builder = open_builder(save(SELECT, step("echo", markup, {"next": f"bin:{markup}"}, message=markup), name=markup))
    assert not builder.page.cssselect("img[src=x]")
    assert not builder.send(place=1).page.cssselect("img")
    assert builder.page.get_element_by_id("option-message").value == markup


@pytest.mark.parametrize("query", ["item=0", "item=x", "job=99999999999999999999999"])
def test_a_link_to_what_is_not_there_is_not_found(designer, save, query):
    assert designer.get(f"/pipelines/{save(SELECT).pk}/?{query}").status_code == 404


def test_every_task_has_a_form_whose_untouched_controls_add_nothing_to_the_file(open_builder):
    builder = open_builder()
    for name, task in Catalogue({}).items():
        builder.send(source=pipeline_xml("Test", step(name)), place=0)
        assert len(builder.page.cssselect("[data-edit=option]")) == len(task.Options({}).fields)
        for control in controls_of(task, step(name)):
            entered = control.texts if control.kind == "choices" else [control.value]
            assert texts_from(task, control.name, entered) == [], (name, control.name)


def test_an_export_after_a_branch_says_that_it_takes_the_whole_project(open_builder, save):
    def problems(*steps, **options):
        return open_builder(save(SELECT, *steps, step("export-file", path="a.csv", **options))).text("#problems")

    branch = step("matches", uri="news"), step("add-to-collection", collection="news"), step("store")
    assert "on every document of the project" in problems(*branch)
    assert problems(*branch, collection="news") == problems(step("tidy"), step("store")) == ""


def test_a_media_type_that_could_never_match_is_refused_and_html_matches(open_builder, save, run, put):
    builder = open_builder(save(SELECT, step("has-media-type", media_type="html")))
    assert "Did you mean application/pdf?" in builder.send(
        action="option", place=1, name="media_type", value="pdf"
    ).text("#problems")
    put("/page", ""), put("/text", "", "text/plain")
    assert run(SELECT, step("has-media-type", media_type="html")).tallies["bins"] == {"output": 1, "trash": 1}
