import pytest

from pipelines.sdk import Item
from projects.errors import CpfError
from tests.support import step
from tests.support.tasks import attempt, page, pdf


@pytest.mark.parametrize(
    ("task", "yes", "no"),
    [
        ("has-media-type", {"media_type": ["image/png", "TEXT/*"]}, {"media_type": "image/*"}),
        ("has-media-type", {"media_type": "page"}, {"media_type": "text/plain"}),
        ("has-metadata", {"name": "views"}, {"name": "draft"}),
        ("has-metadata", {"name": "draft", "value": "false"}, {"name": "absent", "value": "false"}),
        ("has-metadata", {"name": "tags", "value": ["b", "c"]}, {"name": "tags", "value": "a, b"}),
        ("has-metadata", {"name": "by.name", "pattern": "^Ed"}, {"name": "by.name", "pattern": "^or"}),
        ("has-metadata", {"name": "views", "at_most": 0}, {"name": "views", "at_least": 0.5}),
        ("has-metadata", {"name": "tags"}, {"name": "tags", "at_least": 0}),
        ("has-element", {"select": "p > b"}, {"select": "b > p"}),
        ("has-element", {"select": "count(//p) = 1"}, {"select": "count(//p) > 1"}),
        ("has-element", {"select": "//p/@hidden"}, {"select": "string(//nav)"}),
        ("has-text", {"pattern": "(?i)big news"}, {"pattern": "hidden"}),
        ("has-text", {"pattern": "<b>", "source": True}, {"pattern": "Big news", "source": True}),
        ("has-size", {"at_least": 50, "at_most": "1 kB"}, {"at_least": "0.5KiB"}),
    ],
)
def test_conditions_tell_yes_from_no(task, yes, no):
    item = page("<p hidden>Big\n<b>news</b></p>", views=0, draft=False, tags=["a", "b"], by={"name": "Editor"})
    assert [attempt(task, item, **options).outcome for options in (yes, no)] == ["yes", "no"]


def test_text_is_also_found_in_a_pdf():
    assert attempt("has-text", Item("/a", pdf(["Top secret"]), "application/pdf"), pattern="secret").outcome == "yes"


@pytest.mark.parametrize("options", [{}, {"at_least": "big"}, {"at_least": "2 MB", "at_most": "1 MB"}])
def test_sizes_that_make_no_sense_are_refused(options):
    with pytest.raises(CpfError, match="at_least"):
        attempt("has-size", page(""), **options)


def test_a_router_gives_each_value_its_own_way(put, run):
    for uri, section in {"/a": "News", "/b": ["local", "sport"], "/c": "shop", "/d": None}.items():
        put(uri, "<p>", metadata={"section": section})
    ways = {"news": "bin:n", "sport": "bin:s", "other": "bin:rest"}
    job = run(step("repository-selector"), step("route-by-metadata", name="section", value=["news", "sport"], on=ways))
    assert dict(job.items.values_list("uri", "bin")) == {"/a": "n", "/b": "s", "/c": "rest", "/d": "rest"}
