"""A crawl becomes a site with an inventory and decisions, and a migration belongs to the site."""

import json
from pathlib import Path
from typing import Any

import django.utils.timezone
from django.db import migrations, models
from django.db.models import CASCADE, DO_NOTHING

from pipelines.http.urls import absolute
from pipelines.websites.crawler.families import family_of
from pipelines.websites.models.entry import Entry, EntryField
from projects.db.storable import uri_key

MEASURES = ("words", "embeds", "kept_share", "javascript_shell", "left_behind", "template")
CRAWL_REASONS = {
    "No longer on the site.": "gone",
    "The crawl no longer reaches it.": "unreached",
    "CPF's own probe of how the site answers an unknown address": "probe",
}


def fill(apps: Any, schema_editor: Any) -> None:
    for site in apps.get_model("websites", "Site").objects.all():
        written = site.spelling.pop("start_url")
        site.start_url, site.crawled_at = absolute(written) or written, site.created_at
        site.urls.model.objects.bulk_create(
            (site.urls.model(site=site, url=url, key=uri_key(url), family=family_of(url), **row_of(visit))
             for url, visit in site.visits.items()),
            batch_size=500,
        )
        for migration in apps.get_model("websites", "SiteMigration").objects.filter(project=site.project_id):
            record = record_in(migration.folder)
            migration.site, migration.urls = site, record.get("targets", {})
            migration.save()
            site.job_id, site.created_at = migration.job_id, record.get("created", site.created_at)
            job = apps.get_model("pipelines", "Job").objects.filter(pk=migration.job_id).first()
            site.options = job.plan["options"] if job else {}
            for source, (action, url) in record.get("decisions", {}).items():
                site.decisions.create(source=source, action=action, url=url)
        site.save()
    model = apps.get_model("websites", "MappedUrl")
    rows = list(model.objects.only("entry", "reason"))
    for row in rows:
        row.measures = {name: row.entry.pop(name) for name in MEASURES if name in row.entry}
        row.reason_code = "earlier-copy" if row.reason.startswith("From an earlier crawl.") else ""
    model.objects.bulk_update(rows, ["entry", "measures", "reason_code"], batch_size=200)
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute("SET CONSTRAINTS ALL IMMEDIATE")  # It alters no table that has checks pending.


def row_of(visit: dict[str, Any]) -> dict[str, Any]:
    row = {"status": visit["status"], "note": visit["note"], "referrer": visit["referrer"]}
    if visit.get("stands"):
        return row | {"status": "stored", "reason": "earlier-copy"}
    if visit["status"] == "redirected":
        return row | {"location": visit["location"], "note": ""}
    reason = CRAWL_REASONS.get(visit["note"], "error" if visit["status"] == "failed" else "left-out")
    return row | {"reason": reason} | ({"note": ""} if reason in ("gone", "unreached") else {})


def record_in(folder: str) -> Any:
    """A folder that cannot be read now gives up its decisions when it is next exported to."""
    try:
        return json.loads(Path(folder, ".cpf", "export.json").read_bytes())
    except (OSError, ValueError):
        return {}


def key() -> tuple[str, Any]:
    return "id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


def choices(*values: str) -> list[tuple[str, str]]:
    return [(value, value.capitalize()) for value in values]


def end_of_link(related_name: str) -> Any:
    return models.ForeignKey(
        "websites.siteurl", DO_NOTHING, related_name=related_name, db_constraint=False, db_index=False
    )


