"""A job's log, failures, omissions, bins and files as JSON."""

from typing import Any

from rest_framework import serializers

from logs import comparison
from logs.models import LogEntry
from pipelines.exports.files import ExportedFile
from pipelines.models.job import LOG_LEVELS
from projects.base.api.serializers import QuerySerializer


class EntrySerializer(serializers.ModelSerializer[LogEntry]):
    level = serializers.ChoiceField(list(LOG_LEVELS), source="get_level_display")
    item = serializers.IntegerField(source="item_id", allow_null=True)

    class Meta:
        model = LogEntry
        fields = ["id", "timestamp", "level", "message", "step", "item", "uri", "traceback"]


class FailureSerializer(serializers.Serializer[Any]):
    cause = serializers.CharField()
    count = serializers.IntegerField()


class ChangeQuery(QuerySerializer):
    change = serializers.ChoiceField(list(comparison.CHANGES.items()))


class OmissionSerializer(serializers.Serializer[Any]):
    uri = serializers.CharField()
    reason = serializers.CharField()
    referrer = serializers.CharField()


class BinSerializer(serializers.Serializer[Any]):
    bin = serializers.CharField()
    count = serializers.IntegerField()
    levels = serializers.DictField(child=serializers.IntegerField())
    keeps_values = serializers.BooleanField()


class ValueQuery(QuerySerializer):
    bin = serializers.CharField()
    search = serializers.CharField(required=False, help_text="A fragment of the value, in any case.")


class ValueSerializer(serializers.Serializer[Any]):
    value = serializers.CharField()
    total = serializers.IntegerField()
    items = serializers.IntegerField()


class OccurrenceQuery(QuerySerializer):
    bin = serializers.CharField()
    value = serializers.CharField(required=False, help_text="Only this one.")


class OccurrenceSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    uri = serializers.CharField()
    level = serializers.CharField()
    value = serializers.CharField()
    count = serializers.IntegerField()


class FileSerializer(serializers.Serializer[ExportedFile]):
    name = serializers.CharField()
    size = serializers.IntegerField(help_text="In bytes. Of a folder, before it is packed.")
    url = serializers.SerializerMethodField(help_text="It takes the same token.")

    def get_url(self, file: ExportedFile) -> str:
        return str(self.context["request"].build_absolute_uri(f"{file.id}/"))
