"""Who did what: the one history of each project.

A request or a command says once who is `acting`. Rows of the `watched` models are then noted as they are saved or
deleted, whichever page, route or command does that. What a job does is in the job's report, under who started it.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from django.db.models import Model, QuerySet
from django.db.models.signals import post_save, pre_delete, pre_save

from projects.db import bulk
from projects.db.storable import storable_text
from projects.models import Event
from projects.scope import projects_of

_acting: ContextVar[tuple[str, bool]] = ContextVar("acting", default=("", False))


@contextmanager
def acting(user: str, *, noted: bool = True) -> Iterator[None]:
    """Name the user on the versions that are written meanwhile and, if `noted`, in the history."""
    token = _acting.set((user, noted))
    try:
        yield
    finally:
        _acting.reset(token)


def acting_user() -> str:
    return _acting.get()[0]


def _is_noted() -> bool:
    return _acting.get()[1]


def note(project_id: int | None, kind: str, name: object, action: str) -> None:
    """Add to a project's history what the acting user has done, such as ("job", job, "stopped")."""
    note_each(project_id, kind, [(name, action)])


def note_each(project_id: int | None, kind: str, deeds: Iterable[tuple[object, str]]) -> None:
    if _is_noted():
        user, now = acting_user(), bulk.timestamp()
        rows = [(project_id, now, user, kind, storable_text(str(name)), storable_text(what)) for name, what in deeds]
        bulk.insert(Event, "project_id time user kind name action", rows)


def watch(model: type[Model], fields: str, projects: Callable[[Any], Iterable[int]] = projects_of) -> None:
    """Note each row that is added or deleted, and each change to these fields.

    A field is named by itself, or as `FIELD:LABEL`. An event says which fields changed, and never what they hold.
    """
    labels = {name: label or name.replace("_", " ") for name, _, label in (f.partition(":") for f in fields.split())}
    kind = str(model._meta.verbose_name)

    def stored(row: Model) -> dict[str, Any]:
        return model._base_manager.filter(pk=row.pk).values(*labels).first() or {}

    def tell(row: Model, action: str) -> None:
        for project_id in projects(row):
            note(project_id, kind, row, action)

    def before_saving(instance: Model, **_: Any) -> None:
        if _is_noted() and instance.pk:
            vars(instance)["_watched"] = stored(instance)

    def after_saving(instance: Model, created: bool, **_: Any) -> None:
        before = vars(instance).pop("_watched", None)
        if created and _is_noted():
            tell(instance, "added")
        elif before and (changes := [*_changes(before, stored(instance), labels)]):
            tell(instance, f"changed {', '.join(changes)}")

    def before_deleting(instance: Model, origin: Any, **_: Any) -> None:
        is_meant = origin.model is model if isinstance(origin, QuerySet) else origin is instance
        # What goes with a project needs no event, but a schedule that goes with its pipeline does.
        if _is_noted() and (is_meant or not (isinstance(origin, Model) and projects_of(origin))):
            tell(instance, "deleted")

    pre_save.connect(before_saving, model, weak=False)
    post_save.connect(after_saving, model, weak=False)
    pre_delete.connect(before_deleting, model, weak=False)


def _changes(before: dict[str, Any], after: dict[str, Any], labels: dict[str, str]) -> Iterator[str]:
    for name, label in labels.items():
        if (old := before[name]) == (new := after[name]):
            continue
        if isinstance(old, dict) and isinstance(new, dict):
            yield f"{label} ({', '.join(key for key in sorted(old | new) if old.get(key) != new.get(key))})"
        else:
            yield label
