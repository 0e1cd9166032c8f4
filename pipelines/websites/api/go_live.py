"""Routes for a migration's later steps: where it stands, its preview, publishing, verification and final report."""

from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from pipelines.api.serializers.jobs import JobSerializer
from pipelines.grants import Actor
from pipelines.websites.export.browsing import ExportedSite
from pipelines.websites.export.final_report import final_report
from pipelines.websites.export.publishing.starting import publish_latest
from pipelines.websites.export.verification import exported, start_verifying
from pipelines.websites.models import Verification
from pipelines.websites.steps import Progress
from projects.base.api.serializers import QuerySerializer, StrictSerializer
from projects.base.api.views import BaseViewSet, ListViewSet
from projects.base.pages import sandboxed
from projects.roles import Role

A_PAGE: Any = {(200, "text/html"): OpenApiTypes.STR}


class MigrationStepSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    is_done = serializers.BooleanField()
    state = serializers.CharField()


class ProgressSerializer(serializers.Serializer[Progress]):
    steps = MigrationStepSerializer(many=True)
    next = serializers.CharField(source="advice.text", help_text="What to do next.")


class PreviewQuery(QuerySerializer):
    at = serializers.CharField(default="/", help_text="A `target_url` of the manifest.")


class PublishingSerializer(StrictSerializer):
    into = serializers.CharField(help_text="The home page of the WordPress.")
    username = serializers.CharField(help_text="One of its administrators.")
    password = serializers.CharField(default="", help_text="An application password. It is kept as a secret.")
    overwrite = serializers.BooleanField(default=False, help_text="Also replace what was edited or deleted there.")


class NewVerificationSerializer(StrictSerializer):
    against = serializers.CharField(help_text="The root of the deployed site.")


class VerificationSerializer(serializers.ModelSerializer[Verification]):
    export_job = serializers.IntegerField(source="export_job_id", help_text="The job whose export it was checked with.")
    checked = serializers.DictField(child=serializers.IntegerField())
    faults = serializers.ListField(source="listed_faults", child=serializers.DictField(child=serializers.CharField()))

    class Meta:
        model = Verification
        fields = ["against", "export_job", "user", "verified_at", "checked", "faults"]


class SiteViewSet(BaseViewSet):
    """The project's migration, as its latest export has it."""

    writes, serializer_class, body_class = Role.DESIGNER, ProgressSerializer, PublishingSerializer
    query_classes = {"preview": PreviewQuery}

    @action(detail=False)
    def steps(self, request: Request, slug: str) -> Response:
        """Where the migration stands, from check to verify, and what to do next."""
        return self.reply(Progress(self.project))

    @extend_schema(responses=A_PAGE)
    @action(detail=False)
    def preview(self, request: Request, slug: str) -> HttpResponse:
        """A page of the new site in one piece, with its styles and pictures."""
        return sandboxed(ExportedSite(exported(self.project.pk)).look(self.query["at"]), "text/html; charset=utf-8")

    @extend_schema(responses={201: JobSerializer})
    @action(["post"], detail=False)
    def publish(self, request: Request, slug: str) -> Response:
        """Load the export for WordPress into a running one."""
        return Response(JobSerializer(publish_latest(self.project, Actor.of(request.user), **self.body)).data, 201)

    @extend_schema(responses=A_PAGE)
    @action(detail=False)
    def report(self, request: Request, slug: str) -> HttpResponse:
        """The final report: what moved, what did not and why, and who approved it."""
        return sandboxed(final_report(exported(self.project.pk)), "text/html; charset=utf-8")


class VerificationViewSet(ListViewSet):
    """Each check of the deployed site against its export, newest first."""

    writes = Role.DESIGNER
    queryset, project_field = Verification.objects.all(), "site__project"
    serializer_class, body_class = VerificationSerializer, NewVerificationSerializer

    @extend_schema(responses={201: JobSerializer})
    def create(self, request: Request, slug: str) -> Response:
        """Verify the latest export. When the job has finished, its result heads this list."""
        job = start_verifying(self.project, Actor.of(request.user), self.body["against"])
        return Response(JobSerializer(job).data, 201)
