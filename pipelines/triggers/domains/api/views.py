"""Routes for domains and for the mapping of modules."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from pipelines.api.serializers import ItemSerializer
from pipelines.grants import Actor
from pipelines.models import Pipeline, WorkItem
from pipelines.models.triggers import Domain, ModuleMapping
from pipelines.triggers.base_api import OfProject, changed
from pipelines.triggers.domains import domains, modules
from projects.base.api.views import BaseAPIView, NameField, ProjectField, StrictSerializer
from projects.errors import NotFoundError
from projects.roles import Role


class DomainSerializer(StrictSerializer, serializers.ModelSerializer[Domain]):
    project = ProjectField()
    pipelines = NameField(many=True, queryset=Pipeline.objects.all(), help_text="State pipelines, in order.")
    job = serializers.SerializerMethodField(help_text="Its standing job, which has the log and the report.")

    class Meta:
        model = Domain
        fields = ["id", "name", "project", "description", "scope", "uri", "depth", "pipelines", "job"]
        validators: list[Any] = []

    def get_job(self, domain: Domain) -> int | None:
        return job.pk if (job := domains.job_of(domain)) else None

    def create(self, given: dict[str, Any]) -> Domain:
        return self.update(Domain(), given)

    def update(self, domain: Domain, given: dict[str, Any]) -> Domain:
        pipelines = given.pop("pipelines") if "pipelines" in given else domain.pipelines
        return domains.save_domain(changed(domain, given), pipelines)


class DomainRoute(BaseAPIView):
    writes = Role.DESIGNER
    queryset = Domain.objects.select_related("project").order_by("id")
    serializer_class = DomainSerializer


class Domains(OfProject, DomainRoute, generics.ListCreateAPIView[Any]):
    """Domains. A new one picks up the documents that are already in its scope."""


class OneDomain(DomainRoute, generics.RetrieveUpdateDestroyAPIView[Any]):
    """A domain. Deleting it leaves its documents as they are."""

    def perform_destroy(self, domain: Domain) -> None:
        domains.delete_domain(domain)


class StateCountsSerializer(serializers.Serializer[Any]):
    state = serializers.CharField(help_text="Empty for documents whose processing has yet to begin.")
    total = serializers.IntegerField()
    active = serializers.IntegerField(help_text="Those that have more to do.")
    failed = serializers.IntegerField(help_text="Those that have an error.")


class States(DomainRoute):
    @extend_schema(responses=StateCountsSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """How many documents are in each state."""
        by_state = domains.count_by_state(self.get_object())
        return self.paged([{"state": state} | counts._asdict() for state, counts in by_state.items()])


class MemberFilter(serializers.Serializer[Any]):
    state = serializers.CharField(required=False)
    uri = serializers.CharField(required=False, trim_whitespace=False)


class MemberSerializer(serializers.Serializer[Any]):
    uri = serializers.CharField(source="document.uri")
    state = serializers.CharField()
    status = serializers.CharField(help_text="`done` at rest. Otherwise `active`, or the change that awaits handling.")
    error = serializers.CharField()
    updated_at = serializers.DateTimeField()


class Members(DomainRoute):
    @extend_schema(parameters=[MemberFilter], responses=MemberSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The domain's documents, each with its state and its error."""
        found = domains.members(self.get_object(), **self.query(MemberFilter)).select_related("document")
        return self.paged(found.order_by("id"), lambda rows: MemberSerializer(rows, many=True).data)


class HistoryQuery(serializers.Serializer[Any]):
    uri = serializers.CharField(trim_whitespace=False)


class TransitionSerializer(ItemSerializer):
    transition = serializers.DictField(required=False, help_text="`status`, `from`, `to`, `pipeline` and `version`.")


class History(DomainRoute):
    @extend_schema(parameters=[HistoryQuery], responses=TransitionSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """One document's transitions, newest first."""
        found = domains.history(self.get_object(), **self.query(HistoryQuery))
        return self.paged(found, lambda rows: map(WorkItem.as_json, rows))


class ReprocessSerializer(StrictSerializer, MemberFilter):
    start = serializers.CharField(required=False, help_text="A state to start from. By default they start as if new.")


class QueuedSerializer(serializers.Serializer[Any]):
    documents = serializers.IntegerField()


class Reprocess(DomainRoute):
    writes = Role.OPERATOR

    @extend_schema(request=ReprocessSerializer, responses={202: QueuedSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Process again the document `uri`, those in `state`, or with neither all."""
        return Response({"documents": domains.reprocess(self.get_object(), **self.body(ReprocessSerializer))}, 202)


class ModuleQuery(serializers.Serializer[Any]):
    module = serializers.CharField(help_text="Its path.")


class MappingSerializer(StrictSerializer, ModuleQuery):
    target = serializers.CharField(allow_null=True, help_text="`task:NAME` or `pipeline:NAME`. Null removes a mapping.")
    options = serializers.DictField(required=False, help_text="A task's by name, a pipeline's by `STEP.OPTION`.")
    role = serializers.CharField(read_only=True, help_text="`condition` or `action`.")
    pipelines = serializers.ListField(child=serializers.CharField(), read_only=True, help_text="Those that name it.")


def _described(module: modules.Foreign) -> dict[str, Any]:
    mapping = module.mapping or ModuleMapping()
    users = {"role": module.role, "pipelines": [pipeline.name for pipeline in module.pipelines]}
    return {"module": module.path, "target": mapping.target or None, "options": mapping.options} | users


class Modules(BaseAPIView):
    writes = Role.DESIGNER

    @extend_schema(responses=MappingSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The XQuery and JavaScript modules that state pipelines name, and what runs in their place."""
        return self.paged([_described(module) for module in modules.foreign_modules()])

    @extend_schema(request=MappingSerializer, responses={200: MappingSerializer, 204: None})
    def post(self, request: Request) -> Response:
        """Map a module to a task or a task pipeline."""
        given = self.body(MappingSerializer)
        if given["target"] is None:
            if not modules.unmap_module(given["module"]):
                raise NotFoundError(f"The module {given['module']} has no mapping.")
            return Response(status=204)
        mapping = modules.map_module(given["module"], given["target"], given.get("options", {}), Actor.of(request.user))
        return Response(_described(next(each for each in modules.foreign_modules() if each.path == mapping.module)))
