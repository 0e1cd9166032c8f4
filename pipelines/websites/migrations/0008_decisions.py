import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("websites", "0007_audit"),
    ]

    operations = [
        migrations.AddField(
            model_name="mappedurl",
            name="links",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="mappedurl",
            name="version",
            field=models.CharField(blank=True, max_length=32),
        ),
        migrations.AddField(
            model_name="site",
            name="own_menu",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="sitedecision",
            name="exported",
            field=models.BooleanField(default=True),  # Until now, only an export saved a decision.
        ),
        migrations.AlterField(model_name="sitedecision", name="exported", field=models.BooleanField(default=False)),
        migrations.AddField(
            model_name="sitedecision",
            name="stands",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="sitemigration",
            name="menu",
            field=models.JSONField(null=True),
        ),
        migrations.AlterField(
            model_name="sitedecision",
            name="action",
            field=models.CharField(
                choices=[
                    ("keep", "Keep"),
                    ("include", "Include"),
                    ("convert", "Convert"),
                    ("drop", "Drop"),
                    ("merge", "Merge"),
                    ("redirect", "Redirect"),
                    ("place", "Place"),
                ],
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="SiteChange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("decision", "Decision"), ("approval", "Approval"), ("menu", "Menu")], max_length=10
                    ),
                ),
                ("summary", models.TextField()),
                ("user", models.CharField(blank=True, max_length=200)),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("undone_by", models.CharField(blank=True, max_length=200)),
                ("undone_at", models.DateTimeField(null=True)),
                ("earlier_menu", models.JSONField(null=True)),
                (
                    "site",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="changes", to="websites.site"
                    ),
                ),
            ],
            options={
                "verbose_name": "change",
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Approval",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source", models.TextField()),
                ("version", models.CharField(max_length=32)),
                ("note", models.TextField(blank=True)),
                ("user", models.CharField(blank=True, max_length=200)),
                ("approved_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "site",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="approvals", to="websites.site"
                    ),
                ),
                (
                    "change",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="websites.sitechange",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="sitedecision",
            name="change",
            field=models.ForeignKey(
                db_constraint=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="websites.sitechange",
            ),
        ),
    ]
