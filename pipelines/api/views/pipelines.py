"""Routes for pipelines and their revisions."""

from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import Max
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from pipelines import retention
from pipelines.api.views.jobs import OptionsField
from pipelines.formats import pipeline_file
from pipelines.grants import Actor
from pipelines.importing import import_file
from pipelines.models import Pipeline, Revision
from pipelines.revisions import problems_of, save_pipeline
from pipelines.sdk.content_types import is_xml, split_content_type
from pipelines.sdk.definition import Definition, Step, Wire
from pipelines.sdk.options import as_texts
from projects.base.api.views import BaseAPIView, StrictSerializer
from projects.errors import ConflictError, CpfError, NotFoundError
from projects.roles import Role


class WireSerializer(StrictSerializer):
    step = serializers.CharField(required=False)
    bin = serializers.CharField(required=False)

    def validate(self, attrs: dict[str, Any]) -> Wire:
        if len(attrs) != 1:
            raise serializers.ValidationError("Give either a step or a bin.")
        return Wire(*attrs.popitem())  # type: ignore[arg-type]

    def to_representation(self, instance: Wire) -> dict[str, str]:
        return {instance.kind: instance.target}


class StepSerializer(StrictSerializer):
    task = serializers.CharField()
    id = serializers.CharField(required=False, help_text="By default, the task's name.")
    options = OptionsField(required=False)
    on = serializers.DictField(child=WireSerializer(), source="wires", required=False, help_text="By outcome.")

    def validate(self, attrs: dict[str, Any]) -> Step:
        options = {name: as_texts(value) for name, value in attrs.pop("options", {}).items()}
        return Step(**attrs, options=options)


class DraftSerializer(StrictSerializer):
    """Either the text of a file, or a task pipeline's parts."""

    source = serializers.CharField(required=False, trim_whitespace=False)  # type: ignore[assignment]
    name = serializers.CharField(required=False, max_length=200)
    description = serializers.CharField(required=False, allow_blank=True)
    steps = StepSerializer(many=True, required=False)
    revision = serializers.IntegerField(
        required=False, min_value=0, help_text="The one that was edited. If another is the latest, the answer is 409."
    )
    kind = serializers.CharField(read_only=True)
    warnings = serializers.ListField(child=serializers.CharField(), read_only=True)


class PipelineSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    kind = serializers.ChoiceField(Pipeline.Kind.values)
    description = serializers.CharField()
    revision = serializers.IntegerField()


class PipelineDetailSerializer(PipelineSerializer):
    source = serializers.CharField(help_text="The file.")  # type: ignore[assignment]
    steps = StepSerializer(many=True, allow_null=True, help_text="Of a task pipeline.")
    warnings = serializers.ListField(child=serializers.CharField())


class RevisionQuery(serializers.Serializer[Any]):
    revision = serializers.IntegerField(required=False, min_value=1, source="number")


class RevisionSerializer(serializers.ModelSerializer[Revision]):
    revision = serializers.IntegerField(source="number")

    class Meta:
        model = Revision
        fields = ["revision", "author", "created_at"]


class PipelineQuery(serializers.Serializer[Any]):
    pipeline = serializers.CharField(trim_whitespace=False)


DRAFT = {"application/json": DraftSerializer, "application/xml": OpenApiTypes.BINARY}


def _described(revision: Revision, warnings: list[str] | None = None) -> Any:
    pipeline = revision.pipeline
    definition = revision.definition if pipeline.kind == Pipeline.Kind.TASK else None
    parts = vars(pipeline) | (vars(definition) if definition else {"steps": None})
    parts["warnings"] = [str(problem) for problem in problems_of(definition)] if definition else warnings or []
    return PipelineDetailSerializer(parts | {"revision": revision.number, "source": revision.source}).data


class PipelineRoute(BaseAPIView):
    writes = Role.DESIGNER

    def draft(self, current: Revision | None = None, *, partial: bool = False) -> tuple[str | bytes, int | None]:
        """The file that the body stands for, and the revision that it was made from."""
        if is_xml(split_content_type(self.request.content_type)[0]):
            return self.raw_body(), None
        parts = self.body(DraftSerializer)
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


class Pipelines(PipelineRoute):
    @extend_schema(responses=PipelineSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Pipelines, by name."""
        pipelines = Pipeline.objects.annotate(revision=Max("revisions__number")).order_by("name")
        return self.paged(pipelines, lambda rows: PipelineSerializer(rows, many=True).data)

    @extend_schema(request=DRAFT, responses={200: PipelineDetailSerializer, 201: PipelineDetailSerializer})
    def post(self, request: Request) -> Response:
        """Save a pipeline of any supported form. A name that exists gets a new revision (200).

        With `revision` 0, a name that exists is refused instead.
        """
        source, base = self.draft()
        with transaction.atomic():
            latest = dict(Pipeline.objects.values_list("name").annotate(Max("revisions__number")))
            saved = self.imported(source)
            if base not in (None, before := latest.get(saved["name"], 0)):
                raise ConflictError(f"The latest revision of {saved['name']!r} is {before}, not {base}.")
        return Response(saved, 200 if before else 201)


class OnePipeline(PipelineRoute):
    @extend_schema(parameters=[RevisionQuery], responses=PipelineDetailSerializer)
    def get(self, request: Request, name: str) -> Response:
        """A pipeline's latest revision, or the one asked for."""
        if not (revision := Pipeline.named(name).revisions.filter(**self.query(RevisionQuery)).first()):
            raise NotFoundError(f"The pipeline {name!r} has no such revision.")
        return Response(_described(revision))

    @extend_schema(request=DRAFT, responses=PipelineDetailSerializer)
    def put(self, request: Request, name: str) -> Response:
        """Save a new revision. A task pipeline takes the name that it gives."""
        return self.revise(Pipeline.named(name), partial=False)

    @extend_schema(request=DraftSerializer, responses=PipelineDetailSerializer)
    def patch(self, request: Request, name: str) -> Response:
        """Save a new revision, with another name, description or steps."""
        return self.revise(Pipeline.named(name), partial=True)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, name: str) -> Response:
        """Its jobs stay, and its schedules go. It is refused while a job runs it, or while something needs it."""
        retention.delete_pipeline(Pipeline.named(name))
        return Response(status=204)

    def revise(self, pipeline: Pipeline, *, partial: bool) -> Response:
        source, base = self.draft(pipeline.current, partial=partial)
        if pipeline.kind == Pipeline.Kind.TASK:
            revision = save_pipeline(source, Actor.of(self.request.user), pipeline=pipeline, base=base)
            return Response(_described(revision))
        if base not in (None, pipeline.current.number):
            raise ConflictError(f"The latest revision is {pipeline.current.number}, not {base}.")
        return Response(self.imported(source, pipeline))


class Revisions(BaseAPIView):
    @extend_schema(parameters=[PipelineQuery], responses=RevisionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """A pipeline's revisions, newest first."""
        revisions = Pipeline.named(self.query(PipelineQuery)["pipeline"]).revisions.defer("source")
        return self.paged(revisions, lambda rows: RevisionSerializer(rows, many=True).data)
