import pytest

from tests.support import documents, step

pytestmark = pytest.mark.databases
URI = "https://town.example/news/fair"
POST = """<title>The fair | Town</title><meta name=robots content=noindex><article><h1>The fair</h1>
<p class=byline><time datetime=2021-03-04>4 March 2021</time> by <a rel=author href=/author/press>Press office</a></p>
<p>The fair comes back to the green this summer, with all of its rides.</p></article>"""
SOURCES, EXTRACT, STORE = step("repository-selector", from_source="true"), step("extract-content"), step("store")


@pytest.fixture
def metadata(put, run, project):
    put(URI, POST)

    def after(*steps):
        assert run(*steps).status == "finished"
        return documents(project)[URI].metadata

    return after


def setting(name, value):
    return step("set-metadata", id=f"set-{name}", name=name, value=value)


def test_a_users_step_wins_before_or_after_extraction_and_leaves_nothing_once_it_is_gone(metadata):
    plain = metadata(SOURCES, EXTRACT, STORE)
    assert (plain["date"], plain["author"], plain["title"]) == ("2021-03-04", "Press office", "The fair")
    steps = SOURCES, setting("author", "Clerk"), setting("ward", "East"), EXTRACT, setting("title", "The fair!"), STORE
    for _ in range(2):
        changed = metadata(*steps)
        assert (changed["author"], changed["ward"], changed["title"]) == ("Clerk", "East", "The fair!")
    assert metadata(SOURCES, EXTRACT, STORE) == plain


def test_what_another_pipeline_set_in_between_outlives_later_extractions(metadata):
    metadata(SOURCES, EXTRACT, STORE)
    metadata(step("repository-selector"), setting("title", "Summer fair"), setting("ward", "East"), STORE)
    for _ in range(2):
        again = metadata(SOURCES, EXTRACT, STORE)
        assert (again["title"], again["ward"]) == ("Summer fair", "East")


def test_a_field_that_a_step_replaced_comes_back_without_that_step(metadata, put):
    put(URI, POST, metadata={"private": True})
    assert metadata(SOURCES, EXTRACT, setting("private", "no"), STORE)["private"] == "no"
    assert metadata(SOURCES, EXTRACT, STORE)["private"] is True


def test_what_the_cms_knows_wins_even_if_that_is_nothing(metadata, put):
    put(URI, POST, metadata={"cms": {"author": "Mayor's office", "noindex": False, "fields": {"id": 7}}})
    found = metadata(SOURCES, EXTRACT, STORE)
    assert (found["author"], found["date"], found["fields"]) == ("Mayor's office", "2021-03-04", {"id": 7})
    assert "noindex" not in found


def test_the_fields_that_the_first_release_extracted_are_not_taken_for_a_users(metadata, put):
    put(URI, POST, metadata={"kept_share": 0.5, "title": "By older rules", "ward": "East"})
    found = metadata(SOURCES, EXTRACT, STORE)
    assert (found["title"], found["ward"]) == ("The fair", "East")
