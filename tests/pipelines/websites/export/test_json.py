import json
from pathlib import Path

from pipelines.websites.export.targets import TARGETS
from tests.support.samples.gazette import gazette
from tests.support.samples.site_plans import export

MANUAL = (Path(__file__).parents[4] / "docs/targets.md").read_text("utf-8")


def test_the_file_has_the_whole_model_and_every_reference_in_it_holds(tmp_path):
    folder = export(gazette("json"), tmp_path)
    data = json.loads((folder / "site.json").read_bytes())
    entries = {each["url"]: each for each in data["entries"]}
    flood, (picture,) = entries["/2014/02/flood/"], data["media"]
    assert (flood["type"], flood["content"], flood["fields"]) == ("post", "<p>Text</p>", {"ward": "East"})
    assert (flood["author"], flood["terms"]) == (data["authors"][0]["id"], ["category/river", "tag/boats"])
    assert [(each["id"], each["parent"]) for each in data["terms"]] == [
        ("category/town", None), ("category/river", "category/town"), ("tag/boats", None),
    ]  # fmt: skip
    assert [(each["id"], each["parent"]) for each in flood["comments"]] == [
        ("comment-7", None),
        ("comment-8", "comment-7"),
    ]
    assert (flood["image"]["url"], (folder / picture["path"]).is_file()) == (picture["url"], True)
    assert (entries["/about/staff/"]["parent"], data["site"]["posts_url"]) == ("/about/", "/news/")
    assert data["menus"]["main"][0]["children"] == [{"title": "Staff", "url": "/about/staff/", "children": []}]

    records = [data, data["site"], flood, picture, flood["comments"][0], data["terms"][0], data["menus"]["main"][0]]
    assert not [key for record in records for key in record if f"`{key}`" not in MANUAL]


def test_the_manual_names_every_target():
    assert not [name for name in TARGETS if f"| `{name}` |" not in MANUAL]
