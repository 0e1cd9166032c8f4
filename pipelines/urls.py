from django.urls import path

from pipelines.views import attachments, documents, importing, pipelines, play, projects, tasks

urlpatterns = [
    path("projects/", projects.project_list, name="projects"),
    path("new-project/", projects.edit, name="project-new"),  # Under projects/, it could be a project's slug.
    path("projects/<slug:slug>/", projects.overview, name="project"),
    path("projects/<slug:slug>/edit/", projects.edit, name="project-edit"),
    path("projects/<slug:slug>/purge/", projects.purge, name="project-purge"),
    path("projects/<slug:slug>/delete/", projects.delete, name="project-delete"),
    path("projects/<slug:slug>/pipelines/attach/", attachments.attach_pipeline, name="attach"),
    path("projects/<slug:slug>/pipelines/<int:pk>/detach/", attachments.detach_pipeline, name="detach"),
    path("projects/<slug:slug>/pipelines/<int:pk>/play/", play.play, name="play"),
    path("projects/<slug:slug>/documents/", documents.document_list, name="documents"),
    path("projects/<slug:slug>/document/", documents.document, name="document"),
    path("projects/<slug:slug>/document/content/", documents.content, name="document-content"),
    path("projects/<slug:slug>/document/restore/", documents.restore, name="document-restore"),
    path("projects/<slug:slug>/document/delete/", documents.delete, name="document-delete"),
    path("pipelines/", pipelines.pipeline_list, name="pipelines"),
    path("pipelines/new/", pipelines.choose_start, name="pipeline-new"),
    path("pipelines/import/", importing.upload, name="pipeline-import"),
    path("pipelines/<int:pk>/history/", pipelines.history, name="pipeline-history"),
    path("pipelines/<int:pk>/export/", pipelines.export, name="pipeline-export"),
    path("pipelines/<int:pk>/delete/", pipelines.delete, name="pipeline-delete"),
    path("tasks/", tasks.catalogue, name="tasks"),
    path("tasks/libraries/new/", tasks.library, name="library-new"),
    path("tasks/libraries/<int:pk>/", tasks.library, name="library"),
    path("tasks/libraries/<int:pk>/delete/", tasks.delete_library, name="library-delete"),
]
