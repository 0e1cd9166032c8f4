"""Who may do what, on pages and in the API alike."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any


class Role(IntEnum):
    """Each includes those below it. The three in the middle are also Django groups, and members' roles."""

    NONE = 0
    VIEWER = 1  # Reads.
    OPERATOR = 2  # Also plays, stops and schedules.
    DESIGNER = 3  # Also edits pipelines, projects, documents and secrets.
    SUPERUSER = 4  # Also manages users and task libraries, and grants reach.


GROUPS = {role.name.title(): role for role in (Role.VIEWER, Role.OPERATOR, Role.DESIGNER)}


@dataclass(frozen=True)
class Access:
    """A user's role in the whole installation, and their roles in single projects, by id. The higher one counts."""

    role: Role = Role.NONE
    projects: Mapping[int, Role] = field(default_factory=dict)
    limits: str = ""  # What a token takes away, as a sentence.

    @property
    def highest(self) -> Role:
        return max([self.role, *self.projects.values()])

    def role_in(self, projects: Iterable[int]) -> Role:
        """Return the role that holds in all of these projects."""
        return max(self.role, min((self.projects.get(pk, Role.NONE) for pk in projects), default=Role.NONE))

    def only_in(self, project: int) -> "Access":
        role = min(self.role_in([project]), Role.DESIGNER)
        return Access(Role.NONE, {project: role} if role else {}, "This token is limited to one project.")

    def only_reading(self) -> "Access":
        projects = dict.fromkeys(self.projects, Role.VIEWER)
        return Access(min(self.role, Role.VIEWER), projects, "This token can only read.")


def access_of(user: Any) -> Access:
    if not (user and user.is_authenticated and user.is_active):
        return Access()
    if not hasattr(user, "access"):
        names = [] if user.is_superuser else user.groups.values_list("name", flat=True)
        highest = max((GROUPS.get(name, Role.NONE) for name in names), default=Role.NONE)
        role = Role.SUPERUSER if user.is_superuser else highest
        memberships = user.memberships.values_list("project", "role") if role < Role.DESIGNER else []
        user.access = Access(role, {project: Role[name.upper()] for project, name in memberships})
    access: Access = user.access
    return access


def role_of(user: Any) -> Role:
    """Return the user's role in the whole installation."""
    return access_of(user).role
