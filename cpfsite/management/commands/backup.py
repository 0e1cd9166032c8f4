import os
import shutil
import sqlite3
import subprocess
import tempfile
from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection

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
            # An earlier backup is replaced only by a whole new one.
            with tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as scratch:
                draft = Path(scratch, "draft")
                draft.touch(mode=0o600)
                (copy_sqlite if connection.vendor == "sqlite" else dump_postgresql)(draft)
                draft.replace(target)
        except (OSError, sqlite3.Error) as error:
            raise CpfError(f"{target} could not be written: {getattr(error, 'strerror', error)}.") from None
        key = "CPF_SECRET_KEY" if os.environ.get("CPF_SECRET_KEY") else settings.CPF_HOME / "secret-key"
        self.stdout.write(f"Wrote {target}. Keep {key} too: projects' secrets cannot be read without it.")


def copy_sqlite(draft: Path) -> None:
    connection.ensure_connection()
    with closing(sqlite3.connect(draft)) as copy:
        connection.connection.backup(copy)


def dump_postgresql(draft: Path) -> None:
    if not (pg_dump := shutil.which("pg_dump")):
        raise CpfError("pg_dump is not installed. It comes with PostgreSQL's client programs.")
    (_, *address), environment = connection.client.settings_to_cmd_args_env(connection.settings_dict, [])
    command = [pg_dump, "--format=custom", "--no-owner", f"--file={draft}", *address]
    done = subprocess.run(command, env={**os.environ, **(environment or {})}, capture_output=True, text=True)
    if done.returncode:
        raise CpfError(f"pg_dump failed: {done.stderr.strip()}")
