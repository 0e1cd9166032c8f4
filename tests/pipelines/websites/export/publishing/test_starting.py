"""Starting to publish, from the console and the command line. The acceptance tests publish to a real WordPress."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from pipelines.models import Job
from pipelines.websites.export.publishing.contents import replace_addresses
from projects.models import Secret
from tests.support import work
from tests.support.api import Api
from tests.support.loopback import Site, page, redirect
from tests.support.samples.wordpress_export import export, item


@pytest.fixture
def site():
    site = Site({"/*": page("No WordPress")})
    yield site
    site.stop()


@pytest.fixture
def publish(client, user_in, site, settings, tmp_path):
    """Upload an export file in the console. Give a function that submits the dialog for publishing the result."""
    settings.CPF_HOME = tmp_path
    client.force_login(user_in("superuser"))
    file = SimpleUploadedFile("site.xml", export(site.url, item(1, "Tides", "High at noon.", site.url)))
    client.post(reverse("new-migration"), {"url": site.url, "target": "wordpress", "project": "town", "export": file})
    work()
    overview = client.get(reverse("migration", args=["town"])).text
    assert "1 of 1 posts" in overview
    url = reverse("publish-site", args=["town"])
    assert url in overview
    return lambda **given: client.post(url, {"into": site.url, "username": "admin", **given})


def test_the_steps_say_whether_the_latest_export_is_published_and_offer_its_address_to_verify(publish, site, client):
    def shown(name):
        return client.get(reverse(name, args=["town"])).text

    publish(password="abcd efgh")
    work()
    assert "Published" not in shown("migration") and f'value="{site.url}"' not in shown("verify-site")
    Job.objects.filter(name="Publish to WordPress").update(status="finished", failed=1)
    assert "but 1 item failed" in shown("migration") and f'value="{site.url}"' in shown("verify-site")
    client.post(reverse("export-again", args=["town"]), {"target": "wordpress"})
    work()
    assert "WordPress has an earlier export" in shown("migration")


def test_the_console_keeps_the_password_as_a_secret_and_names_a_site_that_is_no_wordpress(publish, site, client):
    assert "Enter the application password" in publish().text
    assert publish(password="abcd efgh").status_code == 302
    work()
    job = Job.objects.latest("pk")
    assert "does not answer as a WordPress" in job.error
    assert "abcd" not in str(job.plan)
    assert Secret.objects.get().decrypt() == "abcd efgh"
    assert 'value="admin"' in client.get(reverse("publish-site", args=["town"])).text
    assert "None is saved for this address" in publish(into="http://127.0.0.1:9/").text


def test_the_api_publishes_with_the_password_that_is_kept(publish, site, django_user_model):
    api, route = Api(django_user_model.objects.get()), "projects/town/migration/publish/"
    api.post(route, 400, into=site.url, username="admin")
    publish(password="abcd")
    work()
    job = api.post(route, 201, into=site.url, username="admin")
    work()
    assert "does not answer as a WordPress" in Job.objects.get(pk=job["id"]).error


def test_the_password_does_not_follow_a_redirect(publish, site):
    site.routes["/?rest_route=*"] = redirect("/elsewhere/?rest_route=/")
    publish(password="abcd")
    work()
    assert "redirects to /elsewhere/" in Job.objects.latest("pk").error
    assert not [each for each in site.asked if "elsewhere" in each.path]


def test_only_addresses_in_tags_are_replaced():
    body = (
        '<!-- wp:file {"href":"/a/"} --><p>Write href="/a/" <a href="/a/#top">so</a><img srcset="/a/ 1x, /b/ 2x"></p>'
    )
    changed = (
        '<!-- wp:file {"href":"/A/"} --><p>Write href="/a/" <a href="/A/#top">so</a><img srcset="/A/ 1x, /B/ 2x"></p>'
    )
    assert replace_addresses(body, str.upper) == changed


def test_an_export_file_opens_no_private_host_and_publishsite_says_what_it_lacks(cpf, site, tmp_path):
    (tmp_path / "site.xml").write_bytes(export(site.url, item(1, "Tides", '<img src="/map.png">', site.url)))
    said = cpf("migratesite", "site.xml", "--to", "wordpress", "--out", "out", status=3).stdout
    assert "1 of 1 posts" in said
    assert "out of reach" in said
    assert not site.asked
    arguments = "--into", site.url, "--username", "admin", "--secret", "wordpress"
    assert "has no secret 'wordpress'" in cpf("publishsite", "out", *arguments, status=2).stderr
    assert "not a finished export" in cpf("publishsite", "nowhere", *arguments, status=2).stderr
