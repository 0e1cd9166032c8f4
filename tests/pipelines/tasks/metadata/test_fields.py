import pytest

from projects.errors import CpfError
from tests.support import documents, step
from tests.support.tasks import after, page

ARTICLE = '<h1>Big <b>n</b>ews</h1><table><tr><td>SKU-12<td>SKU-34<script>x</script></table><a href="/a">A</a><a>B</a>'
ROLES = {"roles.csv": b"Old roles\n\nFrom;To\nStaff;editors\nstaff;readers\nGuests;\n007;agents\n"}


@pytest.mark.parametrize(
    ("options", "value"),
    [
        ({"select": "h1"}, "Big news"),
        ({"select": "tr"}, "SKU-12 SKU-34"),
        ({"select": "h1", "markup": True}, "<h1>Big <b>n</b>ews</h1>"),
        ({"select": "a", "attribute": "href", "all": True}, ["/a"]),
        ({"select": "//a/text()", "all": True}, ["A", "B"]),
        ({"select": "count(//nav)"}, 0),
        ({"select": "td", "pattern": r"-(\d+)", "all": True}, ["12", "34"]),
        ({"pattern": r'href="[^"]+"'}, 'href="/a"'),
        ({"select": "nav"}, "earlier"),
    ],
)
def test_fragments_are_found_by_css_xpath_or_pattern(options, value):
    assert after("extract-fragment", page(ARTICLE, it="earlier"), name="it", **options).metadata == {"it": value}


def test_a_required_fragment_that_is_missing_fails_the_item():
    with pytest.raises(CpfError, match="Nothing was found for price"):
        after("extract-fragment", page(ARTICLE), name="price", select=".price", required=True)


def test_fields_are_renamed_copied_and_removed():
    item = page("", by={"name": "Editor"}, old_a=1, old_b=2, count=0)
    after("rename-metadata", item, name="by.name", to="author")
    after("rename-metadata", item, name="count", to="views")
    after("rename-metadata", item, name="views", to="hits", keep=True)
    after("rename-metadata", item, name="absent", to="author")
    after("remove-metadata", item, name=["old_*", "by"])
    assert item.metadata == {"author": "Editor", "views": 0, "hits": 0}


@pytest.mark.parametrize(
    ("value", "options", "mapped"),
    [
        ("007", {}, "agents"),
        (" STAFF", {}, ["editors", "readers"]),
        ("Staff", {"match_case": True}, "editors"),
        (["guests", "007", "007"], {}, ["agents"]),
        ("guests", {}, None),
        ("007, guests", {"separator": ","}, ["agents"]),
        ([7, "007"], {"unknown": "keep"}, ["7", "agents"]),
        (["other"], {"unknown": "drop"}, []),
        ("other", {"unknown": "default", "default": "nobody"}, "nobody"),
    ],
)
def test_values_are_mapped_through_a_table(value, options, mapped):
    item = after("map-metadata", page("", acl=value), resources=ROLES, name="acl", table="roles.csv", **options)
    assert item.metadata.get("acl") == mapped


def test_by_default_an_unknown_permission_fails_the_item():
    with pytest.raises(CpfError, match=r"roles\.csv has no row for the acl 'admins'"):
        after("map-metadata", page("", acl=["staff", "admins"]), resources=ROLES, name="acl", table="roles.csv")


def test_collections_are_joined_and_left():
    item = after("add-to-collection", page("", year=2026), collection=["news", "year/{{year}}", "{{absent|}}"])
    assert after("add-to-collection", item, collection="news", remove=True).collections == {"year/2026"}


@pytest.mark.databases
@pytest.mark.parametrize(("compare", "left"), [("content", ["/a", "/c", "/x", "/y"]), ("text", ["/a", "/x", "/y"])])
def test_duplicates_are_found_marked_and_then_deleted(put, run, project, compare, left):
    pages = {"/a": "<p>Same words", "/b": "<p>Same words", "/c": "<h1>SAME\n words", "/x": "<img src=x>", "/y": "<hr>"}
    for uri, content in pages.items():
        put(uri, content)
    run(
        step("repository-selector"),
        step("find-duplicates", compare=compare),
        step("has-metadata", name="duplicate_of"),
        step("mark-for-deletion", reason="Repeats {{duplicate_of}}"),
        step("store"),
    )
    assert documents(project)["/b"].metadata == {"duplicate_of": "/a", "deletion_reason": "Repeats /a"}
    run(step("repository-selector", collection="to-be-deleted"), step("delete"))
    assert sorted(documents(project)) == left
