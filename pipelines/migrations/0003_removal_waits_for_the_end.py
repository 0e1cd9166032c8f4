from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def show_what_unfinished_jobs_hid(apps: Any, schema_editor: Any) -> None:
    """A job that can still go on now hides its documents only when it finishes."""
    Job, Document = apps.get_model("pipelines", "Job"), apps.get_model("projects", "Document")
    played = Job.objects.filter(kind="played")
    for job in played.filter(status__in=("queued", "running", "stopping", "stopped")):
        if not played.filter(project=job.project_id, pk__gt=job.pk).exists():
            hides = apps.get_model("projects", "VisibilityChange").objects.filter(job_id=job.pk, hidden=True)
            Document.objects.filter(pk__in=hides.values("document")).update(hidden=False, removing_job=job.pk)
            hides.delete()


class Migration(migrations.Migration):
    dependencies = [
        ("pipelines", "0002_plain_field_names"),
        ("projects", "0003_removal_waits_for_the_end"),
    ]

    operations = [
        migrations.AddField(
            model_name="attachment",
            name="allow_removal",
            field=models.BooleanField(
                default=False,
                help_text="Let its jobs remove any number of documents. This suits work that rolls by design, such as a feed.",
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="hidden",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="job",
            name="phase",
            field=models.CharField(
                choices=[
                    ("steps", "Steps"),
                    ("checking", "Checking"),
                    ("publishing", "Publishing"),
                    ("undoing", "Undoing"),
                ],
                default="steps",
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="Export",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.TextField()),
                ("key", models.CharField(max_length=32, unique=True)),
                ("job_id", models.BigIntegerField()),
                ("trial", models.BooleanField(default=False)),
                ("digests", models.JSONField(default=list)),
                (
                    "project",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="exports",
                        to="projects.project",
                    ),
                ),
            ],
        ),
        migrations.RunPython(show_what_unfinished_jobs_hid),
    ]
