"""The tables of a site's migration now belong to the app `websites`. They stay as they are."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0001_initial"),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RemoveField(
                    model_name="crawl",
                    name="project",
                ),
                migrations.RemoveField(
                    model_name="migration",
                    name="project",
                ),
                migrations.RemoveField(
                    model_name="pagetemplate",
                    name="project",
                ),
                migrations.DeleteModel(
                    name="Address",
                ),
                migrations.DeleteModel(
                    name="Crawl",
                ),
                migrations.DeleteModel(
                    name="Migration",
                ),
                migrations.DeleteModel(
                    name="PageTemplate",
                ),
            ]
        ),
    ]
