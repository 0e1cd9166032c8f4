"""The same decisions by console, API and command, and their way to another project."""

from io import BytesIO, StringIO

import orjson
import pytest
from django.core.management import call_command
from django.urls import reverse

from cpfsite.transfer.exporting import export_project
from cpfsite.transfer.importing import import_project
from pipelines.grants import COMMAND_LINE
from pipelines.websites.deciding.selection import crawled_site
from projects.errors import CpfError
from projects.models import Project
from tests.pipelines.websites.deciding.test_changes import said
from tests.support.api import Api
from tests.support.console import MARKUP, Console
from tests.support.migration import Migrated
from tests.support.samples.old_town import old_town

pytestmark = pytest.mark.databases


def command(project, *arguments):
    call_command("decide", project.name, *map(str, arguments), stdout=(out := StringIO()))
    return out.getvalue()


def test_the_console_asks_before_it_acts_on_rows_that_it_does_not_show(site, project, town, user_in):
    console, slug = Console(user_in("Designer")), [project.slug]
    decide, approve = reverse("decide", args=slug), reverse("approve-pages", args=slug)
    chosen = {"everything": "on", "list": "manifest", "filters": "search=story"}
    asked = console.post(f"{decide}?do=drop", **chosen)
    assert "Drop 2 URLs" in asked.text and not said(site)
    assert "not exported" in console.post(f"{decide}?do=drop", **asked.form()).text and len(said(site)) == 2

    page = {"url": f"{town.origin}/Contact.asp", "answered": "1"}
    assert console.post(f"{decide}?do=move", to="/news/", **page).form()["to"] == ["/news/"]
    assert "exported again" in console.post(approve, export=10**9, **page).text
    assert MARKUP in console.post(approve, note=MARKUP, **page).text
    operator = Console(user_in("Operator")).client
    assert [operator.post(f"{url}?do=drop", page).status_code for url in (decide, approve)] == [403, 302]
    for name in ("site-decisions", "site-changes", "site-menu", "decision-files"):
        console.get(reverse(name, args=slug))


def test_the_api_decides_approves_edits_the_menu_and_undoes(site, project, user_in):
    api, route = Api(user_in("Designer")), f"projects/{project.slug}/"
    change = api.post(f"{route}changes/", 201, decision="merge", manifest={"status": "failed"}, target_url="/news/")
    assert (change["summary"], change["user"]) == ("Merged /lost.html into /news/", "designer")
    assert [each["exported"] for each in api.every(f"{route}decisions/")] == [False]
    assert len(api.every(f"{route}manifest/", decision="merge")) == 1
    assert api.post(f"{route}changes/{change['id']}/undo/", 200)["undone_by"] == "designer" and not said(site)
    api.post(f"{route}changes/{change['id']}/undo/", 409)
    api.post(f"{route}changes/", 400, decision="drop")

    api.post(f"{route}approvals/", 201, urls=["/news/"], children=True, note="Fine")
    assert {(each["note"], each["holds"]) for each in api.every(f"{route}approvals/")} == {("Fine", True)}
    api.post(f"{route}approvals/withdraw/", 204, urls=["/*"])
    assert not api.every(f"{route}manifest/", show="approved")

    menu = api.get(f"{route}menu/")
    assert api.put(f"{route}menu/", items=menu["items"][:1]) == {"items": menu["items"][:1]}
    assert api.put(f"{route}menu/", items=None) == menu
    assert "with the menu" not in api.post(f"{route}rules/", 200, **api.get(f"{route}rules/"))["summary"]


def test_templates_decisions_and_the_menu_are_used_on_a_copy_of_the_site(site, project, tmp_path):
    (tmp_path / "menu.csv").write_text("Title;URL\nRules;/byelaws.html\n")
    command(project, "menu", tmp_path / "menu.csv")
    command(project, "drop", "/news/story*")
    command(project, "merge", "--manifest", "status=failed", "--to", "/byelaws.html")
    command(project, "approve", "/", "--note", "Fine")
    template = project.page_templates.get()
    template.own_rules = template.learnt_rules | {"remove": ["dl"], "shared": None}
    template.save()
    (tmp_path / "rules.json").write_text(command(project, "save"))

    other, copy = Project.objects.create(name="Copy"), old_town()
    Migrated(other, copy.url, tmp_path / "copy")
    copy.stop()
    for _ in range(2):
        assert "1 template and 2 decisions, with the menu" in command(other, "load", tmp_path / "rules.json")
    assert len(command(other, "history").splitlines()) == 2 and other.page_templates.get().own_rules["remove"] == ["dl"]
    assert orjson.loads(command(other, "menu"))["url"] == f"{copy.origin}/byelaws.html"
    assert said(crawled_site(other)) == said(site) == {"/news/story*": "drop", "/lost.html": "merge /byelaws.html"}
    with pytest.raises(CpfError, match=r"menu\.csv is not as"):
        command(other, "load", tmp_path / "menu.csv")

    export_project(project, file := BytesIO())
    project.delete()
    for _ in range(2):
        again = import_project(file, "town.zip", COMMAND_LINE).project.site
    assert (len(again.own_menu), again.approvals.get().note, len(said(again))) == (1, "Fine", 2)
