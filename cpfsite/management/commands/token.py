from argparse import ArgumentParser
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone

from cpfsite.management import base
from projects.accounts.models import Token
from projects.db.storable import storable_text
from projects.errors import CpfError, NotFoundError
from projects.models import Project


class Command(base.Command):
    help = "Print a new API token. It has its user's role, and can be revoked in the console."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--name", default="Command line", help="what it is for")
        parser.add_argument("--days", type=base.count, help="how long it lasts; by default, until it is revoked")
        parser.add_argument("--project", help="keep it out of all other projects")
        parser.add_argument("--read-only", action="store_true", help="let it only read")

    def handle(self, username: str, name: str, days: int | None, **options: Any) -> None:
        if not (user := User.objects.filter(username=storable_text(username), is_active=True).first()):
            hint = "" if User.objects.exists() else " `cpf serve` or `cpf createsuperuser` makes the first."
            raise NotFoundError(f"There is no active user named {username!r}.{hint}")
        if days is not None and not 0 < days <= 36_500:
            raise CpfError("--days is a number from 1 to 36500.")
        expires_at = timezone.now() + timedelta(days) if days else None
        project = None if options["project"] is None else Project.named(storable_text(options["project"]))
        limits = {"expires_at": expires_at, "project": project, "read_only": options["read_only"]}
        self.stdout.write(Token.issue(user, storable_text(name)[:100], **limits))
