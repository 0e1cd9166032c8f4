"""What a project's jobs may reach beyond it, once members can steer them.

A job may be started by a schedule or a listener, with options that a member left, so the rule goes by the project and
not by who started the job: it may do only what each of the project's operators and designers could do themselves.
"""

from django.db import connection

from projects.db import bulk
from projects.errors import ForbiddenError
from projects.roles import GROUPS, Access, Role
from projects.scope import current_scope

# Workers run without the apps of users and members, so this reads their tables.
_STEERING = """
    SELECT u.id, g.name, theirs.project_id, theirs.role
    FROM api_member m JOIN auth_user u ON u.id = m.user_id JOIN api_member theirs ON theirs.user_id = u.id
    LEFT JOIN auth_user_groups ug ON ug.user_id = u.id LEFT JOIN auth_group g ON g.id = ug.group_id
    WHERE m.project_id = %s AND m.role != 'viewer' AND NOT u.is_superuser"""


def steering_members(project_id: int) -> list[Access]:
    """Return the access of each member who can start the project's jobs."""
    if "api_member" not in connection.introspection.table_names():
        return []  # Only commands have used this database.
    roles: dict[int, Role] = {}
    projects: dict[int, dict[int, Role]] = {}
    for user, group, project, role in bulk.query(_STEERING, [project_id]):
        roles[user] = max(roles.get(user, Role.NONE), GROUPS.get(group, Role.NONE))
        projects.setdefault(user, {})[project] = Role[role.upper()]
    return [Access(role, projects[user]) for user, role in roles.items()]


def may_read(project_id: int, other_id: int) -> bool:
    return all(access.role_in([other_id]) for access in steering_members(project_id))


def is_confined(project_id: int, needed: Role = Role.VIEWER) -> bool:
    """Return whether a member can steer the project's jobs who lacks this role in the installation.

    So does a token that is limited to the project, while its request checks a job's options.
    """
    if (scope := current_scope()) and not scope.access.role:
        return True
    return any(access.role < needed for access in steering_members(project_id))


def refuse_if_confined(project_id: int) -> None:
    """Refuse a job that would create or change other projects."""
    if is_confined(project_id, Role.DESIGNER):
        raise ForbiddenError("Members can start this project's jobs, so those may not set up other projects.")
