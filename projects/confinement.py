"""What a project's jobs may reach beyond it, once members or tokens limited to it can steer them.

A job may be started by a schedule or a listener, with options that a member left, so the rule goes by the project and
not by who started the job: it may do only what each of the project's operators and designers could do themselves.
What they left outlasts them, and so does the rule, until a designer of the installation lifts it.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from django.db import connection

from projects import events
from projects.db import bulk
from projects.errors import ForbiddenError
from projects.models import FormerAccess, Project
from projects.roles import GROUPS, Role

# Workers run without the apps of users and members, so these read their tables.
_GROUPS = "LEFT JOIN auth_user_groups ug ON ug.user_id = u.id LEFT JOIN auth_group g ON g.id = ug.group_id"
_MEMBERS = f"""
    SELECT u.id, u.username, u.is_superuser, g.name, theirs.project_id
    FROM api_member m JOIN auth_user u ON u.id = m.user_id JOIN api_member theirs ON theirs.user_id = u.id {_GROUPS}
    WHERE m.project_id = %s AND m.role != 'viewer'"""
_TOKENS = f"""
    SELECT t.id, t.name FROM api_token t JOIN auth_user u ON u.id = t.user_id {_GROUPS}
    LEFT JOIN api_member m ON m.user_id = u.id AND m.project_id = t.project_id
    WHERE t.project_id = %s AND NOT t.read_only
    AND (u.is_superuser OR g.name IN ('Operator', 'Designer') OR m.role != 'viewer')"""


class Steerer(NamedTuple):
    """A member who can start a project's jobs, or a token limited to it that can, even if that has expired."""

    name: str
    role: int  # In the installation.
    readable: list[int]


def _present(project_id: int) -> dict[str, Steerer]:
    if "api_member" not in connection.introspection.table_names():
        return {}  # Only commands have used this database.
    found = {
        f"token {pk}": Steerer(f"the token {name}", Role.NONE, [project_id])
        for pk, name in bulk.query(_TOKENS, [project_id])
    }
    for pk, name, is_superuser, group, project in bulk.query(_MEMBERS, [project_id]):
        _, role, readable = found.get(key := f"member {pk}", (name, Role.NONE, []))
        role = Role.SUPERUSER if is_superuser else max(role, GROUPS.get(group, Role.NONE))
        found[key] = Steerer(name, role, [*readable, project])
    return found


def _steerers(project_id: int) -> dict[str, Steerer]:
    """Return by their keys those who limit the project's jobs, present and former."""
    rows = FormerAccess._base_manager.filter(project=project_id).values_list("key", *Steerer._fields)
    everyone = {key: Steerer(*facts) for key, *facts in rows} | _present(project_id)
    return {key: each for key, each in everyone.items() if each.role < Role.DESIGNER}


def remember(project_ids: Iterable[int]) -> None:
    """Keep what the projects' members and tokens can do now. Call it before any change that could end that."""
    for project_id in project_ids:
        for key, each in _present(project_id).items():
            FormerAccess._base_manager.update_or_create(project_id=project_id, key=key, defaults=each._asdict())


def names_of_steerers(project_id: int, *, former: bool = False) -> list[str]:
    """Return who limits the project's jobs, or only those of them who can no longer steer the jobs."""
    present = _present(project_id) if former else {}
    return sorted({each.name for key, each in _steerers(project_id).items() if key not in present})


def inherit(project_id: int, names: Iterable[str]) -> None:
    """Hold the project's jobs to it alone, since these could steer them in the installation that it came from."""
    for name in set(names).difference(names_of_steerers(project_id)):
        facts = Steerer(name[:200], Role.NONE, [project_id])._asdict()
        FormerAccess._base_manager.update_or_create(project_id=project_id, key=f"imported {name[:200]}", defaults=facts)


def lift(project: Project) -> None:
    """End the limits that former members and tokens set. Those of present ones stay."""
    if names := names_of_steerers(project.pk, former=True):
        FormerAccess._base_manager.filter(project=project).delete()
        events.note(project.pk, "project", project, f"lifted the limits left by {', '.join(names)}")


def check_may_read(project_id: int, other_id: int, other_name: str) -> None:
    """Refuse a job that would read a project which one of those who steer it could not."""
    _refuse(project_id, f"may not read {other_name!r}", lambda each: not (each.role or other_id in each.readable))


def is_confined(project_id: int) -> bool:
    """Return whether someone who has no role in the installation can steer the project's jobs, or could."""
    return any(not each.role for each in _steerers(project_id).values())


def check_unconfined(project_id: int, limit: str) -> None:
    """Refuse a job of a confined project, saying what such jobs may do."""
    _refuse(project_id, limit, lambda each: not each.role)


def check_may_set_up(project_id: int) -> None:
    """Refuse a job that would create or change other projects."""
    _refuse(project_id, "may not set up other projects", lambda _: True)


def _refuse(project_id: int, limit: str, lacks_right: Callable[[Steerer], bool]) -> None:
    if lacking := {key: each.name for key, each in _steerers(project_id).items() if lacks_right(each)}:
        is_past = lacking.keys().isdisjoint(_present(project_id))
        raise ForbiddenError(
            f"This project's jobs {limit}, since {', '.join(sorted(set(lacking.values())))} "
            + ("could steer them. A designer can lift this on the project's page." if is_past else "can steer them.")
        )
