import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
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
            ],
        ),
        migrations.CreateModel(
            name='Project',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200, unique=True)),
                ('slug', models.SlugField(editable=False, max_length=80, unique=True)),
                ('description', models.TextField(blank=True)),
                ('properties', models.JSONField(blank=True, default=dict, help_text='Values that options use as ${project.NAME}.')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
            ],
            options={
                'ordering': ['name'],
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
                ('migration', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='addresses', to='projects.migration')),
            ],
            options={
                'verbose_name_plural': 'addresses',
            },
        ),
        migrations.AddField(
            model_name='migration',
            name='project',
            field=models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='migration', to='projects.project'),
        ),
        migrations.CreateModel(
            name='Document',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('uri', models.TextField()),
                ('key', models.CharField(max_length=32)),
                ('version', models.PositiveIntegerField()),
                ('hidden', models.BooleanField()),
                ('content', models.CharField(max_length=64)),
                ('fingerprint', models.CharField(max_length=32)),
                ('origin', models.JSONField()),
                ('job_id', models.BigIntegerField(null=True)),
                ('version_before', models.PositiveIntegerField()),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='documents', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='Crawl',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('options', models.JSONField()),
                ('visits', models.JSONField()),
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='Blob',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=64)),
                ('data', models.BinaryField()),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='Resource',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
                ('digest', models.CharField(editable=False, max_length=64)),
                ('size', models.BigIntegerField(editable=False)),
                ('updated_at', models.DateTimeField(auto_now=True)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='resources', to='projects.project')),
            ],
            options={
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='Secret',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100, validators=[django.core.validators.RegexValidator('^[\\w.-]+\\Z', 'Use only letters, digits, dots, hyphens and underscores.')])),
                ('host', models.CharField(help_text='Such as example.org, or example.org:8443 for another port.', max_length=260)),
                ('sealed', models.TextField(editable=False)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='secrets', to='projects.project')),
            ],
            options={
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='Version',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('content', models.CharField(max_length=64)),
                ('size', models.BigIntegerField()),
                ('media_type', models.TextField()),
                ('charset', models.TextField(blank=True)),
                ('metadata', models.JSONField()),
                ('collections', models.JSONField()),
                ('source', models.CharField(max_length=64)),
                ('source_type', models.TextField()),
                ('job_id', models.BigIntegerField(null=True)),
                ('created_at', models.DateTimeField()),
                ('document', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='versions', to='projects.document')),
            ],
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
                'ordering': ['id'],
                'constraints': [models.UniqueConstraint(fields=('project', 'name'), name='page_template_name')],
            },
        ),
        migrations.AddIndex(
            model_name='document',
            index=models.Index(fields=['project', 'hidden', 'id'], name='document_listing'),
        ),
        migrations.AddConstraint(
            model_name='document',
            constraint=models.UniqueConstraint(fields=('project', 'key'), name='document_uri'),
        ),
        migrations.AddConstraint(
            model_name='blob',
            constraint=models.UniqueConstraint(fields=('project', 'digest'), name='blob_digest'),
        ),
        migrations.AddConstraint(
            model_name='resource',
            constraint=models.UniqueConstraint(fields=('project', 'name'), name='resource_name'),
        ),
        migrations.AddConstraint(
            model_name='secret',
            constraint=models.UniqueConstraint(fields=('project', 'name'), name='secret_name'),
        ),
        migrations.AddConstraint(
            model_name='version',
            constraint=models.UniqueConstraint(fields=('document', 'number'), name='version_number'),
        ),
    ]
