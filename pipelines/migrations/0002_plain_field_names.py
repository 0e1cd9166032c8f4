"""Fields get plainer names. Their columns keep theirs."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("pipelines", "0001_initial"),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(
                    model_name="job",
                    name="seats",
                    field=models.PositiveIntegerField(db_column="seats", null=True),
                ),
                migrations.RenameField(
                    model_name="job",
                    old_name="seats",
                    new_name="max_workers",
                ),
                migrations.AlterField(
                    model_name="job",
                    name="false_starts",
                    field=models.PositiveIntegerField(db_column="false_starts", default=0),
                ),
                migrations.RenameField(
                    model_name="job",
                    old_name="false_starts",
                    new_name="startup_failures",
                ),
                migrations.AlterField(
                    model_name="workitem",
                    name="losses",
                    field=models.PositiveIntegerField(db_column="losses", db_default=0),
                ),
                migrations.RenameField(
                    model_name="workitem",
                    old_name="losses",
                    new_name="crash_score",
                ),
            ]
        ),
    ]
