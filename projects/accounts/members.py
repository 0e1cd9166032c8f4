"""Giving a user a role in one project, and taking it away."""

from typing import Any

from django.contrib.auth.models import User

from projects import confinement
from projects.accounts.models import Member, Token
from projects.db.storable import storable_text
from projects.errors import CpfError, ForbiddenError
from projects.models import Project
from projects.roles import Role
from projects.scope import current_scope


def save_member(project: Project, username: str, role: str) -> Member:
    """Give the user this role in the project, in place of any that they had there."""
    if not (user := User.objects.filter(username=storable_text(username)).first()):
        raise CpfError(f"There is no user named {username[:150]!r}. A superuser can add one, with the role Member.")
    if role == Member.Role.VIEWER:
        _refuse_stepping_down(user)
    return Member.objects.update_or_create(project=project, user=user, defaults={"role": role})[0]


def remove_member(member: Member) -> None:
    _refuse_stepping_down(member.user)
    member.delete()


def keep_limits(instance: Member | Token, origin: Any = None, **_: Any) -> None:
    """Receive the signal that a member or a token is about to change or go, and keep the limits that it set on jobs."""
    if instance.project_id and getattr(origin, "model", type(origin)) is not Project:
        confinement.remember([instance.project_id])


def _refuse_stepping_down(user: User) -> None:
    """Refuse a member who would shut themselves out, and so perhaps leave the project with no designer."""
    if (scope := current_scope()) and scope.user == user.get_username() and scope.access.role < Role.DESIGNER:
        raise ForbiddenError("You cannot remove yourself, or make yourself a viewer. Ask another designer.")
