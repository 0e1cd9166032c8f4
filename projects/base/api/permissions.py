"""Who may call a route."""

from typing import Any

from rest_framework import exceptions, permissions
from rest_framework.request import Request

from projects.roles import role_of


class HasRole(permissions.BasePermission):
    """Admits a user who has the role that the view asks for the request's method.

    Roles hold for the whole installation. Each row that a path names, such as its project or job, is also offered to
    `has_object_permission`, and each list to the filter backends, so a narrower rule needs no change in the views.
    """

    def has_permission(self, request: Request, view: Any) -> bool:
        if not request.user.is_authenticated:
            raise exceptions.NotAuthenticated("Send a token, as `Authorization: Bearer TOKEN`.")
        # A method that the view lacks gets its 405 only from those who may read.
        needed = view.role_for(request.method if request.method in view.allowed_methods else "GET")
        if needed:
            self.message = f"This needs the role {needed.name.title()}."
        return needed is not None and role_of(request.user) >= needed
