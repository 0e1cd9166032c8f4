"""The route for what a job exported."""

from typing import Any

from django.http import StreamingHttpResponse
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from logs.api.views import JobPartViewSet
from pipelines.exports.files import ExportedFile, file_of, files_of
from pipelines.formats.media_types import media_type_of
from projects.base.pages import download


class FileSerializer(serializers.Serializer[ExportedFile]):
    name = serializers.CharField()
    size = serializers.IntegerField(help_text="In bytes. Of a folder, before it is packed.")
    url = serializers.SerializerMethodField(help_text="It takes the same token.")

    def get_url(self, file: ExportedFile) -> str:
        path = reverse("api:file-detail", args=[self.context["view"].job.pk, file.id])
        return str(self.context["request"].build_absolute_uri(path))


class FileViewSet(JobPartViewSet):
    """What the job exported, until a later job replaces it. A folder comes as one zip."""

    serializer_class, lookup_url_kwarg = FileSerializer, "number"

    def get_queryset(self) -> Any:
        return files_of(self.job)

    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    def retrieve(self, request: Request, pk: int, number: int) -> StreamingHttpResponse:
        """The file's bytes."""
        file = file_of(self.job, number)
        return download(file.name, media_type_of(file.name), file.pieces())
