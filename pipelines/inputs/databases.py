"""Connecting to someone else's database, under the rules of reach, paths and secrets."""

import socket
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, unquote, urlsplit

from django import forms

from pipelines.sdk import AddressField, JobError, SecretField, Task
from pipelines.sdk.fields import DEFAULT_PORTS

if TYPE_CHECKING:
    from sqlalchemy import Connection, Engine

DRIVERS = {"mariadb": "pymysql", "mysql": "pymysql", "mssql": "pymssql", "postgresql": "psycopg"}
# Other parameters can name another host, a socket or a file.
PARAMETERS = ("sslmode", "charset")
CONNECT_SECONDS = 15


class DatabaseOptions(forms.Form):
    """Subclasses add `file`, under their own folder."""

    database = AddressField(
        schemes=tuple(DRIVERS),
        required=False,
        help_text="Such as postgresql://user@db.example.org/cms. mysql: and mariadb: need PyMySQL, mssql: pymssql.",
    )
    password = SecretField(required=False, help_text="The user's password, as a secret for the database's host.")

    def clean_database(self) -> str:
        url: str = self.cleaned_data["database"]
        if unknown := [name for name, _ in parse_qsl(urlsplit(url).query) if name not in PARAMETERS]:
            raise forms.ValidationError(f"The address may set {' and '.join(PARAMETERS)}, but not {unknown[0]}.")
        return url

    def clean(self) -> dict[str, Any]:
        if bool(self.data.get("database")) == bool(self.data.get("file")):
            raise forms.ValidationError("Give either a database's address or an SQLite file.")
        return self.cleaned_data


@contextmanager
def connected(task: Task, *, writing: bool) -> Iterator["Connection"]:
    """Yield a connection in a transaction, which commits only if `writing` and nothing was raised.

    The database's errors fail the job.
    """
    from sqlalchemy.exc import SQLAlchemyError

    engine = _sqlite(task.options["file"], writing) if task.options["file"] else _server(task)
    try:
        with engine.connect() as connection:
            if engine.name == "sqlite":
                connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")
            elif not writing and engine.name == "postgresql":
                connection.exec_driver_sql("SET TRANSACTION READ ONLY")
            elif not writing and engine.name != "mssql":
                # In MySQL, a statement such as DROP ends the transaction first, and so escapes its setting.
                connection.exec_driver_sql("SET SESSION TRANSACTION READ ONLY")
            yield connection
            if writing:
                connection.commit()
    except SQLAlchemyError as error:
        raise JobError(f"The database says: {' '.join(str(getattr(error, 'orig', error)).split())}") from None
    finally:
        engine.dispose()


def _sqlite(path: Path, writing: bool) -> "Engine":
    from sqlalchemy import create_engine

    if writing:
        path.parent.mkdir(parents=True, exist_ok=True)
    elif not path.is_file():
        raise JobError(f"There is no file {path}.")

    def connect() -> sqlite3.Connection:
        address = f"{path.as_uri()}?mode={'rwc' if writing else 'ro'}"
        connection = sqlite3.connect(address, uri=True, isolation_level=None, timeout=CONNECT_SECONDS)
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # ATTACH and VACUUM INTO would reach other files.
        return connection

    return create_engine("sqlite://", creator=connect)


def _server(task: Task) -> "Engine":
    """Return an engine that connects to the addresses that were checked, so that the name cannot resolve to another."""
    from sqlalchemy import URL, create_engine

    given, secret = task.options["database"], task.options["password"]
    parts = urlsplit(given)
    host, port, driver = parts.hostname, parts.port or DEFAULT_PORTS[parts.scheme], DRIVERS[parts.scheme]
    password = secret.reveal(given) if secret else ""
    addresses = _within_reach(task, host, port)
    arguments: dict[str, Any] = {"login_timeout" if driver == "pymssql" else "connect_timeout": CONNECT_SECONDS}
    if driver == "psycopg":
        # Without a password and a file of them, libpq would offer those that are meant for our own database.
        arguments |= {"password": password, "passfile": str(task.job.home / "no-passwords")}
        arguments |= {"host": ",".join([host] * len(addresses)), "hostaddr": ",".join(addresses)}
    elif driver == "pymysql":
        arguments["password"] = password.encode()  # It would send text as Latin-1, which no other client does.
    user, name = unquote(parts.username or "") or None, unquote(parts.path[1:]) or None
    url = URL.create(f"{parts.scheme}+{driver}", user, password, addresses[0], port, name, dict(parse_qsl(parts.query)))
    try:
        return create_engine(url, connect_args=arguments)
    except ImportError:
        raise JobError(f"{parts.scheme} needs its driver on every worker: pip install {driver}") from None


def _within_reach(task: Task, host: str, port: int) -> list[str]:
    try:
        found = sorted(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))  # IPv4 comes first.
    except (OSError, UnicodeError):
        raise JobError(f"The host name {host} was not found.") from None
    addresses = [str(each[4][0]) for each in found]
    if allowed := [address for address in addresses if task.job.reach.allows(host, port, address)]:
        return allowed
    raise JobError(
        f"{host}:{port} is out of reach, since {addresses[0]} is a private address. "
        "A superuser can name it in the step's options, or CPF_ALLOWED_NETWORKS can include it."
    )
