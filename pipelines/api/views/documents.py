"""Routes for documents: their content, descriptions and versions."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from django.utils.http import parse_etags
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import exceptions, mixins
from rest_framework.request import Request
from rest_framework.response import Response

from pipelines.api.serializers import documents as serializers
from pipelines.documents import describe_versions
from pipelines.sdk.content_types import split_content_type
from pipelines.text_search import Phrase, lines_with
from projects import blobs, history, repository
from projects.base.api.views import BaseViewSet, ListViewSet
from projects.base.pages import sandboxed
from projects.errors import NotFoundError
from projects.models import Version
from projects.repository import Effect, Write
from projects.roles import Role
from projects.search import find_documents

IF_MATCH = OpenApiParameter("If-Match", str, "header", description="The ETag of the version that this is to replace.")
WRITTEN = {200: serializers.WrittenSerializer, 201: serializers.WrittenSerializer}


class StaleError(exceptions.APIException):
    status_code = 412
    default_detail = "The document's current version is not the one in If-Match."


class WritingViewSet(BaseViewSet):
    """The base of the routes that write a project's documents."""

    writes = Role.DESIGNER

    def find_version(self, uri: str, version: int | None = None) -> Version:
        """Return the current version, or else the numbered one, which a deleted document has too."""
        numbered = Version.objects.filter(document__project=self.project, number=version or 0).select_related(
            "document"
        )
        if not (found := (numbered if version else Version.objects.current(self.project)).at(uri).first()):
            raise NotFoundError(
                f"The project has no {f'version {version} of' if version else 'document'} {uri[:500]!r}."
            )
        return found

    def write(self, uri: str, change: Callable[[Version | None], Write]) -> Write:
        """Commit what `change` makes of the current version, starting again if another write comes between."""
        while True:
            current = Version.objects.current(self.project).at(uri).first()
            matches = {"*", f'"{current.number}"'} if current else set()
            if (wanted := self.request.headers.get("If-Match")) and matches.isdisjoint(parse_etags(wanted)):
                raise StaleError
            write = change(current)
            write.expected = current.number if current else 0
            repository.commit(self.project.pk, [write])
            if write.effect != Effect.CONFLICT:
                return write

    def written(self, write: Write) -> Response:
        document = describe_versions([self.find_version(write.uri, write.version)])[0] | {"effect": write.effect}
        status = 201 if write.effect == Effect.CREATED else 200
        return Response(serializers.WrittenSerializer(document).data, status, headers={"ETag": f'"{write.version}"'})


class ContentViewSet(WritingViewSet):
    """The bytes of the document that `uri` names."""

    query_classes = {
        "retrieve": serializers.VersionQuery,
        "update": serializers.PutQuery,
        "destroy": serializers.UriQuery,
    }

    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    def retrieve(self, request: Request, slug: str) -> HttpResponseBase:
        """A document's bytes, in a sandbox. The ETag is the version's number."""
        version = self.find_version(**self.query)
        response = sandboxed(blobs.read_one(self.project.pk, version.content), version.content_type)
        response["ETag"] = f'"{version.number}"'
        return response

    @extend_schema(parameters=[IF_MATCH], request={"application/octet-stream": OpenApiTypes.BINARY}, responses=WRITTEN)
    def update(self, request: Request, slug: str) -> Response:
        """Store the body, with its Content-Type. The document keeps its metadata. No lock holds this up."""
        query, content = self.query, self.raw_body()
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

        return self.written(self.write(query["uri"], change))

    @extend_schema(parameters=[IF_MATCH], responses={204: None})
    def destroy(self, request: Request, slug: str) -> Response:
        """Hide a document. Its versions stay, and storing its URI again revives it."""
        self.find_version(uri := self.query["uri"])
        self.write(uri, lambda _: Write(uri, None))
        return Response(status=204)


class DocumentViewSet(mixins.ListModelMixin, WritingViewSet):
    """Documents, oldest first."""

    serializer_class, body_class = serializers.DocumentSerializer, serializers.RelabelSerializer
    query_classes = {"list": serializers.DocumentQuery, "partial_update": serializers.UriQuery}

    def get_queryset(self) -> Any:
        filters = {name: value for name, value in self.query.items() if name not in ("uri", "text")}
        found: Any = find_documents(self.project, **filters)
        return found.at(self.query["uri"]) if "uri" in self.query else found

    def first_rows(self, rows: QuerySet[Version], count: int) -> list[Version]:
        if "text" not in self.query:
            return super().first_rows(rows, count)
        self.lines = lines_with(Phrase(self.query["text"]), self.project.pk, rows, count)
        return list(rows.filter(pk__in=self.lines))

    def paginate_queryset(self, queryset: Any) -> Any:
        self.lines = {}
        versions = super().paginate_queryset(queryset) or []
        return [
            document | ({"line": self.lines[version.pk]} if self.lines else {})
            for version, document in zip(versions, describe_versions(versions), strict=True)
        ]

    @extend_schema(parameters=[IF_MATCH], responses=serializers.WrittenSerializer)
    def partial_update(self, request: Request, slug: str) -> Response:
        """Change a document's metadata or collections, as a new version with the same content."""
        uri, given = self.query["uri"], self.body
        fields = given.get("metadata", {})

        def change(current: Version | None) -> Write:
            version = current or self.find_version(uri)
            merged = (version.metadata | fields).items()
            version.metadata = {name: value for name, value in merged if value is not None or name not in fields}
            version.collections = given.get("collections", version.collections)
            return Write.restoring(version)

        return self.written(self.write(uri, change))


class VersionViewSet(ListViewSet):
    """A document's versions, newest first. A deleted document has them too."""

    serializer_class, query_classes = serializers.VersionSerializer, {"list": serializers.UriQuery}

    def get_queryset(self) -> QuerySet[Version]:
        versions = Version.objects.filter(document__project=self.project).at(self.query["uri"]).order_by("-number")
        if not versions.exists():
            raise NotFoundError(f"The project has no document {self.query['uri'][:500]!r}.")
        return versions


class RestoreViewSet(WritingViewSet):
    """Make an earlier version the current one again, as a new version."""

    body_class = serializers.RestoreSerializer

    @extend_schema(responses=WRITTEN)
    def create(self, request: Request, slug: str) -> Response:
        return self.written(history.restore(self.find_version(**self.body)))
