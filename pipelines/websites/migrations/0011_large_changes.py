import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("websites", "0010_inventory_by_type"),
    ]

    operations = [
        migrations.AlterField(
            model_name="approval",
            name="site",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="approvals",
                to="websites.site",
            ),
        ),
        migrations.AlterField(
            model_name="sitedecision",
            name="site",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="decisions",
                to="websites.site",
            ),
        ),
    ]
