"""A project's properties, secrets and resources as JSON."""

from rest_framework import serializers

from projects.base.api.serializers import StrictSerializer
from projects.models import Event, Resource


class PropertySerializer(StrictSerializer):
    name = serializers.CharField(max_length=100)
    value = serializers.CharField(allow_blank=True, trim_whitespace=False)


class SecretSerializer(StrictSerializer):
    name = serializers.CharField(max_length=100)
    host = serializers.CharField(max_length=260, help_text="The only host that it may be sent to.")
    value = serializers.CharField(write_only=True, trim_whitespace=False)


class ResourceSerializer(serializers.ModelSerializer[Resource]):
    class Meta:
        model = Resource
        fields = ["name", "size", "digest", "updated_at"]


class EventSerializer(serializers.ModelSerializer[Event]):
    class Meta:
        model = Event
        fields = ["time", "user", "kind", "name", "action"]
