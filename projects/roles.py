"""Who may do what, on pages and in the API alike."""

from enum import IntEnum
from typing import Any


class Role(IntEnum):
    """Each includes those below it. The three in the middle are Django groups of the same name."""

    NONE = 0
    VIEWER = 1  # Reads.
    OPERATOR = 2  # Also plays, stops and schedules.
    DESIGNER = 3  # Also edits pipelines, projects, documents and secrets.
    SUPERUSER = 4  # Also manages users and task libraries, and grants reach.


GROUPS = {role.name.title(): role for role in (Role.VIEWER, Role.OPERATOR, Role.DESIGNER)}


def role_of(user: Any) -> Role:
    if not (user and user.is_authenticated and user.is_active):
        return Role.NONE
    if not hasattr(user, "role"):
        names = [] if user.is_superuser else user.groups.values_list("name", flat=True)
        highest = max((GROUPS.get(name, Role.NONE) for name in names), default=Role.NONE)
        user.role = Role.SUPERUSER if user.is_superuser else highest
    return Role(user.role)
