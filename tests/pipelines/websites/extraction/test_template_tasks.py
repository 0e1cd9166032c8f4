import pytest
from lxml import etree

from pipelines.formats import pipeline_file
from pipelines.revisions import problems_of
from pipelines.stock import stock_pipelines
from pipelines.websites.models import PageTemplate
from tests.support import documents, step
from tests.support.samples.sites import NAMES, in_tables, prose, site, text_of, uri_of, wrapped

pytestmark = pytest.mark.databases
NAME = NAMES[0]
URI = uri_of(NAME)
CLASSIFY = step("repository-selector"), step("feature-extract"), step("classify"), step("store")
EXTRACT = step("repository-selector", from_source="true"), step("extract-content"), step("store")


@pytest.fixture
def town(put):
    for uri, markup in (site(wrapped) | site(in_tables, NAMES[:3], "old")).items():
        put(uri, markup)


def test_pages_are_classified_by_the_learnt_templates_or_as_unclassified(town, put, run, project):
    put("https://town.example/shop", '<div class="hero"><p class="offer">Buy</p></div>')
    put("https://town.example/", f'<body class="home"><main class="a b c d e f g h i j k l m n o">{wrapped("Home")}')
    run(step("learn-templates"), *CLASSIFY)
    found = {uri: item.metadata["template"] for uri, item in documents(project).items()}
    assert found[URI] == found["https://town.example/"] == "Main layout"
    assert found[uri_of(NAME, "old")] == "Pages in old"
    assert found["https://town.example/shop"] == "unclassified"
    assert "div#copy" in documents(project)[URI].metadata["features"]


def test_an_extracted_page_is_xhtml_with_only_its_content(town, put, run, project):
    put(URI, f'<html lang="cy"><base href="/x/"><meta name="description" content="Boats">{wrapped(NAME)}')
    run(step("learn-templates"), *EXTRACT)
    item = documents(project)[URI]
    assert item.media_type == "application/xhtml+xml"
    assert etree.fromstring(item.content).tag == "{http://www.w3.org/1999/xhtml}html"
    assert item.tree.xpath("string(//base/@href)") == "/x/"
    assert item.tree.xpath("normalize-space(//body)") == f"{prose(NAME)}More on {NAME}{prose(NAME * 2)}"
    wanted = {"title": NAME, "description": "Boats", "language": "cy", "template": "Main layout"}
    assert item.metadata.items() >= wanted.items()


def test_learning_and_extracting_again_changes_nothing(town, run, project):
    run(step("learn-templates"), *EXTRACT)
    templates = list(project.page_templates.values())
    assert run(step("learn-templates"), *EXTRACT).as_json()["counts"]["stored"] == 0
    assert list(project.page_templates.values()) == templates


def test_a_page_that_is_already_extracted_is_left_alone(town, run):
    run(step("learn-templates"), *EXTRACT)
    again = run(step("repository-selector"), *CLASSIFY[1:3], step("extract-content"), step("store"))
    assert again.as_json()["counts"]["stored"] == 0


def test_corrections_and_names_outlive_relearning(town, put, run, project):
    run(step("learn-templates"))
    project.page_templates.filter(name="Main layout").update(name="Services", own_rules={"content": ["#bottom"]})
    for uri, markup in site(wrapped, [f"New {name}" for name in NAMES]).items():
        put(uri, markup)
    run(step("learn-templates"), *EXTRACT)
    assert [each.name for each in project.page_templates.all()] == ["Services", "Pages in old"]
    assert documents(project)[URI].tree.xpath("normalize-space(//body)").startswith("Published by")


def test_templates_whose_pages_are_gone_go_too_unless_they_were_corrected(town, run, project):
    run(step("learn-templates"))
    project.page_templates.filter(name="Pages in old").update(own_rules={"content": ["td"]})
    run(step("clear-project"), step("learn-templates"))
    assert [each.name for each in project.page_templates.all()] == ["Pages in old"]


def test_a_template_defined_by_hand_comes_before_the_learnt_ones(town, run, project):
    run(step("learn-templates"), *EXTRACT)
    rules = {"content": ["#copy p"], "fields": {"section": [".trail a + a"]}}
    PageTemplate.objects.create(project=project, name="Mine", uri_pattern="/harbour", marker="#copy", own_rules=rules)
    run(step("learn-templates"), *EXTRACT)
    mine = {uri: item.metadata for uri, item in documents(project).items() if item.metadata["template"] == "Mine"}
    assert list(mine) == [URI]
    assert mine[URI]["fields"] == {"section": "Services"}


def test_a_dry_run_saves_no_template(town, run, project):
    assert run(step("learn-templates"), dry_run=True).status == "finished"
    assert not project.page_templates.exists()


def test_tidied_pages_with_no_siblings_are_extracted_on_their_own(put, run, project):
    put(URI, f'<title>{NAME} | Town</title><nav><a href="/">Home</a></nav><h1>{NAME}</h1>{text_of(NAME)}')
    run(step("repository-selector"), step("tidy"), step("extract-metadata"), step("extract-content"), step("store"))
    item = documents(project)[URI]
    assert (item.metadata["title"], item.metadata["template"]) == (NAME, "unclassified")
    assert "Home" not in item.text


def test_the_classic_pipeline_has_its_six_steps_and_no_problem(db):
    definition = pipeline_file.parse(stock_pipelines()["classify"].encode())
    tasks = [each.task for each in definition.steps]
    assert tasks == ["clear-project", "web-selector", "tidy", "feature-extract", "classify", "store"]
    assert problems_of(definition) == []
