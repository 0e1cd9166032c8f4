"""Fields get plainer names. Their columns keep theirs."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("schedules", "0001_initial"),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(
                    model_name="schedule",
                    name="untold_failure",
                    field=models.TextField(db_column="untold_failure", editable=False),
                ),
                migrations.RenameField(
                    model_name="schedule",
                    old_name="untold_failure",
                    new_name="last_unreported_failure",
                ),
                migrations.AlterField(
                    model_name="schedule",
                    name="untold",
                    field=models.BigIntegerField(db_column="untold", default=0, editable=False),
                ),
                migrations.RenameField(
                    model_name="schedule",
                    old_name="untold",
                    new_name="unreported_failures",
                ),
            ]
        ),
    ]
