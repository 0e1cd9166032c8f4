"""Takes over tables that the app `projects` made."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('projects', '0002_hand_over_site_tables'),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(state_operations=[
            migrations.CreateModel(
                name='Crawl',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('options', models.JSONField()),
                    ('visits', models.JSONField()),
                    ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project')),
                ],
                options={
                    'db_table': 'projects_crawl',
                },
            ),
            migrations.CreateModel(
                name='Migration',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('job_id', models.BigIntegerField()),
                    ('start_url', models.TextField()),
                    ('target', models.CharField(max_length=20)),
                    ('folder', models.TextField()),
                    ('site_name', models.TextField(blank=True)),
                    ('site_url', models.TextField()),
                    ('media_url', models.TextField()),
                    ('notices', models.JSONField(default=list)),
                    ('published_at', models.DateTimeField(null=True)),
                    ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='migration', to='projects.project')),
                ],
                options={
                    'db_table': 'projects_migration',
                },
            ),
            migrations.CreateModel(
                name='Address',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('source_url', models.TextField(blank=True)),
                    ('kind', models.CharField(choices=[('page', 'Page'), ('file', 'File'), ('section', 'Section'), ('nothing', 'Nothing')], default='nothing', max_length=10)),
                    ('status', models.CharField(choices=[('migrated', 'Migrated'), ('merged', 'Merged'), ('redirected', 'Redirected'), ('dropped', 'Dropped'), ('failed', 'Failed')], default='migrated', max_length=10)),
                    ('reason', models.TextField(blank=True)),
                    ('target_url', models.TextField(blank=True)),
                    ('target_path', models.TextField(blank=True)),
                    ('elsewhere', models.TextField(blank=True)),
                    ('title', models.TextField(blank=True)),
                    ('referrers', models.TextField(blank=True)),
                    ('anchors', models.TextField(blank=True)),
                    ('digest', models.CharField(blank=True, max_length=64)),
                    ('change', models.CharField(blank=True, choices=[('added', 'Added'), ('changed', 'Changed'), ('removed', 'Removed')], max_length=10)),
                    ('review', models.TextField(blank=True)),
                    ('position', models.PositiveIntegerField(default=0)),
                    ('facts', models.JSONField(default=dict)),
                    ('migration', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='addresses', to='websites.migration')),
                ],
                options={
                    'verbose_name_plural': 'addresses',
                    'db_table': 'projects_address',
                },
            ),
            migrations.CreateModel(
                name='PageTemplate',
                fields=[
                    ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                    ('name', models.CharField(max_length=100)),
                    ('signature', models.JSONField(default=list, editable=False)),
                    ('samples', models.JSONField(default=list, editable=False)),
                    ('learnt_rules', models.JSONField(default=dict, editable=False)),
                    ('own_rules', models.JSONField(editable=False, null=True)),
                    ('uri_pattern', models.CharField(blank=True, help_text="A regular expression, searched for in a page's URI.", max_length=500, verbose_name='URI pattern')),
                    ('marker', models.CharField(blank=True, help_text='A selector for an element that its pages have.', max_length=500)),
                    ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='page_templates', to='projects.project')),
                ],
                options={
                    'db_table': 'projects_pagetemplate',
                    'ordering': ['id'],
                    'constraints': [models.UniqueConstraint(fields=('project', 'name'), name='page_template_name')],
                },
            ),
        ]),
    ]
