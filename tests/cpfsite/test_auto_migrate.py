import sqlite3
from contextlib import closing

import pytest

from tests.support import Cpf

COLUMNS = """SELECT t.name, c.name, c.type, c."notnull", c.dflt_value FROM sqlite_master t, pragma_table_info(t.name) c
    WHERE t.type = 'table'"""
INDEXES = """SELECT t.name, i."unique", i.partial, (SELECT group_concat(name) FROM pragma_index_info(i.name))
    FROM sqlite_master t, pragma_index_list(t.name) i WHERE t.type = 'table'"""


@pytest.mark.slow
def test_an_empty_database_becomes_what_the_migrations_make(tmp_path):
    def made_by(*command):
        (home := tmp_path / command[0]).mkdir()
        Cpf(home, CPF_HOME=home, DATABASE_URL="")(*command)
        with closing(sqlite3.connect(home / "cpf.sqlite3")) as database:
            queries = COLUMNS, INDEXES, "SELECT app, name FROM django_migrations", "SELECT name FROM auth_group"
            return [set(database.execute(query)) for query in queries]

    assert made_by("clearsessions") == made_by("migrate")
