"""An audit of a site with planted faults, through its routes, its files and its pages."""

from collections import defaultdict

import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from pipelines.formats.tables import read_table
from pipelines.models import Job
from pipelines.websites.models import SiteMigration
from projects.models import Project
from tests.support import work
from tests.support.api import Api

pytestmark = pytest.mark.databases
PLANTED = {
    "broken-link": {"/news/flood.html", "/news/fair.html", "/News/archive.html"},
    "dead": {"/gone.html", "/no.html", "/terms.html"},
    "unchecked": {"/staff.html"},
    "redirect-chain": {"/old.html"},
    "orphan": {"/lonely.html"},
    "duplicate": {"/bins.html", "/print.html"},
    "near-duplicate": {"/essay.html", "/essay-2.html"},
    "thin": {"/soon.html"},
    "no-title": {"/untitled.html"},
    "same-title": {"/minutes-1.html", "/minutes-2.html"},
    "no-alt": {"/pier.html"},
    "empty-alt": {"/rule.html"},
    "large-file": {"/poster.png"},
    "other-host": {"/rule.html"},
    "external-link": {"/news/fair.html"},
}
VIEWS = b"Page,Views\n/news/fair.html,500\n/news/flood.html,2\n/old.html,30\n/bins.html?utm_source=x,4\n"


@pytest.fixture
def audited(api, town):
    job = api.post("audits/", 201, start_url=town.url, project="town", options={"web-selector.retries": 0})
    work()
    assert api.get(f"jobs/{job['id']}/")["status"] == "finished"

    def paths(route="inventory/", **query):
        return [row["source_url"].removeprefix(town.origin) for row in api.every(f"projects/town/{route}", **query)]

    return paths


def put_views(api, table, status=200):
    return api.call("put", "projects/town/audit/views/", status, data=table, content_type="text/csv").json()


def test_the_routes_give_what_was_planted_and_nothing_else(api, town, audited):
    found = defaultdict(set)
    for row in api.every("projects/town/inventory/"):
        for code in row["findings"]:
            found[code].add(row["source_url"].removeprefix(town.origin))
    assert found.pop("broken-layout-link") == set(audited(type="pages")) - {"/untitled.html"}
    assert found == PLANTED
    assert set(audited(finding="duplicate")) == PLANTED["duplicate"]
    referrers = audited("audit/evidence/", finding="broken-link", about=f"{town.url}gone.html")
    assert sorted(referrers) == ["/news/fair.html", "/news/flood.html"]

    audit = api.get("projects/town/audit/")
    assert audit["findings"].items() >= {code: len(paths) for code, paths in PLANTED.items()}.items()
    probes = audited(search="cpf-no-such-page")
    assert probes and audit["urls"] == len(audited()) - len(probes) - len(audited(reason="other-host"))
    assert audit["charts"]["age"]["10-"] == 2 and audit["charts"]["type"]["redirect"] == 3

    top = api.every("projects/town/audit/tree/", page_size=3)
    assert [(each["section"], each["pages"]) for each in top[:1]] == [("/news/", 3)]
    assert sum(each["urls"] for each in top) == audit["urls"]
    inside = api.every("projects/town/audit/tree/", section="/news/")
    assert {each["section"] for each in inside} == {"/news/", "/news/fair.html", "/news/flood.html"}
    families = api.every("projects/town/audit/families/", type="pages", page_size=1)
    assert {each["family"]: each["urls"] for each in families}["/news/*"] == 2

    assert "not those of this site" in put_views(api, b"Page,Views\n/elsewhere,3\n", 400)["error"]["message"]
    assert put_views(api, VIEWS)["views"] == 536
    assert audited(finding="old-unread") == ["/news/flood.html"]
    assert audited(older_than=5, max_views=2) == ["/news/flood.html"]
    assert api.every("projects/town/inventory/", search="/bins.html")[0]["views"] == 34


def test_the_files_and_pages_show_it_and_a_migration_follows_with_no_request(api, town, audited, client, user_in):
    def file(name):
        return api.call("get", f"projects/town/audit/files/{name}/").getvalue()

    put_views(api, VIEWS)
    assert b",'=Pier" in file("inventory.csv") and b"cpf-no-such-page" not in file("inventory.csv")
    links = {
        (row["source_url"], row["target_url"]): (row["place"], row["http_status"])
        for row in read_table(file("links.csv").replace(town.origin.encode(), b""), "links.csv")
    }
    assert links["/news/flood.html", "/gone.html"] == ("content", "404")
    assert links["/News/archive.html", "/no.html"] == ("layout", "404")
    assert ("/news/fair.html", "https://other.example/fair") in links
    assert b"older.html \xe2\x86\x92" in file("audit.html") and b"Pier <b>" not in file("audit.html")

    client.force_login(user_in("Viewer"))
    for name in ("site-audit", "audit-urls", "audit-tree", "audit-families"):
        assert client.get(reverse(name, args=["town"]), {"finding": "thin", "order": "-views"}).status_code == 200
    assert "Linked from 2 pages" in client.get(reverse("audit-urls", args=["town"]), {"finding": "dead"}).text
    assert client.get(reverse("audit-urls", args=["town"]), {"max_views": "many"}).status_code == 400

    town.asked.clear()
    api.post("audits/", 201, start_url=town.url, offline=True)
    work()
    assert audited(finding="old-unread") == ["/news/flood.html"]
    api.post("migrations/", 201, start_url=town.url, target="html", offline=True)
    work()
    assert SiteMigration.objects.get().published_at and not town.asked
    assert Project.objects.count() == 1 and Job.objects.first().plan["options"]["web-selector.retries"] == ["0"]


def test_an_audit_reaches_what_the_migration_was_granted_and_no_more(api, town, user_in, client):
    api.post("audits/", 201, start_url=town.url, project="town", options={"web-selector.max_pages": 1})
    work()
    options = {"web-selector.asset_hosts": "http://files.example/"}
    Api(user_in("Designer")).post("audits/", 201, start_url=town.url, options=options, offline=True)
    work()
    client.force_login(User.objects.get(is_superuser=True))
    client.post(reverse("audit-again", args=["town"]))
    assert [job.plan["grants"]["hosts"] for job in Job.objects.all()] == [[town.origin.removeprefix("http://")]] * 3


def test_the_command_writes_the_files_and_sets_an_edited_one_aside(cpf, town, tmp_path):
    (tmp_path / "views.csv").write_bytes(VIEWS)
    command = ("auditsite", town.url, "--out", tmp_path / "audit", "--views", tmp_path / "views.csv")
    assert "Old and unread (old-unread): 1" in cpf(*command, status=3).stdout
    (tmp_path / "audit/inventory.csv").write_text("My notes")
    town.asked.clear()
    (tmp_path / "views.csv").write_bytes(VIEWS.replace(b"500", b"501"))
    assert "set-aside" in cpf(*command, "--offline").stdout and not town.asked
    rows = {row["source_url"]: row for row in read_table((tmp_path / "audit/inventory.csv").read_bytes(), "it")}
    assert rows[f"{town.url}news/fair.html"]["views"] == "501"
    assert next((tmp_path / "audit/set-aside").rglob("inventory.csv")).read_text() == "My notes"
    refused = cpf("auditsite", f"{town.url}news/nwes/", "--out", tmp_path / "other", status=2)
    assert f"Try {town.url}news/" in refused.stderr and Project.objects.count() == 1
