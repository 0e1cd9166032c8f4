"""Routes for a project's secrets."""

from typing import Any

from rest_framework import serializers

from projects.api.views.collection import (
    Collection,
    Listing,
    Member,
    documents_put,
)
from projects.base.api.views import StrictSerializer
from projects.models import Project, Secret
from projects.resources import save_secret


class SecretSerializer(StrictSerializer):
    name = serializers.CharField(max_length=100)
    host = serializers.CharField(max_length=260, help_text="The only host that it may be sent to.")
    value = serializers.CharField(write_only=True, trim_whitespace=False)


class SecretRoute(Collection):
    noun, serializer_class, queryset = "secret", SecretSerializer, Secret.objects.none()

    def get_queryset(self) -> Any:
        return self.project().secrets.all()

    def store(self, project: Project, name: str, **fields: Any) -> Secret:
        return save_secret(project, name, **fields)


class Secrets(SecretRoute, Listing):
    """Credentials that options use as `${secret.NAME}`. Their values are never given back."""


@documents_put(SecretSerializer)
class OneSecret(SecretRoute, Member):
    """A secret. PUT needs the value again with each host."""
