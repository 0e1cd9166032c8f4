import os
import shutil
import sqlite3
import subprocess
from argparse import ArgumentParser
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from cpfsite.management import base
from projects.errors import CpfError


class Command(base.Command):
    help = "Write a consistent copy of the database, even while jobs run: an SQLite file, or a pg_dump archive."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, **options: Any) -> None:
        if "projects_project" not in connection.introspection.table_names():
            raise CpfError(
                f"{connection.settings_dict['NAME']} holds nothing of CPF's. Check CPF_HOME or DATABASE_URL."
            )
        target = options["file"].resolve()
        if target.is_dir() or target == Path(connection.settings_dict["NAME"]).resolve():
            raise CpfError(f"{target} is {'a folder' if target.is_dir() else 'the database itself'}. Name a new file.")
        try:
            if target.exists() and target.stat().st_size and not is_own_backup(target):
                raise CpfError(f"{target} exists, and is no backup of this database. Move it, or name a new file.")
            with base.replacing(target) as draft:
                draft.touch(mode=0o600)
                (copy_sqlite if connection.vendor == "sqlite" else dump_postgresql)(draft)
        except (OSError, sqlite3.Error) as error:
            raise CpfError(f"{target} could not be written: {getattr(error, 'strerror', error)}.") from None
        key = "CPF_SECRET_KEY" if os.environ.get("CPF_SECRET_KEY") else settings.CPF_HOME / "secret-key"
        self.stdout.write(f"Wrote {target}. Keep {key} too: projects' secrets cannot be read without it.")


def is_own_backup(path: Path) -> bool:
    """Return whether the file is a copy of this database, by the moment at which that was first set up."""
    set_up = MigrationRecorder(connection).migration_qs.get(app="projects", name="0001_initial").applied
    try:
        moment = datetime.fromisoformat((set_up_in_sqlite if connection.vendor == "sqlite" else set_up_in_dump)(path))
    except (sqlite3.Error, ValueError):
        return False
    return bool(moment.replace(tzinfo=moment.tzinfo or UTC) == set_up)


def set_up_in_sqlite(path: Path) -> str:
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as copy:
        sql = "SELECT applied FROM django_migrations WHERE app = 'projects' AND name = '0001_initial'"
        return "".join(copy.execute(sql).fetchone() or ())


def set_up_in_dump(path: Path) -> str:
    command = [program("pg_restore"), "--data-only", "--table=django_migrations", "--file=-", str(path)]
    rows = subprocess.run(command, capture_output=True, text=True, errors="replace").stdout
    return rows.partition("\tprojects\t0001_initial\t")[2].partition("\n")[0]


def program(name: str) -> str:
    if not (path := shutil.which(name)):
        raise CpfError(f"{name} is not installed. It comes with PostgreSQL's client programs.")
    return path


def copy_sqlite(draft: Path) -> None:
    """Copy the rows. A copy of the pages would include the free ones, which may still hold what was purged."""
    connection.ensure_connection()
    connection.connection.execute("VACUUM INTO ?", [str(draft)])


def dump_postgresql(draft: Path) -> None:
    (_, *address), environment = connection.client.settings_to_cmd_args_env(connection.settings_dict, [])
    command = [program("pg_dump"), "--format=custom", "--no-owner", f"--file={draft}", *address]
    done = subprocess.run(command, env={**os.environ, **(environment or {})}, capture_output=True, text=True)
    if done.returncode:
        raise CpfError(f"pg_dump failed: {done.stderr.strip()}")
