import django.core.validators
import django.db.models.deletion
import django.utils.timezone
import schedules.models
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('pipelines', '0001_initial'),
        ('projects', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Schedule',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('starts_at', models.DateTimeField(default=django.utils.timezone.now, validators=[schedules.models.valid_moment])),
                ('ends_at', models.DateTimeField(blank=True, help_text='No job starts from then on. A running one completes.', null=True, validators=[schedules.models.valid_moment])),
                ('interval_seconds', models.PositiveIntegerField(blank=True, help_text='With none it fires once. Whole days keep their local hour when the clocks change.', null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(316224000)])),
                ('timezone', models.CharField(default=schedules.models.default_zone, max_length=64, validators=[schedules.models.valid_zone])),
                ('enabled', models.BooleanField(default=True)),
                ('notify', models.CharField(blank=True, help_text='E-mail addresses to tell of a failed job.', max_length=1000, validators=[schedules.models.valid_addresses])),
                ('due_at', models.DateTimeField(db_index=True, editable=False, null=True)),
                ('handled_at', models.DateTimeField(editable=False, null=True)),
                ('started', models.BigIntegerField(default=0, editable=False)),
                ('skipped', models.BigIntegerField(default=0, editable=False)),
                ('skipped_at', models.DateTimeField(editable=False, null=True)),
                ('failure', models.TextField(editable=False)),
                ('untold', models.BigIntegerField(default=0, editable=False)),
                ('untold_failure', models.TextField(editable=False)),
                ('mail_due_at', models.DateTimeField(db_index=True, editable=False, null=True)),
                ('mailed_at', models.DateTimeField(editable=False, null=True)),
                ('mail_error', models.TextField(editable=False)),
                ('pipeline', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='schedules', to='pipelines.pipeline')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='schedules', to='projects.project')),
            ],
            options={
                'ordering': ['name', 'id'],
            },
        ),
    ]
