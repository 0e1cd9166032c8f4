from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from cpfsite.management import base
from cpfsite.supervisor import Supervisor


class Command(base.Command):
    help = "Start more workers. On another machine, set DATABASE_URL and CPF_SECRET_KEY."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--workers", type=base.count, default=settings.CPF_WORKERS)

    def handle(self, **options: Any) -> None:
        self.stdout.write(f"Starting {options['workers']} workers. Ctrl-C stops them.")
        with base.interruptions() as interrupted, Supervisor(options["workers"]) as supervisor:
            supervisor.tend_until(interrupted)
