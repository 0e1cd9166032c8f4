"""The role that an account has been given, and the projects that this concerns."""

from django.contrib.auth.models import Group, User
from django.db import transaction

from projects import confinement, events
from projects.accounts.models import Member
from projects.models import Project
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


def projects_open_to(user: User) -> list[int]:
    """Return the ids of the projects in which the user has a role. A role in the installation holds in all."""
    if role_name(user) == "Member":
        return list(Member._base_manager.filter(user=user).values_list("project", flat=True))
    return list(Project._base_manager.values_list("pk", flat=True))


@transaction.atomic
def save_user(user: User, role: str) -> None:
    """Save the user with this role, in place of any other."""
    stored = User.objects.filter(pk=user.pk).first()
    before = role_name(stored) if stored else "Member"
    if stored:
        confinement.remember(stored.tokens.exclude(project=None).values_list("project", flat=True))
    user.is_superuser = role == "Superuser"
    user.save()
    user.groups.remove(*Group.objects.filter(name__in=GROUPS))
    if role in GROUPS:
        user.groups.add(Group.objects.get_or_create(name=role)[0])
    if role != before:
        deed = f"lost the role {before}" if role == "Member" else f"got the role {role}"
        for project_id in Project._base_manager.values_list("pk", flat=True):
            events.note(project_id, "user", user, f"{deed} in the installation")
