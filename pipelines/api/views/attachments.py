"""Routes for the pipelines on a project's panel."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from pipelines.api.views.jobs import OptionsField
from pipelines.grants import Actor
from pipelines.models import Attachment, Pipeline
from pipelines.models.job import LOG_LEVELS
from pipelines.revisions import attach
from projects.api.views.collection import Collection, Listing, Member, documents_put
from projects.base.api.views import NameField, StrictSerializer
from projects.models import Project
from projects.roles import Role


class AttachmentSerializer(StrictSerializer):
    pipeline = NameField(queryset=Pipeline.objects.all())
    options = OptionsField(required=False)
    log_level = serializers.ChoiceField(list(LOG_LEVELS), required=False)


class AttachmentRoute(Collection):
    noun, serializer_class, queryset = "attached pipeline", AttachmentSerializer, Attachment.objects.none()
    key, lookup_field = "pipeline", "pipeline__name"

    def get_queryset(self) -> Any:
        return self.project().attachments.select_related("pipeline")

    def store(self, project: Project, name: str, **fields: Any) -> Attachment:
        return attach(project, Pipeline.named(name), Actor.of(self.request.user), **fields)


class Attachments(AttachmentRoute, Listing):
    """The pipelines on a project's panel, with the options that jobs and schedules start from."""


@documents_put(AttachmentSerializer)
class OneAttachment(AttachmentRoute, Member):
    """An attached pipeline. PUT attaches it if need be; the `options` that it gives replace those remembered."""

    @classmethod
    def role_for(cls, method: str) -> Role | None:
        return Role.OPERATOR if method == "PATCH" else super().role_for(method)

    def patch(self, request: Request, slug: str, name: str) -> Response:
        """Change what an attached pipeline remembers, as the play dialog does."""
        self.get_object()
        return self.put(request, slug, name)
