"""What a project's jobs may reach beyond it, once members or tokens limited to it can steer them.

A job may be started by a schedule or a listener, with options that a member left, so the rule goes by the project and
not by who started the job: it may do only what each of the project's operators and designers could do themselves.
"""

from django.db import connection

from projects.db import bulk
from projects.errors import ForbiddenError
from projects.roles import GROUPS, Access, Role

# Workers run without the apps of users and members, so these read their tables.
_MEMBERS = """
    SELECT u.id, g.name, theirs.project_id, theirs.role
    FROM api_member m JOIN auth_user u ON u.id = m.user_id JOIN api_member theirs ON theirs.user_id = u.id
    LEFT JOIN auth_user_groups ug ON ug.user_id = u.id LEFT JOIN auth_group g ON g.id = ug.group_id
    WHERE m.project_id = %s AND m.role != 'viewer' AND NOT u.is_superuser"""
_TOKENS = """
    SELECT u.is_superuser, g.name, m.role
    FROM api_token t JOIN auth_user u ON u.id = t.user_id
    LEFT JOIN api_member m ON m.user_id = u.id AND m.project_id = t.project_id
    LEFT JOIN auth_user_groups ug ON ug.user_id = u.id LEFT JOIN auth_group g ON g.id = ug.group_id
    WHERE t.project_id = %s AND NOT t.read_only"""


def steering(project_id: int) -> list[Access]:
    """Return the access of each member who can start the project's jobs, and of tokens limited to it that can."""
    if "api_member" not in connection.introspection.table_names():
        return []  # Only commands have used this database.
    return _members(project_id) + _tokens(project_id)


def _members(project_id: int) -> list[Access]:
    roles: dict[int, Role] = {}
    projects: dict[int, dict[int, Role]] = {}
    for user, group, project, role in bulk.query(_MEMBERS, [project_id]):
        roles[user] = max(roles.get(user, Role.NONE), GROUPS.get(group, Role.NONE))
        projects.setdefault(user, {})[project] = Role[role.upper()]
    return [Access(role, projects[user]) for user, role in roles.items()]


def _tokens(project_id: int) -> list[Access]:
    """Return the access of the tokens that can. One that has expired counts, since what it left is still there."""
    roles = {
        Role.DESIGNER if is_superuser else max(GROUPS.get(group, Role.NONE), Role[(role or "none").upper()])
        for is_superuser, group, role in bulk.query(_TOKENS, [project_id])
    }
    return [Access(Role.NONE, {project_id: role}) for role in roles if role >= Role.OPERATOR]


def may_read(project_id: int, other_id: int) -> bool:
    return all(access.role_in([other_id]) for access in steering(project_id))


def is_confined(project_id: int, needed: Role = Role.VIEWER) -> bool:
    """Return whether a member or a token can steer the project's jobs that lacks this role in the installation."""
    return any(access.role < needed for access in steering(project_id))


def refuse_if_confined(project_id: int) -> None:
    """Refuse a job that would create or change other projects."""
    if is_confined(project_id, Role.DESIGNER):
        raise ForbiddenError(
            "Members or limited tokens can start this project's jobs, so those may not set up other projects."
        )
