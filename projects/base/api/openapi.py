"""What the OpenAPI schema says of every route: its roles, its errors and how to authenticate."""

from typing import Any

from drf_spectacular import openapi
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import OpenApiResponse, extend_schema_field

from projects.base.api.errors import ErrorSerializer
from projects.base.filters import IdFilter

extend_schema_field(int)(IdFilter)  # Commands use the filters too, so those do not import the schema's library.


class RouteSchema(openapi.AutoSchema):
    """Adds the role, the parameters, the body and the refusals that the view's base class knows of."""

    view: Any

    def get_description(self) -> str:  # type: ignore[override]
        role = self.view.role_for(self.method)
        return f"{super().get_description()}\n\nRole: {role.name.title()}.".strip()

    def get_override_parameters(self) -> list[Any]:
        return [query] if (query := self.view.query_classes.get(self.view.action)) else []

    def get_filter_backends(self) -> list[Any]:
        return super().get_filter_backends() if self.view.filterset_class else []

    def _is_list_view(self, serializer: Any = None) -> bool:
        return bool(self.view.lists or super()._is_list_view(serializer))

    def get_request_serializer(self) -> Any:
        return self.view.body_class_for(self.method)

    def get_tags(self) -> list[str]:
        """Return the route's section of the schema. What belongs to a project is listed under its own name."""
        return [self.path.removeprefix("/api/v1/").removeprefix("projects/{slug}/").partition("/")[0] or "projects"]

    def _get_response_bodies(self, direction: Any = "response") -> Any:
        error = OpenApiResponse(ErrorSerializer, "The request was refused, or the server failed.")
        default = self._get_response_for_code(error, "default")  # type: ignore[no-untyped-call]
        return super()._get_response_bodies(direction) | {"default": default}


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class, name = "projects.accounts.authentication.BearerToken", "token"

    def get_security_definition(self, auto_schema: openapi.AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class BasicScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class, name = "projects.accounts.authentication.BasicToken", "nameAndToken"

    def get_security_definition(self, auto_schema: openapi.AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "basic", "description": "The user's name, with a token as the password."}
