"""A backup replaces only an earlier backup of the same database."""

import random
import sqlite3
from contextlib import closing
from io import StringIO

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from pipelines import retention
from projects.errors import CpfError

pytestmark = [pytest.mark.databases, pytest.mark.usefixtures("project")]


def backup(path):
    call_command("backup", path, stdout=StringIO())


def test_an_earlier_backup_is_replaced(tmp_path, put):
    backup(path := tmp_path / "copy")
    before = path.read_bytes()
    put("/a", "new")
    backup(path)
    assert path.read_bytes() != before and list(tmp_path.iterdir()) == [path]


def test_a_backup_has_no_room_for_what_was_erased(tmp_path, put, project):
    put("/a", random.Random(0).randbytes(2**22), "video/mp4")
    put("/a", "smaller")
    retention.purge(project, keep_versions=1)
    backup(path := tmp_path / "copy")
    assert path.stat().st_size < 2**22


def test_other_files_and_the_backup_of_another_installation_are_left_alone(tmp_path):
    (tmp_path / "secret-key").write_text("a key")
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE a (b)")
    backup(tmp_path / "theirs")
    MigrationRecorder(connection).migration_qs.filter(app="projects").update(applied=timezone.now())
    for path in tmp_path.iterdir():
        before = path.read_bytes()
        with pytest.raises(CpfError, match="no backup of this database"):
            backup(path)
        assert path.read_bytes() == before
