"""The `cpf` command. It is Django's own, with our help text, and with lighter settings where they will do."""

import gc
import os
import sys

# What each command does, and whether it needs the web apps.
COMMANDS = {
    "serve": ("Start the console, the API, workers and schedules", True),
    "worker": ("Start more workers, on this machine or another", False),
    "run": ("Run a pipeline to its end", False),
    "migratesite": ("Move a site to static HTML, Hugo or WordPress", False),
    "verifysite": ("Check a deployed site against its manifest", False),
    "runflow": ("Run a harmonize flow", False),
    "project": ("Make a project, and set its properties, resources and secrets", False),
    "documents": ("List a project's documents, as JSON lines", False),
    "report": ("List a job's items, as JSON lines", False),
    "bins": ("List or count the values in a job's bins", False),
    "importpipeline": ("Save pipelines from files", False),
    "exportpipeline": ("Print a saved pipeline", False),
    "importtasks": ("Save a task library for every worker", False),
    "token": ("Print a new API token", True),
    "backup": ("Copy the database, even while jobs run", False),
    "purge": ("Erase hidden documents and old versions", False),
}
# These take the database as they find it. A backup of one that was only just made would be a trap.
AS_IT_IS = ("backup", "dbshell", "help", "makemigrations", "migrate", "showmigrations")


def main() -> None:
    name = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if name in ("--help", "-h"):
        lines = "".join(f"  {command:16}{summary}\n" for command, (summary, _) in COMMANDS.items())
        print(f"usage: cpf COMMAND [--help]\n\n{lines}\nDjango's commands work too; `cpf help` lists them.")
        return
    if name == "--version":
        from importlib.metadata import version

        print(version("content-processing-framework"))
        return
    light = name in ("qcluster", "taskreference") or not COMMANDS.get(name, ("", True))[1]
    os.environ["DJANGO_SETTINGS_MODULE"] = f"cpfsite.settings.{'engine' if light else 'console'}"
    gc.set_threshold(50_000)  # Starting up makes many objects and little garbage.

    import django
    from django.core.management import execute_from_command_line
    from django.db import DatabaseError

    from cpfsite.auto_migrate import ensure_schema

    django.setup()
    if name not in AS_IT_IS and "--help" not in sys.argv:
        try:
            ensure_schema()
        except DatabaseError as error:
            sys.exit(f"The database cannot be used: {error}")
    execute_from_command_line(["cpf", *sys.argv[1:]])