class Migration(migrations.Migration):
    dependencies = [("websites", "0001_initial"), ("pipelines", "0002_plain_field_names")]

    operations = [
        migrations.RenameModel("Crawl", "Site"),
        migrations.RenameModel("Migration", "SiteMigration"),
        migrations.RenameModel("Address", "MappedUrl"),
        migrations.RenameField("site", "options", "spelling"),
        migrations.AlterField("site", "project", models.OneToOneField("projects.project", CASCADE, related_name="site")),
        migrations.AlterField("site", "spelling", models.JSONField(default=dict)),
        migrations.AddField("site", "start_url", models.TextField(default=""), preserve_default=False),
        migrations.AddField("site", "created_at", models.DateTimeField(default=django.utils.timezone.now)),
        migrations.AddField("site", "job_id", models.BigIntegerField(null=True)),
        migrations.AddField("site", "options", models.JSONField(default=dict)),
        migrations.AddField("site", "crawled_at", models.DateTimeField(null=True)),
        migrations.AddField("site", "partial", models.BooleanField(default=False)),
        migrations.AddField("site", "system", models.CharField(blank=True, max_length=40)),
        migrations.AddField("site", "name", models.TextField(blank=True)),
        migrations.AddField("site", "menus", models.JSONField(default=dict)),
        migrations.AddField("site", "counts", models.JSONField(default=dict)),
        migrations.CreateModel(
            "SiteDecision",
            [
                key(),
                ("site", models.ForeignKey("websites.site", CASCADE, related_name="decisions")),
                ("source", models.TextField()),
                ("action", models.CharField(choices=choices("keep", "drop", "merge", "place"), max_length=10)),
                ("url", models.TextField(blank=True)),
                ("user", models.CharField(blank=True, max_length=200)),
                ("decided_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            "SiteUrl",
            [
                key(),
                ("site", models.ForeignKey("websites.site", CASCADE, related_name="urls", db_index=False)),
                ("job_id", models.BigIntegerField(default=0)),
                ("url", models.TextField()),
                ("key", models.CharField(max_length=32)),
                ("family", models.TextField()),
                ("status", models.CharField(
                    choices=choices("stored", "redirected", "dropped", "failed"), default="stored", max_length=10
                )),
                ("reason", models.CharField(blank=True, max_length=30)),
                ("note", models.TextField(blank=True)),
                ("http_status", models.PositiveIntegerField(default=0)),
                ("location", models.TextField(blank=True)),
                ("referrer", models.TextField(blank=True)),
            ],
            {"constraints": [models.UniqueConstraint(fields=("site", "key"), name="site_url_key")]},
        ),
        migrations.CreateModel(
            "Link",
            [
                key(),
                ("site", models.ForeignKey(
                    "websites.site", CASCADE, related_name="links", db_constraint=False, db_index=False
                )),
                ("source", end_of_link("links")),
                ("target", end_of_link("backlinks")),
            ],
            {"indexes": [models.Index(fields=["site", "target"], name="link_target")]},
        ),
        migrations.AddField("sitemigration", "urls", models.JSONField(default=dict)),
        migrations.AddField(
            "sitemigration",
            "site",
            models.ForeignKey("websites.site", CASCADE, null=True, related_name="migrations", db_index=False),
        ),
        migrations.AlterField("mappedurl", "facts", models.JSONField(default=dict, db_column="facts")),
        migrations.RenameField("mappedurl", "facts", "entry"),
        migrations.AddField("mappedurl", "measures", models.JSONField(default=dict)),
        migrations.AddField("mappedurl", "reason_code", models.CharField(blank=True, max_length=30)),
        migrations.RunPython(fill),
        migrations.RemoveField("site", "visits"),
        migrations.RemoveField("sitemigration", "project"),
        migrations.RemoveField("sitemigration", "start_url"),
        migrations.AlterField(
            "sitemigration", "site", models.ForeignKey("websites.site", CASCADE, related_name="migrations", db_index=False)
        ),
        migrations.AddConstraint("sitemigration", models.UniqueConstraint(fields=("site", "target"), name="site_target")),
        migrations.AlterModelOptions("sitemigration", {"ordering": ["-job_id"]}),
        migrations.AlterField("mappedurl", "entry", EntryField(default=Entry, db_column="facts")),
        migrations.AlterModelOptions("mappedurl", {"verbose_name": "mapped URL"}),
    ]
