"""A whole migration over the REST API."""

from io import BytesIO
from zipfile import ZipFile

import pytest

from pipelines.websites.models import Site
from projects.accounts.members import save_member
from projects.models import Project
from tests.support import work
from tests.support.api import Api
from tests.support.samples.old_town import old_town

pytestmark = pytest.mark.databases


@pytest.fixture
def town(settings, tmp_path):
    settings.CPF_HOME = tmp_path
    site = old_town()
    yield site
    site.stop()


@pytest.fixture
def api(user_in):
    return Api(user_in("superuser"))


def done(api, job):
    work()
    assert api.get(f"jobs/{job['id']}/", wait=1)["status"] == "finished"
    return job["id"]


def test_a_site_is_migrated_decided_on_and_downloaded(api, town):
    job = done(api, api.post("migrations/", 201, start_url=town.url, target="html", project="town"))
    assert [(each["project"], each["job"]) for each in api.every("migrations/")] == [("town", job)]
    migrated = api.every("projects/town/manifest/", status="migrated")
    stored = {each["source_url"] for each in api.every("projects/town/inventory/", status="stored")}
    page = [row for row in migrated if row["words"]][-1]
    assert page["source_url"] in stored and page["lost"] == 0

    merge = {"source_url": page["source_url"], "decision": "merge"}
    assert (
        "Decision 1: say in target_url"
        in api.post("projects/town/decisions/", 400, decisions=[merge])["error"]["message"]
    )
    job = done(api, api.post("projects/town/decisions/", 201, decisions=[merge | {"decision": "drop"}]))
    [decision] = api.every("projects/town/decisions/")
    assert (decision["source_url"], decision["decision"], decision["user"]) == (page["source_url"], "drop", "superuser")
    [event] = api.every("projects/town/history/", kind="decision")
    assert (event["name"], event["action"], event["user"]) == (page["source_url"], "drop", "superuser")
    [file] = api.every(f"jobs/{job}/files/")
    names = ZipFile(BytesIO(api.call("get", file["url"]).getvalue())).namelist()
    assert migrated[0]["target_path"] in names and page["target_path"] not in names


def test_a_learnt_template_is_corrected_and_given_its_rules_again(api, town):
    done(api, api.post("migrations/", start_url=town.url, target="html", project="town"))
    learnt = api.every("projects/town/templates/")[0]
    route = f"projects/town/templates/{learnt['id']}/"
    assert api.patch(route, **learnt) == learnt and not learnt["is_edited"]
    corrected = api.patch(route, remove=[*learnt["remove"], "aside"], page_fields={"price": ["span.price"]})
    assert corrected["is_edited"] and corrected["page_fields"] == {"price": ["span.price"]}
    api.patch(route, 400, content=["p[["])
    api.delete(route)
    assert api.get(route) == learnt


def test_a_template_is_defined_by_hand(api, project):
    route = f"projects/{project.slug}/templates/"
    api.post(route, 400, name="News")
    made = api.post(route, 201, name="News", uri_pattern="/news/", content=["article"])
    assert api.every(route) == [made] and made["content"] == ["article"]
    api.delete(f"{route}{made['id']}/")
    assert not api.every(route)


def test_a_refused_migration_leaves_no_project(api, town):
    api.post("migrations/", 400, start_url="no address", target="html")
    api.post("migrations/", 400, start_url=town.url, target="html", options={"web-selector.nothing": 1})
    assert not Project.objects.exists()


def test_a_member_migrates_only_into_their_own_project(user_in, project, town):
    client = Api(user_in("nobody"))
    save_member(project, "nobody", "designer")
    client.post("migrations/", 403, start_url=town.url, target="html")
    client.post("migrations/", 201, start_url=town.url, target="html", project=project.slug)


def test_a_template_has_the_rules_of_its_cms_and_renaming_it_is_no_correction(api, project, put):
    uri = "http://a/wiki/Otters"
    Site.objects.create(project=project, start_url=uri, system="mediawiki")
    put(uri, '<div id="mw-content-text"><div class="mw-parser-output">Otters</div></div>', metadata={"cms": {}})
    learnt = {"content": ["div#learnt"]}
    template = project.page_templates.create(name="Wiki", signature=["plain"], samples=[uri], learnt_rules=learnt)
    renamed = api.patch(f"projects/{project.slug}/templates/{template.pk}/", name="Articles")
    assert ".mw-editsection" in renamed["remove"] and not renamed["is_edited"]
