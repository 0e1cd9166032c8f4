"""The projects that a request may see, and the manager that hides the rows of all others.

The guard of a page or route enters a scope. Until it leaves, each query through a `ScopedManager` is narrowed as it is
compiled, so that lists, counts, choices and look-ups by name need no rule of their own. Workers have no scope.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

from django.core.exceptions import FullResultSet
from django.db import models
from django.db.models.lookups import In

from projects.roles import Access, Role

Row = TypeVar("Row", bound=models.Model)
PROJECT = "projects.Project"


@dataclass
class Scope:
    user: str
    access: Access
    projects: frozenset[int] | None  # Those in which the user has the role that the request needs. None is all.
    # The user's role in the project that the request names. If it names none, these span all that it may see.
    lowest: Role
    highest: Role
    found: dict[str, Any] = field(default_factory=dict)  # What managers have worked out for it.


_current: ContextVar[Scope | None] = ContextVar("scope", default=None)


def current_scope() -> Scope | None:
    return _current.get()


@contextmanager
def scoped(scope: Scope | None) -> Iterator[None]:
    """Narrow queries to the scope. With None, they see everything, as a check across projects must."""
    token = _current.set(scope)
    try:
        yield
    finally:
        _current.reset(token)


class _InScope(models.Lookup):
    """Reads the scope only as it is compiled, since forms and viewsets make their querysets on import."""

    prepare_rhs = False
    rhs: Callable[[Scope], Collection[int] | models.QuerySet[Any]]

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        if not (scope := _current.get()) or scope.projects is None:
            raise FullResultSet
        allowed = self.rhs(scope)
        if not isinstance(allowed, models.QuerySet):
            return compiler.compile(In(self.lhs, list(allowed)))
        column, values = self.process_lhs(compiler, connection)
        rows, more = allowed.order_by().values("pk").query.get_compiler(connection=connection).as_sql()
        return f"{column} IN ({rows})", [*values, *more]


class ScopedManager(models.Manager[Row]):
    """Gives only the rows of the scope's projects. A row belongs to those that its `owners` lead to."""

    def get_queryset(self) -> models.QuerySet[Row]:
        return super().get_queryset().filter(*(_InScope(models.F(name), rule) for name, rule in self.rules().items()))

    def rules(self) -> dict[str, Callable[[Scope], Any]]:
        """Return for each column the function that gives its allowed values, as numbers or as rows."""
        return _rules(self.model)


@cache
def _rules(model: type[models.Model]) -> dict[str, Callable[[Scope], Any]]:
    def rule(owner: Any) -> Callable[[Scope], Any]:
        return lambda scope: scope.projects if owner._meta.label == PROJECT else owner._default_manager.all()

    if model._meta.label == PROJECT:
        return {"pk": rule(model)}
    return {key.name: rule(key.related_model) for key in _owners(model)}


def _owners(model: type[models.Model]) -> list[Any]:
    """Return the model's foreign keys to projects, or else its first one to a model that has some."""
    keys: list[Any] = [each for each in model._meta.fields if each.is_relation and each.related_model is not model]
    direct = [key for key in keys if key.related_model._meta.label == PROJECT]
    return direct or [key for key in keys if _owners(key.related_model)][:1]


def is_scoped(model: type[models.Model]) -> bool:
    return isinstance(model._default_manager, ScopedManager)


def projects_of(row: models.Model) -> set[int]:
    """Return the ids of the projects that the row belongs to. A flow has two, and a pipeline or a user none."""
    if row._meta.label == PROJECT:
        return {row.pk}
    return {
        project
        for key in _owners(type(row))
        for project in (
            [getattr(row, key.attname)]
            if key.related_model._meta.label == PROJECT
            else projects_of(getattr(row, key.name))
        )
    }
