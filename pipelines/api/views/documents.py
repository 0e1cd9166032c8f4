"""Routes for documents: their content, descriptions and versions."""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponse
from django.utils.http import parse_etags
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from pipelines.documents import describe_versions
from pipelines.sdk.content_types import split_content_type
from projects import blobs, history, repository
from projects.base.api.views import BaseAPIView, StrictSerializer, Wanted
from projects.base.pages import sandboxed
from projects.db.storable import MAX_URI
from projects.errors import NotFoundError
from projects.models import Project, Version
from projects.repository import Effect, Write
from projects.roles import Role
from projects.search import find_documents

IF_MATCH = OpenApiParameter("If-Match", str, "header", description="The ETag of the version that this is to replace.")


class StaleError(exceptions.APIException):
    status_code = 412
    default_detail = "The document's current version is not the one in If-Match."


class UriQuery(serializers.Serializer[Any]):
    uri = serializers.CharField(max_length=MAX_URI, trim_whitespace=False)


class VersionQuery(UriQuery):
    version = serializers.IntegerField(min_value=1, max_value=2**31 - 1, required=False)


class PutQuery(UriQuery):
    collection = serializers.ListField(
        child=serializers.CharField(allow_blank=True, max_length=MAX_URI),
        required=False,
        help_text="With none, the document keeps its collections. A blank one empties them.",
    )


class DocumentFilter(serializers.Serializer[Any]):
    uri = Wanted(help_text="Exact.")
    search = Wanted(help_text="A fragment of the URI or title, in any case.")
    pattern = Wanted(help_text="A regular expression, searched for in the URI.")
    media_type = Wanted(help_text="The start of one, such as `image/`.")
    collection = Wanted()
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


class WrittenSerializer(DocumentSerializer):
    effect = serializers.ChoiceField(["created", "updated", "property-updated", "unchanged"])


class RelabelSerializer(StrictSerializer):
    metadata = serializers.DictField(required=False, help_text="Fields to set. Null removes one.")
    collections = serializers.ListField(child=serializers.CharField(max_length=MAX_URI), required=False)


class RestoreSerializer(StrictSerializer, UriQuery):
    version = serializers.IntegerField(min_value=1, max_value=2**31 - 1)


class VersionSerializer(serializers.ModelSerializer[Version]):
    version = serializers.IntegerField(source="number")
    job = serializers.IntegerField(source="job_id", allow_null=True, help_text="The one that wrote it, if any did.")

    class Meta:
        model = Version
        fields = ["version", "media_type", "size", "metadata", "collections", "job", "created_at"]


def _version(project: Project, uri: str, version: int | None = None) -> Version:
    """The current one, or else that one, even of a deleted document."""
    numbered = Version.objects.filter(document__project=project, number=version or 0).select_related("document")
    if not (found := (numbered if version else Version.objects.current(project)).at(uri).first()):
        raise NotFoundError(f"The project has no {f'version {version} of' if version else 'document'} {uri[:500]!r}.")
    return found


def _written(project: Project, write: Write) -> Response:
    document = describe_versions([_version(project, write.uri, write.version)])[0] | {"effect": write.effect}
    return Response(document, 201 if write.effect == Effect.CREATED else 200, headers={"ETag": f'"{write.version}"'})


class DocumentRoute(BaseAPIView):
    writes = Role.DESIGNER

    def write(self, project: Project, uri: str, change: Callable[[Version | None], Write]) -> Write:
        """Commit what `change` makes of the current version, starting again if another write comes between."""
        while True:
            current = Version.objects.current(project).at(uri).first()
            matches = {"*", f'"{current.number}"'} if current else set()
            if (wanted := self.request.headers.get("If-Match")) and matches.isdisjoint(parse_etags(wanted)):
                raise StaleError
            write = change(current)
            write.expected = current.number if current else 0
            repository.commit(project.pk, [write])
            if write.effect != Effect.CONFLICT:
                return write


class Content(DocumentRoute):
    @extend_schema(parameters=[VersionQuery], responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str) -> HttpResponse:
        """A document's bytes, in a sandbox. The ETag is the version's number."""
        project = self.project()
        version = _version(project, **self.query(VersionQuery))
        content_type = f"{version.media_type}; charset={version.charset}" if version.charset else version.media_type
        response = sandboxed(blobs.read_one(project.pk, version.content), content_type)
        response["ETag"] = f'"{version.number}"'
        return response

    @extend_schema(
        parameters=[PutQuery, IF_MATCH],
        request={"application/octet-stream": OpenApiTypes.BINARY},
        responses={200: WrittenSerializer, 201: WrittenSerializer},
    )
    def put(self, request: Request, slug: str) -> Response:
        """Store the body, with its Content-Type. The document keeps its metadata. No lock holds this up."""
        project, query, content = self.project(), self.query(PutQuery), self.raw_body()
        media_type, charset = split_content_type(request.content_type)

        def change(current: Version | None) -> Write:
            return Write(
                query["uri"],
                content,
                media_type or "application/octet-stream",
                charset,
                metadata=current.metadata if current else {},
                collections=filter(None, query.get("collection", current.collections if current else [])),
            )

        return _written(project, self.write(project, query["uri"], change))

    @extend_schema(parameters=[UriQuery, IF_MATCH], responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        """Hide a document. Its versions stay, and storing its URI again revives it."""
        project, uri = self.project(), self.query(UriQuery)["uri"]
        _version(project, uri)
        self.write(project, uri, lambda _: Write(uri, None))
        return Response(status=204)


class Documents(DocumentRoute):
    @extend_schema(parameters=[DocumentFilter], responses=DocumentSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Documents, oldest first."""
        wanted = self.query(DocumentFilter)
        uri, found = wanted.pop("uri", None), find_documents(self.project(), **wanted)
        return self.paged(found.at(uri) if uri else found, describe_versions)  # type: ignore[attr-defined]

    @extend_schema(parameters=[UriQuery, IF_MATCH], request=RelabelSerializer, responses=WrittenSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        """Change a document's metadata or collections, as a new version with the same content."""
        project, uri, given = self.project(), self.query(UriQuery)["uri"], self.body(RelabelSerializer)
        fields = given.get("metadata", {})

        def change(current: Version | None) -> Write:
            version = current or _version(project, uri)
            merged = (version.metadata | fields).items()
            version.metadata = {name: value for name, value in merged if value is not None or name not in fields}
            version.collections = given.get("collections", version.collections)
            return Write.restoring(version)

        return _written(project, self.write(project, uri, change))


class Versions(BaseAPIView):
    @extend_schema(parameters=[UriQuery], responses=VersionSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """A document's versions, newest first. A deleted document has them too."""
        uri = self.query(UriQuery)["uri"]
        versions = Version.objects.filter(document__project=self.project()).at(uri).order_by("-number")
        if not versions.exists():
            raise NotFoundError(f"The project has no document {uri[:500]!r}.")
        return self.paged(versions, lambda rows: VersionSerializer(rows, many=True).data)


class Restore(DocumentRoute):
    @extend_schema(request=RestoreSerializer, responses={200: WrittenSerializer, 201: WrittenSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Make an earlier version the current one again, as a new version."""
        project = self.project()
        return _written(project, history.restore(_version(project, **self.body(RestoreSerializer))))
