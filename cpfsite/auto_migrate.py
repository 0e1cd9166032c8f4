"""Brings the database up to date, so that any command works on an empty data folder."""

import fcntl
import pkgutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, NotSupportedError, connection, transaction

from projects.db.bulk import query

_LOCK = 0x435046  # "CPF"


def ensure_schema() -> None:
    if connection.vendor == "sqlite" and sqlite3.sqlite_version_info < (3, 35):
        raise NotSupportedError(f"CPF needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}.")
    if connection.vendor == "sqlite" and query("PRAGMA journal_mode") != [("wal",)]:
        with _alone():
            query("PRAGMA journal_mode=WAL")
    if _is_current():
        return
    with _alone():
        if _is_current():
            return
        if connection.vendor == "sqlite":
            connection.disable_constraint_checking()  # SQLite changes tables only so, and not inside a transaction.
        try:
            # Django records a migration after committing it. A kill between the two would leave neither usable.
            with transaction.atomic():
                if connection.introspection.table_names():
                    call_command("migrate", verbosity=0, skip_checks=True)
                else:
                    _create_tables()
        finally:
            connection.enable_constraint_checking()


def _is_current() -> bool:
    """Return whether every migration has been applied.

    Comparing file names with Django's record is far quicker than loading the migrations.
    """
    connection.ensure_connection()
    try:
        applied = set(query("SELECT app, name FROM django_migrations"))
    except DatabaseError:
        return False
    return applied.issuperset(_migrations())


def _migrations() -> list[tuple[str, str]]:
    """Return the app and the name of each migration."""
    return [
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path, "migrations"))])
    ]


def _create_tables() -> None:
    """Make an empty database what the migrations would, from the models, in a tenth of the time."""
    from django.core.management.sql import emit_post_migrate_signal
    from django.db.migrations.recorder import MigrationRecorder

    record = MigrationRecorder.Migration
    with connection.schema_editor() as editor:
        editor.create_model(record)
        for model in apps.get_models():
            if model._meta.managed and not model._meta.proxy:
                editor.create_model(model)
    record._default_manager.bulk_create(record(app=app, name=name) for app, name in _migrations())
    emit_post_migrate_signal(0, False, connection.alias)


@contextmanager
def _alone() -> Iterator[None]:
    """Keep other processes from migrating meanwhile. On both databases the lock ends with the process that holds it."""
    if connection.vendor == "postgresql":
        query("SELECT pg_advisory_lock(%s)", [_LOCK])
        try:
            yield
        finally:
            query("SELECT pg_advisory_unlock(%s)", [_LOCK])
    else:
        with (settings.CPF_HOME / "migrate.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
