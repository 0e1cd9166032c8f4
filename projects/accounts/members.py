"""Giving a user a role in one project."""

from django.contrib.auth.models import User

from projects.accounts.models import Member
from projects.db.storable import storable_text
from projects.errors import CpfError
from projects.models import Project


def save_member(project: Project, username: str, role: str) -> Member:
    """Give the user this role in the project, in place of any that they had there."""
    if not (user := User.objects.filter(username=storable_text(username)).first()):
        raise CpfError(f"There is no user named {username[:150]!r}. A superuser can add one, with the role Member.")
    return Member.objects.update_or_create(project=project, user=user, defaults={"role": role})[0]
