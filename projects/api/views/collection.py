"""The base of the routes for what a project keeps by name."""

from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.base.api.views import BaseAPIView
from projects.errors import ConflictError, NotFoundError
from projects.models import Project
from projects.models.project import lock_project_row
from projects.roles import Role


class Collection(BaseAPIView):
    """Subclasses say which things the project has, and how to save one."""

    writes = Role.DESIGNER
    noun: str
    key = "name"  # The field of a body that names the thing,
    lookup_field = "name"  # and how to find it by that.

    def find(self, name: str) -> Any:
        return self.get_queryset().filter(**{self.lookup_field: name}).first()

    def store(self, project: Project, name: str, **fields: Any) -> Any:
        raise NotImplementedError

    def get_object(self) -> Any:
        if not (found := self.find(self.kwargs["name"])):
            raise NotFoundError(f"The project has no {self.noun} {self.kwargs['name']!r}.")
        return found

    @transaction.atomic
    def saved(self, name: str, fields: dict[str, Any], *, only_new: bool = False) -> Response:
        project = self.project()
        lock_project_row(project.pk)
        if (exists := bool(self.find(name))) and only_new:
            raise ConflictError(f"The project already has the {self.noun} {name!r}.")
        return Response(self.get_serializer(self.store(project, name, **fields)).data, 200 if exists else 201)


class Listing(Collection, generics.ListCreateAPIView[Any]):
    def create(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        fields = self.body(self.get_serializer_class())
        return self.saved(str(fields.pop(self.key)), fields, only_new=True)


class Member(Collection, generics.RetrieveDestroyAPIView[Any]):
    def put(self, request: Request, slug: str, name: str) -> Response:
        given = {self.key: name} | dict(request.data)
        if given[self.key] != name:
            raise serializers.ValidationError({self.key: "It must be the one in the path."})
        form = self.get_serializer(data=given)
        form.is_valid(raise_exception=True)
        return self.saved(name, {field: value for field, value in form.validated_data.items() if field != self.key})


def documents_put(serializer: type[serializers.Serializer[Any]]) -> Any:
    return extend_schema_view(put=extend_schema(responses={200: serializer, 201: serializer}))
