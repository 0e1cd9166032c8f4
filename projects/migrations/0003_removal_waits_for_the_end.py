from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def keep_what_jobs_hid(apps: Any, schema_editor: Any) -> None:
    """Undo read two columns of the document. It now reads the versions, and these rows."""
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute("SET CONSTRAINTS ALL IMMEDIATE")  # Or the tables could not be altered afterwards.
    schema_editor.execute(
        """INSERT INTO projects_visibilitychange (document_id, job_id, hidden, version)
           SELECT id, job_id, hidden, version FROM projects_document d
           WHERE job_id IS NOT NULL AND (hidden AND version_before > 0 OR NOT hidden AND version_before = 0 AND EXISTS (
               SELECT 1 FROM projects_version v WHERE v.document_id = d.id AND COALESCE(v.job_id, 0) <> d.job_id))"""
    )


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0002_hand_over_site_tables"),
    ]

    operations = [
        migrations.CreateModel(
            name="VisibilityChange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("job_id", models.BigIntegerField(db_index=True)),
                ("hidden", models.BooleanField()),
                ("version", models.PositiveIntegerField()),
            ],
        ),
        migrations.AddField(
            model_name="document",
            name="removing_job",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("removing_job__isnull", False)), fields=["removing_job"], name="document_removing"
            ),
        ),
        migrations.AddField(
            model_name="visibilitychange",
            name="document",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="projects.document"
            ),
        ),
        migrations.RunPython(keep_what_jobs_hid),
        migrations.RemoveField(
            model_name="document",
            name="job_id",
        ),
        migrations.RemoveField(
            model_name="document",
            name="version_before",
        ),
    ]
