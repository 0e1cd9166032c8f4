"""The role that an account has been given."""

from django.contrib.auth.models import Group, User
from django.db import transaction

from projects.roles import GROUPS

ROLES = {
    "Member": "sees only the projects that list them as a member",
    "Viewer": "reads everything",
    "Operator": "also plays, stops and schedules",
    "Designer": "also edits pipelines, projects, documents and secrets",
    "Superuser": "also manages users and task libraries, and opens private hosts to jobs",
}


def role_name(user: User) -> str:
    """Return the role that the account has been given, active or not."""
    names = [group.name for group in user.groups.all() if group.name in GROUPS]
    return "Superuser" if user.is_superuser else max(names, key=GROUPS.__getitem__, default="Member")


@transaction.atomic
def save_user(user: User, role: str) -> None:
    """Save the user with this role, in place of any other."""
    user.is_superuser = role == "Superuser"
    user.save()
    user.groups.remove(*Group.objects.filter(name__in=GROUPS))
    if role in GROUPS:
        user.groups.add(Group.objects.get_or_create(name=role)[0])
