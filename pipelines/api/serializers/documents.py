"""Documents and their versions as JSON, and the queries that name them."""

from typing import Any

from rest_framework import serializers

from projects.base.api.serializers import NumberField, QuerySerializer, StrictSerializer
from projects.db.storable import MAX_URI
from projects.models import Version


class UriQuery(QuerySerializer):
    uri = serializers.CharField(max_length=MAX_URI)


class VersionQuery(UriQuery):
    version = NumberField(required=False)


class PutQuery(UriQuery):
    collection = serializers.ListField(
        child=serializers.CharField(allow_blank=True, max_length=MAX_URI),
        required=False,
        help_text="With none, the document keeps its collections. A blank one empties them.",
    )


class DocumentQuery(QuerySerializer):
    uri = serializers.CharField(required=False, help_text="Exact.")
    search = serializers.CharField(required=False, help_text="A fragment of the URI or title, in any case.")
    text = serializers.CharField(required=False, help_text="A phrase of the visible text, in any case.")
    pattern = serializers.CharField(required=False, help_text="A regular expression, searched for in the URI.")
    media_type = serializers.CharField(required=False, help_text="The start of one, such as `image/`.")
    collection = serializers.CharField(required=False)
    hidden = serializers.BooleanField(default=False, help_text="Deleted and cleared documents instead of the others.")


class DocumentSerializer(serializers.Serializer[Any]):
    uri = serializers.CharField()
    media_type = serializers.CharField()
    version = serializers.IntegerField()
    size = serializers.IntegerField()
    metadata = serializers.DictField()
    collections = serializers.ListField(child=serializers.CharField())
    states = serializers.DictField(child=serializers.CharField(), help_text="By the domain's name.")
    origin = serializers.DictField(help_text="How it was last fetched.")
    line = serializers.CharField(required=False, help_text="After a search for `text`, the line that has it.")


class WrittenSerializer(DocumentSerializer):
    effect = serializers.ChoiceField(["created", "updated", "property-updated", "unchanged"])


class RelabelSerializer(StrictSerializer):
    metadata = serializers.DictField(required=False, help_text="Fields to set. Null removes one.")
    collections = serializers.ListField(child=serializers.CharField(max_length=MAX_URI), required=False)


class RestoreSerializer(StrictSerializer, UriQuery):
    version = NumberField()


class VersionSerializer(serializers.ModelSerializer[Version]):
    version = serializers.IntegerField(source="number")
    job = serializers.IntegerField(source="job_id", allow_null=True, help_text="The one that wrote it, if any did.")

    class Meta:
        model = Version
        fields = ["version", "media_type", "size", "metadata", "collections", "job", "user", "created_at"]
