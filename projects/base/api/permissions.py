"""Who may call a route."""

from typing import Any

from rest_framework import exceptions, permissions
from rest_framework.request import Request

from projects.base.guard import admit


class HasRole(permissions.BasePermission):
    """Admits a user who has the role that the view asks for the request's method, and enters their scope."""

    def has_permission(self, request: Request, view: Any) -> bool:
        if not request.user.is_authenticated:
            raise exceptions.NotAuthenticated("Send a token, as `Authorization: Bearer TOKEN`.")
        # A method that the view lacks gets its 405 only from those who may read.
        needed = view.role_for(request.method if request.method in view.allowed_methods else "GET")
        if needed is None:
            return False
        view.enter(admit(request.user, needed, view.shows, view.kwargs))
        return True
