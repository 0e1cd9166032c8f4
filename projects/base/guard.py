"""Who gets in, on pages and in the API alike."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Model

from projects.errors import ForbiddenError, NotFoundError
from projects.models import Project
from projects.roles import Access, Role, access_of
from projects.scope import Scope, is_scoped, projects_of


def admit(user: Any, needed: Role, shows: type[Model] | None, path: Mapping[str, Any]) -> Scope:
    """Return the scope in which the user may make a request that needs this role, or refuse them.

    A role in a single project counts only where the view says what it shows: by a project's `slug` in its path, or by
    the model that it `shows`, of which the path may name a row. Any other view needs the role in the installation.
    """
    access = access_of(user)
    opens = bool(access.projects and (shows or "slug" in path))
    scope = scope_for(user, needed) if opens else Scope(user.get_username(), access, None, access.role, access.role)
    if opens and (named := _projects_named(shows, path)) is not None:
        scope.lowest = scope.highest = access.role_in(named)
        if not scope.highest:
            raise NotFoundError("It does not exist, or has been deleted.")
    if scope.highest < needed:
        raise ForbiddenError(_refusal(access, needed, everywhere=not opens))
    return scope


def require_everywhere(user: Any, needed: Role) -> None:
    """Refuse a user who has this role only in single projects."""
    if (access := access_of(user)).role < needed:
        raise ForbiddenError(_refusal(access, needed, everywhere=True))


def scope_for(user: Any, needed: Role) -> Scope:
    access = access_of(user)
    if access.role >= needed:
        return Scope(user.get_username(), access, None, access.role, access.highest)
    roles = {project: role for project, role in access.projects.items() if role >= needed}
    return Scope(user.get_username(), access, frozenset(roles), min(roles.values(), default=Role.NONE), access.highest)


def _projects_named(shows: type[Model] | None, path: Mapping[str, Any]) -> set[int] | None:
    """Return the projects of the row that the path names, which are none if it is not there."""
    if "slug" in path:
        return set(Project.objects.filter(slug=path["slug"]).values_list("pk", flat=True))
    if not (shows and is_scoped(shows)) or (number := path.get("pk", path.get("object_id"))) is None:
        return None
    return projects_of(row) or None if (row := shows._base_manager.filter(pk=number).first()) else set()


def _refusal(access: Access, needed: Role, *, everywhere: bool) -> str:
    where = " in the whole installation" if everywhere and access.projects and needed < Role.SUPERUSER else ""
    return f"This needs the role {needed.name.title()}{where}.{f' {access.limits}' if access.limits else ''}"
