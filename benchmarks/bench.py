"""What the benchmarks share: an empty installation, a stopwatch, and the table of results."""

import atexit
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.sites import CACHE

QUICK = "--quick" in sys.argv


def install():
    """Set Django up on an empty data folder and database, and return the `cpf` command for them."""
    folder = Path(tempfile.mkdtemp(prefix="cpf-benchmark-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    os.environ |= {"CPF_HOME": str(folder / "home"), "DJANGO_SETTINGS_MODULE": "cpfsite.settings.console"}
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package is compiled, as the peers are.
    os.environ["DATABASE_URL"] = another_database()

    import django

    django.setup()

    from cpfsite.auto_migrate import ensure_schema
    from tests.support import Cpf

    ensure_schema()
    command = Cpf(folder)
    atexit.register(command.close)
    return command


def another_database():
    """Return the URL of a new, empty database on PostgreSQL, or nothing for SQLite."""
    import psycopg

    if not (url := os.environ.get("DATABASE_URL")):
        return ""
    name = f"cpf_benchmark_{time.time_ns()}"

    def execute(sql):
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(sql)

    execute(f"CREATE DATABASE {name}")
    atexit.register(execute, f"DROP DATABASE {name} WITH (FORCE)")
    return f"{url.rpartition('/')[0]}/{name}"


def peer_python(requirements):
    """Return the interpreter of an environment that has a peer. It is installed once."""
    environment = CACHE / re.sub(r"\W+", "-", " ".join(requirements))
    python = environment / "bin" / "python"
    if not (environment / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *requirements], check=True)
        (environment / "installed").touch()
    return python


def seconds(work, rounds=1):
    """The median wall time of `work()`."""
    times = []
    for _ in range(rounds):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def report(what, figure, beside=""):
    """A row of a Markdown table. `beside` is the peer's figure, or the target."""
    database = "PostgreSQL" if os.environ.get("DATABASE_URL") else "SQLite"
    print(f"| {what} | {database} | {figure} | {beside} |", flush=True)
