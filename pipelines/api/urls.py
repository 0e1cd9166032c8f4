from typing import Any

from django.urls import path
from rest_framework.routers import SimpleRouter

from pipelines.api.views import documents, jobs, pipelines, projects

router = SimpleRouter(use_regex_path=False)
router.register("projects", projects.ProjectViewSet, "project")
router.register("projects/<slug:slug>/attachments", projects.AttachmentViewSet, "attachment")
router.register("projects/<slug:slug>/jobs", jobs.ProjectJobViewSet, "project-job")
router.register("projects/<slug:slug>/versions", documents.VersionViewSet, "version")
router.register("projects/<slug:slug>/restore", documents.RestoreViewSet, "restore")
router.register("jobs", jobs.JobViewSet, "job")
router.register("pipelines", pipelines.PipelineViewSet, "pipeline")
router.register("revisions", pipelines.RevisionViewSet, "revision")
router.register("tasks", pipelines.TaskViewSet, "task")

ONE: Any = {"get": "retrieve", "put": "update", "delete": "destroy"}
ALL: Any = {"get": "list", "patch": "partial_update"}
urlpatterns = [
    *router.urls,
    path("projects/<slug:slug>/webhook/", projects.WebhookViewSet.as_view(ONE)),
    # A document is named in the query, since its URI may hold anything.
    path("projects/<slug:slug>/content/", documents.ContentViewSet.as_view(ONE)),
    path("projects/<slug:slug>/documents/", documents.DocumentViewSet.as_view(ALL)),
]
