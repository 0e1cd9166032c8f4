"""Routes for pipelines, their revisions and the catalogue of tasks."""

from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import Max, QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.request import Request
from rest_framework.response import Response

from pipelines import retention
from pipelines.api.serializers import pipelines as serializers
from pipelines.catalogue import Catalogue
from pipelines.formats import pipeline_file
from pipelines.grants import Actor
from pipelines.importing import import_file
from pipelines.models import Pipeline, Revision
from pipelines.reference import TaskSheet, by_subject
from pipelines.revisions import save_pipeline
from pipelines.sdk.content_types import is_xml, split_content_type
from pipelines.sdk.definition import Definition
from pipelines.warnings import warnings_of
from projects.base.api.views import ListViewSet
from projects.errors import ConflictError, CpfError, NotFoundError
from projects.roles import Role

DRAFT = {"application/json": serializers.DraftSerializer, "application/xml": OpenApiTypes.BINARY}


def _described(revision: Revision, warnings: list[str] | None = None) -> Any:
    pipeline = revision.pipeline
    definition = revision.definition if pipeline.kind == Pipeline.Kind.TASK else None
    parts = vars(pipeline) | (vars(definition) if definition else {"steps": None})
    parts["warnings"] = warnings_of(revision) if definition else warnings or []
    return serializers.PipelineDetailSerializer(parts | {"revision": revision.number, "source": revision.source}).data


class PipelineViewSet(ListViewSet):
    """Pipelines, by name."""

    shows = Pipeline
    writes = Role.DESIGNER
    queryset = Pipeline.objects.annotate(revision=Max("revisions__number")).order_by("name")
    serializer_class, body_class = serializers.PipelineSerializer, serializers.DraftSerializer
    query_classes = {"retrieve": serializers.RevisionQuery}
    lookup_field, lookup_value_converter = "name", "path"

    @extend_schema(
        request=DRAFT, responses={200: serializers.PipelineDetailSerializer, 201: serializers.PipelineDetailSerializer}
    )
    def create(self, request: Request) -> Response:
        """Save a pipeline of any supported form. A name that exists gets a new revision (200).

        With `revision` 0, a name that exists is refused instead. A whole reply, which has a `kind`, may come from
        another installation, so its `revision` is passed over.
        """
        source, base = self.draft()
        if base and "kind" in request.data:
            base = None
        with transaction.atomic():
            latest = dict(self.get_queryset().values_list("name", "revision"))
            saved = self.imported(source)
            if base not in (None, before := latest.get(saved["name"], 0)):
                raise ConflictError(f"The latest revision of {saved['name']!r} is {before}, not {base}.")
        return Response(saved, 200 if before else 201)

    @extend_schema(responses=serializers.PipelineDetailSerializer)
    def retrieve(self, request: Request, name: str) -> Response:
        """A pipeline's latest revision, or the one asked for."""
        if not (revision := self.get_object().revisions.filter(**self.query).first()):
            raise NotFoundError(f"The pipeline {name!r} has no such revision.")
        return Response(_described(revision))

    @extend_schema(request=DRAFT, responses=serializers.PipelineDetailSerializer)
    def update(self, request: Request, name: str) -> Response:
        """Save a new revision. A task pipeline takes the name that it gives."""
        return self.revise(self.get_object(), partial=False)

    @extend_schema(responses=serializers.PipelineDetailSerializer)
    def partial_update(self, request: Request, name: str) -> Response:
        """Save a new revision, with another name, description or steps."""
        return self.revise(self.get_object(), partial=True)

    def destroy(self, request: Request, name: str) -> Response:
        """Its jobs stay, and its schedules go. It is refused while a job runs it, or while something needs it."""
        retention.delete_pipeline(self.get_object())
        return Response(status=204)

    def revise(self, pipeline: Pipeline, *, partial: bool) -> Response:
        source, base = self.draft(pipeline.current, partial=partial)
        if pipeline.kind == Pipeline.Kind.TASK:
            actor = Actor.of(self.request.user)
            if partial and self.body.keys().isdisjoint({"source", "steps"}):
                actor = replace(actor, only_hosts=())  # The request has not written any.
            return Response(_described(save_pipeline(source, actor, pipeline=pipeline, base=base)))
        if base not in (None, pipeline.current.number):
            raise ConflictError(f"The latest revision is {pipeline.current.number}, not {base}.")
        return Response(self.imported(source, pipeline))

    def draft(self, current: Revision | None = None, *, partial: bool = False) -> tuple[str | bytes, int | None]:
        """The file that the body stands for, and the revision that it was made from."""
        if is_xml(split_content_type(self.request.content_type)[0]):
            return self.raw_body(), None
        parts = {name: value for name, value in self.body.items() if value is not None}
        source, base = parts.pop("source", None), parts.pop("revision", None)
        if current and current.pipeline.kind != Pipeline.Kind.TASK and not source:
            raise CpfError("A state pipeline is changed by its `source`.")
        if current and current.pipeline.kind == Pipeline.Kind.TASK and (partial or source == current.source):
            # A reply that is sent back has both the file and the parts. Whichever was edited counts.
            edited = replace(current.definition, **parts)
            if source in (None, current.source):
                return current.source if edited == current.definition else pipeline_file.write(edited), base
        if source:
            return source, base
        if "steps" not in parts or not (name := parts.pop("name", current and current.pipeline.name)):
            raise CpfError("Give either `source`, or `name` and `steps`.")
        return pipeline_file.write(Definition(name, **parts)), base

    @transaction.atomic
    def imported(self, source: str | bytes, into: Pipeline | None = None) -> Any:
        saved, warnings = import_file(source, Actor.of(self.request.user))
        if not isinstance(saved, Revision) or into not in (None, saved.pipeline):
            raise CpfError(f"This file does not describe {f'the pipeline {into.name!r}' if into else 'a pipeline'}.")
        return _described(saved, warnings)


class RevisionViewSet(ListViewSet):
    """A pipeline's revisions, newest first."""

    shows = Pipeline
    serializer_class, query_classes = serializers.RevisionSerializer, {"list": serializers.PipelineQuery}

    def get_queryset(self) -> QuerySet[Revision]:
        return Pipeline.named(self.query["pipeline"]).revisions.defer("source")


class TaskViewSet(mixins.RetrieveModelMixin, ListViewSet):
    """The tasks, built in or not, with their options."""

    shows = Pipeline
    serializer_class, lookup_field, lookup_value_converter = serializers.TaskSerializer, "name", "path"

    def get_queryset(self) -> Any:
        return [sheet for sheets in by_subject(Catalogue.current()).values() for sheet in sheets]

    def get_object(self) -> TaskSheet:
        if (name := self.kwargs["name"]) not in (tasks := Catalogue.current()):
            raise NotFoundError(f"There is no task {name!r}.")
        return TaskSheet.of(name, tasks)
