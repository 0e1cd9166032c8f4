"""Makes `OperationalError` mean just what the engine takes it for: trouble that passes if we wait."""

from collections.abc import Callable
from typing import Any

from django.db import DatabaseError, OperationalError, ProgrammingError
from django.db.backends.base.base import BaseDatabaseWrapper

SQLITE_ERROR = 1  # A fault in the statement itself.
PAST_A_LIMIT = "54"  # PostgreSQL's class for a statement or value that is too large.
PASSING = ("25P03", "25006")  # Idle too long in a transaction, and a server that is read-only for now.


def sort_errors(connection: BaseDatabaseWrapper, **_: Any) -> None:
    if _sorting not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _sorting)


def _sorting(execute: Callable[..., Any], *args: Any) -> Any:
    try:
        return execute(*args)
    except DatabaseError as error:
        state = getattr(error.__cause__, "sqlstate", None) or ""
        if state in PASSING:
            raise OperationalError(*error.args) from error
        if state.startswith(PAST_A_LIMIT) or getattr(error.__cause__, "sqlite_errorcode", 0) == SQLITE_ERROR:
            raise ProgrammingError(*error.args) from error
        raise
