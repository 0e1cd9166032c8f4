import shutil

import pytest
from django.urls import reverse

from pipelines.models import Job
from pipelines.websites.models import SiteMigration
from projects.models import Project
from tests.support import work
from tests.support.samples.old_town import old_town, town_page

pytestmark = pytest.mark.databases
TITLE = "=1+1 &lt;img src=x onerror=alert(1)&gt;"


@pytest.fixture
def town():
    site = old_town()
    site.routes["/lost.html"] = town_page(TITLE, '<img src="https://elsewhere.example/a.png" onload="go()">')
    yield site
    site.stop()


@pytest.fixture
def migration(client, user_in, town, settings, tmp_path):
    settings.CPF_HOME = tmp_path
    client.force_login(user_in("superuser"))
    client.post(reverse("new-migration"), {"url": town.url, "target": "html", "project": "town"})
    work()
    return SiteMigration.objects.get()


def test_a_title_stays_text_in_the_console_the_new_page_the_report_and_the_spreadsheet(
    client, migration, town, tmp_path
):
    compared = client.get(reverse("compare-page", args=["town"]), {"url": f"{town.url}lost.html"}).text
    written = [(tmp_path / "exports/town-html" / name).read_text() for name in ("site/lost/index.html", "report.html")]
    assert all(TITLE in text and "<img src=x" not in text for text in [compared, *written])
    assert b",'=1+1 <img" in client.get(reverse("export-manifest", args=["town"])).getvalue()


@pytest.mark.parametrize("side", ["old", "new"])
def test_a_compared_page_is_sandboxed_and_carries_its_own_images(client, migration, town, side):
    def shown(path):
        return client.get(reverse("compared-frame", args=["town"]), {"url": town.url + path, "side": side})

    assert shown("")["Content-Security-Policy"].startswith("sandbox")
    assert 'src="data:image/png;base64,' in shown("").text
    assert not [word for word in ("elsewhere.example", "onload") if word in shown("lost.html").text]
    assert shown("town.css").status_code == 404


def test_an_export_that_has_been_deleted_says_so(client, migration):
    shutil.rmtree(migration.folder)
    assert "Export again" in client.get(reverse("export-zip", args=["town"])).text


def test_a_refused_migration_keeps_the_form_and_starts_nothing(client, migration):
    answer = client.post(reverse("new-migration"), {"url": "http://127.0.0.1:9/", "target": "html", "project": "town"})
    assert "Choose another project" in answer.text
    assert (Job.objects.count(), Project.objects.count()) == (1, 1)
    assert migration.site.start_url in str(migration.site.project.attachments.get().options)


def test_a_designer_cannot_reach_a_private_address(client, user_in, town):
    client.force_login(user_in("Designer"))
    answer = client.post(reverse("new-migration"), {"url": town.url, "target": "html", "project": "town"})
    assert "is a private address" in answer.text
    assert not town.asked and not Project.objects.exists()


def test_a_page_is_compared_though_the_home_page_was_not_written(client, migration, town):
    migration.addresses.filter(source_url=town.url).update(status="failed", reason="It could not be written.")
    for name in ("compare-page", "compared-frame"):
        response = client.get(reverse(name, args=["town"]), {"url": f"{town.url}lost.html", "side": "new"})
        assert response.status_code == 200
