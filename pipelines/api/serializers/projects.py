"""Projects, their webhooks and the pipelines attached to them, as JSON."""

from typing import Any

from django.db import transaction
from rest_framework import serializers

from pipelines.api.serializers.jobs import AllowRemovalField, OptionsField, PipelineField
from pipelines.models.job import LOG_LEVELS
from pipelines.webhooks import MIN_KEY
from projects.base.api.serializers import StrictSerializer
from projects.models import Project
from projects.models.project import lock_project_row
from projects.resources import set_properties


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


class AttachmentSerializer(StrictSerializer):
    pipeline = PipelineField()
    options = OptionsField(required=False)
    log_level = serializers.ChoiceField(list(LOG_LEVELS), required=False)
    allow_removal = AllowRemovalField()


class WebhookSerializer(StrictSerializer):
    url = serializers.CharField(max_length=2000)
    key = serializers.CharField(
        write_only=True, trim_whitespace=False, min_length=MIN_KEY, help_text="It signs each message."
    )
    sent_at = serializers.DateTimeField(read_only=True, allow_null=True, help_text="When it was last tried.")
    error = serializers.CharField(read_only=True, help_text="Why that failed.")
