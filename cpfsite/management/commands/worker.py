from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from cpfsite.management import base
from cpfsite.supervisor import Supervisor


class Command(base.Command):
    help = "Start more workers. On another machine, set DATABASE_URL and CPF_SECRET_KEY."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--workers", type=base.count, default=settings.CPF_WORKERS, help=base.DEFAULT_WORKERS)

    def handle(self, **options: Any) -> None:
        workers = options["workers"]
        self.stdout.write(f"Starting {workers} worker{'' if workers == 1 else 's'}. Stop with Ctrl-C.")
        with base.interruptions() as interrupted, Supervisor(workers) as supervisor:
            supervisor.tend_until(interrupted)
