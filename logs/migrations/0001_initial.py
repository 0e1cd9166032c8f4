import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('pipelines', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='LogEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('timestamp', models.DateTimeField()),
                ('level', models.PositiveSmallIntegerField(choices=[(10, 'debug'), (20, 'info'), (30, 'warning'), (40, 'error'), (50, 'fatal')])),
                ('message', models.TextField()),
                ('step', models.TextField(blank=True)),
                ('item_id', models.BigIntegerField(null=True)),
                ('uri', models.TextField(blank=True)),
                ('traceback', models.TextField(blank=True)),
                ('job', models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='log', to='pipelines.job')),
            ],
            options={
                'verbose_name_plural': 'log entries',
                'indexes': [models.Index(fields=['job', 'timestamp', 'id', 'level'], name='log_order'), models.Index(fields=['job', 'item_id', 'timestamp'], name='log_item')],
            },
        ),
    ]
