"""Routes for domains and for the mapping of modules."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from pipelines.api.serializers.jobs import DocumentCountSerializer
from pipelines.grants import Actor
from pipelines.models.triggers import Domain
from pipelines.triggers.domains import domains, modules
from pipelines.triggers.domains.api import serializers
from projects.base.api.views import ListViewSet, ModelViewSet, list_action
from projects.base.filters import ProjectFilterSet
from projects.errors import NotFoundError
from projects.roles import Role


class DomainViewSet(ModelViewSet):
    """Domains. A new one picks up the documents that are in its scope. Deleting one leaves them as they are."""

    shows = Domain
    writes = Role.DESIGNER
    queryset = Domain.objects.select_related("project").order_by("id")
    serializer_class, filterset_class = serializers.DomainSerializer, ProjectFilterSet

    def perform_destroy(self, domain: Domain) -> None:
        domains.delete_domain(domain)

    @extend_schema(responses={202: DocumentCountSerializer})
    @action(detail=True, methods=["post"], writes=Role.OPERATOR, body_class=serializers.ReprocessSerializer)
    def reprocess(self, request: Request, pk: int) -> Response:
        """Process again the document `uri`, those in `state`, or with neither all."""
        return Response({"documents": domains.reprocess(self.get_object(), **self.body)}, 202)

    @list_action(serializers.StateCountsSerializer)
    def states(self, domain: Domain) -> Any:
        """How many documents are in each state."""
        return [{"state": state} | counts._asdict() for state, counts in domains.count_by_state(domain).items()]

    @list_action(serializers.MemberSerializer, serializers.MemberQuery)
    def documents(self, domain: Domain, **query: str) -> Any:
        """The domain's documents, each with its state and its error."""
        return domains.members(domain, **query).select_related("document").order_by("id")

    @list_action(serializers.TransitionSerializer, serializers.HistoryQuery)
    def history(self, domain: Domain, uri: str) -> Any:
        """One document's transitions, newest first."""
        return domains.history(domain, uri)


class ModuleViewSet(ListViewSet):
    """The XQuery and JavaScript modules that state pipelines name, and what runs in their place."""

    writes, serializer_class = Role.DESIGNER, serializers.MappingSerializer

    def get_queryset(self) -> Any:
        return modules.foreign_modules()

    @extend_schema(responses={200: serializer_class, 204: None})
    def create(self, request: Request) -> Response:
        """Map a module to a task or a task pipeline."""
        path, target = self.body["module"], self.body["target"]
        if target is None:
            if not modules.unmap_module(path):
                raise NotFoundError(f"The module {path} has no mapping.")
            return Response(status=204)
        mapping = modules.map_module(path, target, self.body.get("options", {}), Actor.of(request.user))
        return self.reply(next(each for each in self.get_queryset() if each.path == mapping.module))
