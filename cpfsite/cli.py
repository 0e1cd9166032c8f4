"""The `cpf` command. It is Django's own, with our help text, and with lighter settings where they will do."""

import atexit
import gc
import sys

from cpfsite.settings import choose_settings

# What each command does, and whether it needs the web apps.
COMMANDS = {
    "serve": ("Start the console, the API, workers and schedules", True),
    "worker": ("Start more workers, on this machine or another", False),
    "run": ("Run a pipeline to its end", False),
    "auditsite": ("Report what a site has, and what is wrong with it", False),
    "decide": ("Keep, drop, merge, move and approve a site's pages, and edit its menu", True),
    "migratesite": ("Move a site to static HTML, Hugo, WordPress or JSON", False),
    "publishsite": ("Load an export into a running WordPress", False),
    "verifysite": ("Check a deployed site against its manifest", False),
    "reportsite": ("Print a migration's final report, for the client", False),
    "runflow": ("Run a harmonize flow", False),
    "project": ("Make a project, and set its properties, resources and secrets", False),
    "documents": ("List a project's documents, as JSON lines", False),
    "report": ("List a job's items, as JSON lines", False),
    "bins": ("List or count the values in a job's bins", False),
    "importpipeline": ("Save pipelines from files", False),
    "exportpipeline": ("Print a saved pipeline", False),
    "exportproject": ("Write a project as a zip file, for another installation", True),
    "importproject": ("Create or update a project from such a file", True),
    "importtasks": ("Save a task library for every worker", False),
    "taskreference": ("Print the reference of every task, as Markdown", False),
    "token": ("Print a new API token", True),
    "sendtestemail": ("Try the settings for e-mail", True),
    "backup": ("Copy the database, even while jobs run", False),
    "purge": ("Erase hidden documents and old versions", False),
}
# These take the database as they find it. A backup of one that was only just made would be a trap.
AS_IT_IS = ("backup", "collectstatic", "dbshell", "makemigrations", "migrate", "showmigrations", "sqlmigrate")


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
    gc.disable()  # Starting up makes many objects and little garbage.
    atexit.register(gc.freeze)  # Taking them all apart at the end would take a tenth of a second.

    from django.core.management import execute_from_command_line
    from django.db import DatabaseError

    from cpfsite.auto_migrate import ensure_schema

    _set_up_django(web=name != "qcluster" and COMMANDS.get(name, ("", True))[1])
    if name not in AS_IT_IS and _will_run(name, sys.argv[2:]):
        try:
            ensure_schema()
        except DatabaseError as error:
            sys.exit(f"The database cannot be used: {error}")
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    execute_from_command_line(["cpf", *sys.argv[1:]])


def _set_up_django(*, web: bool) -> None:
    """Load the settings that `--settings` or DJANGO_SETTINGS_MODULE names, or else our own."""
    import django
    from django.conf import settings
    from django.core.management import CommandParser, handle_default_options

    parser = CommandParser(prog="cpf", add_help=False, allow_abbrev=False, called_from_command_line=True)
    parser.add_argument("--settings")
    parser.add_argument("--pythonpath")
    handle_default_options(parser.parse_known_args(sys.argv[2:])[0])
    choose_settings(web=web)
    try:
        is_ours = hasattr(settings, "CPF_HOME")
    except ImportError as error:
        sys.exit(f"The settings cannot be loaded: {error}. Check DJANGO_SETTINGS_MODULE, --settings and --pythonpath.")
    if not is_ours:
        sys.exit(f"The settings {settings.SETTINGS_MODULE} must start with `from cpfsite.settings.console import *`.")
    django.setup()


def _will_run(name: str, arguments: list[str]) -> bool:
    """Return whether the command exists and takes these arguments. If it does not, Django will say why."""
    from django.core.management import CommandError, get_commands, load_command_class

    if name not in get_commands():
        return False
    try:
        load_command_class(get_commands()[name], name).create_parser("cpf", name).parse_args(arguments)
    except CommandError:
        return False
    return True
