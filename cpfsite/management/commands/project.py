import sys
from argparse import ArgumentParser
from getpass import getpass
from pathlib import Path
from typing import Any

from django.db import transaction

from cpfsite.management import base
from projects.models import Project
from projects.resources import save_resource, save_secret, set_properties


class Command(base.Command):
    help = "Make a project unless it exists, set what is given, and print it as JSON."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--property", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"))
        parser.add_argument("--resource", type=Path, action="append", default=[], metavar="FILE")
        parser.add_argument("--secret", nargs=2, metavar=("NAME", "HOST"), help="its value is read from standard input")

    def handle(self, **options: Any) -> None:
        if secret := options["secret"]:
            secret.append(getpass(f"{secret[0]}: ") if sys.stdin.isatty() else sys.stdin.read().rstrip("\r\n"))
        with transaction.atomic():
            project = Project.named(options["name"], create=True)
            set_properties(project, dict(options["property"]))
            for path in options["resource"]:
                save_resource(project, path.name, base.read_file(path))
            if secret:
                save_secret(project, *secret)
        resources, secrets = (
            project.resources.values_list("name", flat=True),
            project.secrets.values_list("name", "host"),
        )
        facts = {"name": project.name, "slug": project.slug, "properties": project.properties}
        self.print_json(facts | {"resources": list(resources), "secrets": dict(secrets)})
