import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('projects', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='LibraryVersion',
            fields=[
                ('digest', models.CharField(max_length=64, primary_key=True, serialize=False)),
                ('source', models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name='ModuleMapping',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('module', models.CharField(max_length=501, unique=True)),
                ('target', models.CharField(max_length=210)),
                ('options', models.JSONField(blank=True, default=dict)),
                ('grants', models.JSONField(default=dict, editable=False)),
            ],
            options={
                'ordering': ['module'],
            },
        ),
        migrations.CreateModel(
            name='Pipeline',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200, unique=True)),
                ('kind', models.CharField(choices=[('task', 'Task'), ('state', 'State')], default='task', max_length=10)),
                ('description', models.TextField(blank=True)),
            ],
            options={
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='Cluster',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('machine', models.CharField(max_length=255)),
                ('pid', models.IntegerField()),
                ('workers', models.PositiveIntegerField()),
                ('seen_at', models.FloatField()),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('machine', 'pid'), name='cluster_process')],
            },
        ),
        migrations.CreateModel(
            name='Domain',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('description', models.TextField(blank=True)),
                ('scope', models.CharField(choices=[('directory', 'Directory'), ('collection', 'Collection'), ('document', 'Document')], default='directory', max_length=10)),
                ('uri', models.TextField(help_text="A directory such as /books/, a collection's name, or a document's URI.", verbose_name='URI')),
                ('depth', models.CharField(blank=True, default='infinity', help_text='Of a directory: 1 for its own documents, or infinity for all below it.', max_length=10)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='domains', to='projects.project')),
            ],
            options={
                'ordering': ['name', 'id'],
            },
        ),
        migrations.CreateModel(
            name='DocumentState',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('state', models.TextField()),
                ('status', models.CharField(max_length=20)),
                ('due', models.BooleanField()),
                ('error', models.TextField()),
                ('turn', models.BigIntegerField()),
                ('hops', models.PositiveIntegerField()),
                ('made', models.JSONField()),
                ('updated_at', models.DateTimeField()),
                ('document', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='states', to='projects.document')),
                ('domain', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='states', to='pipelines.domain')),
            ],
        ),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=400)),
                ('kind', models.CharField(choices=[('played', 'Played'), ('domain', 'Domain'), ('analysis', 'Analysis'), ('flow', 'Flow'), ('preview', 'Preview')], default='played', max_length=10)),
                ('key', models.CharField(blank=True, max_length=200)),
                ('plan', models.JSONField()),
                ('status', models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('stopping', 'Stopping'), ('stopped', 'Stopped'), ('finished', 'Finished'), ('failed', 'Failed')], default='queued', max_length=10)),
                ('error', models.TextField(blank=True)),
                ('started_by', models.CharField(blank=True, max_length=200)),
                ('schedule_id', models.BigIntegerField(db_index=True, null=True)),
                ('command', models.CharField(blank=True, max_length=300)),
                ('machine', models.CharField(blank=True, max_length=255)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('started_at', models.DateTimeField(null=True)),
                ('finished_at', models.DateTimeField(null=True)),
                ('stage', models.PositiveIntegerField(default=0)),
                ('finishing', models.BooleanField(default=False)),
                ('slots', models.PositiveIntegerField(null=True)),
                ('seats', models.PositiveIntegerField(null=True)),
                ('taken', models.BigIntegerField(default=0)),
                ('spent', models.BigIntegerField(default=0)),
                ('served_at', models.FloatField(default=0)),
                ('false_starts', models.PositiveIntegerField(default=0)),
                ('total', models.BigIntegerField(default=0)),
                ('done', models.BigIntegerField(default=0)),
                ('failed', models.BigIntegerField(default=0)),
                ('stored', models.BigIntegerField(default=0)),
                ('unchanged', models.BigIntegerField(default=0)),
                ('tallies', models.JSONField(default=dict)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='jobs', to='projects.project')),
                ('pipeline', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='jobs', to='pipelines.pipeline')),
            ],
            options={
                'ordering': ['-id'],
            },
        ),
        migrations.CreateModel(
            name='BinValue',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('item_id', models.BigIntegerField()),
                ('bin', models.TextField()),
                ('level', models.TextField()),
                ('value', models.TextField()),
                ('count', models.PositiveIntegerField()),
                ('job', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='bin_values', to='pipelines.job')),
            ],
        ),
        migrations.CreateModel(
            name='Lease',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('machine', models.CharField(max_length=255)),
                ('cluster', models.IntegerField()),
                ('pid', models.IntegerField()),
                ('share', models.PositiveIntegerField()),
                ('expires_at', models.FloatField()),
                ('job', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='leases', to='pipelines.job')),
            ],
        ),
        migrations.CreateModel(
            name='Listener',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('task', models.CharField(help_text='A per-object task or a task pipeline.', max_length=200)),
                ('on_created', models.BooleanField(default=True, verbose_name='when a document is created')),
                ('on_updated', models.BooleanField(default=True, verbose_name='when a document is updated')),
                ('on_deleted', models.BooleanField(default=False, verbose_name='when a document is deleted')),
                ('uri', models.TextField(blank=True, help_text='Only URIs in which this regular expression is found.', verbose_name='URI')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='listeners', to='projects.project')),
            ],
            options={
                'ordering': ['project__name', 'task', 'id'],
            },
        ),
        migrations.CreateModel(
            name='Omission',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('stage', models.PositiveIntegerField()),
                ('key', models.CharField(max_length=32)),
                ('uri', models.TextField()),
                ('reason', models.TextField()),
                ('referrer', models.TextField(blank=True)),
                ('job', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='omissions', to='pipelines.job')),
            ],
        ),
        migrations.CreateModel(
            name='Flow',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('entity', models.CharField(help_text='Such as Order. What the flow stores joins this collection.', max_length=150)),
                ('name', models.CharField(max_length=150)),
                ('source', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='flows_out', to='projects.project')),
                ('target', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='flows_in', to='projects.project')),
                ('pipeline', models.ForeignKey(help_text='Its selector is the collector.', on_delete=django.db.models.deletion.PROTECT, related_name='flows', to='pipelines.pipeline')),
            ],
            options={
                'ordering': ['entity', 'name'],
            },
        ),
        migrations.CreateModel(
            name='DomainPipeline',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('domain', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='links', to='pipelines.domain')),
                ('pipeline', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='domain_links', to='pipelines.pipeline')),
            ],
            options={
                'verbose_name': 'domain',
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Attachment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('options', models.JSONField(blank=True, default=dict)),
                ('grants', models.JSONField(default=dict, editable=False)),
                ('log_level', models.CharField(default='info', max_length=10)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='attachments', to='projects.project')),
                ('pipeline', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='attachments', to='pipelines.pipeline')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Revision',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('source', models.TextField()),
                ('grants', models.JSONField(default=dict)),
                ('author', models.CharField(max_length=200)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('pipeline', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='revisions', to='pipelines.pipeline')),
            ],
            options={
                'ordering': ['-number'],
            },
        ),
        migrations.CreateModel(
            name='SharedValue',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=32)),
                ('sealed', models.TextField()),
                ('job', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='shared_values', to='pipelines.job')),
            ],
        ),
        migrations.CreateModel(
            name='TaskLibrary',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200, unique=True)),
                ('tasks', models.JSONField(default=list)),
                ('author', models.CharField(max_length=200)),
                ('updated_at', models.DateTimeField(auto_now=True)),
                ('version', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='pipelines.libraryversion')),
            ],
            options={
                'verbose_name_plural': 'task libraries',
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='WorkItem',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('stage', models.PositiveIntegerField(db_default=0)),
                ('control', models.BooleanField(db_default=False)),
                ('uri', models.TextField()),
                ('key', models.CharField(max_length=32, null=True)),
                ('origin', models.JSONField(default=dict)),
                ('payload', models.BinaryField(null=True)),
                ('status', models.CharField(choices=[('waiting', 'Waiting'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed')], db_default='waiting', max_length=10)),
                ('lease', models.BigIntegerField(null=True)),
                ('not_before', models.FloatField(db_default=0)),
                ('attempts', models.PositiveIntegerField(db_default=0)),
                ('losses', models.PositiveIntegerField(db_default=0)),
                ('hops', models.PositiveIntegerField(db_default=0)),
                ('bin', models.TextField(db_default='')),
                ('effect', models.CharField(db_default='', max_length=20)),
                ('error', models.TextField(db_default='')),
                ('cause', models.TextField(db_default='')),
                ('note', models.TextField(db_default='')),
                ('trail', models.TextField(db_default='[]')),
                ('result', models.JSONField(null=True)),
                ('finished_at', models.DateTimeField(null=True)),
                ('job', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='items', to='pipelines.job')),
            ],
        ),
        migrations.AddConstraint(
            model_name='domain',
            constraint=models.UniqueConstraint(fields=('project', 'name'), name='domain_name'),
        ),
        migrations.AddIndex(
            model_name='documentstate',
            index=models.Index(fields=['domain', 'id'], name='state_domain'),
        ),
        migrations.AddConstraint(
            model_name='documentstate',
            constraint=models.UniqueConstraint(fields=('document', 'domain'), name='state_document'),
        ),
        migrations.AddIndex(
            model_name='binvalue',
            index=models.Index(fields=['job', 'bin'], name='bin_values'),
        ),
        migrations.AddConstraint(
            model_name='omission',
            constraint=models.UniqueConstraint(fields=('job', 'key'), name='omission_key'),
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(fields=['status'], name='job_status'),
        ),
        migrations.AddConstraint(
            model_name='job',
            constraint=models.UniqueConstraint(condition=models.Q(('kind', 'played'), ('status__in', ('queued', 'running', 'stopping'))), fields=('project',), name='project_lock'),
        ),
        migrations.AddConstraint(
            model_name='job',
            constraint=models.UniqueConstraint(condition=models.Q(('key', ''), _negated=True), fields=('project', 'kind', 'key'), name='standing_job'),
        ),
        migrations.AddConstraint(
            model_name='flow',
            constraint=models.UniqueConstraint(fields=('entity', 'name'), name='flow_name'),
        ),
        migrations.AddConstraint(
            model_name='attachment',
            constraint=models.UniqueConstraint(fields=('project', 'pipeline'), name='attachment_pipeline'),
        ),
        migrations.AddConstraint(
            model_name='revision',
            constraint=models.UniqueConstraint(fields=('pipeline', 'number'), name='revision_number'),
        ),
        migrations.AddConstraint(
            model_name='sharedvalue',
            constraint=models.UniqueConstraint(fields=('job', 'key'), name='shared_key'),
        ),
        migrations.AddIndex(
            model_name='workitem',
            index=models.Index(fields=['job', 'id'], name='item_order'),
        ),
        migrations.AddIndex(
            model_name='workitem',
            index=models.Index(condition=models.Q(('status', 'waiting')), fields=['job', 'not_before', 'id'], name='item_waiting'),
        ),
        migrations.AddIndex(
            model_name='workitem',
            index=models.Index(condition=models.Q(('status', 'failed')), fields=['job', 'id'], name='item_failed'),
        ),
        migrations.AddIndex(
            model_name='workitem',
            index=models.Index(condition=models.Q(('lease__isnull', False)), fields=['lease'], name='item_leased'),
        ),
        migrations.AddConstraint(
            model_name='workitem',
            constraint=models.UniqueConstraint(fields=('job', 'key'), name='item_key'),
        ),
    ]
