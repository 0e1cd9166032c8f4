from django.urls import path

from pipelines.models import Pipeline
from pipelines.views import documents, importing, pipelines, play, projects, search, tasks, uploads
from projects.base.admin import list_page
from projects.models import Project

urlpatterns = [
    path("projects/", list_page(Project), name="projects"),
    path("projects/<slug:slug>/", projects.overview, name="project"),
    path("projects/<slug:slug>/purge/", projects.purge, name="project-purge"),
    path("projects/<slug:slug>/lift-limits/", projects.lift_limits, name="project-lift-limits"),
    path("projects/<slug:slug>/pipelines/<int:pk>/play/", play.play, name="play"),
    path("projects/<slug:slug>/document/", documents.document, name="document"),
    path("projects/<slug:slug>/document/content/", documents.content, name="document-content"),
    path("projects/<slug:slug>/documents/upload/", uploads.upload, name="document-upload"),
    path("projects/<slug:slug>/search/", search.search, name="search"),
    path("pipelines/", list_page(Pipeline), name="pipelines"),
    path("pipelines/new/", pipelines.choose_start, name="pipeline-new"),
    path("pipelines/import/", importing.upload, name="pipeline-import"),
    path("pipelines/<int:pk>/history/", pipelines.history, name="pipeline-history"),
    path("pipelines/<int:pk>/export/", pipelines.export, name="pipeline-export"),
    path("tasks/", tasks.catalogue, name="tasks"),
]
