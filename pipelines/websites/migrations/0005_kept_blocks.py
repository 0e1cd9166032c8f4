from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('websites', '0004_listings'),
    ]

    operations = [
        migrations.AddField(
            model_name='site',
            name='kept_blocks',
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="sitemigration",
            name="account",
            field=models.JSONField(default=dict),
        ),
    ]
