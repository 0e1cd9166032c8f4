from typing import Any

from django.conf import settings
from django.core.management.commands import sendtestemail

from cpfsite.management import base
from pipelines.sdk.exceptions import describe
from projects.errors import CpfError
from schedules.mail import NOT_SET_UP


class Command(base.Command, sendtestemail.Command):
    """Django's command, with plain errors."""

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.EMAIL_HOST:
            raise CpfError(NOT_SET_UP)
        try:
            super().handle(*args, **options)
        except (OSError, ValueError) as error:
            server = f"{settings.EMAIL_HOST}:{settings.EMAIL_PORT}"
            raise CpfError(f"The e-mail could not be sent through {server}. {describe(error)}") from None
