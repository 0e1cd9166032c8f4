"""Routes for projects."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from rest_framework import generics, serializers

from pipelines import retention
from pipelines.views.panels import counted_projects
from projects.base.api.views import BaseAPIView, StrictSerializer
from projects.models import Project
from projects.models.project import lock_project_row
from projects.resources import set_properties
from projects.roles import Role


class ProjectSerializer(StrictSerializer, serializers.ModelSerializer[Project]):
    properties = serializers.DictField(
        child=serializers.CharField(allow_blank=True, trim_whitespace=False),
        required=False,
        help_text="Given, they replace all of the project's properties.",
    )
    documents = serializers.IntegerField(source="document_count", read_only=True, default=0)
    locked_by = serializers.IntegerField(read_only=True, allow_null=True, help_text="The job that holds the lock.")

    class Meta:
        model = Project
        fields = ["slug", "name", "description", "properties", "documents", "locked_by", "created_at"]

    @transaction.atomic
    def save(self, **kwargs: Any) -> Project:
        properties = self.validated_data.pop("properties", None)
        if self.instance:
            lock_project_row(self.instance.pk)
            self.instance.refresh_from_db()
        project = super().save(**kwargs)
        if properties is not None:
            set_properties(project, dict.fromkeys(project.properties) | properties)
        return project


class ProjectRoute(BaseAPIView):
    writes = Role.DESIGNER
    serializer_class = ProjectSerializer
    lookup_field = "slug"

    def get_queryset(self) -> QuerySet[Project]:
        return counted_projects()

    def get_object(self) -> Project:
        return self.get_queryset().get(pk=self.project().pk)


class Projects(ProjectRoute, generics.ListCreateAPIView[Project]):
    """Bodies of content. A project's slug is made from its first name, and never changes."""


class OneProject(ProjectRoute, generics.RetrieveUpdateDestroyAPIView[Project]):
    """A project. Deleting it erases its documents, jobs and schedules, and is refused while a job runs."""

    def perform_destroy(self, instance: Project) -> None:
        retention.delete_project(instance)
